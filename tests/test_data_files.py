import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import write

from costbench import InputError
from costbench.data import sheet as sheets
from costbench.data import text as texts
from costbench.data.dataset import Column
from costbench.data.formats import read_sheet
from costbench.data.labelled import label_sheet

CLEAN = "income,region,y\n1200.5,Zürich,0\n0,NA,1\n,None,0\n-3.25,,1\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ARFF = "% a comment\n@RELATION r\n@attribute 'income' real [0, 9]\n"
ARFF += "@attribute region {NA, None,'Zürich'}\n@attribute y{0,1}\n"
FRAME = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, na_values=[""])


def load(tmp_path, content, name="data.csv", **options):
    return label_sheet(read_sheet(write(tmp_path / name, content), ["y"]), "y", **options)


def workbook(**tables):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in tables.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    book.save(content)
    return content.getvalue()


CELLS = [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]
SPELLINGS = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "plain.tab": CLEAN.replace(",", "\t"),
    "european.csv": EUROPEAN,
    "thousands.csv": EUROPEAN.replace("1200", "1.200"),
    "thin-space.csv": EUROPEAN.replace("1200", "1\u202f200"),
    "quoted-thousands.csv": CLEAN.replace("1200.5", '"1,200.5" '),
    "windows.CSV": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "mark.csv": CLEAN.encode("utf-8-sig"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "decomposed.csv": CLEAN.replace("ü", "u\u0308"),
    "spaces.csv": CLEAN.replace(",", " , "),
    "gaps.csv": CLEAN.replace("\n", "\n\n,,\n"),
    "title.csv": "Loans, by region\nTarget:,y\n\n" + CLEAN,
    "padded-title.csv": "Loans;;\n" + EUROPEAN,
    "sep.csv": "sep=;\n" + EUROPEAN,
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "na.csv": CLEAN.replace("\n,", "\nNA,").replace(",,", ",?,"),
    "case.csv": CLEAN.replace(",y", ",Y").replace(",1\n", ",1.0\n", 1),
    "unlabelled.csv": CLEAN + "word,elsewhere,\n7,there,NA\n",
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "dense.arff": ARFF + "@data\n1200.5,'Zürich',0\n0, NA, 1 % note\n?,None,0\n-3.25,?,1\n",
    "sparse.arff": ARFF + "@data\n{0 1200.5, 1 'Zürich'}\n{2 1}\n{0 ?,1 None}\n{0 -3.25,1 ?,2 1}\n",
    "keel.dat": ARFF
    + "@inputs income, region\n@outputs y\n@data\n1200.5, Zürich, 0\n0,NA,1\n<null>,None,0\n-3.25,?,1\n",
    "orange.tab": CLEAN.replace(",", "\t").replace("y\n", "y\nc\td\t0 1\n\t\tclass\n"),
    "gap.tab": CLEAN.replace(",", "\t").replace("y\n", "y\nc\td\td\n\n\t\tclass\n"),
    "no-flags.tab": CLEAN.replace(",", "\t").replace("y\n", "y\nc\td\td\n\t\t\n"),
    "book.xlsx": workbook(cover=[["About"]], data=[["Loans"], [], *CELLS]),
    "columns.parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_way_of_saving_gives_the_same_data(tmp_path, name):
    data = load(tmp_path, SPELLINGS[name], name).dataset
    assert data.columns == (Column("income"), Column("region", ("NA", "None", "Zürich")))
    np.testing.assert_array_equal(data.X, [[1200.5, 2], [0, 0], [np.nan, 1], [-3.25, np.nan]])
    assert (data.classes, data.y.tolist()) == (("0", "1"), [0, 1, 0, 1])


def test_a_file_without_a_header(tmp_path):
    sheet = read_sheet(write(tmp_path / "uci.data", "A11  6 1\nA12 ? 2\n"), ["y"], ["a", "b", "y"])
    assert label_sheet(sheet, "y").dataset.columns == (Column("a", ("A11", "A12")), Column("b"))


def column_of(values, name="x"):
    return f"{name},z,y\n" + "".join(f"{value},{i % 3},{'ab'[i % 2]}\n" for i, value in enumerate(values))


FAULTS = {
    "empty.csv": ("", "the file is empty"),
    "header.csv": ("x,y\n", "no rows below the header"),
    "short.csv": (CLEAN + "1,2\n", "line 6: a ragged row"),
    "long.csv": (CLEAN.replace("0,NA", "0,5,NA"), "line 3: a ragged row"),
    "all-long.csv": ("x,y\n1,2,a\n3,4,b\n", "line 2: a ragged row"),
    "quote.csv": (CLEAN.replace("NA,1", 'NA,"1'), "line 3: a quote"),
    "twice.csv": ("x,x,y\n1,2,a\n", "duplicate column name 'x', in columns 1 and 2"),
    "target.csv": (CLEAN.replace(",y", ",yy"), "unknown target column 'y'. Did you mean 'yy'"),
    "one.csv": ("x,y\n1,a\n2,a\n", "only one class, 'a'"),
    "continuous.csv": ("x,y\n" + "".join(f"1,{i / 7}\n" for i in range(30)), "continuous"),
    "classes.csv": ("x,y\n" + "".join(f"1,c{i}\n" for i in range(101)), "too many classes"),
    "levels.csv": (column_of(f"v{i // 2}" for i in range(20_002)), "too many levels"),
    "infinite.csv": (CLEAN.replace("0,NA", "-inf,NA"), "line 3, column 'income'.*infinite"),
    "infinite-european.csv": (EUROPEAN.replace("0;NA", "Inf;NA"), "line 3, column 'income'.*infinite"),
    "word.csv": (CLEAN.replace("0,NA", "unknown,NA"), "line 3, column 'income'.*'unknown' is not a number"),
    "money.csv": (column_of(["$5", "$6"]), r"line 2, column 'x'.*'\$5' is not a number"),
    "ambiguous.csv": ("x;y\n1,234;a\n7;b\n", "line 2, column 'x'.*ambiguous"),
    "ambiguous.tsv": ("x\ty\n5.000\ta\n7\tb\n", "line 2, column 'x'.*ambiguous"),
    "mixed.csv": ('x,z,y\n1.200,"0,5",a\n900,1,b\n', "line 2, column 'x'.*ambiguous"),
    "totals.csv": ("name,x,y\nu,1,a\nv,2,b\nTotal,3,\n", "line 4.*totals"),
    "sorted.csv": ("1,2,a\nx,z,y\n3,4,b\n", "line 1: data above the header"),
    "binary.csv": (b"x,y\n\0\1\2,a\n", "line 2: a NUL byte"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-9], "cannot be read"),
    "cut.xlsx": (SPELLINGS["book.xlsx"][:900], "not a readable"),
    "cut.parquet": (SPELLINGS["columns.parquet"][:99], "not a readable"),
    "two.xlsx": (workbook(a=CELLS, b=CELLS), "any of the sheets 'a', 'b'"),
    "formula.xlsx": (workbook(a=[*CELLS, ["=1+1", "NA", 0]]), "cell A6: a formula"),
    "index.arff": (ARFF + "@data\n{3 1}\n", "line 7: '3 1'"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_faults_name_the_file_the_place_and_the_cause(tmp_path, name):
    content, message = FAULTS[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load(tmp_path, content, name)


def test_limits_of_size(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="too many bytes"):
        load(tmp_path, gzip.compress(CLEAN.encode() * 100), "bomb.csv.gz")
    monkeypatch.setattr(sheets, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="too many cells"):
        load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "options", "first"),
    [
        ("x;z;y\n1,234;0,5;a\n7;1;b\n", {}, 1.234),
        ("x;z;y\n1.234;0,5;a\n7;1;b\n", {}, 1234),
        ("x;z;y\n1.234;0.5;a\n7;1;b\n", {}, 1.234),
        ('x,z,y\n"1,234",0.5,a\n7,1,b\n', {}, 1234),
        ("x,y\n1.234,a\n7,b\n", {}, 1.234),
        ("x;y\n1,234;a\n7;b\n", {"decimal": ","}, 1.234),
    ],
)
def test_the_rest_of_the_file_settles_an_ambiguous_number(tmp_path, content, options, first):
    assert load(tmp_path, content, **options).dataset.X[0, 0] == first


@pytest.mark.parametrize(
    "date", ["2024-03-01", "1/3/24", "01.03.2024", "1 March 2024", '"Mar 1, 2024"', "2024-03-01T09:30:00Z"]
)
def test_dates_are_reported_and_left_out(tmp_path, date):
    labelled = load(tmp_path, column_of([date] * 4))
    assert labelled.unused == ("x",)
    assert "dates" in labelled.warnings[0]


@pytest.mark.parametrize(
    ("name", "values", "warned"),
    [
        ("x", [f"C{i}" for i in range(40)], True),
        ("x", np.random.default_rng(0).permutation(40), True),
        ("customer_id", np.arange(40) // 2 * 7, True),
        ("paid", np.random.default_rng(0).permutation(40) ** 2, False),
    ],
)
def test_identifiers_are_reported(tmp_path, name, values, warned):
    assert ("identifier" in str(load(tmp_path, column_of(values, name)).warnings)) == warned


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        ([20240301, 20231225] * 2, "dates written as numbers"),
        (["01234", "90210"] * 2, "'01234' looks like a code"),
        (["-"] * 40 + list(range(12)), "most look like numbers. See values such as '-'"),
        ([f"{i // 2}.5 kg" for i in range(30)], "most look like numbers"),
        ([""] * 4, "it is empty"),
    ],
)
def test_doubtful_columns_are_reported(tmp_path, values, warning):
    assert warning in load(tmp_path, column_of(values)).warnings[0]


@pytest.mark.parametrize("labels", ["yn", "ny"])
def test_a_label_that_is_the_targets_name_is_not_taken_for_the_header(tmp_path, labels):
    content = pd.DataFrame({"x": [0.5, 1.5] * 3, "y": list(labels) * 3}).to_csv()
    assert load(tmp_path, content).dataset.X[:, 1].tolist() == [0.5, 1.5] * 3


def test_parquet_keeps_its_categories_and_a_named_index(tmp_path):
    frame = pd.DataFrame({"code": pd.Categorical([7, 9]), "y": ["a", "b"]}).rename_axis("customer")
    labelled = load(tmp_path, frame.to_parquet(), "data.parquet", drop=["customer"])
    assert labelled.dataset.columns == (Column("code", ("7", "9")),)


def test_options(tmp_path):
    labelled = load(tmp_path, column_of([10, 2, "3+", 2]), nominal=["X"], group="z")
    assert labelled.dataset.columns == (Column("x", ("10", "2", "3+")),)
    assert labelled.problem.groups.tolist() == [0, 1, 2, 0]


def test_labels_in_another_case_are_one_class_only_if_the_costs_say_so(tmp_path):
    content = "x,y\n1,good\n2,Good\n3,good\n4,bad\n"
    assert load(tmp_path, content, spellings=["bad", "GOOD"]).dataset.y.tolist() == [1, 1, 1, 0]
    assert load(tmp_path, content, spellings=["bad", "good", "Good"]).dataset.classes == (
        "Good",
        "bad",
        "good",
    )
    assert "letter case" in load(tmp_path, content).warnings[0]
