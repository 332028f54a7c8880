"""Stata, SAS and SPSS files: their values, missing codes, dates and encodings."""

import gzip
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import ROOT, write

from costbench.common.errors import InputError
from costbench.readers import statistical
from costbench.readers.formats import read_sheet
from costbench.readers.sheet import DATE

FRAME = pd.DataFrame({"X": [0.1, np.nan, 0, 1234567890123456], "Y": ["a", "b", "", "007"]})
CELLS = {"X": ["0.1", "", "0", "1234567890123456"], "Y": ["a", "b", "", "007"]}
WRITERS = {
    "114.dta": lambda frame, path: frame.to_stata(path, version=114, write_index=False),
    "117.dta": lambda frame, path: frame.to_stata(path, version=117, write_index=False),
    "118.dta": lambda frame, path: frame.to_stata(path, version=118, write_index=False, byteorder=">"),
    "t.sas7bdat": getattr(pyreadstat, "write_sas7bdat", None),
    "5.xpt": lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
    "8.xpt": pyreadstat.write_xport,
    "t.sav": pyreadstat.write_sav,
    "t.zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "t.por": pyreadstat.write_por,
}


def saved(folder, name, frame=FRAME, **options):
    if WRITERS[name] is None:
        pytest.skip("This pyreadstat cannot write the format.")
    WRITERS[name](frame, folder / name, **options)
    return folder / name


def cells_of(path):
    return {name: cells.to_list() for name, cells in read_sheet(path, ["Y"]).cells.items()}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_values_under_any_name(tmp_path, name):
    path = saved(tmp_path, name)
    assert cells_of(path) == cells_of(write(tmp_path / "wrong.csv", path.read_bytes())) == CELLS


def test_the_case_agrees_with_pandas():
    path = ROOT / "tests/cases/loans.dta"
    assert cells_of(path) == pd.read_stata(path).astype(str).to_dict("list")


def test_text_with_such_an_ending_is_text(tmp_path):
    assert cells_of(write(tmp_path / "t.sav", "X,Y\n1,a\n".encode("utf-16"))) == {"X": ["1"], "Y": ["a"]}


def test_floats_of_32_bits_are_as_they_were_typed(tmp_path):
    frame = pd.DataFrame({"X": np.array([0.1, -999.9, np.nan, 123456792], np.float32)})
    assert cells_of(saved(tmp_path, "118.dta", frame))["X"] == ["0.1", "-999.9", "", "123456792"]


def test_statas_lettered_missing_values_are_missing_even_with_a_label(tmp_path):
    frame = pd.DataFrame({"X": pd.Series([1, "a", "z", 2], dtype=object)})
    labels = {"X": {1: "low", 2: "high", "a": "refused"}}
    pyreadstat.write_dta(
        frame, tmp_path / "t.dta", missing_user_values={"X": ["a", "z"]}, variable_value_labels=labels
    )
    assert cells_of(tmp_path / "t.dta")["X"] == ["low", "", "", "high"]


@pytest.mark.parametrize("tag", [b"A", b"Z", b"_"])
def test_the_special_missing_values_of_sas_are_missing(tmp_path, tag):
    content = saved(tmp_path, "5.xpt").read_bytes()
    assert content.count(b"." + bytes(7)) == 1
    assert cells_of(write(tmp_path / "t.xpt", content.replace(b"." + bytes(7), tag + bytes(7)))) == CELLS


def test_the_missing_values_and_ranges_of_spss_are_missing(tmp_path):
    frame = pd.DataFrame({"X": [1, -1, 97.5, 100], "Y": ["a", "XX", "b", "c"], "Z": [-5, 0, 1, 2]})
    missing = {"X": [{"lo": 97, "hi": 99}, -1], "Y": ["XX"], "Z": [{"lo": -np.inf, "hi": 0}]}
    cells = cells_of(saved(tmp_path, "t.sav", frame, missing_ranges=missing))
    assert cells == {"X": ["1", "", "", "100"], "Y": ["a", "", "b", "c"], "Z": ["", "", "1", "2"]}


def seconds_since(*origin):
    return (datetime(2024, 3, 31, 14, 30) - datetime(*origin)).total_seconds()


SAS, SPSS = seconds_since(1960, 1, 1), seconds_since(1582, 10, 14)
DAY, MOMENT = "2024-03-31", "2024-03-31 14:30:00"
TIMES = [
    *[("dta", display, SAS // 86_400, DAY) for display in ("%td", "%-tdDD/NN/CCYY", "%d")],
    ("dta", "%td", -1, "1959-12-31"),
    ("dta", "%td", 1e30, "9999-12-31 23:59:59"),
    ("dta", "%tc", SAS * 1000 + 123, MOMENT + ".123"),
    ("dta", "%tC", (SAS + 27) * 1000, MOMENT),
    ("dta", "%tcHH:MM", SAS * 1000, MOMENT),
    ("dta", "%tcHH:MM:SS", 52_200_000, "14:30:00"),
    ("dta", "%tw", 64 * 52 + 51, "2024-12-23"),
    ("dta", "%tm", -1, "1959-12-01"),
    ("dta", "%tq", 64 * 4 + 1, "2024-04-01"),
    ("dta", "%th", 64 * 2 + 1, "2024-07-01"),
    ("dta", "%ty", 2024, "2024-01-01"),
    *[("xport", display, SAS // 86_400, DAY) for display in ("DATE9.", "YYMMDD10.", "E8601DA10.", "MONYY7.")],
    *[("xport", display, SAS, MOMENT) for display in ("DATETIME22.3", "E8601DT19.", "DTDATE9.", "TOD8.")],
    ("xport", "TIME11.1", 130_500.5, "36:15:00.5"),
    ("xport", "HHMM5.", -1800, "-0:30:00"),
    *[("sav", display, SPSS - 52_200, DAY) for display in ("DATE11", "ADATE10", "SDATE10", "MOYR8")],
    ("sav", "DATETIME23.2", SPSS + 0.1, MOMENT + ".100"),
    ("sav", "DTIME11", 130_500, "36:15:00"),
]


@pytest.mark.parametrize(("program", "display", "number", "text"), TIMES)
def test_dates_times_and_durations(tmp_path, program, display, number, text):
    frame = pd.DataFrame({"X": [number, np.nan], "Y": ["a", "b"]})
    getattr(pyreadstat, f"write_{program}")(frame, tmp_path / "t", variable_format={"X": display})
    sheet = read_sheet(tmp_path / "t", ["Y"])
    assert (sheet.cells["X"].to_list(), sheet.kinds) == ([text, ""], {"X": DATE})


@pytest.mark.parametrize(("program", "display"), [("dta", "%9.0g"), ("xport", "DOLLAR9."), ("sav", "WKDAY3")])
def test_other_formats_are_for_numbers(tmp_path, program, display):
    getattr(pyreadstat, f"write_{program}")(FRAME, tmp_path / "t", variable_format={"X": display})
    assert cells_of(tmp_path / "t") == CELLS


@pytest.mark.parametrize("name", ["114.dta", "117.dta", "118.dta", "5.xpt"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_whose_encoding_the_file_does_not_name(tmp_path, name, encoding):
    word = "€ café".encode(encoding)
    content = saved(tmp_path, name, pd.DataFrame({"Y": ["q" * len(word)]})).read_bytes()
    assert cells_of(write(tmp_path / name, content.replace(b"q" * len(word), word))) == {"Y": ["€ café"]}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    content = saved(tmp_path, name, pd.concat([FRAME] * 200)).read_bytes()
    with pytest.raises(InputError, match=f"{name}: not a readable S"):
        cells_of(write(tmp_path / name, content[: len(content) * 3 // 4 | 1]))


def test_damage_that_crashes_the_library_is_refused(tmp_path):
    content = bytearray(saved(tmp_path, "t.sav").read_bytes())
    content[180] = 60  # It makes the first variable text, with too few records for its width.
    with pytest.raises(InputError, match="not a readable SPSS file"):
        cells_of(write(tmp_path / "t.sav", bytes(content)))


def test_a_catalog_gives_a_sas_table_its_labels(tmp_path):
    catalog = gzip.decompress((ROOT / "tests/cases/outcome.sas7bcat.gz").read_bytes())  # 0 is good, 1 bad
    table = saved(tmp_path, "t.sas7bdat", pd.DataFrame({"Y": [1.0, 0.0]}), variable_format={"Y": "OUTCOME4."})
    assert cells_of(table) == {"Y": ["1", "0"]}
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.write(table, table.name)
        archive.write(write(tmp_path / "formats.sas7bcat", catalog), "formats.sas7bcat")
    packed = write(tmp_path / "t.sas7bdat.gz", gzip.compress(table.read_bytes()))
    for path in (table, tmp_path / "t.zip", packed):
        assert cells_of(path) == {"Y": ["bad", "good"]}

    write(tmp_path / "t.sas7bcat", catalog[:500])
    with pytest.raises(InputError, match=r"t\.sas7bcat: not a readable SAS catalog"):
        cells_of(table)


def test_a_transport_file_of_two_tables_is_refused(tmp_path):
    content = saved(tmp_path, "5.xpt").read_bytes()
    with pytest.raises(InputError, match="several tables"):
        cells_of(write(tmp_path / "two.xpt", content + content[240:]))


@pytest.mark.parametrize("name", ["118.dta", "8.xpt"])
def test_too_many_cells_are_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(statistical, "MAX_CELLS", 6)
    with pytest.raises(InputError, match="too many cells"):
        cells_of(saved(tmp_path, name))
