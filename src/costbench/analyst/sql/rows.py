"""A row of the user's table as a model takes it: its columns, and their features."""

import math
from collections.abc import Sequence

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.sql import dates
from costbench.analyst.sql.cells import ERROR_GLOBS, cell_text
from costbench.analyst.sql.expressions import any_of, case
from costbench.analyst.sql.levels import code_effects, read_level
from costbench.analyst.sql.numbers import Reading, read_number
from costbench.analyst.sql.query import NotExportableError, Query
from costbench.columns.column_reader import NumberForm
from costbench.common.names import name_key, positions
from costbench.learners.derived.codes import CodeEffects
from costbench.learners.derived.dates import DateFeature
from costbench.learners.derived.features import Feature
from costbench.learners.derived.words import WordEffects
from costbench.problems.problem import Column, Kind
from costbench.readers.coding import Coding, number_of


class Row:
    """The values of one row. Each is NULL where `NewRows` has NaN."""

    def __init__(self, query: Query, model: CostModel) -> None:
        self._query = query
        self._model = model
        self._form = model.form
        self.faults: list[str] = []  # conditions under which `predict` would refuse the row
        self.values = [self._read(column) for column in model.columns]
        self.cost_values = {name: self._read(Column(self._spelt(name))) for name in model.costs.columns}

    @property
    def plain(self) -> list[str]:
        """The predictors that are numbers or levels. Today's decision is no predictor."""
        columns = self._model.columns[:-1] if self._model.is_overlay else self._model.columns
        return [value for value, column in zip(self.values, columns, strict=False) if column.kind is None]

    def with_features(self, derived: Sequence[Feature]) -> list[str]:
        """The decider's input."""
        return [*self.plain, *(value for feature in derived for value in self.feature(feature))]

    def feature(self, feature: Feature) -> list[str]:
        """The values that a date, a code or a text gives."""
        query = self._query
        if isinstance(feature, DateFeature):
            return [dates.date_feature(query, feature, self.values)]
        if isinstance(feature, CodeEffects):
            return code_effects(query, feature, self.values[feature.column])
        assert isinstance(feature, WordEffects)
        value = query.let(query.dialect.number(0), "effect")
        if feature.knows_any:
            name = self._model.columns[feature.column].name
            advice = f"Run compare again with --drop {name!r}."
            value = query.unavailable(f"it weighs the words in {name!r}", advice)
        return [value] * feature.weights.shape[1]

    def _spelt(self, name: str) -> str:
        """A formula's column as the training table spelt it, since a database may mind the case."""
        for known in ([column.name for column in self._model.columns], self._model.carried):
            (position,) = positions([name], known)
            if position >= 0:
                return known[position]
        return name

    def _read(self, column: Column) -> str:
        with self._query.about(column.name):
            return self._value_of(column)

    def _value_of(self, column: Column) -> str:
        query, name = self._query, column.name
        coding = self._form.codings.get(name, Coding())
        marks = [*self._form.missing, *coding.cells_for(self._form.missing)]
        marks += [code for code, shown in coding.shown.items() if not shown]
        if column.levels is None and any(coding.shown.values()):
            raise _mixed_up_labels(name)
        if column.is_numeric and name not in self._form.dates:
            return self._outside_range(self._checked(self._number(name, marks)), name, coding)

        text = self._outside_range(cell_text(query, query.cell(name), marks), name, coding)
        if column.levels is not None:
            return read_level(query, query.cell(name), text, column.levels, _aliases(name, coding))
        if column.kind in (Kind.TEXT, Kind.CODE):
            return query.let(case([(f"NOT {query.dialect.matches(text, ERROR_GLOBS)}", text)]), "cell")
        form = self._form.dates[name]
        if not dates.can_read(form):
            advice = (
                f"Write it as in 2024-03-31 14:30, and run compare again. Or give compare --drop {name!r}."
            )
            raise NotExportableError(f"{name!r} had time zones, or Stata's weeks", advice)
        if column.is_numeric:
            return self._checked(dates.read_hours(query, text))
        return self._checked(dates.read_date(query, text, form, marks))

    def _number(self, name: str, marks: Sequence[str]) -> Reading:
        forms = self._form.numbers
        (position,) = positions([name], list(forms))  # It may be under a formula's spelling.
        return read_number(self._query, name, [*forms.values(), NumberForm()][position], marks)

    def _checked(self, reading: Reading) -> str:
        self.faults.append(any_of(self._query, [reading.is_unreadable], "fault"))
        return reading.value

    def _outside_range(self, value: str, name: str, coding: Coding) -> str:
        """The value, or NULL if the cell is in a range of codes that the training file declared missing."""
        if not coding.missing_range:
            return value
        low, high = map(self._query.dialect.exact, coding.missing_range)
        is_inside = f"{self._number(name, ()).value} BETWEEN {low} AND {high}"
        return self._query.let(case([(is_inside, "NULL")], value))


def _aliases(name: str, coding: Coding) -> dict[str, str]:
    """What training had for each of a labelled column's codes, and for each of its labels."""
    aliases = {code: coding.cell(code) for code in coding.labels}
    by_key = {name_key(code): cell for code, cell in aliases.items()}
    for code, label in coding.labels.items():
        is_number = not math.isnan(number_of(label))
        if is_number and by_key.get(name_key(label), aliases[code]) != aliases[code]:
            raise _mixed_up_labels(name)
        aliases.setdefault(label, coding.cell(code))
    return aliases


def _mixed_up_labels(name: str) -> NotExportableError:
    return NotExportableError(
        f"a query could not tell the codes of {name!r} from their labels",
        "Run compare on a CSV file that has the values as the database has them.",
    )
