"""How much of a measured saving can be promised.

An ordinary interval fails twice here. The best of several methods owes part of its lead to chance, which is
selection bias. And where one error costs as much as hundreds of right answers save, the losses are so skewed
that most samples show too few of them.
docs/verdict.md has the method, and benchmarks/claims.py checks it by simulation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammainccinv, ndtr, ndtri, stdtrit

from costbench.costs.arrays import Costs
from costbench.evaluation.held_out import Evaluation
from costbench.evaluation.intervals import Interval
from costbench.evaluation.uncertainty import LEVEL, Uncertainty, t_quantile

FALSE_CLAIMS = 0.05  # the most that may be expected, over all methods that were tried
MOST_GROWTH = 1000  # A sample that would have to grow more than this is said to be hopeless.
_DRAWS = 20_000


class SelectionBias(NamedTuple):
    """What picking the best of several methods gains by chance, in standard errors."""

    usual: float = 0.0
    rare: float = float(ndtri((1 + LEVEL) / 2))  # seldom exceeded, and never less than for one method

    @classmethod
    def among(cls, deviations: Sequence[np.ndarray], n_stopped: int = 0) -> "SelectionBias":
        """From each method's deviations by row. Methods that decide alike count as little more than one.

        `n_stopped` more were tried, but not on all rows. To be safe, each counts as unlike any other.
        """
        varying = [series for series in deviations if series.std() > 0]
        correlations = np.eye(len(varying) + n_stopped)
        if len(correlations) < 2:
            return cls()
        if varying:
            correlations[: len(varying), : len(varying)] = np.corrcoef(varying)
        rng = np.random.default_rng(0)
        draws = rng.multivariate_normal(np.zeros(len(correlations)), correlations, _DRAWS, method="eigh")
        best = draws.max(axis=1)
        return cls(max(float(best.mean()), 0), max(float(np.quantile(best, 1 - FALSE_CLAIMS)), cls().rare))


class UnseenError(NamedTuple):
    """An error that the sample may have missed: the most that one more row could take from a saving."""

    loss: float
    label: int  # that row's class

    @classmethod
    def of(
        cls, own: np.ndarray, reference: np.ndarray, costs: Costs, case_sizes: np.ndarray
    ) -> "UnseenError":
        """For two sets of decisions on the same rows. Only a row on which they differ can lose anything.

        `case_sizes` has, for each class, how many average rows one case of it counts for.
        """
        differ = np.flatnonzero(own != reference)
        if not len(differ):
            return cls(0.0, 0)
        rows = differ if costs.by_row else 0
        extra = costs.only[rows, own[differ]] - costs.only[rows, reference[differ]]  # [row, class]
        extra = np.maximum(extra, 0)
        typical = np.sqrt((extra**2).sum(axis=0) / np.maximum((extra > 0).sum(axis=0), 1))
        losses = typical * case_sizes
        return cls(float(losses.max()), int(losses.argmax()))


@dataclass(frozen=True)
class Saving:
    """What a method saves per row over a baseline, and what is known of its uncertainty."""

    estimate: float
    variance: float
    third_moment: float  # of the losses, as a cumulant of their mean
    unseen: float  # what one unseen error would take from the estimate
    unseen_label: int
    n_units: int
    selection_bias: SelectionBias
    latest: float = np.inf  # what the last period supports, where rows were tested forward in time

    @classmethod
    def of(
        cls,
        saved: Evaluation,
        error: UnseenError,
        uncertainty: Uncertainty,
        selection_bias: SelectionBias,
        is_forward: bool = False,
    ) -> "Saving":
        """`saved` is the baseline's evaluation less the method's."""
        losses = -uncertainty.deviations(saved)[0] / uncertainty.n_rows
        return cls(
            estimate=saved.means.item(),
            variance=uncertainty.variances(saved).item(),
            third_moment=2 * float((losses**3).sum()),
            unseen=error.loss / uncertainty.n_rows,
            unseen_label=error.label,
            n_units=uncertainty.n_units,
            selection_bias=selection_bias,
            latest=uncertainty.latest_period_bound(saved, selection_bias.rare) if is_forward else np.inf,
        )

    @property
    def interval(self) -> Interval:
        """The range to quote. Only its low end allows for selection bias and for an unseen error."""
        if self.n_units < 2:
            return Interval.around(self.estimate, np.inf)
        high = self.estimate + t_quantile(self.n_units - 1) * np.sqrt(self.variance)
        # A saving that the latest period lacks has run out, however large it once was.
        return Interval(self.estimate, min(self._lower_bound, self.latest), float(high))

    @property
    def is_shown(self) -> bool:
        """Whether the saving may be claimed, because its whole interval is above 0."""
        return self.interval.low > 0

    @property
    def has_run_out(self) -> bool:
        """Whether the saving could be claimed if it were not for the latest period."""
        return self.latest <= 0 and replace(self, latest=np.inf).is_shown

    @property
    def bias_corrected(self) -> float:
        """The estimate, less one unseen error and the expected selection bias."""
        usual = self.selection_bias.usual
        by_chance = usual * self.variance**0.5 if usual else 0  # The variance may be infinite.
        return self.estimate - self.unseen - by_chance

    def growth_needed(self) -> float | None:
        """How many times as many rows would show the saving, if they gave the same results.

        This is a least size: a saving that was chance will shrink as the sample grows.
        """
        for growth in np.geomspace(1.05, MOST_GROWTH, 140).tolist():
            larger = replace(
                self,
                variance=self.variance / growth,
                third_moment=self.third_moment / growth**2,
                unseen=self.unseen / growth,
                n_units=round(self.n_units * growth),
                latest=np.inf,
            )
            if larger.is_shown:
                return growth
        return None

    @property
    def _lower_bound(self) -> float:
        """The interval's low end, from a gamma distribution with the first three moments of the losses.

        The losses include the unseen error. If no error was seen, this is the exact Poisson limit: "the rule
        of three", at our level.
        """
        spread = np.sqrt(self.variance + self.unseen**2)
        if not spread:
            return self.estimate
        skewness = (self.third_moment + 2 * self.unseen**3) / spread**3
        standard_errors = stdtrit(self.n_units - 1, ndtr(self.selection_bias.rare))
        if skewness > 1e-3:
            shape = 4 / skewness**2
            skewed = (gammainccinv(shape, ndtr(-self.selection_bias.rare)) - shape) / np.sqrt(shape)
            standard_errors *= skewed / self.selection_bias.rare
        return float(self.estimate - self.unseen - standard_errors * spread)
