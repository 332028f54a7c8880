"""How far each of a model's columns has moved since training."""

from typing import NamedTuple

from costbench.analyst.evaluate.outcomes import NewOutcomes
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.drift import LARGE_INDEX, binned_counts, is_beyond_chance, stability_index
from costbench.problems.problem import Column

NOTABLE_INDEX = 0.1


class Stability(NamedTuple):
    """One column's population stability index (PSI)."""

    column: str
    psi: float
    is_beyond_chance: bool  # A few rows have a large index even if nothing has changed.

    @property
    def has_shifted(self) -> bool:
        return self.psi >= LARGE_INDEX and self.is_beyond_chance

    @property
    def reading(self) -> str:
        """What the index says, in words."""
        if self.psi < NOTABLE_INDEX:
            return "stable"
        if not self.is_beyond_chance:
            return "may be chance"
        return "has shifted" if self.has_shifted else "has moved a little"


def stabilities(model: CostModel, new: NewOutcomes) -> list[Stability]:
    """The predictors and the costs' columns, least stable first. Dates, texts and codes have none."""
    summaries = model.profile.columns if model.profile else {}
    columns = {name: Column(name) for name in model.costs.columns}
    columns |= {column.name: column for column in model.columns}
    found = []
    for name, column in columns.items():
        if name in summaries and len(summaries[name].values):
            values = new.rows.values(column, range(len(new.rows)))[new.known]
            counts = binned_counts(summaries[name], column, values, new.problem.row_weights)
            found.append(Stability(name, stability_index(*counts), is_beyond_chance(counts)))
    return sorted(found, key=lambda stability: -stability.psi)
