"""A folder of result tables, as figures and reports read it."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from costbench.errors import InputError
from costbench.files import from_cell
from costbench.study.questions import PAPER_QUESTIONS
from costbench.study.tables import COLUMNS, STATED_COSTS

ALPHA = 0.05
SMALLEST_COST = 0.001  # A geometric mean counts a smaller relative cost as this, or one 0 would decide it.
LEARNER_LABELS = {
    "stump": "stump",
    "pruned": "pruned C4.5",
    "unpruned": "unpruned C4.5",
    "linear": "linear model",
}
VOTE_LABELS = {
    "bagging": "0/1 (cost-blind)",
    "metacost_hard": "MetaCost, hard",
    "metacost": "MetaCost, soft",
    "bagcost_hard": "BagCost, hard",
    "bagcost": "BagCost, soft",
    "bagcost_laplace": "BagCost, smoothed",
    "bagcost_calibrated": "BagCost, calibrated",
}
_NAMES = ("dataset", "cost_model", "method", "first", "second", "label", "decisions", "action")


def geometric_mean(costs: pd.Series) -> float:
    """The mean of relative costs over data sets."""
    return float(np.exp(np.log(costs.clip(lower=SMALLEST_COST)).mean()))


def read_table(path: Path) -> pd.DataFrame:
    """A result table. Names stay text, whatever they look like."""
    if path.stem in STATED_COSTS and not path.exists():
        return pd.DataFrame(columns=COLUMNS[path.stem])
    if not path.is_file():
        raise InputError(f"{path}: no such file. Is {path.parent} a study's results folder?")
    try:
        return pd.read_csv(
            path, converters=dict.fromkeys(_NAMES, from_cell), keep_default_na=False, na_values=[""]
        )
    except ValueError as error:
        raise InputError(f"{path}: not a result table ({error}).") from error


class Results:
    """A study's result tables, and the views of them that several figures and reports share."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self._tables: dict[str, pd.DataFrame] = {}

    def table(self, name: str, **where: object) -> pd.DataFrame:
        """The rows in which each named column has the given value."""
        if name not in self._tables:
            self._tables[name] = read_table(self.folder / f"{name}.csv")
        return select(self._tables[name], **where)

    @cached_property
    def record(self) -> dict[str, Any]:
        return json.loads((self.folder / "run.json").read_text(encoding="utf-8"))

    @cached_property
    def questions(self) -> list[str]:
        """What the study asks. An earlier release recorded nothing, and asked the paper's three."""
        return list(self.record["config"].get("questions", PAPER_QUESTIONS))

    @property
    def splitting(self) -> str:
        """How the data sets were split, in words."""
        config = self.record["config"]
        repeats = "repeated" if isinstance(config["repeats"], dict) else f"{config['repeats']} x"
        if share := config.get("train_share"):
            return f"{repeats} hold-out with {share:.0%} of the rows for training"
        return f"{repeats} {config['folds']}-fold cross-validation"

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(self.table("methods")[["method", "label"]].itertuples(index=False))

    @cached_property
    def methods(self) -> list[str]:
        return list(self.table("methods", compared=True)["method"])

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.table("datasets")["dataset"])

    @cached_property
    def cost_models(self) -> list[str]:
        return list(self.table("ranks")["cost_model"].unique())

    @cached_property
    def focus(self) -> str:
        """The cost model to show where there is room for one: if possible, one that is never degenerate."""
        return "uniform_zero_diagonal" if "uniform_zero_diagonal" in self.cost_models else self.cost_models[0]

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        return list(
            self.table("pairs")[["first", "second"]].drop_duplicates().itertuples(index=False, name=None)
        )

    @cached_property
    def degenerate_models(self) -> list[str]:
        return [
            name for name in self.cost_models if self.table("degeneracy", cost_model=name)["degenerate"].any()
        ]

    @cached_property
    def cheapest_first(self) -> list[str]:
        return list(
            self.table("ranks", cost_model=self.focus).sort_values("relative_cost", kind="stable")["method"]
        )

    @cached_property
    def reference(self) -> str:
        """The method whose savings are shown where there is room for one."""
        return "bagcost" if "bagcost" in self.methods else self.cheapest_first[0]

    def pair_name(self, pair: tuple[str, str]) -> str:
        return f"{self.labels[pair[0]]} against {self.labels[pair[1]]}"

    def wilcoxon(self, first: str, second: str, cost_model: str) -> tuple[int, int, float]:
        """The data sets on which the first is cheaper, those on which it costs more, and Holm's p."""
        for row in self.table("wilcoxon", cost_model=cost_model, first=first, second=second).itertuples():
            return row.first_cheaper, row.second_cheaper, row.p_holm
        second_cheaper, first_cheaper, p = self.wilcoxon(second, first, cost_model)
        return first_cheaper, second_cheaper, p

    def relative_costs(self, cost_model: str) -> pd.DataFrame:
        """Data set by method."""
        table = self.table("summary", cost_model=cost_model)
        return table.pivot(index="dataset", columns="method", values="relative_cost")[self.methods]

    def outcomes(self, first: str, second: str, **where: object) -> pd.Series:
        """Wins, ties and losses of the first method, over data sets and matrices."""
        return self.table("pairs", first=first, second=second, **where)[["wins", "ties", "losses"]].sum()

    def savings(self, cost_model: str, subset: str, datasets: list[str] | None = None) -> pd.Series:
        """By method: the share of the cost-blind tree's cost that it saves, averaged over the data sets."""
        table = self.table("subsets", cost_model=cost_model, subset=subset)
        costs = table.pivot(index="dataset", columns="method", values="cost")
        if "c45" not in costs:
            return pd.Series(dtype=float)
        costs = costs.loc[datasets or costs.index]
        costs = costs[costs["c45"] > 0]  # A share of a benefit, or of nothing, has no meaning.
        return (1 - costs.div(costs["c45"], axis=0)).mean()


def select(table: pd.DataFrame, **where: object) -> pd.DataFrame:
    """The rows in which each named column has the given value."""
    kept = np.ones(len(table), bool)
    for column, value in where.items():
        kept &= (table[column] == value).to_numpy()
    return table[kept]
