"""How to pack a data set's jobs, and what to ask a scheduler for. None of it changes a result."""

import math
from dataclasses import dataclass
from pathlib import Path

from costbench.costs.models import RandomCosts
from costbench.data.catalogue import Source
from costbench.workflow.study import Study

_ASSUMED_ATTRIBUTES = 20
_PACKED = (".gz", ".xlsx", ".parquet", ".pq")


@dataclass(frozen=True)
class Size:
    """The amount of work on one data set."""

    rows: int
    cells: int
    n_splits: int  # over all repeats
    fits_per_split: int
    splits_per_job: int | None  # None leaves it to the size.

    @classmethod
    def of(cls, source: Source, study: Study) -> "Size":
        rows, cells = _rows_and_cells(source)
        config = study.config
        cost_models = study.costs_of(source.name).values()
        n_scenarios = sum(config.matrices if isinstance(model, RandomCosts) else 1 for model in cost_models)
        n_splits = study.splitter.n_splits * study.repeats(source.name)
        return cls(rows, cells, n_splits, n_scenarios + 2 * config.bags, config.folds_per_job)

    @property
    def is_small(self) -> bool:
        return self.rows <= 10_000 and self.cells * self.fits_per_split * self.n_splits <= 2e9

    @property
    def fold_ranges(self) -> list[str]:
        """One `first-last` for each job. Splits are numbered on through the repeats."""
        step = self.splits_per_job or (self.n_splits if self.is_small else 1)
        return [f"{first}-{min(first + step, self.n_splits) - 1}" for first in range(0, self.n_splits, step)]

    def megabytes(self, attempt: int, forests: bool = False) -> int:
        needed = 600 + self.cells // 10_000
        if forests:
            needed += 400 + min(self.rows // 25, 4_000)
        return doubled(needed, attempt)

    def minutes(self, attempt: int, n_splits: int = 1, n_methods: int = 1) -> int:
        seconds = n_splits * (10 + 3e-7 * self.cells * self.fits_per_split * n_methods)
        return doubled(5 + math.ceil(seconds / 60), attempt)


def doubled(request: int, attempt: int) -> int:
    """Each retry asks for twice as much."""
    return request * 2 ** (attempt - 1)


def _rows_and_cells(source: Source) -> tuple[int, int]:
    """From the catalogue, or else guessed from the user's `rows` or from the file's size."""
    if source.counts:
        return source.counts["rows"], source.counts["rows"] * source.counts["attributes"]
    cells = (source.rows or 1_000) * _ASSUMED_ATTRIBUTES
    if source.path and not source.rows:
        bytes_per_cell = 2 if source.path.lower().endswith(_PACKED) else 6
        cells = Path(source.path).stat().st_size // bytes_per_cell
    return cells // _ASSUMED_ATTRIBUTES, cells
