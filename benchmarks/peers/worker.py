"""Runs in the peers' environment: python worker.py PEER FOLD.npz ANSWER.npz

It fits a peer on one core, and writes its probabilities and the CPU time of fitting and predicting.
"""

import os
import sys
import tempfile

import lightgbm  # noqa: F401 (AutoGluon imports these as it fits, which is not to count as its time.)
import numpy as np
import pandas as pd
import xgboost  # noqa: F401
from autogluon.tabular import TabularPredictor
from autogluon.tabular.configs.hyperparameter_configs import get_hyperparameter_config
from catboost import CatBoostClassifier

# Otherwise CatBoost, alone or within AutoGluon, takes many minutes on a small set with many classes.
INDICATORS = {"one_hot_max_size": 10}
TIME_LIMIT = 120  # seconds for one of AutoGluon's fits


def catboost(train: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> pd.DataFrame:
    """With its defaults."""
    nominal = list(train.select_dtypes("category"))
    train, test = (rows.assign(**{name: rows[name].cat.codes for name in nominal}) for rows in (train, test))
    model = CatBoostClassifier(thread_count=1, verbose=False, allow_writing_files=False, **INDICATORS)
    model.fit(train, y, cat_features=nominal)
    return pd.DataFrame(model.predict_proba(test, thread_count=1), columns=model.classes_)


def autogluon(train: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> pd.DataFrame:
    """Its default preset without the neural models, tuned for good probabilities."""
    kind = "binary" if len(set(y)) == 2 else "multiclass"
    models = get_hyperparameter_config("default") | {"CAT": INDICATORS}
    del models["NN_TORCH"], models["FASTAI"]
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor("y", kind, eval_metric="log_loss", path=folder, verbosity=0)
        predictor.fit(
            train.assign(y=y), hyperparameters=models, time_limit=TIME_LIMIT, num_cpus=1, num_gpus=0
        )
        return predictor.predict_proba(test)


def main(peer: str, fold_file: str, answer_file: str) -> None:
    fold = np.load(fold_file)
    table = pd.DataFrame(fold["X"]).add_prefix("x")
    for name in table.columns[fold["is_nominal"]]:
        table[name] = table[name].astype("Int64").astype("string").astype(object).astype("category")
    train, test = table[fold["train"]], table[~fold["train"]]

    start = sum(os.times()[:4])
    probabilities = {"catboost": catboost, "autogluon": autogluon}[peer](train, fold["y"], test)
    seconds = sum(os.times()[:4]) - start
    by_class = probabilities.reindex(columns=range(fold["n_classes"]), fill_value=0).to_numpy(float)
    np.savez(answer_file, probabilities=by_class, seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
