"""A folder of result tables, as figures and reports read it."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from costbench.common.errors import InputError
from costbench.study.results.contrasts import Contrast, geometric_mean
from costbench.study.results.labels import method_phrase
from costbench.study.results.reading import questions_in, read_record, read_table
from costbench.study.results.tables import ADDED_COLUMNS

ALPHA = 0.05
Pair = tuple[str, str]  # of methods
# A figure with a line or a panel for each method leaves these out, or it could not be read.
_VARIANTS = {"bagging", "bagcost_hard", "bagcost_laplace", "bagcost_calibrated"}
_VARIANTS |= {"metacost_hard", "metacost_oob", "metacost_hard_oob"}


class Results:
    """A study's result tables, and the views of them that several figures and reports share."""

    def __init__(self, folder: Path | str, figure_width: float | None = None) -> None:
        """A `figure_width` takes the place of the study's own."""
        self.folder = Path(folder)
        self._figure_width = figure_width
        self._tables: dict[str, pd.DataFrame] = {}
        self._costs: dict[tuple[str, bool, str], pd.DataFrame] = {}
        self._contrasts: dict[tuple[str, str, str, bool, str], Contrast] = {}

    def table(self, name: str, **where: object) -> pd.DataFrame:
        """The rows in which each named column has the given value."""
        if name not in self._tables:
            table = read_table(self.folder / f"{name}.csv")
            lacking = [column for column in ADDED_COLUMNS.get(name, []) if column not in table]
            # Rows are selected thousands of times, which is slow in pandas's own columns of strings.
            texts = [column for column, kind in table.dtypes.items() if isinstance(kind, pd.StringDtype)]
            table = table.astype(dict.fromkeys(texts, object))
            self._tables[name] = table.assign(**dict.fromkeys(lacking, np.nan))
        self._tables[name] = self._tables.pop(name)  # to the end, for `recently_used`
        return select(self._tables[name], **where)

    @property
    def recently_used(self) -> list[str]:
        """The names of the tables that have been asked for, the latest first."""
        return list(reversed(self._tables))

    @cached_property
    def record(self) -> dict[str, Any]:
        return read_record(self.folder)

    @cached_property
    def questions(self) -> list[str]:
        """What the study asks."""
        return questions_in(self.record)

    @property
    def focus_method(self) -> str | None:
        """The method that the findings are about, if the study names one."""
        return self.record["config"].get("focus_method")

    @property
    def is_format_1(self) -> bool:
        return "format" not in self.record

    @property
    def splitting(self) -> str:
        """How the data sets were split, in words."""
        config = self.record["config"]
        share = f"{config.get('train_share') or 0:.0%}"
        words = {
            "KFold": f"{config['folds']}-fold cross-validation",
            "HoldOut": f"hold-out with {share} of the rows for training",
            "FixedSplit": "a fixed split",
            "GivenFolds": "folds given with the data",
            "ForwardFolds": f"{config['folds']} folds that go forward in time",
            "ForwardHoldOut": f"hold-out with the earliest {share} of the rows for training",
        }
        unrecorded = "HoldOut" if config.get("train_share") else "KFold"
        used = {about.get("split", unrecorded) for about in self.record["datasets"].values()}
        once = " or ".join(text for splitter, text in words.items() if splitter in used)
        if isinstance(config["repeats"], dict):
            return f"repeated {once}"
        return once if int(config["repeats"]) == 1 else f"{config['repeats']} repeats of {once}"

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(self.table("methods")[["method", "label"]].itertuples(index=False))

    @cached_property
    def math_labels(self) -> list[str]:
        """The labels in which what stands between dollar signs is mathematics, and not text."""
        return list(self.table("methods", math=True)["label"])

    @property
    def figure_width(self) -> float | None:
        """In inches, if the study asks for one."""
        width = self._figure_width or self.record["config"].get("figure_width")
        return float(width) if width else None

    @cached_property
    def methods(self) -> list[str]:
        return list(self.table("methods", compared=True)["method"])

    @cached_property
    def main_methods(self) -> list[str]:
        """Without the variants of MetaCost and BagCost, unless the study has little else."""
        main = [method for method in self.methods if method not in _VARIANTS - {self.focus_method}]
        return main if len(self.methods) > 5 and len(main) > 1 else self.methods

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.table("datasets")["dataset"])

    @cached_property
    def cost_models(self) -> list[str]:
        return list(self.table("ranks")["cost_model"].unique())

    @cached_property
    def main_model(self) -> str:
        return main_model(self.cost_models)

    @cached_property
    def main_model_first(self) -> list[str]:
        """All cost models, starting with the main one."""
        return sorted(self.cost_models, key=lambda name: name != self.main_model)

    @cached_property
    def pairs(self) -> list[Pair]:
        """The reference comes first in each pair that has it, so that it never changes sides."""
        stored = self.table("pairs")[["first", "second"]].itertuples(index=False, name=None)
        return list(dict.fromkeys(pair[::-1] if pair[1] == self.reference else pair for pair in stored))

    @cached_property
    def degenerate_models(self) -> list[str]:
        """It reads degeneracy.csv alone, which is there before any training."""
        with_any = set(self.table("degeneracy").query("degenerate > 0")["cost_model"])
        return [name for name in self.table("degeneracy")["cost_model"].unique() if name in with_any]

    @cached_property
    def cheapest_first(self) -> list[str]:
        return list(
            self.table("ranks", cost_model=self.main_model).sort_values("relative_cost", kind="stable")[
                "method"
            ]
        )

    @cached_property
    def reference(self) -> str:
        """The method whose savings are shown where there is room for one."""
        return self.focus_method or ("bagcost" if "bagcost" in self.methods else self.cheapest_first[0])

    def phrase(self, method: str) -> str:
        """A method's name for a sentence."""
        return method_phrase(method, self.labels[method])

    def pair_name(self, pair: Pair) -> str:
        return f"{self.labels[pair[0]]} against {self.labels[pair[1]]}"

    def ratio_name(self, pair: Pair) -> str:
        return f"{self.labels[pair[0]]} / {self.labels[pair[1]]}"

    def wilcoxon(self, first: str, second: str, cost_model: str) -> tuple[int, int, float]:
        """The data sets on which the first is cheaper, those on which it costs more, and Holm's p."""
        table = self.table("wilcoxon", cost_model=cost_model)
        for row in select(table, first=first, second=second).itertuples():
            return row.first_cheaper, row.second_cheaper, row.p_holm
        for row in select(table, first=second, second=first).itertuples():
            return row.second_cheaper, row.first_cheaper, row.p_holm
        raise InputError(f"{self.folder / 'wilcoxon.csv'}: it lacks the row for {first} against {second}.")

    def relative_costs(self, cost_model: str) -> pd.DataFrame:
        """Data set by method."""
        table = self.table("summary", cost_model=cost_model)
        return table.pivot(index="dataset", columns="method", values="relative_cost")[self.methods]

    @staticmethod
    def with_geometric_mean(costs: pd.DataFrame) -> pd.DataFrame:
        """Relative costs by data set and method, and their mean as a last row."""
        means = costs.apply(lambda column: geometric_mean(column).estimate)
        return pd.concat([costs, means.to_frame("Geometric mean").T])

    def costs(self, cost_model: str, raw: bool = False, subset: str = "all") -> pd.DataFrame:
        """Data set by method, baselines included, as multiples of the constant's relative or raw cost.

        A set with a raw cost below 0 has no raw figures, since a ratio of benefits has no meaning.
        """
        if (key := (cost_model, raw, subset)) not in self._costs:
            table = self.table("subsets", cost_model=cost_model, subset=subset)
            costs = table.pivot(index="dataset", columns="method", values="cost" if raw else "relative_cost")
            costs = costs.reindex(columns=self.table("subsets", cost_model=cost_model)["method"].unique())
            costs.index = costs.index.astype(object)  # as in `table`
            costs = costs[(costs["constant"] > 0) & ~(costs < 0).any(axis=1)]
            self._costs[key] = costs.div(costs["constant"], axis=0)
        return self._costs[key]

    def contrast(
        self, first: str, second: str, cost_model: str, raw: bool = False, subset: str = "all"
    ) -> Contrast:
        """The first method's cost over the second's. A baseline that a cost model lacks gives NaN."""
        if (key := (first, second, cost_model, raw, subset)) not in self._contrasts:
            costs = self.costs(cost_model, raw, subset)
            both = (costs.get(name, costs["constant"] * np.nan) for name in (first, second))
            self._contrasts[key] = Contrast.of(*both)
        return self._contrasts[key]

    def outcomes(self, first: str, second: str, cost_model: str) -> list[int]:
        """Wins, ties and losses of the first method, over data sets and matrices."""
        table = self.table("pairs", cost_model=cost_model, subset="all")
        if len(rows := select(table, first=first, second=second)):
            return rows[["wins", "ties", "losses"]].sum().tolist()
        return select(table, first=second, second=first)[["losses", "ties", "wins"]].sum().tolist()

    def differences(self, first: str, second: str, cost_model: str) -> pd.DataFrame:
        """By data set: the first method's relative cost less the second's, and its interval's two ends."""
        table = self.table("differences", cost_model=cost_model).set_index("dataset")
        if len(rows := select(table, first=first, second=second)):
            return rows[["difference", "ci_low", "ci_high"]]
        return -select(table, first=second, second=first)[["difference", "ci_high", "ci_low"]]


def main_model(cost_models: list[str]) -> str:
    """The cost model to show where there is room for one: if possible, one that is never degenerate."""
    return "uniform_zero_diagonal" if "uniform_zero_diagonal" in cost_models else cost_models[0]


def select(table: pd.DataFrame, **where: object) -> pd.DataFrame:
    """The rows in which each named column has the given value."""
    kept = np.ones(len(table), bool)
    for column, value in where.items():
        kept &= np.asarray(table[column].array) == value
    return table.take(np.flatnonzero(kept))
