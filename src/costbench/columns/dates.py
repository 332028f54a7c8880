"""The values of a column of dates, times of day or durations."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.columns.date_parsing import orders
from costbench.columns.date_parsing.centuries import last_year_of
from costbench.columns.date_parsing.counts import origin_of
from costbench.columns.date_parsing.forms import DateForm, Precision, written_precision
from costbench.columns.date_parsing.moments import Moments, are_counts, read_counts, unclear_origin
from costbench.columns.date_parsing.written import (
    ADVICE,
    Cell,
    WrittenDates,
    WrittenDay,
    first_cells,
    refuse_mixed_zones,
    sample_of,
)
from costbench.readers.calendars import DAY

_USUAL_MIDNIGHT = 0.25  # of the rows
_FEWEST_QUARTERS = 4  # Fewer months may all start a quarter by chance.


class Dates(NamedTuple):
    """A column of dates, with NaN where a row has none, or a placeholder such as 9999-12-31."""

    seconds: np.ndarray  # since 1970 by the clock on the wall, or the length of a duration
    form: DateForm
    offsets: np.ndarray | None  # each row's seconds east of UTC, if the column has zones


def read_dates(reader: ColumnReader, name: str) -> Dates:
    """A column as dates. A cell that is none, or that can be read in two ways, raises an InputError."""
    read = _from_counts if are_counts(sample_of(reader.sheet.cells[name])) else _from_text
    moments, written = read(reader, name)
    seconds, form = _as_meant(moments, written)
    has_date = ~np.isnan(seconds)
    firsts = first_cells(reader.sheet, name, moments.offsets, has_date)
    refuse_mixed_zones(list(firsts.values()))
    if True not in firsts:
        return Dates(seconds, form, None)

    offsets = np.where(has_date, moments.offsets, np.nan)
    is_test = reader.sheet.is_test
    if is_test is not None and (has_date & is_test).any():  # A test file is read as new rows are.
        trained = _with_zones(form, offsets[~is_test])
        if len(trained.offsets) == 1:
            converted = moments._replace(seconds=trained.in_own_zone(seconds, offsets))
            seconds, form = _as_meant(converted, written)
            offsets = np.where(has_date, trained.offsets[0], np.nan)
        elif form.precision in (Precision.SECOND, Precision.HOURS):
            first = Cell.at(reader.sheet, name, int((has_date & is_test).argmax()))
            trained.refuse_utc(set(_with_zones(form, offsets[is_test]).offsets), first)
    return Dates(seconds, _with_zones(form, offsets), offsets)


def _as_meant(moments: Moments, form: DateForm) -> tuple[np.ndarray, DateForm]:
    """The seconds of dates, or else of times of day or durations, and their form."""
    if form.precision == Precision.HOURS:
        return moments.real_seconds(first_year=0), form
    if moments.are_on_a_day_zero[~np.isnan(moments.seconds)].all() and (moments.clocks > 0).any():
        return moments.seconds % DAY, replace(form, precision=Precision.HOURS.value)
    return _as_dates(moments, form)


def _with_zones(form: DateForm, offsets: np.ndarray) -> DateForm:
    zones = np.unique(offsets[~np.isnan(offsets)])
    return replace(form, zones=" ".join(str(int(offset)) for offset in zones))


def _from_counts(reader: ColumnReader, name: str) -> tuple[Moments, DateForm]:
    numbers = read_counts(reader, name)
    is_given = ~np.isnan(numbers)
    origin = origin_of(numbers[is_given].min(), numbers[is_given].max()) if is_given.any() else ""
    if not origin:
        raise unclear_origin(Cell.at(reader.sheet, name, int(is_given.argmax())))
    return Moments.of_numbers(reader, name, numbers, origin), DateForm(origin=origin)


def _from_text(reader: ColumnReader, name: str) -> tuple[Moments, DateForm]:
    written = WrittenDates(reader.sheet, name)
    cells = written.days()
    if not cells:
        return Moments.of_text(written, {}), DateForm()

    def century(days: Collection[WrittenDay], order: str) -> tuple[int, bool]:
        return last_year_of({orders.parts_of(day, order)["y"] for day in days}, name)

    orders.refuse_ambiguous_october(cells)
    readings = orders.likeliest(orders.readings_of(cells, lambda days, order: century(days, order)[0]))
    (order, dates), *others = readings.items()
    for _, other in others:
        orders.refuse_two_readings(cells, dates, other)
    usual = orders.usual_day(cells)
    alike = [day for day in cells if day.fields == usual.fields]
    if orders.has_short_year(usual.fields, order) and century(alike, order)[1]:
        last = max(alike, key=dates.__getitem__)
        years = f"{dates[last].year} or {dates[last].year + 100}"
        raise cells[last].error(f"{cells[last].text!r} is ambiguous: it may be in {years}. {ADVICE}")

    shows_padding = any(number < 10 for day in alike for number in day.numbers)
    is_padded = shows_padding and all(day.is_padded for day in alike)
    form = DateForm(
        precision=written_precision(order).value,
        fields=usual.fields,
        order="" if others else order,  # 01/01/2024 and 02/02/2024 are clear, but show no order.
        separators="".join(sorted({day.separator for day in alike})),
        padding="0" if is_padded else "",
    )
    return Moments.of_text(written, dates), form


def _as_dates(moments: Moments, form: DateForm) -> tuple[np.ndarray, DateForm]:
    """The seconds without placeholders, and the form with all that they show."""
    others = moments.seconds[~orders.are_placeholders(moments.seconds) & ~moments.are_unix_zero]
    seconds = moments.real_seconds(_year(np.nanmin(others)) if np.isfinite(others).any() else 0)
    known = seconds[~np.isnan(seconds)]
    if not len(known):
        return seconds, form
    form = replace(form, first_year=str(_year(known.min())), last_year=str(_year(known.max())))
    midnight_share = np.mean(known % DAY == 0)
    if midnight_share < 1:
        midnight = "usual" if midnight_share >= _USUAL_MIDNIGHT else ""
        return seconds, replace(form, precision=Precision.SECOND.value, midnight=midnight)
    days = np.unique(known)
    for precision, fewest in ((Precision.QUARTER, _FEWEST_QUARTERS), (Precision.MONTH, 2)):
        coarser = replace(form, precision=precision.value)
        if form.precision == Precision.DAY and len(days) >= fewest and (coarser.starts(days) == days).all():
            return seconds, coarser
    return seconds, form


def _year(seconds: float) -> int:
    return 1970 + int(np.datetime64(int(seconds), "s").astype("datetime64[Y]").astype(np.int64))
