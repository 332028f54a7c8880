"""What a comparison found for a saved model, which `evaluate` holds it to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.analyst.options import Units
from costbench.evaluation.intervals import Interval


@dataclass(frozen=True)
class Promise:
    """A model's cost and saving per row on held-out rows, and the cases that they were measured on."""

    cost: Interval
    class_shares: np.ndarray
    action_shares: np.ndarray
    limit_shares: np.ndarray  # [action]: the largest share that it was allowed
    n_rows: int
    units: Units
    # A saving that was not shown is not promised, and is None.
    over_constant: Interval | None
    over_baseline: Interval | None
    baseline: str | None  # the column of the user's own decisions
    group: str | None

    def as_plain(self) -> dict[str, Any]:
        intervals = {
            name: list(map(float, own)) for name, own in vars(self).items() if isinstance(own, Interval)
        }
        per_year = self.units.per_year and float(self.units.per_year)
        return vars(self) | intervals | {"units": [per_year, self.units.currency]}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Promise":
        return cls(
            Interval(*map(float, plain["cost"])),
            np.asarray(plain["class_shares"], float),
            np.asarray(plain["action_shares"], float),
            np.asarray(plain["limit_shares"], float),
            int(plain["n_rows"]),
            Units(*plain["units"]),
            plain["over_constant"] and Interval(*map(float, plain["over_constant"])),
            plain["over_baseline"] and Interval(*map(float, plain["over_baseline"])),
            plain["baseline"] and str(plain["baseline"]),
            plain["group"] and str(plain["group"]),
        )
