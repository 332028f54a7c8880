"""CatBoost and LightGBM as methods of a study, each tuned and calibrated within its training rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier, early_stopping
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import log_loss

from costbench.learners.calibration import FOR_POOLS, calibrate
from costbench.problems.splits import assign_folds

INNER_FOLDS = 5
MOST_ROUNDS = 1000
PATIENCE = 30  # rounds without a better log loss on the held-out fold
Rows = tuple[pd.DataFrame, np.ndarray]  # predictors and labels


@dataclass(frozen=True)
class FoldModels:
    """One setting's models, of which each left out one inner fold. Their probabilities are averaged."""

    models: list[Any]
    held_out: np.ndarray  # [training row, class]: from the model that left the row out

    def probabilities(self, X: pd.DataFrame) -> np.ndarray:
        return np.mean([_by_class(model, X, self.held_out.shape[1]) for model in self.models], axis=0)


class TunedBooster(ClassifierMixin, BaseEstimator, ABC):
    """Boosted trees, with the setting that has the least log loss on inner folds.

    The held-out probabilities then calibrate it, by the same regression that calibrates `recommended`.
    """

    settings: ClassVar[list[dict[str, Any]]]

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    @abstractmethod
    def boost(self, setting: dict[str, Any], train: Rows, held_out: Rows) -> Any:
        """A model that is stopped at its least log loss on the held-out rows."""

    def prepared(self, X: pd.DataFrame) -> pd.DataFrame:
        """The rows as the library takes them. LightGBM refuses some characters in a column's name."""
        return X.set_axis([f"x{j}" for j in range(X.shape[1])], axis=1)

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        X = self.prepared(X)
        folds = assign_folds(y, INNER_FOLDS, self.random_state)
        candidates = [self._cross_fit(setting, X, y, folds) for setting in self.settings]
        best = int(np.argmin([log_loss(y, candidate.held_out) for candidate in candidates]))
        self.best_params_ = self.settings[best]
        self.uncalibrated_ = candidates[best]
        self.calibrated_ = calibrate(
            [self.uncalibrated_], [self.uncalibrated_.held_out], y, caution=FOR_POOLS
        )
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.calibrated_.probabilities(self.prepared(X))

    def _cross_fit(
        self, setting: dict[str, Any], X: pd.DataFrame, y: np.ndarray, folds: np.ndarray
    ) -> FoldModels:
        models = []
        held_out = np.zeros((len(y), len(self.classes_)))
        for fold in range(INNER_FOLDS):
            test = folds == fold
            # The libraries cannot score a class that they were not trained on.
            scored = test & np.isin(y, y[~test])
            model = self.boost(setting, (X[~test], y[~test]), (X[scored], y[scored]))
            held_out[test] = _by_class(model, X[test], len(self.classes_))
            models.append(model)
        return FoldModels(models, held_out)


class CatBoost(TunedBooster):
    """CatBoost, with shallow or deep trees."""

    settings: ClassVar = [{"depth": 3}, {"depth": 6}]

    def prepared(self, X: pd.DataFrame) -> pd.DataFrame:
        """A missing level becomes the code -1, since CatBoost refuses NaN in a nominal column."""
        X = super().prepared(X)
        nominal = X.select_dtypes("category")
        return X.assign(**{name: nominal[name].cat.codes.astype("category") for name in nominal})

    def boost(self, setting: dict[str, Any], train: Rows, held_out: Rows) -> CatBoostClassifier:
        X, y = train
        model = CatBoostClassifier(
            iterations=MOST_ROUNDS,
            learning_rate=0.1,
            early_stopping_rounds=PATIENCE,
            cat_features=list(X.select_dtypes("category")),
            # Without these three, it takes many minutes on a small set with many classes or columns.
            one_hot_max_size=10,
            border_count=32,
            rsm=min(1, 10 / X.shape[1]),
            random_seed=self.random_state,
            thread_count=1,
            verbose=False,
            allow_writing_files=False,
            **setting,
        )
        return model.fit(X, y, eval_set=held_out)


class LightGBM(TunedBooster):
    """LightGBM, with small or large trees, and with the best or random thresholds."""

    settings: ClassVar = [
        {"num_leaves": leaves, "extra_trees": is_random} for leaves in (4, 31) for is_random in (False, True)
    ]

    def boost(self, setting: dict[str, Any], train: Rows, held_out: Rows) -> LGBMClassifier:
        model = LGBMClassifier(
            n_estimators=MOST_ROUNDS,
            learning_rate=0.1,
            colsample_bytree=0.7,
            max_bin=63,
            # The defaults of 20 and 100 rows allow hardly a split on a small set.
            min_child_samples=5,
            min_data_per_group=5,
            reg_lambda=1,
            random_state=self.random_state,
            n_jobs=1,
            verbose=-1,
            **setting,
        )
        stop = early_stopping(PATIENCE, verbose=False)
        return model.fit(*train, eval_X=held_out[0], eval_y=held_out[1], callbacks=[stop])


def _by_class(model: Any, X: pd.DataFrame, n_classes: int) -> np.ndarray:
    """A model's probabilities, with 0 for a class that it was not trained on."""
    probabilities = np.zeros((len(X), n_classes))
    probabilities[:, model.classes_] = model.predict_proba(X)
    return probabilities
