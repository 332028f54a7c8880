"""Which methods learn best from a log, what they lose against all labels, and whether the log can tell."""

import numpy as np

from costbench.study.findings.logged.views import ONE_LOG, form_label, standings
from costbench.study.findings.writing.phrases import counted
from costbench.study.findings.writing.tables import Table, number
from costbench.study.results.folder import Results
from costbench.study.results.tables import RANDOM, UNEVEN


def sampling(results: Results) -> str:
    """How many logs there are, and how large."""
    table = results.table("log_costs")
    return (
        f"These are means over {counted(table['log'].nunique(), 'log')} of each kind from each data set. "
        f"A log has up to {counted(table['rows'].max(), 'row')}, drawn without replacement, and its "
        "propensities are known."
    )


def answer(results: Results) -> list[str]:
    """The best method, what it loses against all labels, and what ignoring the data costs."""
    table = standings(results)
    best = table.iloc[0]
    constant = table.loc[results.labels["constant"]]
    return [
        f"{best.name} ranks first, with a true cost of {best['true_cost']:.3f}.",
        f"With all labels of the same rows it costs {best['all_labels_cost']:.3f}.",
        f"The single action that looks best, which ignores the data, costs {constant['true_cost']:.3f}.",
    ]


def picking(results: Results) -> list[str]:
    """How often the method with the lowest estimated cost is truly the cheapest, and what a miss costs."""
    table = results.table("log_costs")
    by_log = table.groupby(ONE_LOG)
    picked = table.loc[by_log["estimated_cost"].idxmin(), "true_cost"].to_numpy()
    extra = picked - by_log["true_cost"].min().to_numpy()
    return [
        f"Of the {by_log.size().max()} candidates, the one with the lowest estimated cost is truly the "
        f"cheapest on {np.isclose(extra, 0).sum()} of {len(extra)} logs.",
        f"It costs {extra.mean():.3f} more than the cheapest on average, and {extra.max():.3f} at worst.",
    ]


def log_ranks(results: Results) -> Table:
    """Each form's mean rank and true cost, and what it loses against all labels."""
    rows = [
        [
            str(label),
            number(own["rank"], ".1f"),
            *(number(own[column]) for column in (RANDOM, UNEVEN, "all_labels_cost")),
            number(own["true_cost"] - own["all_labels_cost"], "+.3f"),
        ]
        for label, own in standings(results).iterrows()
    ]
    return Table(["Method", "Mean rank", "Random log", "Uneven log", "All labels", "Lost"], rows)


def log_losses(results: Results) -> Table:
    """By data set, the form that is cheapest on its logs, beside the same method with all labels."""
    table = results.table("log_costs")
    classes = results.table("datasets").set_index("dataset")["classes"]
    rows = []
    for dataset, own in table.groupby("dataset"):
        means = own.groupby(["method", "form"])[["true_cost", "all_labels_cost"]].mean()
        method, form = means["true_cost"].idxmin()
        costs = [*means.loc[method, form], means.loc["constant", "true_cost"].item()]
        label = form_label(results.labels[method], form)
        rows.append([dataset, label, str(classes[dataset]), *map(number, costs)])
    header = ["Data set", "Cheapest", "Actions", "From a log", "All labels", "Constant"]
    return Table(header, rows, text_columns=2)
