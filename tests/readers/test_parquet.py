"""Parquet's types, and the folders that other programs write."""

from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import EVEN, ROOT, write

from costbench import InputError, compare
from costbench.analyst.inputs import read_inputs
from costbench.analyst.options import Options
from costbench.columns.column_reader import ColumnReader
from costbench.columns.times import read_times
from costbench.readers.formats import as_sheet, read_sheet

CASES = ROOT / "tests/cases"
LONG = 202403150000000001
TIMES = [datetime(2024, 7, 1, 1, 2, 3), datetime(9999, 12, 31, 23, 59, 59), datetime(1, 1, 1)]
FRAME = pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})


def stored(folder, column, **options):
    parquet.write_table(pa.table({"x": column}), folder / "a.parquet", **options)
    return read_sheet(folder / "a.parquet", ["x"])


def seconds_of(sheet, name="x"):
    return read_times(ColumnReader(sheet), name, allow_missing=True).values.tolist()


def test_decimal_identifiers_stay_distinct_in_compare_and_predict(tmp_path):
    path = CASES / "decimal-ids.parquet"
    expected = [str(LONG + row) for row in range(60)]
    result = compare(path, "outcome", EVEN, methods=["logistic"], drop=["loan_id"], folds=2, out=tmp_path)
    assert sorted(pd.read_csv(tmp_path / "held_out.csv", dtype=str)["loan_id"]) == expected
    assert result.model.score(path)[0]["loan_id"].tolist() == expected


@pytest.mark.parametrize("kind", [pa.decimal128(38, 0), pa.decimal128(38, 9), pa.decimal256(60, 2)], ids=str)
def test_a_long_whole_decimal_keeps_its_digits(tmp_path, kind):
    column = pa.array([Decimal(LONG), Decimal(-(2**53) - 1), Decimal(7), None], kind)
    assert stored(tmp_path, column).cells["x"].to_list() == [str(LONG), "-9007199254740993", "7", ""]


def test_a_decimal_amount_is_a_number_whatever_stands_beside_it(tmp_path):
    column = pa.array([Decimal("1.234"), Decimal(LONG)], pa.decimal128(38, 3))
    assert stored(tmp_path, column).cells["x"].stored_numbers()[0] == 1.234


@pytest.mark.parametrize("kind", [int, Decimal])
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_so_does_a_long_whole_number_in_a_frame(kind, library):
    options = {"dtype": object} if library == "pandas" else {}
    frame = pytest.importorskip(library).DataFrame({"x": [kind(LONG), None]}, **options)
    assert as_sheet(frame, ["x"]).cells["x"].to_list() == [str(LONG), ""]


def test_a_missing_mark_matches_a_32_bit_float():
    inputs = read_inputs(CASES / "float32.parquet", EVEN, Options("outcome", missing=["-999.9"]))
    np.testing.assert_array_equal(inputs.labelled.dataset.X[:3, 0], [np.nan, -0.132, 0.64])
    assert np.nanmin(inputs.labelled.dataset.X) > -9


@pytest.mark.parametrize("kind", ["float32", "float16", "Float32", "float32[pyarrow]", "category", "object"])
def test_a_short_float_is_the_decimal_that_it_stands_for(tmp_path, kind):
    numbers = np.array([0.1, -99.9, np.nan], np.float32)
    frame = pd.DataFrame({"x": pd.Series(list(numbers) if kind == "object" else numbers, dtype=kind)})
    frame.to_parquet(tmp_path / "a.parquet")
    for data in (frame, tmp_path / "a.parquet"):
        assert as_sheet(data, ["x"]).cells["x"].to_list() == ["0.1", "-99.9", ""]


def test_so_it_is_in_polars():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"x": polars.Series([0.1, None], dtype=polars.Float32)})
    assert as_sheet(frame, ["x"]).cells["x"].to_list() == ["0.1", ""]


def test_so_it_is_in_a_folder_whose_other_file_has_64_bits(tmp_path):
    for kind in ("float32", "float64"):
        pd.DataFrame({"x": [0.1]}, dtype=kind).to_parquet(tmp_path / f"{kind}.parquet")
    assert read_sheet(tmp_path, ["x"]).cells["x"].to_list() == ["0.1", "0.1"]


def test_compare_and_predict_take_the_year_9999_in_int96_for_the_latest(tmp_path):
    path = CASES / "int96.parquet"
    result = compare(path, "outcome", EVEN, methods=["logistic"], time="closed", folds=2, out=tmp_path)
    held_out = pd.read_csv(tmp_path / "held_out.csv", index_col="row")
    assert held_out["fold"][0] == held_out["fold"].max() > held_out["fold"].min()
    assert result.model.score(path, keep=["closed"])[0]["closed"][0] == "9999-12-31"


def test_the_year_9999_in_int96_is_the_latest():
    seconds = seconds_of(read_sheet(CASES / "int96.parquet", ["outcome"]), "closed")
    assert max(seconds) == seconds[0] == datetime(9999, 12, 31, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("int96", [False, True])
@pytest.mark.parametrize("zone", [None, "UTC", "Europe/Berlin", "America/New_York", "+05:30"])
def test_the_ends_of_the_calendar_are_read_in_any_zone(tmp_path, zone, int96):
    column = pa.array(TIMES, pa.timestamp("us", zone))
    sheet = stored(tmp_path, column, use_deprecated_int96_timestamps=int96)
    assert seconds_of(sheet) == [time.replace(tzinfo=UTC).timestamp() for time in TIMES]


def test_an_ordinary_time_keeps_its_zone(tmp_path):
    cells = stored(tmp_path, pa.array([*TIMES[:2], None], pa.timestamp("ms", "Europe/Berlin"))).cells["x"]
    assert cells.to_list() == ["2024-07-01 03:02:03+02:00", "9999-12-31 23:59:59+00:00", ""]


@pytest.mark.parametrize("kind", [pa.date32(), pa.timestamp("us"), pa.timestamp("us", "Asia/Tokyo")], ids=str)
def test_infinity_is_the_end_of_the_calendar(tmp_path, kind):
    infinity = 2 ** (kind.bit_width - 1) - 1  # as DuckDB writes it
    cells = stored(tmp_path, pa.array([infinity, -infinity, 0, None], kind)).cells["x"]
    assert [text[:10] for text in cells.to_list()] == [str(date.max), str(date.min), "1970-01-01", ""]


def test_a_time_of_day_in_nanoseconds(tmp_path):
    assert stored(tmp_path, pa.array([61 * 10**9 + 1], pa.time64("ns"))).cells["x"][0] == "00:01:01"


@pytest.mark.skipif(int(pa.__version__.split(".")[0]) < 21, reason="This Arrow cannot write views")
@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("kind", [pa.binary_view(), pa.string_view()], ids=str)
def test_views_are_text(tmp_path, kind, repeats):
    sheet = stored(tmp_path, pa.array(["é", "é", None, "b"], kind), use_dictionary=repeats)
    assert sheet.cells["x"].to_list() == ["é", "é", "", "b"]


@pytest.mark.parametrize("name", ["000000_0", "part-0.c000", "data.0.parq"])
def test_a_part_is_known_by_its_content(tmp_path, name):
    FRAME.to_parquet(tmp_path / name)
    FRAME.assign(x=[3, 4]).to_parquet(tmp_path / "z.parquet")
    for other, content in {"README": "PAR1 is a gene.", "000001_0": "", "_SUCCESS": ""}.items():
        write(tmp_path / other, content)
    assert read_sheet(tmp_path, ["y"]).cells["x"].to_list() == ["1", "2", "3", "4"]
    assert read_sheet(tmp_path / name, ["y"]).cells["x"].to_list() == ["1", "2"]
    write(tmp_path / name, (tmp_path / name).read_bytes()[:99])
    with pytest.raises(InputError, match="not a readable"):
        read_sheet(tmp_path, ["y"])


@pytest.mark.parametrize("named", ["", "table", "table/data", "table/data/year=2024"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "a Delta"),
        ("metadata/00001-9f3a.metadata.json", "an Iceberg"),
        ("metadata/v2.metadata.json.gz", "an Iceberg"),
        (".hoodie/hoodie.properties", "a Hudi"),
    ],
)
def test_a_table_that_may_hold_deleted_rows_is_refused(tmp_path, named, log, kind):
    write(tmp_path / "table/data/year=2024/0.parquet", FRAME.to_parquet())
    write(tmp_path / "table/metadata/notes.json", "{}")
    assert len(read_sheet(tmp_path / named, ["y"]).lines) == 2
    write(tmp_path / "table" / log, "{}")
    with pytest.raises(InputError, match=f"table: {kind} table"):
        read_sheet(tmp_path / named, ["y"])
