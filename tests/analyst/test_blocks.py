"""`predict` on a file in tiny blocks says exactly what it says on the file as one block."""

import gc
import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import CREDIT, write

from costbench import compare, load_model
from costbench.cli.main import main
from costbench.columns import new_rows
from costbench.readers import blocks, delimited
from costbench.readers.formats import read_sheets
from costbench.readers.sheet import Sheet

N_ROWS = 260  # more than the top rows in which the separator is looked for
HEADER = "id,amount,size,colour"


def table(n_rows=N_ROWS, seed=1):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": [f"r{i}" for i in range(n_rows)],
            "amount": rng.integers(1, 900, n_rows),
            "size": rng.normal(size=n_rows).round(2),
            "colour": rng.choice(["red", "green", "café"], n_rows),
        }
    )


ROWS = table().to_csv(index=False, header=False, lineterminator="\n").splitlines()


def text(changes=(), each=str, top=HEADER, end="\n", bottom=""):
    """The table with a function applied to each line, and then some rows replaced."""
    rows = dict(enumerate(map(each, ROWS))) | dict(changes)
    return end.join([top, *rows.values()]) + end + bottom


def with_amount(amount):
    return lambda row: ",".join([row.split(",")[0], amount, *row.split(",")[2:]])


def with_id(cell):
    return lambda row: cell + row[row.index(",") :]


def in_ascii(row):
    return row.replace("café", "red")


def with_semicolons(row):
    return f"{row.split(',')[0]};1.234;1;red"


SEMICOLONS = HEADER.replace(",", ";")
# By name: a file, and something that predict must say of it.
FILES = {
    "plain": (text(), "r259,"),
    "CRLF, blank lines": (text({9: "", 200: ",,,"}, end="\r\n", bottom="\r\n" * 400), "2 empty rows"),
    "CR": (text({250: "a,x,1,red"}, end="\r"), "line 252"),
    "many empty lines": (text({100: "\n" * 900}), "901 empty rows; the first is line 102"),
    "title and footer": (text(top=f"Loans\n\n{HEADER}", bottom="\n" * 700 + "Source: us\n"), "a footer"),
    "a declared separator": (text(each=with_semicolons, top=f"sep=;\n{SEMICOLONS}"), "ambiguous"),
    "a total": (text(bottom="Total,9,9,\n"), "line 262, column 'id': 'Total' looks like"),
    "a total that is data": (text({3: "Total,1,1,red"}, bottom="Total,9,9,red\n"), "Total,"),
    "line breaks in quotes": (text({255: "a,1,x,red"}, with_id('"a\n\nb,""c""\r\n"')), "line 1022"),
    "padded quotes": (text(each=with_id(' "a\nb" ')), '"a\nb",'),
    "escaped quotes": (text(each=with_id('"a\\"c\nb"')), '"a""c\nb",'),
    "inches": (text(each=with_id('5" pipe')), '"5"" pipe",'),
    "an open quote": (text({220: '"a,1,1,red'}), "line 222: a quote"),
    "ditto marks": (text({220: '",1,1,red', 222: '",1,1,red'}), "line 222 holds"),
    "ragged": (text({240: "a,1,1", 250: "a,1"}), "line 242: a ragged row"),
    "a NUL": (text({240: "a\0,1,1,red"}), "line 242: a NUL"),
    "marks within": (text(each=with_id("\ufeffa")), "\ufeffa,"),
    "a late accent": (text({259: "é,1,1,café"}, in_ascii).encode("cp1252"), "é,"),
    "UTF-8 but for the end": (text().encode() + b"\xe9,1,1,red\n", "cafÃ©"),
    "UTF-16": (text(each=with_id("𝒳")).encode("utf-16"), "𝒳,"),  # noqa: RUF001
    "spaces": (text(each=lambda row: row.replace(",", "   "), top=HEADER.replace(",", " ")), "r259,"),
    "row names": (text(each=lambda row: f'"{row.split(",")[0]}",{row}', top=f'"id"{HEADER[2:]}'), "row name"),
    "names that repeat": (
        text({259: '"r0",a,1,1,red'}, lambda row: f'"{row.split(",")[0]}",{row}', f'"id"{HEADER[2:]}'),
        "ragged",
    ),
    "a late mark": (text({259: "a;1,5;1;red"}, with_semicolons, SEMICOLONS), "a median of 1,234"),
    "a mark in another column": (
        text({259: "a;1;0,5;red"}, with_semicolons, SEMICOLONS),
        "a median of 1,234",
    ),
    "a mark in an unused column": (
        text({259: "0,5;1;1;red"}, lambda _: "7;1.234;1;red", SEMICOLONS),
        "a median of 1,234",
    ),
    "a late currency": (text({259: "a,$5,1,red"}), "lacks the currency of '$5', on line 261"),
    "a late percent sign": (text({259: "a,5%,1,red"}, with_amount("0")), "line 261, column 'amount'"),
    "booleans": (text({259: "a,TRUE,1,red"}, with_amount("0")), "runs from 0 to 1"),
    "booleans and a number": (text({259: "a,2,1,red"}, with_amount("TRUE")), "line 2, column 'amount'"),
    "two faults": (text({5: "a,1,x,red", 250: "a,y,1,red"}), "line 252, column 'amount'"),
    "levels": (text({1: "a,1,1,pink", 90: "a,1,1,RED", 250: "a,1,1,blue", 251: "a,1,1,pink"}), "in 3 rows"),
    "missing values": (text({1: "a,1,?,red", 250: "a,1,NA,"}), "2 missing cells"),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rows = table(300, seed=0)
    rows["y"] = np.where(rows["size"] + np.random.default_rng(0).normal(size=300) > -1, "good", "bad")
    folder = tmp_path_factory.mktemp("model")
    rows.to_csv(folder / "old.csv", index=False)
    with pytest.warns(UserWarning, match="Left out column 'id'"):
        result = compare(folder / "old.csv", "y", CREDIT, methods=["logistic"], save="logistic", folds=2)
    result.model.save(folder / "model.skops")
    return folder / "model.skops"


@pytest.fixture
def predict(model, capsys, monkeypatch):
    """Runs the command on a file as one block and in many, and returns all that it said both times."""
    loaded = load_model(model)
    monkeypatch.setattr("costbench.cli.predict.load_model", lambda *_: loaded)

    def run(path, *options):
        arguments = ["predict", str(model), str(path), *map(str, options)]
        status, (out, err) = main(arguments), capsys.readouterr()
        assert bool(out) == (status == 0 and "--out" not in options)
        with monkeypatch.context() as patch:
            patch.setattr(blocks, "BLOCK_BYTES", 61)
            patch.setattr(new_rows, "RANGE_ROWS", 32)
            patch.setattr("costbench.analyst.model.cost_model._PIECE_CELLS", 100)
            assert (main(arguments), *capsys.readouterr()) == (status, out, err)
        return out + err

    return run


@pytest.mark.parametrize("name", FILES)
def test_awkward_text(predict, tmp_path, name):
    content, expected = FILES[name]
    assert expected in predict(write(tmp_path / "new.csv", content))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({3: "a,1.234,1,red", 259: 'a,"0,5",1,red'}, "line 5, "),
        ({0: "a,,1,red", 259: "a,$5,1,red"}, "line 3, "),
    ],
    ids=["another mark", "a currency"],
)
def test_a_block_of_plain_numbers_is_held_against_the_others(
    predict, tmp_path, monkeypatch, changes, expected
):
    monkeypatch.setattr("costbench.columns.shapes._LONG_COLUMN", 100)
    monkeypatch.setattr("costbench.columns.shapes._SAMPLE_ROWS", 3)
    assert expected in predict(write(tmp_path / "new.csv", text(changes, with_amount("2.5"))))


@pytest.mark.parametrize("name", ["new.csv", "new.csv.gz", "new.dat", "new.parquet"])
def test_a_long_file_is_cut_into_blocks_and_has_no_limit_of_size(tmp_path, monkeypatch, name):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 61)
    monkeypatch.setattr(delimited, "MAX_CELLS", 10)
    monkeypatch.setattr("costbench.readers.parquet.MAX_CELLS", 10)
    monkeypatch.setattr("costbench.readers.text.MAX_BYTES", 10)
    content = table(1000).to_parquet() if "parquet" in name else table(1000).to_csv(index=False).encode()
    path = write(tmp_path / name, gzip.compress(content) if "gz" in name else content)
    sizes = [len(sheet.lines) for sheet in read_sheets(path, ["size"], (), in_blocks=True)]
    assert sum(sizes) == 1000
    assert max(sizes) < 250


def test_a_limit_holds_for_the_whole_file(predict, tmp_path):
    said = predict(write(tmp_path / "new.csv", text()), "--limit", "bad=7", "--keep", "colour")
    assert said.startswith("id,colour,decision,")
    assert said.count(",bad,") == 7


@pytest.mark.parametrize(
    ("last", "expected"), [("a,9,1,red", "a,approve,"), ("a,,1,red", "line 261: the value of 'Amount'")]
)
def test_costs_that_differ_only_in_the_last_row(predict, tmp_path, last, expected):
    costs = "action,actual,cost\napprove,bad,Amount / 7\napprove,good,0\ndecline,*,3.3\n"
    new = write(tmp_path / "new.csv", text({259: last}, with_amount("50")))
    assert expected in predict(new, "--costs", write(tmp_path / "costs.csv", costs))


def test_a_late_fault_leaves_the_output_as_it_was(predict, tmp_path):
    out = write(tmp_path / "out.csv", "earlier")
    assert "line 261" in predict(write(tmp_path / "new.csv", text({259: "a,x,1,red"})), "--out", out)
    assert out.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.csv", "out.csv"]


def test_parquet_keeps_an_index_in_even_steps(predict, tmp_path):
    rows = table().drop(columns="id").set_axis(pd.RangeIndex(1000, 1000 - 3 * N_ROWS, -3, name="id"))
    rows.astype({"colour": "category"}).to_parquet(tmp_path / "new.parquet", row_group_size=100)
    assert predict(tmp_path / "new.parquet").splitlines()[-1].startswith("223,")


def test_parquet_keeps_long_identifiers_beside_a_missing_value(predict, tmp_path):
    rows = pa.Table.from_pandas(table().drop(columns="id")).replace_schema_metadata()
    ids = pa.array([2**60 + 1] * (N_ROWS - 1) + [None])
    parquet.write_table(rows.append_column("id", ids), tmp_path / "new.parquet")
    assert predict(tmp_path / "new.parquet").count(f"{2**60 + 1},") == N_ROWS - 1


def test_a_parquet_folder_numbers_its_rows_throughout(predict, tmp_path):
    rows = table()
    for colour, amount in ("green", 1), ("red", np.inf):
        (tmp_path / f"colour={colour}").mkdir()
        rows.loc[N_ROWS - 1, "size"] = amount
        rows.drop(columns="colour").to_parquet(tmp_path / f"colour={colour}/part.parquet")
    assert "row 520, column 'size'" in predict(tmp_path)


def test_the_model_sees_a_bounded_number_of_rows(model, monkeypatch):
    loaded, rows = load_model(model), table()
    whole = loaded.predict(rows), loaded.predict_proba(rows), loaded.score(rows, limits="bad=7")[0]
    sizes = []
    kind = type(loaded.decider.model)
    original = kind.probabilities
    monkeypatch.setattr(kind, "probabilities", lambda own, X: sizes.append(len(X)) or original(own, X))
    monkeypatch.setattr(new_rows, "RANGE_ROWS", 32)
    np.testing.assert_array_equal(loaded.predict(rows), whole[0])
    np.testing.assert_allclose(loaded.predict_proba(rows), whole[1])
    pd.testing.assert_frame_equal(loaded.score(rows, limits="bad=7")[0], whole[2])
    assert max(sizes) < 64


def test_a_finished_block_is_freed_without_the_garbage_collector(model, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 61)
    loaded, path = load_model(model), write(tmp_path / "new.csv", text())
    gc.collect()
    gc.disable()
    try:
        before = sum(isinstance(thing, Sheet) for thing in gc.get_objects())
        loaded.predict(path)
        assert sum(isinstance(thing, Sheet) for thing in gc.get_objects()) == before
    finally:
        gc.enable()
