"""A method fitted to all rows, with all that it needs to decide new ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from costbench.analyst.model import file as model_file
from costbench.analyst.model import score_table
from costbench.analyst.model.overlap import Overlap
from costbench.analyst.model.predictions import Predictions, screened_probabilities
from costbench.analyst.model.prices import Prices
from costbench.analyst.model.profile import Fallback, LogSummary, Profile, Promise
from costbench.analyst.options import Options
from costbench.columns.new_rows import NewRows
from costbench.columns.table_form import TableForm
from costbench.common.errors import InputError, issue_warnings, listing
from costbench.common.faults import Faults
from costbench.common.names import IDENTIFIER_NAME, positions
from costbench.common.parts import CannotSaveError
from costbench.costs.arrays import Choices
from costbench.costs.matrix import CostMatrix
from costbench.learners.derived.features import NO_FEATURES
from costbench.learners.training import ToInput
from costbench.methods.contracts import ByExpectedCost, Decider
from costbench.problems.problem import Column, Kind
from costbench.readers.blocks import spooled
from costbench.readers.formats import as_frame, as_sheet, header_as_trained, is_path, read_sheets
from costbench.readers.recoding import Levels, as_trained
from costbench.readers.sheet import Sheet
from costbench.readers.sheet_choice import SheetChoice

if TYPE_CHECKING:
    import pandas as pd

_PIECE_CELLS = 100_000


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
        Its predictors, each with a `name`. A nominal one has `levels`. A date, text or code has a `kind`.
    costs : CostMatrix
        New rows need the columns of its formulas too.
    limits : dict
        By action, the most rows that may get it. A few rows at a time get their part, by the limit's price.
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
    fallback: Fallback
    form: TableForm = field(default_factory=TableForm)  # how the training table was written
    profile: Profile | None = None  # Files before format 4 have neither of these.
    promise: Promise | None = None
    prices: Prices | None = None  # for a model with limits, from format 5 on
    features: ToInput = NO_FEATURES  # makes the decider's input of the columns
    log: LogSummary | None = None  # for a model that learnt from past actions
    overlap: Overlap | None = None  # if that log could not judge every action on every row

    @property
    def is_overlay(self) -> bool:
        """Whether it only amends today's decisions, which are then the last of its `columns`."""
        return self.overlap is not None and self.overlap.is_overlay

    def predict(
        self, data: Any, *, limits: Mapping[Any, Any] | None = None, force: bool = False
    ) -> np.ndarray:
        """The action for each row, as text. It warns if the rows or the decisions are unlike training's.

        Parameters
        ----------
        data : DataFrame, dict, str or Path
            A pandas or polars frame, a dict of columns, one row as a dict, or a file. Columns are matched by
            name, and a level that training never saw counts as missing.
        limits : dict, optional
            By action, the most rows that may get it, as in ``{"call": 500}`` or ``{"call": "5%"}``. Each
            replaces the model's own limit on that action, and gives it to the best of these rows.
        force : bool, default=False
            Decide every row with the model. Otherwise a row that is unlike the training rows gets the
            decision that needs no model, and a table whose units have changed raises `InputError`.
        """
        predictions = Predictions(self, self.read_rows(data), limits, force)
        decisions = np.concatenate([part.decisions for part in predictions])
        issue_warnings(predictions.warnings())
        return np.array(predictions.actions, str)[decisions]

    def predict_proba(self, data: Any, *, force: bool = False) -> np.ndarray:
        """Each row's class probabilities, with a column for each of ``costs.classes``.

        A model that learnt from past actions gives them by [row, action, class], with the actions in
        alphabetical order. They are NaN where its log says nothing of an action.

        Parameters
        ----------
        data, force
            As for `predict`. A row that is unlike the training rows gets their class shares.
        """
        if not self.has_probabilities:
            raise InputError(f"{self.method} has no class probabilities to give.")
        probabilities, warnings = screened_probabilities(self, self.read_rows(data), force)
        issue_warnings(warnings)
        return probabilities

    def score(
        self,
        data: Any,
        *,
        keep: Sequence[str] = (),
        decimal: str | None = None,
        limits: Any = None,
        header: Sequence[str] = (),
        missing: Sequence[str] = (),
        sheet: Sequence[str] = (),
        force: bool = False,
        reasons: int | None = None,
    ) -> tuple["pd.DataFrame", list[str]]:
        """The table that ``costbench predict`` writes, and a list of warnings.

        Parameters
        ----------
        data, limits, force
            As for `predict`.
        keep : list of str
            More columns to copy to the table. Those of a frame keep their types.
        decimal : {".", ","}, optional
            The decimal mark, if it is not that of the training table.
        header : list of str
            Names for the columns of a file that has none, if they are not those of the training file.
        missing : list of str
            More marks for a missing value than training had.
        sheet : str or list of str
            The sheet of a workbook to read, or several to read as one table.
        reasons : int, optional
            Add so many reasons for each decision, as `explain` does.
        """
        import pandas as pd  # It takes longer to import than the rest of `costbench predict` to run.

        reasons = Options(reasons=reasons).reasons
        frame = None if is_path(data) else as_frame(data)
        rows = self.read_rows(data if frame is None else frame, decimal, header, missing, sheet=sheet)
        predictions = Predictions(self, rows, limits, force)
        parts = list(self._scores(rows, predictions, reasons))
        scores = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
        names = self.columns_to_copy(rows.heading, keep)
        if frame is None:
            copied = _next_cells(rows.texts(names), names, len(rows))
        else:
            own = list(rows.heading.cells)[-frame.shape[1] :]  # Before them is any index, which stays one.
            copied = {name: frame.iloc[:, own.index(name)].array for name in names if name in own}
        columns = score_table.with_inputs_first(copied, scores)
        return pd.DataFrame(columns, index=None if frame is None else frame.index), predictions.warnings()

    def explain(self, data: Any, reasons: int = 4, **options: Any) -> "pd.DataFrame":
        """The table of `score`, with each decision's main reasons and the smallest change that would turn it.

        Those are the columns ``reason_1`` to ``reason_N``, and ``would_change``. It warns as `predict` does.

        Parameters
        ----------
        data
            As for `predict`.
        reasons : int, default=4
            The most reasons for a row. Cells stay empty where fewer columns pushed towards its decision.
        **options
            As for `score`.
        """
        table, warnings = self.score(data, reasons=reasons, **options)
        issue_warnings(warnings)
        return table

    def score_in_parts(self, path: Path, options: Options) -> tuple[Iterator[dict[str, Any]], list[str]]:
        """As `score`, with the table's columns for some rows at a time. Every row is decided on return."""
        rows = self.read_rows(path, options.decimal, options.header, options.missing, sheet=options.sheet)
        predictions = Predictions(self, rows, options.limit, options.force)
        scores = spooled(self._scores(rows, predictions, options.reasons))
        names = self.columns_to_copy(rows.heading, options.keep)
        texts = rows.texts(names)
        parts = (
            score_table.with_inputs_first(_next_cells(texts, names, len(piece["decision"])), piece)
            for piece in scores
        )
        return parts, predictions.warnings()

    def _scores(
        self, rows: NewRows, predictions: Predictions, n_reasons: int | None
    ) -> Iterator[dict[str, np.ndarray]]:
        """The columns that `predict` adds, for some rows at a time."""
        if n_reasons is None:
            for decided in predictions:
                yield from _pieces(score_table.score_columns(decided))
            return
        from costbench.analyst.reasons.explainer import Explainer  # Most runs need none of it.

        explainer = Explainer(self, n_reasons)
        for decided in predictions:
            explanations = explainer.explain(rows, decided)
            for piece in _pieces(score_table.score_columns(decided)):
                own = list(islice(explanations, len(piece["decision"])))
                yield piece | score_table.reason_columns(own, n_reasons)

    def to_sql(
        self, dialect: str, table: str, *, schema: str | None = None, column: str | None = None
    ) -> str:
        """One SELECT of a table's columns and of each row's decision, as ``costbench export`` prints it.

        A model that SQL cannot reproduce raises `InputError`, which says what would work.

        Parameters
        ----------
        dialect : {"sqlite", "duckdb", "postgres"}
        table, schema : str
            The table or the view, and any schema, exactly as the database has them.
        column : str, optional
            The name of the new column, in place of ``decision``. The table must not have it.
        """
        from costbench.analyst.sql.export import to_sql

        return to_sql(self, dialect, table, schema=schema, column=column)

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
        if self.log:
            self._check_log_can_judge(stated)
        found = zip(self.limits.items(), positions(self.limits, stated.actions), strict=True)
        limits = {action: limit for (action, limit), position in found if position >= 0}
        # The constant took one action for all rows. Its class shares now meet each row's own costs.
        decider = replace(self.decider, averaged=None)
        profile = self.profile and replace(self.profile, action_shares=np.empty((2, 0)))
        return replace(
            self,
            costs=stated,
            decider=decider,
            limits=limits,
            fallback=Fallback(self.fallback.class_shares),
            profile=profile,
            promise=None,
            prices=self.prices and Prices(self.prices.n_rows, {}),
        )

    def _check_log_can_judge(self, costs: CostMatrix) -> None:
        """Refuse new costs that need an outcome which the old ones did not: it may never have been learnt."""

        def flat_actions(matrix: CostMatrix) -> set[Any]:
            by_action = zip(matrix.actions, matrix.cells, strict=True)
            return {action for action, cells in by_action if len(set(map(str, cells))) == 1}

        no_longer_flat = flat_actions(self.costs) - flat_actions(costs)
        if no_longer_flat or costs.sorted_actions != self.costs.sorted_actions:
            raise InputError(
                f"This model learnt what {listing(self.costs.actions)} do. New costs must have the same "
                "actions, and one that cost the same for every outcome must still do so. Run compare again."
            )

    def save(self, path: Path | str) -> None:
        """Write the model for `load_model` and ``costbench predict``.

        Parameters
        ----------
        path : str or Path
        """
        try:
            model_file.write(vars(self), Path(path))
        except CannotSaveError as cause:
            raise InputError(f"{self.method} cannot be saved: {cause}.") from cause

    def read_rows(
        self,
        data: Any,
        decimal: str | None = None,
        header: Sequence[str] = (),
        missing: Sequence[str] = (),
        in_blocks: bool = True,
        sheet: Sequence[str] = (),
        check: Callable[[Sheet, Faults], None] | None = None,
        needs_outcomes: bool = False,
    ) -> NewRows:
        """Read a table as the training table was read. A file without a header has the same columns."""
        expected = [column.name for column in self.columns]
        choice = SheetChoice(Options(sheet=sheet).sheet, target=self.target if needs_outcomes else "")
        if is_path(data):
            header = header or header_as_trained(
                Path(data), self.form.header, self.form.separator, self.target
            )
            sheets = read_sheets(Path(data), expected, header, in_blocks, choice)
        else:
            sheets = [as_sheet(data, expected, header, choice=choice)]
        sheets = as_trained(sheets, self.form.codings, self._levels())
        form = replace(self.form, missing=(*self.form.missing, *missing))
        return NewRows(sheets, self.columns, form, decimal, check)

    def _levels(self) -> dict[str, Levels]:
        """What `as_trained` needs to know of each column that the model reads."""
        levels: dict[str, Levels] = dict.fromkeys(self.costs.columns)
        if self.target in self.form.codings:
            levels[self.target] = None
        for column in self.columns:
            levels[column.name] = () if column.kind in (Kind.CODE, Kind.TEXT) else column.levels
        return levels

    def input_of(self, rows: NewRows, among: range) -> Any:
        """Some of the rows, as the decider takes them."""
        return self.features(*self.predictors_of(rows, among))

    def predictors_of(self, rows: NewRows, among: range) -> tuple[np.ndarray, list[Column]]:
        """Some of the rows, and their columns. Today's decision is no predictor."""
        return self.without_todays_decision(*rows.with_texts(among))

    def without_todays_decision(
        self, X: np.ndarray, columns: list[Column]
    ) -> tuple[np.ndarray, list[Column]]:
        """Rows that have all of `columns`, and those columns, less the last if the model is an overlay."""
        return (np.ascontiguousarray(X[:, :-1]), columns[:-1]) if self.is_overlay else (X, columns)

    def choices_of(self, rows: NewRows, ranges: Sequence[range]) -> Choices | None:
        """The actions that some consecutive ranges of the rows may get, or None if they may get any."""
        if self.overlap is None:
            return None
        by_range = []
        for each in ranges:
            X = rows.predictors(each)
            if self.is_overlay and (is_unknown := np.isnan(X[:, -1])).any():
                raise InputError(
                    f"{rows.heading.source}, {rows.line_of(each.start + int(is_unknown.argmax()))}: the "
                    f"model only amends today's decision, so {self.columns[-1].name!r} must be one of "
                    f"{listing(self.costs.actions)}."
                )
            by_range.append(self.overlap.choices(X, self.columns))
        return Choices(*map(np.concatenate, zip(*by_range, strict=True)))

    def columns_to_copy(self, sheet: Sheet, keep: Sequence[str]) -> list[str]:
        """Those of a new table's columns that say which case a row is, and those that the user asks for."""
        asked = {sheet.find(name) for name in keep}
        used = {self.target, *(column.name for column in self.columns)}
        return [
            name
            for name, carried_at in zip(sheet.cells, positions(sheet.cells, self.carried), strict=True)
            if name in asked or carried_at >= 0 or (IDENTIFIER_NAME.fullmatch(name) and name not in used)
        ]


def load_model(path: Path | str, allow: Sequence[str] = ()) -> CostModel:
    """Open a saved model, of this release or an earlier one. It runs no code that you have not allowed.

    Parameters
    ----------
    path : str or Path
        A ``model.skops``. A damaged or foreign file raises `InputError`.
    allow : list of str
        Classes of your own that the model may hold, each as ``module.Class``. Opening it runs their code.
    """
    return CostModel(**model_file.read(Path(path), Options(allow=allow).allow))


def _pieces(columns: dict[str, np.ndarray]) -> Iterator[dict[str, np.ndarray]]:
    """Columns in pieces of few enough cells to be turned into text at once."""
    n_rows = max(_PIECE_CELLS // len(columns), 1)
    for start in range(0, max(len(columns["decision"]), 1), n_rows):
        yield {name: values[start : start + n_rows] for name, values in columns.items()}


def _next_cells(rows: Iterator[tuple[str, ...]], names: Sequence[str], n_rows: int) -> dict[str, Any]:
    """The next `n_rows` rows, by column."""
    if not names:
        return {}
    return dict(zip(names, map(list, zip(*islice(rows, n_rows), strict=True)), strict=True))
