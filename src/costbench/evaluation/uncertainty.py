"""Intervals on what a *method* costs: how far another sample of rows, to train and to test on, could move it.

Resampling the test rows is not enough, since it takes the fitted models as given. docs/method.md explains
the three parts of the variance, and the question `intervals` measures how often the result holds the truth.

A difference between two methods gets ends that follow its skew (`Uncertainty.ends`). A method's own cost,
a share of a cost and a claimed saving rest on a more cautious variance (`Uncertainty.variances`).
"""

from collections.abc import Sequence
from copy import copy

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from costbench.evaluation.held_out import Evaluation
from costbench.evaluation.intervals import Interval
from costbench.evaluation.stakes import Stakes, unseen_errors_by_end
from costbench.problems.problem import Problem
from costbench.problems.splits import Split

LEVEL = 0.95
# Folds share most of their training rows, and so show too little of what other rows would change. With a
# factor of 1, a single tree's worst settings covered less than 85%.
TRAINING_FACTOR = 1.25
# Its counterpart for a difference, on a steadier variance. Any less, and the worst setting covers under 90%.
_DIFFERENCE_FACTOR = 0.9


def t_quantile(degrees: int) -> float:
    """The t for which the range from -t to t holds `LEVEL` of Student's distribution."""
    return float(stdtrit(degrees, (1 + LEVEL) / 2))


def mean_of_independent(values: ArrayLike) -> Interval:
    """Student's interval on the mean of independent values, such as data sets'. One value gives no ends."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return Interval.around(sample[0] if len(sample) else np.nan, np.nan)
    error = sample.std(ddof=1) / np.sqrt(len(sample))
    return Interval.around(sample.mean(), t_quantile(len(sample) - 1) * error)


class Uncertainty:
    """95% intervals on the evaluations of one problem's splits. A group of rows counts as one unit.

    With `is_fixed_model` they are about the one model that was tested, so other training rows do not count.
    With `has_known_shares` the classes' shares are given, and only the rows within each class could vary.
    """

    def __init__(
        self,
        problem: Problem,
        splits: Sequence[Split],
        *,
        is_fixed_model: bool = False,
        has_known_shares: bool = False,
    ) -> None:
        tested = np.any([split.test for split in splits], axis=0)
        test_size = np.mean([split.test.sum() for split in splits])
        train_size = np.mean([split.train.sum() for split in splits])
        weights = problem.row_weights[tested]
        self._weights = weights / weights.mean()
        self._has_known_shares = has_known_shares
        self.n_rows = int(tested.sum())
        self._test_share = test_size / self.n_rows
        self._is_latest = splits[-1].test[tested]
        with_outcome = problem.has_outcome[tested].mean()  # All training rows have one.
        self._test_to_train = 0 if is_fixed_model else test_size * with_outcome / train_size
        self._classes = _numbered(problem.strata[tested])
        self._groups = None if problem.groups is None else _numbered(problem.groups[tested])
        self.n_units = self.n_rows if self._groups is None else int(self._groups.max()) + 1

    def among(self, rows: np.ndarray) -> "Uncertainty":
        """The same for some of the tested rows, given by their positions among those."""
        part = copy(self)
        part.n_rows = part.n_units = len(rows)
        part._weights = self._weights[rows] / self._weights[rows].mean()
        part._has_known_shares = False  # Only those of all the rows are.
        part._is_latest = self._is_latest[rows]
        part._classes = _numbered(self._classes[rows])
        if self._groups is not None:
            part._groups = _numbered(self._groups[rows])
            part.n_units = int(part._groups.max()) + 1
        return part

    def margins(self, values: Evaluation, unseen: np.ndarray | float) -> np.ndarray:
        """[scenario]: half of each interval's width. `unseen` is the cost of an error that was not seen."""
        if self.n_units < 2:
            return np.full(len(values.by_row), np.inf)
        variance = self.variances(values) + (unseen / self.n_rows) ** 2
        return t_quantile(self.n_units - 1) * np.sqrt(variance)

    def variances(self, values: Evaluation) -> np.ndarray:
        """[scenario]: the variance of the mean, over other test rows and other training rows."""
        if self.n_units < 2:
            return np.full(len(values.by_row), np.inf)
        return self._variance_of_mean(self.deviations(values)) + self._training_variance(values)

    def deviations(self, values: Evaluation) -> np.ndarray:
        """[scenario, unit]: how far each row, or each group in all, is from what the mean would give it."""
        if self._has_known_shares:
            return self._by_unit(self._within_classes(values))
        return self._by_unit(values.by_row - values.means[:, None] * self._weights)

    def of_difference(
        self, difference: Evaluation, stakes: Stakes, second_risk: np.ndarray | float = np.inf
    ) -> Interval:
        """The interval on one method's mean cost less another's, summed over the scenarios."""
        unseen = unseen_errors_by_end(difference, stakes, second_risk)
        total = difference.summed()
        low, high = self.ends(total, unseen.sum(axis=1, keepdims=True))
        return Interval(total.means.item(), low.item(), high.item())

    def of_relative_difference(
        self, difference: Evaluation, unit: Evaluation, unseen: np.ndarray
    ) -> Interval:
        """The same over the mean of `unit`, which is positive and varies too. `unseen` is for each end."""
        scale = unit.means.item()
        ratio = difference.means.item() / scale
        low, high = ratio + self.ends(difference - unit * ratio, unseen[:, None]) / scale
        return Interval(ratio, low.item(), high.item())

    def ends(self, difference: Evaluation, unseen: np.ndarray) -> np.ndarray:
        """[(low, high), scenario]: the intervals on a difference. `unseen` has the same shape."""
        directions = np.array([[-1], [1]])
        if self.n_units < 2:
            return difference.means + directions * np.inf
        within = self._by_unit(self._within_classes(difference))
        unseen_variances = (unseen / self.n_rows) ** 2
        variances = self._variance_of_difference(difference, within) + unseen_variances
        t = t_quantile(self.n_units - 1)
        margins = t * np.sqrt(variances)
        # A sample with too few expensive errors also shows too little variance, so the truth lies farther out
        # on their side. For a count of errors, this is the shift of Wilson's interval.
        shift = t**2 / 2 * _typical_error(within / self.n_rows, unseen_variances.max(axis=0))
        # Each end keeps half of its margin, so that one large row cannot show a difference by itself.
        return difference.means + directions * margins + np.clip(shift, -margins[1] / 2, margins[0] / 2)

    def of_cost(self, paid: Evaluation, stake: float, floor: float) -> Interval:
        """The interval on one method's mean cost. An unseen error can only raise it."""
        mean = paid.means.item()
        low = max(mean - self.margins(paid, 0).item(), min(floor, mean))
        return Interval(mean, low, mean + self.margins(paid, stake).item())

    def of_ratio(self, numerator: Evaluation, denominator: Evaluation, unseen: float) -> Interval:
        """The interval on one mean over another, which must be positive. Both vary (the delta method)."""
        scale = denominator.means.item()
        ratio = numerator.means.item() / scale
        return Interval.around(ratio, self.margins(numerator - denominator * ratio, unseen).item() / scale)

    def latest_period_bound(self, values: Evaluation, n_errors: float) -> float:
        """For splits that go forward in time: a cap on an interval's low end, from the latest period.

        The cap is that period's mean. If the mean lies clearly below the earlier periods', things have
        changed, and those are no evidence any more. The cap is then `n_errors` standard errors lower.
        """
        latest = float(values.by_split[0, -1])
        if self.n_units < 2 or self._is_latest.all():
            return latest
        share = self._weights[self._is_latest].sum() / self.n_rows
        variance_of_fall = self._variance_of_mean(self.deviations(values)).item() * (1 - share) / share
        if values.means.item() - latest <= t_quantile(self.n_units - 1) * np.sqrt(variance_of_fall):
            return latest
        own_deviations = self._by_unit((values.by_row - latest * self._weights) * self._is_latest)
        return float(latest - n_errors * np.sqrt(self._variance_of_mean(own_deviations).item()) / share)

    def _variance_of_difference(self, difference: Evaluation, within: np.ndarray) -> np.ndarray:
        """[scenario]: as `variances`, with a steadier estimate of the variance between splits.

        A few splits measure that badly, so it is taken from the rows. Other training rows would have other
        class shares, which stratified splits hide: it lies halfway between the variance within the classes
        and that over all rows. The splits count where they differ by more than their test rows explain.
        """
        of_rows = self._variance_of_mean(self.deviations(difference))
        within_classes = self._variance_of_mean(within)
        between_splits = _DIFFERENCE_FACTOR * (of_rows + within_classes) / 2 / self._test_share
        if difference.by_split.shape[1] > 1:
            unexplained = difference.by_split.var(axis=1, ddof=1) - within_classes / self._test_share
            between_splits = np.maximum(between_splits, unexplained)
        return of_rows + self._test_to_train * between_splits

    def _training_variance(self, values: Evaluation) -> np.ndarray:
        """Nadeau and Bengio's correction: the variance between splits, times test rows over training rows.

        A few splits can agree by luck, so their variance counts as at least what their test rows alone
        would bring about. Splits are stratified, so that is the rows' variance within their classes.
        """
        variance = self._variance_of_mean(self._by_unit(self._within_classes(values))) / self._test_share
        if values.by_split.shape[1] > 1:
            variance = np.maximum(variance, values.by_split.var(axis=1, ddof=1))
        return TRAINING_FACTOR * self._test_to_train * variance

    def _within_classes(self, values: Evaluation) -> np.ndarray:
        """[scenario, row]: the deviations from the mean of each row's own class."""
        class_means = _sums(values.by_row, self._classes) / np.bincount(self._classes, self._weights)
        return values.by_row - class_means[:, self._classes] * self._weights

    def _by_unit(self, deviations: np.ndarray) -> np.ndarray:
        """A group's rows are not independent, so they are summed."""
        return deviations if self._groups is None else _sums(deviations, self._groups)

    def _variance_of_mean(self, by_unit: np.ndarray) -> np.ndarray:
        """[scenario], from the deviations [scenario, unit]."""
        return (by_unit**2).sum(axis=1) * self.n_units / (self.n_units - 1) / self.n_rows**2


def _typical_error(deviations: np.ndarray, unseen_variance: np.ndarray) -> np.ndarray:
    """[scenario]: the third moment over the variance, from the deviations [scenario, unit].

    If rare errors of one size make up the variance, it is their size and sign. Without skew it is 0.
    """
    squares = deviations**2
    variance = squares.sum(axis=1) + unseen_variance
    third_moment = (squares * deviations).sum(axis=1)
    return np.divide(third_moment, variance, out=np.zeros_like(variance), where=variance > 0)


def _numbered(labels: np.ndarray) -> np.ndarray:
    """The labels, renumbered from 0 without gaps."""
    return np.unique(labels, return_inverse=True)[1]


def _sums(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """[scenario, label]: the sums of values [scenario, row] over each label's rows."""
    return np.array([np.bincount(labels, series) for series in values])
