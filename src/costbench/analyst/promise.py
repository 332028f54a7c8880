"""What a comparison found for a saved model, which `evaluate` holds it to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.analyst.options import Units
from costbench.evaluation.intervals import Interval


@dataclass(frozen=True)
class Promise:
    """A model's cost per row on held-out rows, and the cases that it was measured on."""

    cost: Interval
    class_shares: np.ndarray
    action_shares: np.ndarray
    limit_shares: np.ndarray  # [action]: the largest share that it was allowed
    n_rows: int
    units: Units

    def as_plain(self) -> dict[str, Any]:
        per_year = self.units.per_year and float(self.units.per_year)
        return vars(self) | {"cost": list(map(float, self.cost)), "units": [per_year, self.units.currency]}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Promise":
        return cls(
            Interval(*map(float, plain["cost"])),
            np.asarray(plain["class_shares"], float),
            np.asarray(plain["action_shares"], float),
            np.asarray(plain["limit_shares"], float),
            int(plain["n_rows"]),
            Units(*plain["units"]),
        )
