"""How to pack a data set's jobs, and what to ask a scheduler for. None of it changes a result."""

import math
from dataclasses import dataclass
from pathlib import Path

from costbench.data.catalogue import Source
from costbench.workflow.config import Study

_ASSUMED_ATTRIBUTES = 20
_PACKED = (".gz", ".xlsx", ".parquet", ".pq")


@dataclass(frozen=True)
class Size:
    rows: int
    cells: int
    study: Study

    @classmethod
    def of(cls, source: Source, study: Study) -> "Size":
        """From the catalogue, or else guessed from the user's `rows` or from the file's size."""
        if source.counts:
            return cls(source.counts["rows"], source.counts["rows"] * source.counts["attributes"], study)
        cells = (source.rows or 1_000) * _ASSUMED_ATTRIBUTES
        if source.path and not source.rows:
            cells = Path(source.path).stat().st_size // (2 if source.path.lower().endswith(_PACKED) else 6)
        return cls(cells // _ASSUMED_ATTRIBUTES, cells, study)

    @property
    def fits_per_fold(self) -> int:
        return self.study.matrices * len(self.study.cost_models) + 2 * self.study.bags

    @property
    def is_small(self) -> bool:
        return self.rows <= 10_000 and self.cells * self.fits_per_fold * self.study.repeats <= 2e8

    @property
    def fold_ranges(self) -> list[str]:
        """One `first-last` per job. Folds are numbered on through the repeats."""
        total = self.study.folds * self.study.repeats
        step = self.study.folds_per_job or (total if self.is_small else 1)
        return [f"{first}-{min(first + step, total) - 1}" for first in range(0, total, step)]

    def megabytes(self, attempt: int, forests: bool = False) -> int:
        return (600 + self.cells // 10_000 + (400 + min(self.rows // 25, 4_000) if forests else 0)) * 2 ** (
            attempt - 1
        )

    def minutes(self, attempt: int, n_folds: int = 1, n_methods: int = 1) -> int:
        seconds = n_folds * (10 + 3e-7 * self.cells * self.fits_per_fold * n_methods)
        return (5 + math.ceil(seconds / 60)) * 2 ** (attempt - 1)
