"""Do the 95% intervals hold the truth? The answer's sentences and tables."""

import pandas as pd

from costbench.study.findings.writing.phrases import counted
from costbench.study.findings.writing.tables import Table, number
from costbench.study.results.folder import Results, select
from costbench.study.results.tables import OWN_COST

_SECONDS = {"metacost": "MetaCost", "c45": "C4.5", "constant": "the constant"}


def differences(results: Results) -> pd.DataFrame:
    """The settings in which the interval is on a difference between two methods."""
    table = results.table("method_coverage")
    return table[table["second"] != OWN_COST]


def answer(results: Results) -> list[str]:
    """The coverage of the intervals on differences, beside that of a bootstrap over test rows."""
    table = differences(results)
    coverage, test_rows = table["coverage"], table["test_rows_coverage"]
    worst = table.loc[coverage.idxmin()]
    return [
        f"An interval on a difference between methods holds the truth {coverage.mean():.1%} of the time.",
        f"That is the mean of {counted(len(table), 'setting')}, of which {(coverage < 0.93).sum()} are below "
        f"93% and {(coverage > 0.97).sum()} above 97%.",
        f"The lowest is {coverage.min():.1%}, for BagCost against {_SECONDS[worst['second']]} on samples of "
        f"{worst['rows']:,} from {worst['dataset']} under {worst['costs']} costs.",
        f"The intervals are {number(table['width'].mean(), '.2f')} times as wide as the ideal on average.",
        f"A bootstrap over the test rows alone holds the truth {test_rows.mean():.1%} of the time, and "
        f"{test_rows.min():.1%} at worst.",
    ]


def method_coverage(results: Results) -> Table:
    """Coverage and width, by data set and size, by costs, and by pair."""
    table = differences(results)
    groups = {
        f"{name}, {size:,}": rows for (name, size), rows in table.groupby(["dataset", "rows"], sort=False)
    }
    groups |= {f"Costs {costs}": rows for costs, rows in table.groupby("costs", sort=False)}
    groups |= {f"Against {_SECONDS[second]}": rows for second, rows in table.groupby("second", sort=False)}
    groups["All differences"] = table
    groups["BagCost's own cost"] = select(results.table("method_coverage"), second=OWN_COST)
    rows = [
        [
            name,
            *_mean_and_lowest(group["coverage"]),
            number(group["width"].mean(), ".2f"),
            *_mean_and_lowest(group["test_rows_coverage"]),
        ]
        for name, group in groups.items()
    ]
    header = ["Settings", "Coverage", "Lowest", "Width over ideal", "Test rows alone", "Their lowest"]
    return Table(header, rows)


def _mean_and_lowest(coverage: pd.Series) -> list[str]:
    return [number(coverage.mean(), ".1%"), number(coverage.min(), ".1%")]
