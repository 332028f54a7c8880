"""Tables as text cells, which findings.md and the LaTeX files both show, and the formats of their numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from costbench.evaluation.intervals import Interval
from costbench.study.results.folder import Results

Cell = tuple[int, int]  # row and column


@dataclass(frozen=True)
class Table:
    """A header and rows of text."""

    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # The others are numbers, and are set flush right.
    best: set[Cell] = field(default_factory=set)  # These are set in bold.

    def styled(self, escape: Callable[[str], str], embolden: Callable[[str], str]) -> list[list[str]]:
        """The rows in some markup."""
        return [
            [embolden(escape(text)) if (i, j) in self.best else escape(text) for j, text in enumerate(row)]
            for i, row in enumerate(self.rows)
        ]

    def with_best_in_columns(self, choose: Callable[..., float] = min, n_rows: int | None = None) -> "Table":
        """With the best number of each column marked, among the first `n_rows`."""
        rows = range(len(self.rows))[:n_rows]
        return self._with_best(([(row, column) for row in rows] for column in self._numbers), choose)

    def with_best_in_rows(self) -> "Table":
        """With the lowest number of each row marked."""
        return self._with_best(
            ([(row, column) for column in self._numbers] for row in range(len(self.rows))), min
        )

    @property
    def _numbers(self) -> range:
        return range(self.text_columns, len(self.header))

    def _with_best(self, rivals: Iterable[list[Cell]], choose: Callable[..., float]) -> "Table":
        """Cells compete as they are printed, so two that look equal are both marked."""
        best = set()
        for cells in rivals:
            shown = {(row, column): self.rows[row][column].split()[0] for row, column in cells}
            values = {cell: float(text) for cell, text in shown.items() if text != "n/a"}
            best |= {cell for cell, value in values.items() if value == choose(values.values())}
        return Table(self.header, self.rows, self.text_columns, best)


def number(value: float, spec: str = ".3f") -> str:
    """A number as a cell."""
    return "n/a" if pd.isna(value) else format(value, spec)


def percent(value: float) -> str:
    """A share as a cell."""
    return number(value, ".0%")


def p_value(value: float) -> str:
    """A p-value as a cell."""
    return "< 0.001" if value < 0.001 else number(value)


def with_interval(interval: Interval, spec: str = ".2f") -> str:
    """As 0.85 (0.79 to 0.91), or the estimate alone if it has no interval."""
    estimate, low, high = (number(value, spec) for value in interval)
    return estimate if pd.isna(interval.low) else f"{estimate} ({low} to {high})"


def three_decimals(value: float, sign: str = "") -> str:
    """To three decimals, and never -0.000."""
    return number(round(value, 3) + 0.0, f"{sign}.3f")


def with_margin(interval: Interval, sign: str = "") -> str:
    """A symmetric interval as 0.133 ± 0.002, or the estimate alone if it has none."""
    estimate = three_decimals(interval.estimate, sign)
    return estimate if pd.isna(interval.margin) else f"{estimate} ± {three_decimals(interval.margin)}"


def outcome_counts(counts: Sequence[int]) -> str:
    """Wins, ties and losses as a cell."""
    return " / ".join(f"{count:,}" for count in counts)


def datasets(results: Results) -> Table:
    """The size and make-up of each data set."""
    rows = [
        [name, *(f"{n:,}" for n in counts), f"{last:.1f}"]
        for name, *counts, last in results.table("datasets").values
    ]
    return Table(["Data set", "Rows", "Attributes", "Nominal", "Classes", "Missing", "Imbalance"], rows)
