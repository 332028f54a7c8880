"""A method fitted to all rows, with all that it needs to decide new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from warnings import warn

import numpy as np
import pandas as pd

from costbench.analyst import model_file, score_table
from costbench.analyst.drift import Profile
from costbench.analyst.promise import Promise
from costbench.analyst.tables import as_frame, as_sheet, is_path
from costbench.costs.arrays import Costs
from costbench.costs.limits import read_limits
from costbench.costs.matrix import CostMatrix
from costbench.data.dataset import Column
from costbench.data.formats import header_as_trained
from costbench.data.forms import TableForm
from costbench.data.new_rows import NewRows
from costbench.data.sheet import Sheet
from costbench.errors import InputError, counted
from costbench.methods.deciders import ByExpectedCost, ByLabel, Decider
from costbench.names import IDENTIFIER_NAME, positions
from costbench.parts import CannotSaveError


class Decided(NamedTuple):
    """A model's answer for some rows."""

    costs: Costs
    decisions: np.ndarray  # positions among the actions
    probabilities: np.ndarray | None
    warnings: list[str]


@dataclass(frozen=True)
class CostModel:
    """A fitted method with its costs: what `compare` finds and saves, and `load_model` opens.

    Attributes
    ----------
    method : str
        The method's name.
    target : str
        The column that it was trained to predict.
    columns : tuple of Column
        Its predictors, each with a `name` and, if it is nominal, `levels`.
    costs : CostMatrix
        New rows need the columns of its formulas too.
    limits : dict
        By action, the most rows of each new table that may get it.
    has_probabilities : bool
        Whether it can give class probabilities and expected costs.
    """

    method: str
    target: str
    columns: tuple[Column, ...]
    carried: tuple[str, ...]  # Columns that were dropped or look like identifiers. Scores repeat them.
    costs: CostMatrix
    decider: Decider
    limits: dict[str, str]
    has_probabilities: bool
    form: TableForm = field(default_factory=TableForm)  # how the training table was written
    profile: Profile | None = None  # Files before format 4 have neither of these.
    promise: Promise | None = None

    def predict(self, data: Any, *, limits: Mapping[Any, Any] | None = None) -> np.ndarray:
        """The action for each row, as text. It warns if the rows or the decisions are unlike training's.

        Parameters
        ----------
        data : DataFrame, dict, str or Path
            A pandas or polars frame, a dict of columns, one row as a dict, or a file. Columns are matched by
            name, and a level that training never saw counts as missing.
        limits : dict, optional
            By action, the most rows that may get it, as in ``{"call": 500}`` or ``{"call": "5%"}``. Each
            replaces the model's own limit on that action.
        """
        decided = self.decide_rows(self.read_rows(data), limits)
        _issue(decided.warnings)
        return np.array(decided.costs.actions, str)[decided.decisions]

    def predict_proba(self, data: Any) -> np.ndarray:
        """Each row's class probabilities, with a column for each of ``costs.classes``.

        Parameters
        ----------
        data : DataFrame, dict, str or Path
        """
        if not self.has_probabilities:
            raise InputError(f"{self.method} has no class probabilities to give.")
        rows = self.read_rows(data)
        X = rows.predictors()
        _issue(self._input_warnings(rows, X, {}))
        return self.decider.model.probabilities(X)

    def score(
        self,
        data: Any,
        *,
        keep: Sequence[str] = (),
        decimal: str | None = None,
        limits: Any = None,
        header: Sequence[str] = (),
        missing: Sequence[str] = (),
    ) -> tuple[pd.DataFrame, list[str]]:
        """The table that ``costbench predict`` writes, and a list of warnings.

        Parameters
        ----------
        data, limits
            As for `predict`.
        keep : list of str
            More columns to copy to the table. Those of a frame keep their types.
        decimal : {".", ","}, optional
            The decimal mark, if it is not that of the training table.
        header : list of str
            Names for the columns of a file that has none, if they are not those of the training file.
        missing : list of str
            More marks for a missing value than training had.
        """
        frame = None if is_path(data) else as_frame(data)
        sheet = self._sheet(data if frame is None else frame, header)
        costs, decisions, probabilities, warnings = self.decide_rows(
            self._rows(sheet, decimal, missing), limits
        )
        scores = {"decision": np.array(costs.actions, str)[decisions]}
        if probabilities is not None:
            scores |= score_table.expected_cost_columns(probabilities, decisions, costs)
            scores |= score_table.probability_columns(probabilities, costs.classes)
            scores |= score_table.rank_columns(probabilities, decisions, costs)
        names = list(sheet.cells)
        copied = {
            name: sheet.cells[name].to_list() if frame is None else frame.iloc[:, names.index(name)].array
            for name in self._columns_to_copy(sheet, keep)
        }
        index = None if frame is None else frame.index
        return pd.DataFrame(score_table.with_inputs_first(copied, scores), index=index), warnings

    def with_costs(self, costs: CostMatrix | Path | str) -> "CostModel":
        """The same model, deciding by other costs. It keeps its limits on the actions that those have.

        Parameters
        ----------
        costs : CostMatrix, str or Path
            For the same classes. The actions and the formulas may be others.
        """
        if not isinstance(self.decider, ByExpectedCost):
            raise InputError(
                f"{self.method} cannot take new costs: it gives decisions, and no probabilities to decide "
                "from. Run compare with the new costs, or save a method such as recommended."
            )
        if not isinstance(costs, CostMatrix):
            costs = CostMatrix.read(costs)
        stated = costs.for_classes(self.costs.classes)
        if stated == self.costs:
            return self
        found = zip(self.limits.items(), positions(self.limits, stated.actions), strict=True)
        limits = {action: limit for (action, limit), position in found if position >= 0}
        # The constant took one action for all rows. Its class shares now meet each row's own costs.
        decider = replace(self.decider, averaged=None)
        profile = self.profile and replace(self.profile, action_shares=np.empty((2, 0)))
        return replace(self, costs=stated, decider=decider, limits=limits, profile=profile, promise=None)

    def save(self, path: Path | str) -> None:
        """Write the model for `load_model` and ``costbench predict``. Only built-in methods can be saved.

        Parameters
        ----------
        path : str or Path
        """
        try:
            model_file.write(vars(self), Path(path))
        except CannotSaveError as cause:
            raise InputError(f"{self.method} cannot be saved: {cause}.") from cause

    def read_rows(
        self, data: Any, decimal: str | None = None, header: Sequence[str] = (), missing: Sequence[str] = ()
    ) -> NewRows:
        """The first half of `score`: a table, read as the training table was."""
        return self._rows(self._sheet(data, header), decimal, missing)

    def decide_rows(self, rows: NewRows, limits: Any = None) -> Decided:
        """The second half of `score`."""
        X = rows.predictors()
        limits = read_limits(self.limits, self.costs.actions) | read_limits(limits, self.costs.actions)
        if limits and isinstance(self.decider, ByLabel):
            raise InputError(f"{self.method} cannot honour a limit on an action: it does not rank the rows.")
        side = rows.side_columns(self.costs.columns)
        costs = self.costs.for_rows(side, len(X), limits)
        probabilities = None
        if self.has_probabilities and isinstance(self.decider, ByExpectedCost):
            probabilities = self.decider.model.probabilities(X)
            (decisions,) = self.decider.decide_from(probabilities, costs)
        else:
            (decisions,) = self.decider.decide(X, costs)

        warnings = self._input_warnings(rows, X, side.values)
        for action, capacity in costs.capacities(len(X)).items():
            if len(X) and costs.limits[action] and not capacity:
                warnings.append(
                    f"Of only {counted(len(X), 'row')}, the limit lets none get {costs.actions[action]}."
                )
        # Under a limit or other costs, the shares of the actions are meant to change.
        if self.profile and self.profile.action_shares.size and not limits:
            warnings += self.profile.decision_warnings(decisions, costs.actions)
        return Decided(costs, decisions, probabilities, warnings)

    def _sheet(self, data: Any, header: Sequence[str]) -> Sheet:
        """A file without a header has the training file's columns, with or without the target."""
        if not header and is_path(data):
            header = header_as_trained(Path(data), self.form, self.target)
        return as_sheet(data, [column.name for column in self.columns], header)

    def _rows(self, sheet: Sheet, decimal: str | None, missing: Sequence[str]) -> NewRows:
        form = replace(self.form, missing=(*self.form.missing, *missing))
        return NewRows(sheet, self.columns, form, decimal)

    def _input_warnings(self, rows: NewRows, X: np.ndarray, side: Mapping[str, np.ndarray]) -> list[str]:
        if self.profile is None:
            gaps = [(name, counted(n, "missing cell")) for name, n in rows.n_missing.items() if n]
            return rows.warnings + [f"Column {name!r}: {cells}." for name, cells in gaps]
        values = {Column(name): own for name, own in side.items()} | dict(zip(self.columns, X.T, strict=True))
        return [*rows.warnings, *self.profile.input_warnings(values, rows.n_missing)]

    def _columns_to_copy(self, sheet: Sheet, keep: Sequence[str]) -> list[str]:
        asked = {sheet.find(name) for name in keep}
        used = {self.target, *(column.name for column in self.columns)}
        return [
            name
            for name, carried_at in zip(sheet.cells, positions(sheet.cells, self.carried), strict=True)
            if name in asked or carried_at >= 0 or (IDENTIFIER_NAME.fullmatch(name) and name not in used)
        ]


def load_model(path: Path | str) -> CostModel:
    """Open a saved model, of this release or an earlier one. It runs no code from the file.

    Parameters
    ----------
    path : str or Path
        A ``model.skops``. A damaged or foreign file raises `InputError`.
    """
    return CostModel(**model_file.read(Path(path)))


def _issue(warnings: list[str]) -> None:
    for warning in warnings:
        warn(warning, stacklevel=3)
