"""The winner, refitted on all rows, with all that it needs to score new ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from warnings import warn

import numpy as np
import pandas as pd

from costbench.analyst.portable import portable
from costbench.costs.matrix import CostMatrix
from costbench.data.cells import CellReader
from costbench.data.dataset import Column
from costbench.data.formats import read_sheet
from costbench.data.frames import sheet_of
from costbench.data.labelled import IDENTIFIER_NAME, Labelled
from costbench.data.sheet import MISSING, Sheet
from costbench.errors import InputError, listing
from costbench.experiment.methods import METHODS
from costbench.learning.models import Model, labels_from
from costbench.learning.training import Training
from costbench.names import positions


@dataclass(frozen=True)
class CostModel:
    """What `costbench compare` saves and `costbench.load_model` returns."""

    method: str
    target: str
    columns: tuple[Column, ...]
    carried: tuple[str, ...]  # Columns that were dropped or look like identifiers. Scores repeat them.
    costs: CostMatrix
    fitted: Model

    @classmethod
    def fit(cls, labelled: Labelled, costs: CostMatrix, method: str, n_bags: int, seed: int) -> "CostModel":
        training, chosen = Training(labelled.dataset, seed, n_bags, groups=labelled.groups), METHODS[method]
        fitted = chosen.fit(training, costs.values) if chosen.kind == "costs" else chosen.fit(training)
        fitted = portable(fitted, labelled.dataset.X[:500])
        carried = labelled.identifiers + labelled.unused
        return cls(method, labelled.target, labelled.dataset.columns, carried, costs, fitted)

    def predict(self, data: pd.DataFrame | Path | str) -> np.ndarray:
        """The decisions, as text. Columns are matched by name, and a new level counts as missing."""
        scores, warnings = self.score(data)
        for warning in warnings:
            warn(warning, stacklevel=2)
        return scores["decision"].to_numpy(str)

    def score(
        self, data: pd.DataFrame | Path | str, *, keep: Sequence[str] = (), decimal: str | None = None
    ) -> tuple[pd.DataFrame, list[str]]:
        """The table that `costbench predict` writes, and its warnings."""
        names = [column.name for column in self.columns]
        sheet = sheet_of(data, "the DataFrame") if isinstance(data, pd.DataFrame) else read_sheet(data, names)
        kept = {sheet.find(name) for name in keep} | {
            name
            for name, at in zip(sheet.cells, positions(sheet.cells, self.carried), strict=True)
            if at >= 0 or (IDENTIFIER_NAME.fullmatch(name) and name not in [*names, self.target])
        }
        X, warnings = self._encode(sheet, decimal)
        scores = self._scores(X)
        copied = {
            f"input_{n}" if n in scores else n: sheet.text(n).tolist() for n in sheet.cells if n in kept
        }
        return pd.DataFrame(
            copied | scores, index=data.index if isinstance(data, pd.DataFrame) else None
        ), warnings

    def _scores(self, X: np.ndarray) -> dict[str, np.ndarray]:
        method, classes = METHODS[self.method], self.costs.classes
        if method.kind != "probabilities":
            return {"decision": np.array(classes)[labels_from(self.fitted, X)]}
        probabilities = self.fitted.probabilities(X)
        scores = {"decision": self.costs.decide(probabilities)}
        if method.has_probabilities:
            expected = self.costs.expected_costs(probabilities)
            scores["expected_cost"] = expected.min(axis=1)
            scores |= {
                f"expected_cost_{name}": column for name, column in zip(classes, expected.T, strict=True)
            }
        return scores

    def _encode(self, sheet: Sheet, decimal: str | None) -> tuple[np.ndarray, list[str]]:
        names, reader, warnings = list(sheet.cells), CellReader(sheet, decimal), list(sheet.warnings)
        found = positions((column.name for column in self.columns), names)
        if absent := [
            c.name for c, at in zip(self.columns, found, strict=True) if at < 0 or found.count(at) > 1
        ]:
            raise InputError(
                f"{sheet.source}: missing the model's column(s) {listing(absent)}. It has {listing(names)}."
            )
        X = np.empty((len(sheet.lines), len(self.columns)))
        for j, (column, at) in enumerate(zip(self.columns, found, strict=True)):
            if column.levels is None:
                X[:, j] = reader.numbers(names[at])
                new = np.zeros(len(X), bool)
            else:
                X[:, j], cells = reader.codes(names[at], column.levels), sheet.text(names[at])
                new = np.isnan(X[:, j]) & (cells != MISSING[0]) & (cells != MISSING[1])
            if new.any():
                levels = listing(dict.fromkeys(cells[new].tolist()), 5)
                warnings.append(
                    f"Column {column.name!r}: {new.sum()} row(s) have a new level, "
                    f"treated as missing: {levels}."
                )
            if missing := (np.isnan(X[:, j]) & ~new).sum():
                warnings.append(f"Column {column.name!r}: {missing} missing cell(s).")
        return X, warnings
