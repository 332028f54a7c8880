"""Models of a log, which give the chances of the outcomes after each action: [row, action, class].

An action that no training row got is answered for by the commonest one. That is right for a decline, which
only hides what approval would have shown. Any other such action is closed, or costs the same whatever comes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.common.parts import part
from costbench.learners.models import Constant, Model
from costbench.learners.training import Training
from costbench.problems.problem import Column

FitModel = Callable[[Training], Model]


@part("model_per_action", "models", "sources")
@dataclass(frozen=True)
class ModelPerAction:
    """A model for each action, fitted to the rows that got it. This is also called a T-learner."""

    models: Sequence[Model]
    sources: np.ndarray  # [action]: which of the models answers for it

    def probabilities(self, X: Any) -> np.ndarray:
        return np.stack([model.probabilities(X) for model in self.models], axis=1)[:, self.sources]


@part("action_as_column", "model", "sources")
@dataclass(frozen=True)
class ActionAsColumn:
    """One model of all rows, whose last column is the action. This is also called an S-learner."""

    model: Model
    sources: np.ndarray  # [action]: its level in that column

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        levels = range(self.sources.max() + 1)
        by_level = [
            self.model.probabilities(np.column_stack([X, np.full(len(X), level)])) for level in levels
        ]
        return np.stack(by_level, axis=1)[:, self.sources]

    @property
    def column(self) -> Column:
        return _action_column(self.sources.max() + 1)


def fit_per_action(fit_model: FitModel, n_actions: int, training: Training) -> ModelPerAction:
    """Fit a model to each action's rows of a log."""
    models = [_fit_or_count(fit_model, own) for own in training.once(_trainings_by_action)]
    return ModelPerAction(models, _sources(training, n_actions))


def fit_with_action(fit_model: FitModel, n_actions: int, training: Training) -> ActionAsColumn:
    """Fit one model to a log, with the action as a column."""
    model = _fit_or_count(fit_model, training.once(_training_with_action))
    return ActionAsColumn(model, _sources(training, n_actions))


def _fit_or_count(fit_model: FitModel, training: Training) -> Model:
    """Where every row had the same outcome there is nothing to fit, and many learners refuse to try."""
    return training.once(fit_model) if np.ptp(training.data.y) else Constant(training.data.frequencies)


def _trainings_by_action(training: Training) -> list[Training]:
    actions = training.problem.logged_actions
    return [training.within(actions == action) for action in np.unique(actions)]


def _training_with_action(training: Training) -> Training:
    taken, levels = np.unique(training.problem.logged_actions, return_inverse=True)
    return training.with_data(training.data.with_column(_action_column(len(taken)), levels))


def _sources(training: Training, n_actions: int) -> np.ndarray:
    """[action]: its position among the actions that were taken, or else the commonest one's."""
    taken, counts = np.unique(training.problem.logged_actions, return_counts=True)
    sources = np.full(n_actions, counts.argmax())
    sources[taken] = np.arange(len(taken))
    return sources


def _action_column(n_levels: int) -> Column:
    return Column("action", tuple(range(n_levels)))
