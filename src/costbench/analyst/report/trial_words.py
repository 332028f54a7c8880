"""The methods that a trial stopped: in words, as a table, and for verdict.json."""

from typing import Any

from costbench.analyst.compare.trial_plan import Trial
from costbench.analyst.report.money import Money
from costbench.analyst.report.outputs import aligned, plain_interval
from costbench.common.errors import counted


def sentences(trial: Trial) -> list[str]:
    """What was stopped and why, and how to read the table."""
    return [
        f"To save time, {counted(len(trial.stopped), 'method')} went no further than a trial, in which "
        f"all learnt from {trial.n_trained:,} rows and were tested on {trial.n_tested:,} others.",
        f"None of those was clearly cheaper there than {trial.leader}, which went on.",
        "With so few rows to learn from, the trial's amounts cannot be compared with the full results.",
        "To run a method in full, name it in --methods.",
    ]


def table(trial: Trial, money: Money) -> list[list[str]]:
    """The leader and the stopped methods, under a header. If the leader earns, they are all earnings."""
    sign = -1 if trial.leader_cost.estimate < 0 else 1
    header = ["In the trial", "Earnings per case" if sign < 0 else "Cost per case"]
    rows = [[*header, f"Worse than {trial.leader} by", "Result"]]
    rows.append([trial.leader, money.number(sign * trial.leader_cost.estimate), "", "went on"])
    for each in trial.stopped:
        result = "stopped, behind" if each.extra_cost.low > 0 else "stopped, too close to call"
        amount = money.number(sign * each.cost.estimate)
        rows.append([each.method, amount, money.with_span(each.extra_cost), result])
    return rows


def as_lines(trial: Trial | None, money: Money) -> list[str]:
    """For a terminal."""
    if trial is None:
        return []
    return ["", *sentences(trial), "", *aligned(table(trial, money))]


def as_plain(trial: Trial) -> dict[str, Any]:
    """For verdict.json."""
    stopped = [
        {"method": method, "cost": plain_interval(cost), "extra_cost": plain_interval(extra_cost)}
        for method, cost, extra_cost in trial.stopped
    ]
    return {
        "training_rows": trial.n_trained,
        "tested_rows": trial.n_tested,
        "leader": trial.leader,
        "leader_cost": plain_interval(trial.leader_cost),
        "stopped": stopped,
    }
