"""AutoGluon as a method of a study, bagged and calibrated within its training rows."""

import tempfile
from dataclasses import dataclass
from typing import Self

# AutoGluon imports catboost, lightgbm and xgboost as it fits, which is not to count as its time.
import catboost  # noqa: F401
import lightgbm  # noqa: F401
import numpy as np
import pandas as pd
import xgboost  # noqa: F401
from autogluon.tabular import TabularPredictor
from sklearn.base import BaseEstimator, ClassifierMixin

from benchmarks.peers.boosters import INNER_FOLDS, MOST_ROUNDS
from costbench.learners.calibration import FOR_POOLS, calibrate


@dataclass(frozen=True)
class Ensemble:
    """A fitted AutoGluon as a model."""

    predictor: TabularPredictor
    n_classes: int

    def probabilities(self, X: pd.DataFrame) -> np.ndarray:
        return self._by_class(self.predictor.predict_proba(X))

    def held_out(self, n_rows: int) -> np.ndarray:
        """For each training row, from the models that left it out. It is NaN if AutoGluon dropped the row."""
        return self._by_class(self.predictor.predict_proba_oof().reindex(range(n_rows)))

    def _by_class(self, probabilities: pd.DataFrame) -> np.ndarray:
        return probabilities[list(range(self.n_classes))].to_numpy(float)


class AutoGluon(ClassifierMixin, BaseEstimator):
    """A weighted ensemble of six kinds of model, each bagged on inner folds, with the least log loss.

    The held-out probabilities then calibrate it, by the same regression that calibrates `recommended`.
    """

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        kind = "binary" if len(self.classes_) == 2 else "multiclass"
        self.folder_ = tempfile.TemporaryDirectory()  # It holds the models, and is removed with this object.
        predictor = TabularPredictor("label", kind, "log_loss", path=self.folder_.name, verbosity=0)
        predictor.fit(
            X.reset_index(drop=True).assign(label=y),
            hyperparameters=_models(X.shape[1]),
            num_bag_folds=INNER_FOLDS,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
            calibrate=False,
            raise_on_model_failure=True,
            num_cpus=1,
            num_gpus=0,
        )
        self.uncalibrated_ = Ensemble(predictor, len(self.classes_))
        self.calibrated_ = calibrate(
            [self.uncalibrated_], [self.uncalibrated_.held_out(len(y))], y, caution=FOR_POOLS
        )
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.calibrated_.probabilities(X)


def _models(n_columns: int) -> dict[str, dict[str, float]]:
    """Rounds are limited and not seconds, so that the results do not depend on the machine."""
    rate = {"learning_rate": 0.1}
    for_speed = {"one_hot_max_size": 10, "border_count": 32, "rsm": min(1, 10 / n_columns)}
    return {
        "GBM": {"num_boost_round": MOST_ROUNDS, "extra_trees": True, **rate},
        "CAT": {"iterations": MOST_ROUNDS, **rate, **for_speed},
        "XGB": {"n_estimators": MOST_ROUNDS, **rate},
        "RF": {},
        "XT": {},
        "LR": {},
    }
