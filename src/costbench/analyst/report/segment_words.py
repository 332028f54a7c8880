"""The segments, in words. The terminal and both reports show these."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from costbench.analyst.explain.segments import Segment
from costbench.analyst.report.money import Money, percent
from costbench.analyst.report.outputs import aligned
from costbench.common.errors import counted, listing

MOST_SHOWN = 30  # of one column's segments
VERDICTS = {
    "saves": "saves",
    "loses": "loses money",
    "may_lose": "may lose money",
    "unclear": "not clear",
    None: "too few cases",
}


class SegmentTable(NamedTuple):
    """One column's segments, for a reader."""

    column: str
    shown: list[Segment]
    sentences: list[str]

    @property
    def are_gains(self) -> bool:
        """Whether the cases earn money on the whole."""
        return sum(segment.cost * segment.n_rows for segment in self.shown) < 0


def tables_of(segments: Sequence[Segment]) -> list[SegmentTable]:
    """A table for each column."""
    return [_table(column, list(own)) for column, own in groupby(segments, lambda segment: segment.column)]


def loss_warnings(segments: Sequence[Segment]) -> list[str]:
    """For each column, a sentence on the segments that clearly lose money, if there are any."""
    losing = (segment for segment in segments if segment.verdict == "loses")
    return [
        f"The decisions lose money where {column} is {listing(segment.value for segment in own)}."
        for column, own in groupby(losing, lambda segment: segment.column)
    ]


def as_lines(segments: Sequence[Segment], actions: Sequence[Any], money: Money) -> list[str]:
    """The tables for a terminal."""
    lines = []
    for table in tables_of(segments):
        rows = [[table.column, "Rows", "Saving per case", "Verdict", *map(str, actions)]]
        for each in table.shown:
            figures = [
                f"{each.n_rows:,}",
                money.fitted_to(each.saving).with_span(each.saving),
                VERDICTS[each.verdict],
            ]
            rows.append([each.value, *figures, *map(percent, each.action_shares)])
        lines += ["", *aligned(rows), *table.sentences]
    return lines


def _table(column: str, segments: list[Segment]) -> SegmentTable:
    """Of very many segments, those that lose money and the largest."""
    by_interest = sorted(segments, key=lambda segment: (segment.verdict != "loses", -segment.n_rows))
    values = {segment.value for segment in by_interest[:MOST_SHOWN]}
    sentences = loss_warnings(segments)
    if doubtful := [segment.value for segment in segments if segment.verdict == "may_lose"]:
        sentences.append(f"There was a loss where {column} is {listing(doubtful)}, which may be chance.")
    if len(segments) > MOST_SHOWN:
        sentences.append(f"segments.csv has all {counted(len(segments), 'value')}.")
    return SegmentTable(column, [segment for segment in segments if segment.value in values], sentences)
