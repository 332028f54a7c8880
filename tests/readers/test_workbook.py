"""Workbooks in each format: what their cells become, and what is refused."""

import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
from support import ROOT

from costbench import CostMatrix, InputError
from costbench.readers import workbook
from costbench.readers.formats import read_sheet

ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)


def columns_of(path):
    return {name: cells.to_list() for name, cells in read_sheet(path, ["y"]).cells.items()}


def xlsx(folder, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def ods_cell(text):
    return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'


def ods(folder, attributes, content=""):
    """A table of x and y, whose first x is a cell with this XML."""
    first = f"<table:table-cell {attributes}>{content}</table:table-cell>"
    rows = [ods_cell("x") + ods_cell("y"), first + ods_cell("a"), ods_cell("7") + ods_cell("b")]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(folder / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {ODS_NAMESPACES}><office:body><office:spreadsheet>"
            f'<table:table table:name="data">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return folder / "book.ods"


def test_xls_with_a_cover_sheet_a_title_and_merged_cells():
    assert columns_of(ROOT / "tests/cases/loans.xls") == {
        "region": ["Zürich", "Zürich", "Bern"],
        "income": ["1200.5", "0", ""],
        "opened": [f"2024-03-0{day}" for day in (1, 2, 3)],
        "y": ["good", "bad", "good"],
    }


@pytest.mark.parametrize(
    ("attributes", "content", "value"),
    [
        ('office:value-type="percentage" office:value="0.125"', "<text:p>12,5 %</text:p>", "0.125"),
        ('table:formula="of:=1+1" office:value-type="float" office:value="2"', "<text:p>2</text:p>", "2"),
        ('table:formula="of:=T(1)"', "<text:p/>", ""),
        ('office:value-type="date" office:date-value="2024-03-31T00:00:00"', "", "2024-03-31"),
        ('office:value-type="date" office:date-value="2024-03-31T09:59:59.9995"', "", "2024-03-31 10:00:00"),
        ('office:value-type="time" office:time-value="PT06H00M00S"', "", "06:00:00"),
        ('office:value-type="time" office:time-value="PT36H15M00.5S"', "", "36:15:00.5"),
        ('office:value-type="time" office:time-value="-PT00H30M00S"', "", "-0:30:00"),
    ],
)
def test_ods_gives_values_and_not_what_is_displayed(tmp_path, attributes, content, value):
    assert columns_of(ods(tmp_path, attributes, content)) == {"x": [value, "7"], "y": ["a", "b"]}


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ('table:formula="of:=1+1"', "a formula without a computed result"),
        ('table:number-rows-spanned="2" office:value-type="float" office:value="2"', "merged downwards"),
    ],
)
def test_ods_cells_that_would_pass_for_missing_are_refused(tmp_path, attributes, message):
    with pytest.raises(InputError, match=f"book.ods, sheet 'data': .*{message}"):
        columns_of(ods(tmp_path, attributes))


def test_xlsx_cells_of_every_type(tmp_path):
    rows = [
        [2024, "when", "flag", "code", "y"],
        [5, date(2024, 3, 1), True, "007", "a"],
        ["#DIV/0!", datetime(2024, 3, 1, 9, 30), False, "#N/A", "b"],
    ]
    assert columns_of(xlsx(tmp_path, data=rows)) == {
        "2024": ["5", ""],
        "when": ["2024-03-01 00:00:00", "2024-03-01 09:30:00"],
        "flag": ["True", "False"],
        "code": ["007", ""],
        "y": ["a", "b"],
    }


def test_cells_merged_downwards_all_have_the_value(tmp_path):
    frame = pd.DataFrame({"region": list("NNSSS"), "x": [1, 2, 1, 2, 3], "y": list("ababa")})
    frame.set_index(["region", "x"]).to_excel(tmp_path / "merged.xlsx")
    assert columns_of(tmp_path / "merged.xlsx") == frame.astype(str).to_dict("list")


def test_a_formula_on_another_sheet_need_not_be_computed(tmp_path):
    path = xlsx(tmp_path, sums=[["=1+1", "all"]], data=[["x", "y"], [1, "a"]])
    assert columns_of(path) == {"x": ["1"], "y": ["a"]}


@pytest.mark.parametrize(
    ("stored", "value"), [("><f>A1</f><v>2</v>", "2"), (' t="str"><f>A1</f><v></v>', "")]
)
def test_a_computed_formula_gives_its_result(tmp_path, stored, value):
    original = xlsx(tmp_path, data=[["x", "y"], [99, "a"]])
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(tmp_path / "computed.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b' t="n"><v>99</v>', stored.encode()))
    assert columns_of(tmp_path / "computed.xlsx")["x"] == [value]


def test_an_error_is_no_cost(tmp_path):
    rows = [["predicted", "actual", "cost"], ["good", "bad", "#DIV/0!"], ["bad", "good", 1]]
    with pytest.raises(InputError, match="row 2: the cost of predicting 'good'"):
        CostMatrix.read(xlsx(tmp_path, costs=rows))


@pytest.mark.parametrize("what", ["bytes", "cells", "columns"])
def test_limits_of_size(tmp_path, monkeypatch, what):
    monkeypatch.setattr(workbook, f"MAX_{what.upper()}", 1)
    with pytest.raises(InputError, match=f"too many {what}"):
        columns_of(xlsx(tmp_path, data=[["x", "y"], [1, "a"]]))


def test_damage_that_makes_calamine_panic_is_refused(tmp_path):
    content = bytearray((ROOT / "tests/cases/loans.xls").read_bytes())
    content[1685] = 20
    (tmp_path / "book.xls").write_bytes(content)
    with pytest.raises(InputError, match="not a readable workbook"):
        columns_of(tmp_path / "book.xls")


@pytest.mark.parametrize("name", ["book.xls", "book.ods"])
def test_a_truncated_workbook_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes((ROOT / "tests/cases/loans.xls").read_bytes()[:900])
    with pytest.raises(InputError, match="not a readable workbook"):
        columns_of(tmp_path / name)
