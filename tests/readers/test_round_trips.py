"""Properties of the readers: any table reads back as it was written, and no damage ends in a traceback."""

import csv
import gzip
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from costbench import CostMatrix, InputError
from costbench.columns.labelled import label_sheet
from costbench.columns.new_rows import NewRows
from costbench.readers import delimited
from costbench.readers.cells import MANY_ROWS
from costbench.readers.formats import read_sheet

# The first of each is in every table, so that a column's kind and decimal mark are never in doubt.
CENTS = st.none() | st.integers(-(10**9), 10**9) | st.integers(-2000, 2000)
LEVELS = st.sampled_from(
    ["red", None, "a, b", "a;b", 'say "x" , y', "it's", "5% | {x}", "Zürich", "two\nlines"]
)


@st.composite
def tables(draw):
    rows = draw(st.lists(st.tuples(CENTS, LEVELS, st.sampled_from(["bad", "good"])), max_size=8))
    rows = [(123456, "red", "bad"), (-50, "blue", "good"), *rows]
    frame = pd.DataFrame(rows, columns=["net amount", "colour", "y"])
    return frame.assign(**{"net amount": frame["net amount"].astype(float) / 100})


def formatted(frame, pattern, marks=",.", missing="", **options):
    """The table as CSV, with its numbers in a format and with these marks for thousands and decimals."""
    swap = str.maketrans(",.", marks)
    amounts = [
        missing if np.isnan(value) else pattern(value).translate(swap) for value in frame["net amount"]
    ]
    return frame.assign(**{"net amount": amounts}).to_csv(index=False, **options)


def accounting(value):
    return f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}" if value else " $-  "


def as_r(frame, separator):
    """As write.table does, with row names and backslashes."""
    return frame.rename(index=lambda row: str(row + 1)).to_csv(
        sep=separator, quoting=csv.QUOTE_NONNUMERIC, index_label=False, doublequote=False, escapechar="\\"
    )


def as_arff(frame, separator):
    def token(value):
        if pd.isna(value):
            return "?"
        return (
            "'" + value.replace("'", "\\'").replace("\n", "\\n") + "'"
            if isinstance(value, str)
            else str(value)
        )

    levels = ",".join(map(token, frame["colour"].dropna().unique()))
    header = (
        f"@attribute 'net amount' real\n@attribute colour {{{levels}}}\n@attribute y {{bad,good}}\n@data\n"
    )
    return header + "".join(
        separator.join(map(token, row)) + "%note\n" for row in frame.itertuples(index=False)
    )


def as_workbook(frame):
    content = io.BytesIO()
    frame.to_excel(content, startrow=2, startcol=1)
    return content.getvalue()


def with_orange_header(frame):
    names, rows = frame.to_csv(sep="\t", index=False, na_rep="~").split("\n", 1)
    return f"{names}\nc\td\td\n\t\tclass\n{rows}"


FORMS = {
    "pandas.csv": lambda frame: frame.to_csv(),
    "windows.csv": lambda frame: frame.to_csv(
        index=False, sep=";", decimal=",", lineterminator="\r\n"
    ).encode("cp1252"),
    "quoted.tsv": lambda frame: frame.to_csv(index=False, sep="\t", quoting=csv.QUOTE_ALL).encode("utf-16"),
    "bars.txt.gz": lambda frame: gzip.compress(frame.to_csv(index=False, sep="|").encode()),
    "report.csv": lambda frame: f"Loans, 2024\n\n{frame.to_csv(index=False)}\nSource: the bank\n",
    "r.txt": lambda frame: as_r(frame, " "),
    "r.csv": lambda frame: as_r(frame, ","),
    "stata.csv": lambda frame: formatted(frame, "{:.10e}".format, missing=".a"),
    "dollars.csv": lambda frame: formatted(frame, accounting, missing="#N/A"),
    "euros.csv": lambda frame: formatted(frame, "{:,.2f}\xa0€".format, ".,", "NA", sep=";"),
    "francs.csv": lambda frame: formatted(frame, "CHF {:,.2f}".format, "'.", "."),
    "percent.csv": lambda frame: formatted(frame, lambda value: f"{100 * value:,.1f} %", "\u202f,", sep=";"),
    "commas.arff": lambda frame: as_arff(frame, ", "),
    "tabs.arff": lambda frame: as_arff(frame, " \t"),
    "orange.tab": with_orange_header,
    "book.xlsx": as_workbook,
    "columns.parquet": lambda frame: frame.to_parquet(),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


def load(path):
    return label_sheet(read_sheet(path, ["y"]), "y")


@pytest.mark.parametrize("name", FORMS)
@settings(max_examples=12, derandomize=True, deadline=None)
@given(frame=tables())
def test_a_table_reads_back_and_is_replayed_the_same(folder, name, frame):
    path = write(folder / name, FORMS[name](frame))
    labelled = load(path)
    data = labelled.dataset
    levels = sorted(frame["colour"].dropna().unique())
    assert [(column.name, column.levels) for column in data.columns] == [
        ("net amount", None),
        ("colour", tuple(levels)),
    ]
    codes = [np.nan if pd.isna(colour) else levels.index(colour) for colour in frame["colour"]]
    np.testing.assert_array_equal(data.X, np.column_stack([frame["net amount"], codes]))
    assert [data.classes[label] for label in data.y] == frame["y"].tolist()
    again = NewRows([read_sheet(path, ["net amount", "colour"])], data.columns, labelled.form, None)
    np.testing.assert_array_equal(again.predictors(range(len(again))), data.X)


@pytest.mark.parametrize("many_rows", [1, MANY_ROWS], ids=["threads", "in order"])
@settings(max_examples=30, derandomize=True, deadline=None)
@given(frame=tables(), blanks=st.lists(st.sampled_from(["", "\n", " \n", ",,\n"]), min_size=10, max_size=10))
def test_each_row_knows_its_line(folder, many_rows, frame, blanks):
    text = "net amount,colour,y\n"
    lines = []
    for row, blank in zip(range(len(frame)), blanks, strict=False):
        text += blank
        lines.append(text.count("\n") + 1)
        text += frame.iloc[[row]].to_csv(index=False, header=False, lineterminator="\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("costbench.readers.cells.MANY_ROWS", many_rows)
        patch.setattr("costbench.columns.shapes._LONG_COLUMN", many_rows)
        assert read_sheet(write(folder / "lines.csv", text), ["y"]).lines.tolist() == lines


def outcome(path):
    """All that reading gives: the table, or the refusal."""
    try:
        labelled = load(path)
    except InputError as error:
        return str(error)
    return labelled.dataset.columns, labelled.dataset.X.tobytes(), labelled.form


@pytest.mark.parametrize("usual", ["{}", "{}.25", "{},25", "{}.125", "word {}"])
@pytest.mark.parametrize("separator", "\t;,")
def test_one_odd_cell_is_read_in_a_long_table_as_in_a_short_one(folder, usual, separator, monkeypatch):
    odd_cells = "|NA|nan|.|inf|1e999|0x1A|1_0|+7|1e3|1,234|1.234|0,5|0.5|1,234.5|1 234|$5|5%|2024-03|red"
    for odd in odd_cells.split("|"):
        cells = [usual.format(1 + row % 35) for row in range(70)]
        cells[3] = odd
        text = pd.DataFrame({"x": cells, "y": ["a", "b"] * 35}).to_csv(index=False, sep=separator)
        path = write(folder / "long.csv", text)
        as_short = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr("costbench.columns.shapes._LONG_COLUMN", 1)
            patch.setattr("costbench.columns.shapes._SAMPLE_ROWS", 10)
            assert outcome(path) == as_short, odd


@settings(max_examples=300, derandomize=True, deadline=None)
@given(cells=st.lists(st.text('a,"\n', max_size=3), min_size=1, max_size=6), block=st.integers(1, 9))
def test_the_scan_follows_quotes_from_block_to_block(cells, block):
    content = ",".join('"' + cell.replace('"', '""') + '"' for cell in cells).encode() + b"\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_SLICE_BYTES", block)
        assert delimited.scan_quotes(content, ",") == (True, "\n" in "".join(cells))
        assert not delimited.scan_quotes(content + b'"a', ",").is_strict
        assert not delimited.scan_quotes(content + b'"a"a', ",").is_strict


def damaged(content, rng):
    """With a few bytes cut out, doubled or replaced by ones that mean something to a parser."""
    content = bytearray(content if isinstance(content, bytes) else content.encode())
    for _ in range(rng.integers(1, 4)):
        start = rng.integers(len(content) + 1)
        piece = slice(start, start + rng.choice([0, 1, 1, 5, 200]))
        signs = bytes(rng.choice(list(b"\"'\n\r\t ,;.{}%?\\-e$(0\xff"), 2).tolist())
        content[piece] = [b"", content[piece] * 2, signs, signs[:1]][rng.integers(4)]
    return bytes(content)


@pytest.mark.parametrize("name", FORMS)
def test_a_damaged_table_is_read_or_refused(folder, name, n_tries=40):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"net amount": [1234.5, np.nan, -2], "colour": ["a, b", "red", None], "y": list("aba")}
    )
    content = FORMS[name](frame.replace({"a": "bad", "b": "good"}))
    for _ in range(n_tries):
        path = write(folder / name, damaged(content, rng))
        try:
            data = load(path).dataset
        except InputError as error:
            assert name in str(error)
        else:
            assert data.X.shape == (len(data.y), len(data.columns))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.csv", 'action,actual,cost\ngood,bad,"$5,000"\nbad,good,"max(2 * x, 1.5)"\n'),
        ("grid.csv", "predicted\\actual;bad;good\nbad;0;1,5\ngood;5;0\n"),
        ("weka.cost", "2 2\n0 1.5\n5 0\n"),
    ],
)
def test_a_damaged_cost_file_is_read_or_refused(folder, name, content, n_tries=150):
    rng = np.random.default_rng(0)
    n_read = 0
    for _ in range(n_tries):
        with suppress(InputError):
            CostMatrix.read(write(folder / name, damaged(content, rng)), classes=["good", "bad"])
            n_read += 1
    assert 0 < n_read < n_tries
