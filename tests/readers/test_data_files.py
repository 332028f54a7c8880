import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import write

from costbench import InputError
from costbench.columns.labelled import label_sheet
from costbench.data.catalogue import Source
from costbench.data.load import load_source
from costbench.problems.problem import Column
from costbench.readers import delimited
from costbench.readers import text as texts
from costbench.readers.formats import read_sheet
from costbench.readers.frame import sheet_of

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
    "empty-rows.csv": CLEAN.replace("\n", "\n\n,,\n"),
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
    "orange.tab": CLEAN.replace(",", "\t").replace("y\n", "y\nc\tNA None Zürich\t0 1\n\t\tclass\n"),
    "empty-line.tab": CLEAN.replace(",", "\t").replace("y\n", "y\nc\tNA None Zürich\td\n\n\t\tclass\n"),
    "no-flags.tab": CLEAN.replace(",", "\t").replace("y\n", "y\nc\tNA None Zürich\td\n\t\t\n"),
    "rows-end.csv": CLEAN.replace("\n", ",\n").replace("y,\n", "y\n"),
    "header-ends.csv": CLEAN.replace("y\n", "y,,\n"),
    "footer.csv": CLEAN + "(4 rows)\n",
    "padded-footer.csv": CLEAN + ",,\nSource: the bank,,\nAll amounts in euros,,\n",
    "comma-footer.csv": CLEAN + "Printed: Monday, 9:30\n",
    "aligned.txt": (
        ' income  region y\n 1200.5  Zürich 0 \n      0\tNA     1\n      ?  None   0\n  -3.25  ""     1\n'
    ),
    "single-spaces.txt": FRAME.to_csv(sep=" "),
    "savetxt.txt": "# " + FRAME.to_csv(sep=" ", index=False, na_rep="?"),
    "full-footer.csv": CLEAN + "\nSource: ONS, Eurostat, OECD\n",
    "errors.csv": CLEAN.replace("\n,", "\n#ZAHL!,").replace(",,", ",#¡DIV/0!,"),
    "columns.parquet.gzip": FRAME.to_parquet(compression="gzip"),
    "binary.parquet": FRAME.assign(region=FRAME["region"].str.encode("utf-8")).to_parquet(),
    "old-index.csv": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "sas.csv": CLEAN.replace("\n,", "\n._,").replace(",,", ",#N/A,") + "7,NA,.\n",
    "savetxt.csv": CLEAN.replace(",0\n", ",0.0e+00\n").replace(",1\n", ",+01\n", 1),
    "weighted.arff": ARFF + "@data\n1200.5 Zürich 0 {2}\n0,NA,1,{0.5}\n{0 ?,1 None}, {3}\n-3.25,,1\n",
    "book.xlsx": workbook(cover=[["About"]], data=[["Loans"], [], *CELLS]),
    "columns.parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_way_of_saving_gives_the_same_data(tmp_path, name):
    data = load(tmp_path, SPELLINGS[name], name).dataset
    assert data.columns == (Column("income"), Column("region", ("NA", "None", "Zürich")))
    np.testing.assert_array_equal(data.X, [[1200.5, 2], [0, 0], [np.nan, 1], [-3.25, np.nan]])
    assert (data.classes, data.y.tolist()) == (("0", "1"), [0, 1, 0, 1])


def test_rows_between_stray_quotes_are_named(tmp_path):
    labelled = load(tmp_path, 'x\ty\tnote\n1\ta\tsame\n2\tb\t"\n3\ta\t"\n4\tb\t"two\nlines"\n')
    (warning,) = labelled.warnings
    assert warning.startswith("A quoted cell on line 3 holds what looks like more rows.")


@pytest.mark.parametrize("date", ["01jan2020", "01JAN2020:10:00:00"])
def test_the_dates_of_stata_and_sas_are_left_out(tmp_path, date):
    assert load(tmp_path, f"when,x,y\n{date},1,a\n{date},2,b\n").unused == ("when",)


def test_a_file_without_a_header(tmp_path):
    sheet = read_sheet(write(tmp_path / "uci.data", "A11  6 1\nA12 ? 2\n"), ["y"], ["a", "b", "y"])
    assert label_sheet(sheet, "y").dataset.columns == (Column("a", ("A11", "A12")), Column("b"))


NAMES = """| Loans
1, 0.
income: continuous.
serial: ignore.
region: NA, None,
    Zürich.  | where it is
"""


@pytest.mark.parametrize("names", [NAMES, NAMES.replace("1, 0.", "y.") + "y: 1, 0.\n"], ids=["C4.5", "C5.0"])
def test_a_names_file_declares_its_data_file(tmp_path, names):
    write(tmp_path / "loans.names", names)
    labelled = load(tmp_path, "| a note\n1200.5, 7, Zürich, 0.\n?, 8, ?, 1.\n", "loans.data")
    assert labelled.dataset.columns == (Column("income"), Column("region", ("Zürich",)))
    np.testing.assert_array_equal(labelled.dataset.X, [[1200.5, 0], [np.nan, np.nan]])
    assert read_sheet(tmp_path / "loans.data", ["y"]).declared_levels["y"] == ["1", "0"]


def test_a_names_file_of_prose_is_passed_over(tmp_path):
    write(tmp_path / "iris.names", "1. Title: Iris Plants\n2. Sources:\n   (a) Creator: R.A. Fisher.\n")
    with pytest.raises(InputError, match="the header seems to be missing"):
        load(tmp_path, "5.1,setosa\n7.0,versicolor\n", "iris.data")


@pytest.mark.parametrize(
    "content", ['1;"u; v";a\n2;w;b\n', '1   "u; v"\ta\n2   w\tb\n', "X,z,y\n1,u; v,a\n2,w,b\n"]
)
def test_a_given_header_suits_any_separator_and_is_not_read_twice(tmp_path, content):
    sheet = read_sheet(write(tmp_path / "uci.data", content), ["y"], ["x", "z", "y"])
    assert label_sheet(sheet, "y").dataset.columns == (Column("x"), Column("z", ("u; v", "w")))


def test_a_parquet_folder_is_one_table(tmp_path):
    frame = pd.DataFrame({"x": [0.5, 1.5, 2.5], "site": ["a b", "a b", "c"], "y": ["u", "v", "u"]})
    frame.to_parquet(tmp_path / "export", partition_cols=["site"])
    write(tmp_path / "export/_temporary/part-0.parquet", "unfinished")
    data = label_sheet(read_sheet(tmp_path / "export", ["y"]), "y").dataset
    assert (data.X.tolist(), data.columns[1].levels) == ([[0.5, 0], [1.5, 0], [2.5, 1]], ("a b", "c"))
    frame[["site", "y"]].to_parquet(tmp_path / "export/z.parquet")
    with pytest.raises(InputError, match=r"z\.parquet: only one of .* has 'x'"):
        read_sheet(tmp_path / "export", ["y"])


STORED = [["x", "y"], [1.125, "a"], ["2.500,5", "b"]]


@pytest.mark.parametrize(
    ("name", "content", "values"),
    [
        ("mixed.xlsx", workbook(a=STORED), [1.125, 2500.5]),
        ("typed.arff", "@attribute x real\n@attribute y {a,b}\n@data\n1.125,a\n2,b\n", [1.125, 2]),
        ("typed.parquet", pd.DataFrame({"x": [1.125, 2], "y": ["a", "b"]}).to_parquet(), [1.125, 2]),
    ],
    ids=["workbook", "arff", "parquet"],
)
def test_a_decimal_mark_does_not_touch_stored_numbers(tmp_path, name, content, values):
    assert load(tmp_path, content, name, decimal=",").dataset.X[:, 0].tolist() == values


def test_a_data_frames_numbers_are_not_parsed_among_its_text():
    sheet = sheet_of(pd.DataFrame(STORED[1:], columns=STORED[0]), "frame")
    assert label_sheet(sheet, "y", decimal=",").dataset.X[:, 0].tolist() == [1.125, 2500.5]


def test_a_long_cell_is_read_up_to_the_limit(tmp_path, monkeypatch):
    content = column_of(["u", f'"{"v" * 2_000_000}"', "u"])
    assert len(load(tmp_path, content).dataset.columns[0].levels[1]) == 2_000_000
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 1000)
    with pytest.raises(InputError, match="too long"):
        load(tmp_path, content)


def test_the_users_own_marks_are_missing_however_they_are_written(tmp_path):
    content = "x,z,y\n-999.00,u,a\nUNKNOWN,unknown,b\n999,-999.0,a\n1,v,-999\n"
    data = load(tmp_path, content, missing=["-999", "unknown"]).dataset
    np.testing.assert_array_equal(data.X, [[np.nan, 0], [np.nan, np.nan], [999, np.nan]])


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        (["EU", "NA", "none", "#N/A"], {}, ("EU", "none")),
        (["EU", "NA", "none", "#N/A"], {"spellings": ["EU", "NA", "none"]}, ("EU", "NA", "none")),
        (["EU", "NA"], {"nominal": ["y"]}, ("EU", "NA")),
        (["1", "01", "1e0", "2.50", "2.5", "2.5", ".a"], {}, ("1", "2.5")),
        (["1", "01", "2"], {"spellings": ["1", "01", "2"]}, ("01", "1", "2")),
    ],
)
def test_which_labels_are_classes(tmp_path, labels, options, classes):
    content = "x,y\n" + "".join(f"{i % 2},{label}\n" for i, label in enumerate(labels))
    assert load(tmp_path, content, **options).dataset.classes == classes


def test_the_only_row_with_the_level_total_is_data_if_its_label_is(tmp_path):
    assert len(load(tmp_path, "loss,y\nPartial,a\nNone,b\nTotal,a\n").dataset.y) == 3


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
    "infinite.csv": (CLEAN.replace("0,NA", "-inf,NA"), "line 3, column 'income'.*infinite"),
    "infinite-european.csv": (EUROPEAN.replace("0;NA", "Inf;NA"), "line 3, column 'income'.*infinite"),
    "word.csv": (CLEAN.replace("0,NA", "unknown,NA"), "line 3, column 'income'.*'unknown' is not a number"),
    "money.csv": (column_of(["$5", "€6"]), "line 3, column 'x'.*'€6' lacks the currency.*line 2"),
    "share.csv": (column_of(["5%", "0", "6"]), "line 4, column 'x'.*'6' lacks the percent sign"),
    "euros.csv": (column_of(["1.250 €", "7 €"]), "line 2, column 'x'.*ambiguous"),
    "stray.csv": (column_of([0, 1] * 20 + ["1O"]), "line 42, column 'x'.*'1O' is not a number"),
    "unknown.csv": (column_of([*range(40), *["unknown"] * 9]), "line 42, column 'x'.*--missing"),
    "bounds.csv": (column_of([*range(40), "<1", "<2", "<5"]), "line 42, column 'x'.*'<1' is not a number"),
    "after-lines.csv": ('x,y\n"a\nb",u\n\nc,v\nd\ne,v\n', "line 6: a ragged row"),
    "cut-short.csv": ("name,x,y\nu,1,a\nv,2,b\nAnn Lee,3\n", "line 4: a ragged row"),
    "mid-note.csv": ("x,y\n1,a\nSource: us\n2,b\n", "line 3: a ragged row"),
    "split.csv": ("id,x,y\n1,12,5,a\n2,13,5,b\n", "line 2: a ragged row"),
    "split-one.csv": ("x,y\n1,500,a\n", "line 2: a ragged row"),
    "split-quoted.csv": ('name,x,y\n"Smith",3,500,a\n"Jones",2,800,b\n', "line 2: a ragged row"),
    "blank-last.tsv": ("y\tx\n1\ta\t\n2\tb\t\n", "line 2: .* start with a row number, or end in a separator"),
    "subset.tsv": ('"y"\t"x"\n"4"\t"a"\t\n"9"\t"b"\t\n', "line 2: .* start with a row number"),
    "margins.csv": ("a,b,name,x,y\n1,2,u,1,a\n2,3,v,2,b\n,,All,3,\n", "line 4.*totals"),
    "brackets.csv": ("x,y\n10,a\n20,b\n(\t2),a\n", "line 4, column 'x'.*not a number"),
    "blank.xlsx": (workbook(), "the file is empty"),
    "powers.csv": ("x,y\n10,a\n20,b\n10²,a\n", "line 4, column 'x'.*not a number"),
    "swallowed.csv": ("x,y\n" + "u,a\n" * 60 + '"v,b\nw,a\n"v,b\n', "line 62: a quote"),
    "words.data": ("low,2,acc\nlow,4,unacc\nhigh,2,acc\n", "line 1: the header seems to be missing"),
    "label-first.csv": ("1,2,y\n3,4,n\n5,6,y\n", "line 1: the header seems to be missing"),
    "case.arff": (ARFF + "@data\n1,none,0\n", "line 7, column 'region': 'none' is not one of"),
    "short.arff": (ARFF + "@data\n1,NA\n", "line 7: a ragged row"),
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
    monkeypatch.setattr(delimited, "MAX_CELLS", 10)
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
    source = Source("mine", "y", path="mine.csv")
    labelled = load_source(source, write(tmp_path / "mine.csv", column_of(values, name)))
    assert ("identifier" in str(labelled.warnings)) == warned


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        ([20240301, 20231225] * 2, "dates written as numbers"),
        (["01234", "90210"] * 2, "'01234' looks like a code"),
        (["-"] * 40 + list(range(12)), "most look like numbers. See values such as '-'"),
        ([f"{i // 2}.5 kg" for i in range(30)], "most look like numbers"),
        ([""] * 4, "it is empty"),
        (["2", "3", "4", "5-more"] * 3, "used as levels: among its numbers are '5-more'"),
        ([*range(250, 290), "V10", "V27", "E88"] * 6, "used as levels: among its numbers are 'V10'"),
    ],
)
def test_doubtful_columns_are_reported(tmp_path, values, warning):
    assert warning in load(tmp_path, column_of(values)).warnings[0]


@pytest.mark.parametrize("labels", ["yn", "ny"])
def test_a_label_that_is_the_targets_name_is_not_taken_for_the_header(tmp_path, labels):
    content = pd.DataFrame({"x": [0.5, 1.5] * 3, "y": list(labels) * 3}).to_csv()
    assert load(tmp_path, content).dataset.X[:, 0].tolist() == [0.5, 1.5] * 3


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
