"""How often the intervals hold the truth."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from costbench.study.findings.plotting.panels import grid, label_row, legend_above
from costbench.study.findings.plotting.style import BLUE, GREY, ORANGE
from costbench.study.results.folder import Results
from costbench.study.results.tables import OWN_COST


def interval_coverage(results: Results) -> Figure:
    """How often a 95% interval on the difference between two methods holds the truth, in every setting."""
    table = results.table("method_coverage")
    by_costs = dict(list(table[table["second"] != OWN_COST].groupby("costs", sort=False)))
    figure, axes = grid(1, len(by_costs), 2.9, sharey=True)
    kinds = (
        ("coverage", "costbench's interval", BLUE, "o"),
        ("test_rows_coverage", "Bootstrap over test rows", ORANGE, "s"),
    )
    for ax, (costs, rows) in zip(axes[0], by_costs.items(), strict=True):
        ax.axhline(0.95, color=GREY, lw=0.7, label="95%")
        for column, label, colour, marker in kinds:
            ax.plot(np.sort(rows[column]), color=colour, marker=marker, markersize=2, lw=0.5, label=label)
        ax.set(title=f"Costs {costs}", xticks=[])
    axes[0, 0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    label_row(axes[0], "Samples whose interval holds the truth")
    figure.supxlabel(
        "Settings (data set, sample size and pair of methods), from each interval's worst to its best"
    )
    legend_above(figure)
    return figure
