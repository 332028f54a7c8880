"""The distances of pruned trees' votes on the synthetic domains, as the columns and the noise vary."""

from dataclasses import astuple, fields

import numpy as np

from costbench.evaluation.intervals import Interval
from costbench.evaluation.uncertainty import mean_of_independent
from costbench.study.experiments.domain_variants import Variant
from costbench.study.findings.votes.known_truth import DISTANCE_TO
from costbench.study.results.folder import Results, select
from costbench.study.results.tables import SINGLE_MODEL

_VARIANT_COLUMNS = [field.name for field in fields(Variant)]


class VariantScores:
    """The scores at one training size: the largest, unless `rows` is given.

    An interval is over the training samples, of which each is first averaged over the domains.
    """

    def __init__(self, results: Results, rows: int | None = None) -> None:
        table = results.table("synthetic_columns")
        self.sizes = sorted(table["rows"].unique().tolist())  # Results that predate the table have none.
        self.rows = rows or max(self.sizes, default=0)
        self._table = select(table, rows=self.rows)
        settings = self._table[_VARIANT_COLUMNS].drop_duplicates()
        self.variants = [Variant(*setting) for setting in settings.itertuples(index=False)]
        self._means: dict[str, dict[tuple[object, ...], np.ndarray]] = {}  # by column, and then by row

    def mean(self, variant: Variant, method: str, column: str) -> Interval:
        """Of any column of the table."""
        return mean_of_independent(self._by_sample(variant, method, column))

    def distance(self, variant: Variant, method: str, target: str) -> Interval:
        """To the "picks" or to the "truth"."""
        return self.mean(variant, method, DISTANCE_TO[target])

    def lead(self, variant: Variant, method: str, rival: str, target: str) -> Interval:
        """How much nearer to a target a method lies than its rival does, on the same samples."""
        own, other = (self._by_sample(variant, name, DISTANCE_TO[target]) for name in (method, rival))
        return mean_of_independent(other - own)

    def lean(self, variant: Variant, method: str) -> Interval:
        """How much nearer votes lie to the truth than to the picks, on the same samples."""
        to = {target: self._by_sample(variant, method, column) for target, column in DISTANCE_TO.items()}
        return mean_of_independent(to["picks"] - to["truth"])

    def follows(self, variant: Variant, method: str) -> str | None:
        """Whether votes are clearly nearer to the "picks" or to the "truth", or None if to neither.

        Even the constant and one tree's label are nearer to one than to the other. So the votes must also
        be clearly nearer than both of those are.
        """
        lean = self.lean(variant, method)
        if not (lean.low > 0 or lean.high < 0):
            return None
        target = "truth" if lean.estimate > 0 else "picks"
        leads = (self.lead(variant, method, control, target) for control in ("constant", SINGLE_MODEL))
        return target if all(lead.low > 0 for lead in leads) else None

    def _by_sample(self, variant: Variant, method: str, column: str) -> np.ndarray:
        """[sample]: the mean over the domains, or NaN where the table has no rows."""
        if column not in self._means:
            means = self._table.groupby([*_VARIANT_COLUMNS, "method", "sample"])[column].mean().unstack()
            self._means[column] = dict(zip(means.index, means.to_numpy(float), strict=True))
        return self._means[column].get((*astuple(variant), method), np.array([np.nan]))
