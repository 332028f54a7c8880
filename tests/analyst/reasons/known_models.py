"""Models whose true reasons are known, and a user's way of following `would_change`."""

import re
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from costbench import CostMatrix, compare
from costbench.methods.contracts import ByExpectedCost, ByLabel

LENDING = CostMatrix([[1, 0], [0, 1]], ["bad", "good"], ["approve", "decline"])
_CHANGE = re.compile(r"(.+) would give (\w+)(, if the other rows stay as they are)?")


def applicants(n_rows, seed=1):
    """Independent columns. `a` to `d` are uniform from 0 to 1."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.random((n_rows, 4)).round(3), columns=list("abcd"))
    return table.assign(
        late=rng.poisson(0.8, n_rows),
        housing=rng.choice(["own", "rent", "family"], n_rows, p=[0.5, 0.3, 0.2]),
        amount=rng.integers(1000, 9000, n_rows),
    )


def with_outcomes(table):
    chance = 1 / (1 + np.exp(3.5 - 4 * table["a"] - 0.8 * table["late"] - (table["housing"] == "rent")))
    is_bad = np.random.default_rng(2).random(len(table)) < chance
    return table.assign(outcome=np.where(is_bad, "bad", "good"))


def trained(method, table=None, costs=LENDING, **options):
    table = with_outcomes(applicants(1500, seed=0)) if table is None else table
    return compare(table, "outcome", costs, methods=[method], save=method, folds=2, **options).model


@cache
def logistic():
    return trained("logistic")


@dataclass(frozen=True)
class _Known:
    """A model whose probability of `bad` is a function of the table."""

    chance: object
    columns: tuple

    def probabilities(self, X):
        table = {column.name: values for column, values in zip(self.columns, X.T, strict=True)}
        bad = np.zeros(len(X)) + self.chance(table)
        return np.column_stack([bad, 1 - bad])


def with_chance(chance, method="logistic", costs=LENDING):
    """A model of `applicants` with these probabilities. The method's name sets how hard it is examined."""
    model = logistic()
    decider = ByExpectedCost(_Known(chance, model.columns))
    return replace(model, decider=decider, method=method, costs=costs, profile=_without_shares(model))


def with_rule(declines, method="rules"):
    """A model of `applicants` that gives only labels."""
    model = with_chance(declines, method)
    return replace(model, decider=ByLabel(model.decider.model, np.array([[1, 0]])), has_probabilities=False)


def _without_shares(model):
    return replace(model.profile, action_shares=np.empty((2, 0)))


def explained(model, rows, reasons=4, **options):
    """The table of `explain`, without its warnings."""
    return model.score(rows, reasons=reasons, **options)[0]


def named(table):
    """For each row, the columns that its reasons name."""
    cells = table.filter(regex=r"^reason_").to_numpy()
    return [[cell.partition(" is ")[0] for cell in row if cell] for row in cells]


def change_in(sentence):
    """The new cells by column, and the promised action, which is None if no change was found."""
    match = _CHANGE.fullmatch(sentence)
    if not match:
        return {}, None
    return dict(setting.split(" = ") for setting in match[1].split(" and ")), match[2]


def with_changes(rows, table):
    """The rows as text, each with its change as it is printed, and the promised actions."""
    changed, promised = rows.astype(object).where(rows.notna(), "").map(str), []
    for label, sentence in table["would_change"].items():
        cells, action = change_in(sentence)
        promised.append(action)
        for name, cell in cells.items():
            changed.loc[label, name] = cell
    return changed, pd.Series(promised, table.index)


def assert_changes_are_true(model, rows, least_share=0.95):
    """Nearly all rows have a change, and each gives the action that it names."""
    table = explained(model, rows)
    changed, promised = with_changes(rows, table)
    again, has_one = model.score(changed)[0], promised.notna()
    assert has_one.mean() >= least_share
    assert (promised != table["decision"]).all()
    assert again["decision"][has_one].tolist() == promised[has_one].tolist()
    assert (again["note"][has_one] == "").all()
    return table
