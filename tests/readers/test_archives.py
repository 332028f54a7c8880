"""Tables in a .zip, in compressed files, and under the wrong ending."""

import bz2
import gzip
import io
import lzma
import pickle
import sqlite3
import tarfile
import tempfile
import zipfile

import pandas as pd
import pytest
from support import write

from costbench import CostMatrix
from costbench.columns.labelled import label_sheet
from costbench.common.errors import InputError
from costbench.readers import archives, blocks
from costbench.readers.formats import header_as_trained, read_sheet, read_sheets
from costbench.readers.sheet_choice import SheetChoice

FRAME = pd.DataFrame({"x": [1.5, 2.5, 4.5], "y": ["a", "b", "a"]})
CELLS = {"x": ["1.5", "2.5", "4.5"], "y": ["a", "b", "a"]}
CSV = FRAME.to_csv(index=False).encode()
ROWS = CSV.partition(b"\n")[2]


def saved(save, **options):
    content = io.BytesIO()
    save(content, **options)
    return content.getvalue()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, own in files.items():
            archive.writestr(name, own)
    return content.getvalue()


def cells_of(path):
    return {name: cells.to_list() for name, cells in read_sheet(path, ["y"]).cells.items()}


TABLES = {
    "t.csv": CSV,
    "t.arff": b"@relation t\n@attribute x numeric\n@attribute y {a,b}\n@data\n" + ROWS,
    "t.tab": b"x\ty\nc\td\n\tclass\n" + ROWS.replace(b",", b"\t"),
    "t.xlsx": saved(FRAME.to_excel, index=False),
    "t.parquet": saved(FRAME.to_parquet),
    "t.dta": saved(FRAME.to_stata, write_index=False),
}
COMPRESS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("ending", [*COMPRESS, "zip"])
def test_every_format_may_be_packed(tmp_path, name, ending):
    content = COMPRESS[ending](TABLES[name]) if ending in COMPRESS else zipped({name: TABLES[name]})
    assert cells_of(write(tmp_path / f"{name}.{ending.upper()}", content)) == CELLS


@pytest.mark.parametrize("name", ["download", "t.csv", "t.zip", "t.dat"])
@pytest.mark.parametrize(
    "content",
    [TABLES["t.xlsx"], TABLES["t.dta"], bz2.compress(CSV), zipped({"xl/t.xlsx": TABLES["t.xlsx"]}, 0)],
    ids=["xlsx", "dta", "bz2", "zip"],
)
def test_a_signature_goes_before_the_ending(tmp_path, name, content):
    assert cells_of(write(tmp_path / name, content)) == CELLS


def test_a_packed_workbooks_sheet_can_be_chosen(tmp_path):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        FRAME.to_excel(writer, sheet_name="all", index=False)
        FRAME.tail(2).to_excel(writer, sheet_name="late", index=False)
    path = write(tmp_path / "a.zip", zipped({"t.xlsx": book.getvalue()}))
    assert read_sheet(path, ["y"], choice=SheetChoice(("late",))).cells["y"].to_list() == ["b", "a"]


def test_clutter_is_passed_over(tmp_path):
    clutter = ["__MACOSX/d/._t.csv", "d/.DS_Store", "d/Thumbs.db", "d/~$t.xlsx", "README.txt", "d/book.pdf"]
    path = write(tmp_path / "a.zip", zipped({"d/": b"", "d/t.csv": CSV} | dict.fromkeys(clutter, CSV)))
    sheet = read_sheet(path, ["y"])
    assert (sheet.source, sheet.warnings) == (f"{path}/d/t.csv", ())


def test_the_only_table_with_the_columns_is_read_and_named(tmp_path):
    files = {"new.csv": "x,z\n1,2\n", "notes.txt": 'On "y\nand, more\n', "old.csv.gz": gzip.compress(CSV)}
    path = write(tmp_path / "a.zip", zipped(files))
    assert cells_of(path) == CELLS
    assert (
        "Read 'old.csv.gz' from the archive, and not 'new.csv', 'notes.txt'"
        in read_sheet(path, ["y"]).warnings[0]
    )


DICTIONARY = pd.DataFrame({"column": ["x", "y"], "meaning": "some words"})
COSTS = "predicted,actual,cost\na,b,5\nb,a,1\n"


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.parquet"])
def test_a_data_dictionary_is_passed_over(tmp_path, name):
    files = {"d.csv": DICTIONARY.to_csv(index=False), "d.xlsx": saved(DICTIONARY.to_excel, index=False)}
    assert cells_of(write(tmp_path / "a.zip", zipped(files | {name: TABLES[name]}))) == CELLS


def test_a_sheets_name_rules_out_the_other_files(tmp_path):
    files = {
        "costs.csv": COSTS,
        "t.xlsx": TABLES["t.xlsx"],
        "u.xlsx": saved(FRAME.to_excel, sheet_name="Jan"),
    }
    path = write(tmp_path / "a.zip", zipped(files))
    assert read_sheet(path, ["y"], choice=SheetChoice(("Jan",))).source == f"{path}/u.xlsx"


def test_rows_without_the_target_are_passed_over_if_it_is_needed(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "t.xlsx") as writer:
        FRAME[["x"]].to_excel(writer, sheet_name="new", index=False)
        FRAME.to_excel(writer, sheet_name="done", index=False)
    for path in book, write(tmp_path / "a.zip", zipped({"new.csv": "x\n1\n2\n3\n", "done.csv": CSV})):
        assert read_sheet(path, ["x"], choice=SheetChoice(target="y")).cells["y"].to_list() == CELLS["y"]
        with pytest.raises(InputError, match="any of"):
            read_sheet(path, ["x"])


def test_costs_may_be_packed(tmp_path):
    plain = CostMatrix.read(write(tmp_path / "c.csv", COSTS))
    assert CostMatrix.read(write(tmp_path / "c.zip", zipped({"c.csv": COSTS}))) == plain
    with pytest.raises(InputError, match="several files"):
        CostMatrix.read(write(tmp_path / "two.zip", zipped({"c.csv": COSTS, "t.csv": CSV})))
    with pytest.raises(InputError, match="Save them as CSV"):
        CostMatrix.read(write(tmp_path / "c.parquet", TABLES["t.parquet"]))


def test_a_names_file_is_found_in_an_archive_and_beside_a_compressed_file(tmp_path):
    names = "a, b.\nx: continuous.\n"
    assert cells_of(write(tmp_path / "a.zip", zipped({"d/t.data": ROWS, "d/t.names": names}))) == CELLS
    write(tmp_path / "t.names", names)
    assert cells_of(write(tmp_path / "t.data.bz2", bz2.compress(ROWS))) == CELLS


def test_unpacking_stays_in_its_folder_and_leaves_nothing(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "a/b"))
    assert cells_of(write(tmp_path / "a.zip", zipped({"../../t.csv": CSV}))) == CELLS
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["a.zip"]


@pytest.mark.parametrize("pack", [bz2.compress, lambda text: zipped({"t.csv": text})])
def test_long_text_comes_in_blocks_and_has_no_limit(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    path = write(tmp_path / "long", pack(CSV + ROWS * 2000))
    sheets = read_sheets(path, ["y"], (), in_blocks=True)
    assert len(sheets) > 2
    assert [text for sheet in sheets for text in sheet.cells["x"].to_list()] == CELLS["x"] * 2001
    assert sheets[-1].source.startswith(str(path))


def test_new_rows_without_a_header_get_the_trained_one(tmp_path):
    path = write(tmp_path / "a.zip", zipped({"t.csv": ROWS}))
    assert header_as_trained(path, ["x", "y"], ",", "y") == ["x", "y"]


def with_byte(content, marker, offset, value):
    changed = bytearray(content)
    changed[content.index(marker) + offset] = value
    return bytes(changed)


def tarred():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("t.csv"))
    return content.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (x)")
    content = connection.serialize()
    connection.close()
    return content


ONE = zipped({"t.csv": CSV}, zipfile.ZIP_STORED)
FAULTS = {
    "two.zip": (zipped({"a/t.csv": CSV, "b/t.csv": CSV}), ": the table could be any of 'a/t.csv', 'b/t.csv'"),
    "one-faulty.zip": (zipped({"a.txt": CSV + b"1\n2,a\n", "b.csv": CSV}), ".* any of 'a.txt', 'b.csv'"),
    "parts.zip": (zipped({"1.csv": CSV, "2.csv": ROWS}), ".* any of '1.csv', '2.csv'"),
    "neither.zip": (zipped({"a.csv": "u,v\n1,2\n", "b.csv": "u,w\n1,2\n"}), ": none of 'a.csv', 'b.csv' has"),
    "ragged.zip": (zipped({"d/t.csv": CSV + b"1\n2,a\n"}), "/d/t.csv, line 5: a ragged row"),
    "empty.zip": (zipped({}), ": the archive has no table"),
    "papers.zip": (zipped({"a.pdf": "x"}), ": the archive has no table, only 'a.pdf'"),
    "nested.zip": (zipped({"in.zip": ONE}), "/in.zip: an archive within an archive"),
    "nested.zip.gz": (gzip.compress(ONE), ": an archive within an archive"),
    "twice.gz": (gzip.compress(gzip.compress(CSV)), ".*compressed twice"),
    "locked.zip": (with_byte(ONE, b"PK\1\2", 8, 1), ": the archive is encrypted"),
    "deflate64.zip": (with_byte(ONE, b"PK\1\2", 10, 9), ".*not supported.*Unpack it first"),
    "changed.zip": (ONE.replace(b"2.5", b"3.5"), ".*damaged"),
    "cut.zip": (ONE[:-30], ".*damaged"),
    "cut.bz2": (bz2.compress(CSV)[:-9], ": cannot be read"),
    "changed.xz": (with_byte(lzma.compress(CSV), b"\xfd", 30, 7), ": cannot be read"),
    "many.zip": (zipped({f"{n}.csv": CSV for n in range(101)}), ": too many files"),
    "t.tar.gz": (tarred(), ": this is a tar archive"),
    "t.7z": (b"7z\xbc\xaf\x27\x1c\0\4", ": this is a 7z archive"),
    "t.rds": (gzip.compress(b"X\n\0\0\0\3\0\4"), ": this is an R data file"),
    "t.feather": (saved(FRAME.to_feather), ": this is a Feather"),
    "t.json": (FRAME.to_json(orient="records"), ": this is JSON"),
    "t.db": (database(), ": this is an SQLite database"),
    "pickle.zip": (zipped({"t.pkl": pickle.dumps(CELLS)}), "/t.pkl: this is a Python pickle"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_faults_name_the_file_and_the_cause(tmp_path, name):
    content, message = FAULTS[name]
    with pytest.raises(InputError, match=name + message):
        label_sheet(read_sheet(write(tmp_path / name, content), ["y"]), "y")


@pytest.mark.parametrize("pack", [gzip.compress, lambda table: zipped({"t.dta": table})])
def test_the_limit_is_on_the_unpacked_size(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="too many bytes once unpacked"):
        read_sheet(write(tmp_path / "big", pack(TABLES["t.dta"] + bytes(1000))), ["y"])
