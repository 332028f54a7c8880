"""Reading new rows as a model's training rows were read, with a warning for all that differs."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from costbench.data.choices import level_positions
from costbench.data.columns import ColumnReader, Numbers
from costbench.data.dataset import Column
from costbench.data.forms import NumberForm, TableForm
from costbench.data.labelled import side_columns
from costbench.data.missing import is_missing_label, is_missing_level
from costbench.data.numbers import PERCENT
from costbench.data.problem import SideColumns
from costbench.data.sheet import Sheet
from costbench.data.totals import refuse_totals
from costbench.errors import InputError, counted, listing
from costbench.names import positions


class NewRows:
    """A sheet of rows for a model with these `columns`, whose training table had this `form`."""

    def __init__(self, sheet: Sheet, columns: Sequence[Column], form: TableForm, decimal: str | None) -> None:
        self.sheet = sheet.without(form.missing)
        self._reader = ColumnReader(self.sheet, decimal)
        self._columns = dict(zip(_own_names(sheet, columns), columns, strict=True))
        self._form = form
        self._read: dict[str, np.ndarray] = {}
        self.n_missing: dict[str, int] = {}  # by predictor, once they are read. A new level does not count.
        self.warnings = list(sheet.warnings)
        if len(sheet.empty_lines):
            self.warnings.append(
                f"No decision for {counted(len(sheet.empty_lines), 'empty row')}; "
                f"the first is {sheet.unit} {sheet.empty_lines[0]}."
            )
        refuse_totals(sheet, self._is_trained_level)

    def predictors(self) -> np.ndarray:
        """The rows as the model takes them."""
        X = np.empty((len(self.sheet.lines), len(self._columns)))
        for position, (name, column) in enumerate(self._columns.items()):
            if column.levels is None:
                X[:, position] = self._numbers(name, column.name)
                n_missing = int(np.isnan(X[:, position]).sum())
            else:
                X[:, position], n_missing = self._codes(name, column.name, column.levels)
            self.n_missing[column.name] = n_missing
        return X

    def side_columns(self, names: Sequence[str]) -> SideColumns:
        """The columns that cost formulas use."""
        values = {name: self._numbers(self.sheet.find(name, "cost column"), name) for name in names}
        return side_columns(self.sheet, values)

    def _is_trained_level(self, name: str, row: int) -> bool:
        levels = self._columns[name].levels if name in self._columns else None
        return positions([self.sheet.cells[name][row]], levels or ()) != [-1]

    def _numbers(self, name: str, trained_name: str) -> np.ndarray:
        if name not in self._read:
            trained = self._form.numbers.get(trained_name, NumberForm())
            numbers = self._reader.numbers(name, trained=self._expected_marks(trained))
            self._check_unit(name, numbers, trained)
            self._read[name] = numbers.values
        return self._read[name]

    def _expected_marks(self, trained: NumberForm) -> str:
        """The mark for a column that shows none: that of training, unless the file is saved otherwise."""
        if self._changed_mark:
            return self._changed_mark
        if self.sheet.separator == self._form.separator or len(self.sheet.cells) == 1:
            return trained.decimal
        # Another separator often comes with another mark, so the file's own numbers must settle it.
        return ".," if trained.decimal == "," and self._reader.marks_in_file != {","} else ""

    @cached_property
    def _changed_mark(self) -> str:
        """A decimal mark that one of the model's columns shows, and did not have in training."""
        names = list(self.sheet.cells)
        for at, trained in zip(
            positions(self._form.numbers, names), self._form.numbers.values(), strict=True
        ):
            shown = self._reader.shapes(names[at]).marks if at >= 0 else set()
            if trained.decimal and len(shown) == 1 and trained.decimal not in shown:
                return shown.pop()
        return ""

    def _check_unit(self, name: str, numbers: Numbers, trained: NumberForm) -> None:
        """A currency may come or go. Another one, or a percent sign, changes what a number means."""
        units = {numbers.form.unit, trained.unit}
        is_given = np.nan_to_num(numbers.values) != 0
        if len(units) == 1 or not is_given.any() or ("" in units and PERCENT not in units):
            return
        row = int(is_given.argmax())
        had = repr(trained.unit) if trained.unit else "no unit"
        difference = f"{self.sheet.cells[name][row]!r} is not written as in training, which had {had}"
        is_stored_share = trained.stored if numbers.form.unit else numbers.form.stored
        if "" not in units or not is_stored_share:
            raise InputError(f"{self.sheet.place(name, row)}: {difference}.")
        self.warnings.append(f"Column {name!r}: {difference}. A stored 0.5 is taken for 50%.")

    def _codes(self, name: str, trained_name: str, levels: Sequence[str]) -> tuple[np.ndarray, int]:
        """Each cell's position among the levels, or NaN, and how many cells are missing."""
        groups = self.sheet.cells[name].distinct
        texts = [unicodedata.normalize("NFC", text) for text in groups.texts.to_pylist()]
        found = np.array(level_positions(texts, levels), np.int64)
        is_missing = np.array([is_missing_level(text) or is_missing_label(text) for text in texts], bool)
        is_missing &= found < 0

        respelt = [
            f"{text!r} as {levels[at]!r}"
            for text, at in zip(texts, found, strict=True)
            if at >= 0 and text != levels[at]
        ]
        if respelt:
            more = f" and {len(respelt) - 3} more" if len(respelt) > 3 else ""
            self.warnings.append(f"Column {trained_name!r}: read {', '.join(respelt[:3])}{more}.")
        is_new = (found < 0) & ~is_missing
        if is_new.any():
            new = listing((texts[group] for group in np.flatnonzero(is_new)), 5)
            n_rows = counted(int(groups.counts[is_new].sum()), "row")
            self.warnings.append(
                f"Column {trained_name!r} has a new level in {n_rows}, treated as missing: {new}."
            )
        return np.where(found < 0, np.nan, found)[groups.codes], int(groups.counts[is_missing].sum())


def _own_names(sheet: Sheet, columns: Sequence[Column]) -> list[str]:
    """The sheet's own name for each of a model's columns."""
    names = list(sheet.cells)
    found = positions((column.name for column in columns), names)
    if absent := [c.name for c, at in zip(columns, found, strict=True) if at < 0 or found.count(at) > 1]:
        raise InputError(
            f"{sheet.source}: missing the model's column(s) {listing(absent)}. It has {listing(names)}."
        )
    return [names[at] for at in found]
