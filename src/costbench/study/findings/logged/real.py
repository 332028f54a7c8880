"""What a learnt policy saves in the real experiments."""

import pandas as pd

from costbench.evaluation.intervals import Interval
from costbench.study.findings.logged.views import experiments, form_label
from costbench.study.findings.writing.phrases import counted, joined
from costbench.study.findings.writing.tables import Table, percent, with_interval
from costbench.study.results.folder import Results, select
from costbench.study.results.tables import AS_LOGGED, BEST_SINGLE


def description(results: Results, name: str) -> list[str]:
    """The experiment's size, the outcomes after each action, and the costs that are assumed."""
    entry = results.record["config"]["experiments"][name]
    table = results.table("experiment_outcomes", experiment=name)
    n_rows = table.drop_duplicates("action")["rows"].sum()
    sentences = [entry["about"]] if entry.get("about") else []
    sentences.append(f"There are {counted(n_rows, 'row')}, whose actions were given at random.")
    for outcome, own in table.groupby("outcome", sort=False):
        shares = [f"{row.share:.1%} of “{row.action}”" for row in own.itertuples()]
        sentences.append(f"The outcome is {outcome} for {joined(shares)}.")
        sentences.append(f"We assume that it gains {own['gain'].iloc[0]:g}.")
    return [
        *sentences,
        f"We also assume that “{entry['control']}” is free, and that any other action has one price.",
    ]


def answer(results: Results, name: str) -> list[str]:
    """At how many prices the policy clearly beats each baseline."""
    table = results.table("experiment_savings", experiment=name)
    single, logged = (select(table, baseline=baseline) for baseline in (BEST_SINGLE, AS_LOGGED))
    largest = single.loc[single["saving"].idxmax()]
    return [
        f"The learnt policy clearly beats the best single action at {_clear(single)}.",
        f"Its largest saving over that is {_saving(largest)} a row, at a price of {largest['price']:g}.",
        f"It clearly beats the logged actions at {_clear(logged)}.",
    ]


def experiment_savings(results: Results) -> Table:
    """By price, the best single action, and what the learnt policy saves."""
    has_several = len(experiments(results)) > 1
    rows = []
    for (name, price), own in results.table("experiment_savings").groupby(["experiment", "price"]):
        single, logged = (select(own, baseline=baseline).iloc[0] for baseline in (BEST_SINGLE, AS_LOGGED))
        rows.append(
            [
                f"{name}, {price:g}" if has_several else f"{price:g}",
                single["best_action"],
                form_label(single["method"], single["form"]),
                percent(single["treated"]),
                _saving(single),
                _saving(logged),
            ]
        )
    header = ["Price", "Best single action", "Picked", "Treated", "Saving over best single", "Over logged"]
    return Table(header, rows, text_columns=3)


def _clear(rows: pd.DataFrame) -> str:
    return f"{(rows['ci_low'] > 0).sum() or 'none'} of {counted(len(rows), 'price')}"


def _saving(row: pd.Series) -> str:
    # Adding 0 turns a rounded -0.0 into 0.0.
    values = (round(row[column], 4) + 0.0 for column in ("saving", "ci_low", "ci_high"))
    return with_interval(Interval(*values), ".4f")
