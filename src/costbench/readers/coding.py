"""What a column's codes stand for, as Stata, SAS and SPSS files record it."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from costbench.common.names import canonical, name_key


@dataclass(frozen=True)
class Coding:
    """A column's value labels and missing codes. Each code is in its `canonical` spelling."""

    labels: dict[str, str] = field(default_factory=dict)  # by code
    # What the cells have in place of a code, if not the code itself. It is empty for a missing one.
    shown: dict[str, str] = field(default_factory=dict)
    missing_range: tuple[float, ...] = ()  # the lowest and the highest of further missing codes, if any
    lacks_labels: bool = False  # A saved model leaves out those of rare levels.

    def cell(self, code: str) -> str:
        """What a column has for a code."""
        if self.missing_range and self.missing_range[0] <= number_of(code) <= self.missing_range[1]:
            return ""
        return self.shown.get(code, code)

    def code(self, cell: str) -> str:
        """The reverse of `cell`."""
        return self._codes.get(cell) or canonical(cell)

    @cached_property
    def _codes(self) -> dict[str, str]:
        return {text: code for code, text in self.shown.items()}

    def cells_for(self, markers: Iterable[str]) -> list[str]:
        """What a column has for the values that the markers name, by their codes or by their labels."""
        keys = set(map(name_key, markers))
        return [
            self.cell(code) for code, label in self.labels.items() if {name_key(code), name_key(label)} & keys
        ]

    def only_for(self, levels: Collection[str]) -> "Coding":
        """Without the labels of other levels, which may be people's names."""
        labels = {code: label for code, label in self.labels.items() if self.cell(code) in levels}
        shown = {code: text for code, text in self.shown.items() if code in labels or not text}
        return replace(self, labels=labels, shown=shown, lacks_labels=labels != self.labels)

    def completed_by(self, own: "Coding | None") -> "Coding":
        """With a new file's `own` labels for those left out, so that a mark can name their codes."""
        if own is None or not self.lacks_labels:
            return self
        kept = set(self.labels.values())
        labels = {code: label for code, label in own.labels.items() if label not in kept}
        shown = {code: own.cell(code) for code in labels if code not in self.labels}
        return replace(self, labels=labels | self.labels, shown=shown | self.shown)

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Coding":
        labels, shown = (
            {str(code): str(text) for code, text in plain[key].items()} for key in ("labels", "shown")
        )
        return cls(labels, shown, tuple(map(float, plain["missing_range"])), bool(plain["lacks_labels"]))


def number_of(code: str) -> float:
    """NaN for a code that is no number."""
    try:
        return float(code)
    except ValueError:
        return math.nan


def distinct_labels(labels: Mapping[str, str], unlabelled: Iterable[str] = ()) -> dict[str, str]:
    """The labels, with its code after any that would stand for two values: `other (8)` and `other (9)`."""
    counts = Counter([*labels.values(), *unlabelled])
    return {code: label if counts[label] == 1 else f"{label} ({code})" for code, label in labels.items()}
