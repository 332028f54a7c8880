"""A data set's own splits, from its entry in a config to the prepared file."""

import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import mixed_frame, write

from costbench.common.errors import InputError
from costbench.common.files import sha256
from costbench.costs.arrays import Costs
from costbench.data.catalogue import Source
from costbench.data.load import load_source, read_raw
from costbench.evaluation.held_out import evaluate_fixed
from costbench.evaluation.uncertainty import Uncertainty
from costbench.study.experiments.coverage import CoverageTrial
from costbench.workflow.config.dataset_entries import DatasetEntry, splitter_for
from costbench.workflow.config.types import at
from costbench.workflow.steps import prepare
from costbench.workflow.work_files.prepared import Prepared

TRAIN = "x,colour,y\n1,red,a\n2,red,\n3,blue,b\n4,blue,a\n"
TEST = "Y,x,colour\n,5,red\nc,6.5,green\n\na,7,red\n"
FIXED = {"path": "a.csv", "test_path": "b.csv"}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sources(**entry):
    with at():
        return DatasetEntry.model_validate({"target": "y"} | entry).sources("d")


def settings(folds=2, train_share=None, repeats=1, **entry):
    (source,) = sources(**entry)
    checksums = dict(zip(("sha256", "test_sha256"), map(sha256, source.files), strict=False))
    return {
        "source": asdict(source) | checksums,
        "splitter": splitter_for(source, folds, train_share).as_plain(),
        "repeats": repeats,
        "seed": 0,
    }


def run(given):
    prepare.run(**given, raw=list(map(Path, Source(**given["source"]).files)), out=Path("out.npz"))
    return Prepared.load(Path("out.npz"))


def two_files(train=TRAIN, test=TEST, **options):
    write(Path("a.csv"), train)
    write(Path("b.csv"), test)
    return run(settings(**FIXED, **options))


def table(**columns):
    """With a predictor that is the row's position, and two classes."""
    rows = np.arange(len(next(iter(columns.values()))))
    return pd.DataFrame({"x": rows, "y": np.where(rows % 2, "a", "b"), **columns})


def one_file(frame, **options):
    frame.to_csv("a.csv", index=False)
    return run(settings(path="a.csv", **options))


def rows_tested(prepared):
    return [prepared.rows[split.test].tolist() for split in prepared.splits]


def test_two_files_are_one_table_with_one_split(capsys):
    prepared = two_files(repeats=2, folds=5, train_share=0.5)
    data = prepared.problem.data
    assert data.classes == ("a", "b", "c")
    assert data.columns[1].levels == ("blue", "green", "red")
    assert data.X.tolist() == [[1, 2], [3, 0], [4, 0], [6.5, 1], [7, 2]]
    assert prepared.rows.tolist() == [0, 2, 3, 1, 2]
    assert [(split.repeat, split.number) for split in prepared.splits] == [(0, 0), (1, 1)]
    for split in prepared.splits:
        assert split.train.tolist() == (~split.test).tolist() == [True, True, True, False, False]
    side = read_raw(Source(**settings(**FIXED)["source"]), ["a.csv", "b.csv"], ["x"]).problem.side
    assert [side.place(row) for row in (2, 3)] == ["a.csv, line 5", "b.csv, line 3"]
    assert capsys.readouterr().err.splitlines() == [
        "Warning: d: Left out 2 rows without a label; the first is line 3 of a.csv.",
        "Warning: d: Only test rows have the class(es) 'c', so no method can learn them.",
    ]


@pytest.mark.parametrize(
    ("test", "options", "message"),
    [
        ("x,y\n1,a\n", {}, r"^b.csv: missing the column\(s\) 'colour' of a.csv"),
        ("x,colour\n1,red\n", {}, r"^b.csv: missing the column\(s\) 'y'"),
        ("x,colour,y,z\n1,red,a,1\n", {}, r"^a.csv: missing the column\(s\) 'z' of b.csv"),
        ("x;colour;y\n1;red;a\n", {}, "^b.csv: it is a table with ';'"),
        ("x,colour,y\n1,red,\n1,red,a\noops,red,b\n", {}, "^b.csv, line 4, column 'x'"),
        ("x,colour,y\n1,red,?\n", {}, "^b.csv: no row has a label"),
        (TRAIN, {}, "^b.csv: it has the same rows as a.csv"),
        (TEST, {"group": "colour"}, "^b.csv, line 5.*'red' is among both.*a.csv, line 2"),
    ],
)
def test_a_test_file_that_does_not_fit_is_refused(test, options, message):
    with pytest.raises(InputError, match=message):
        two_files(test=test, **options)


def test_parquet_files_may_store_a_column_differently():
    table(z=[1.5, 2.0]).to_parquet("a.parquet")
    table(z=["3", None]).to_parquet("b.parquet")
    X = run(settings(path="a.parquet", test_path="b.parquet")).problem.data.X
    np.testing.assert_array_equal(X[:, 1], [1.5, 2, 3, np.nan])


def test_files_that_declare_different_types_are_refused():
    for name, kind in (("a", "numeric"), ("b", "{1,2}")):
        write(Path(f"{name}.arff"), f"@attribute x {kind}\n@attribute y {{a,b}}\n@data\n1,a\n2,b\n")
    with pytest.raises(InputError, match=r"b.arff, column 'x': it is nominal, but in a.arff it is numeric"):
        run(settings(path="a.arff", test_path="b.arff"))


def test_a_test_file_that_changed_since_the_plan_is_refused():
    two_files()
    given = settings(**FIXED)
    write(Path("b.csv"), TEST + "a,8,red\n")
    with pytest.raises(InputError, match=r"b.csv changed"):
        run(given)


def test_rows_count_those_that_a_catalogue_leaves_out():
    path = write(Path("a.csv"), TRAIN)
    assert load_source(Source("d", target="y", keep=["x > 1"]), path).rows.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("folds", "expected"),
    [
        (["10", "2", "-3", "2.0", "-20"], [[4], [2], [1, 3], [0]]),
        (["f10", "f2", "F1", "f2"], [[2], [1, 3], [0]]),
        (["NA", "EU", "NA"], [[1], [0, 2]]),
        (["Train", "TEST", "train", "test"], [[1, 3]]),
    ],
)
def test_a_fold_column_gives_the_folds(folds, expected):
    prepared = one_file(table(fold=folds), fold_column="Fold", folds=7, repeats=2)
    assert rows_tested(prepared) == 2 * expected
    assert all((split.train != split.test).all() for split in prepared.splits)
    assert [split.number for split in prepared.splits] == list(range(2 * len(expected)))
    assert [column.name for column in prepared.problem.data.columns] == ["x"]


def test_training_rows_that_would_be_tested_get_a_warning(capsys):
    one_file(table(fold=["train", "valid", "test"]), fold_column="fold")
    assert "each is tested as a fold" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"fold": ["p", "", "q"]}, {}, "line 3, column 'fold': the row has no fold"),
        ({"fold": ["1", "2", "NA"]}, {}, "line 4, column 'fold': the row has no fold"),
        ({"fold": ["train", "Train"]}, {}, "only one fold"),
        ({"fold": range(1001)}, {}, "too many folds: the limit is 1,000"),
        ({"fold": [1, 2, 2], "g": list("pqp")}, {"group": "g"}, "line 4.*'p' is in more than one fold"),
        ({"fold": [1, 2], "t": [1, 2]}, {"time": "t"}, "would train on later rows"),
        ({"flod": [1, 2]}, {}, "unknown fold column 'fold'"),
    ],
)
def test_a_bad_fold_column_is_refused(columns, options, message):
    with pytest.raises(InputError, match=message):
        one_file(table(**columns), fold_column="fold", **options)


def test_a_time_column_orders_the_splits_and_is_no_predictor():
    prepared = one_file(table(t=["Aug 2024", "Feb 2024", "Dec 2023"]), time="t")
    assert rows_tested(prepared) == [[1], [0]]
    assert [column.name for column in prepared.problem.data.columns] == ["x"]


def test_too_few_times_are_refused():
    with pytest.raises(InputError, match=r"^d: 2 distinct time\(s\) are too few"):
        one_file(table(t=[1, 1, 2]), time="t")


def test_a_share_of_the_earliest_rows_trains():
    assert rows_tested(one_file(table(t=[5, 1, 4, 2, 3]), time="t", train_share=0.6)) == [[0, 2]]


@pytest.mark.parametrize(("first", "warning"), [(3, ""), (2, "1 of 2 test rows are not later")])
def test_a_fixed_split_stands_with_times(first, warning, capsys):
    prepared = two_files("x,t,y\n1,2,a\n2,1,b\n", f"x,t,y\n1,{first},a\n2,9,b\n", time="t")
    assert [split.test.tolist() for split in prepared.splits] == [[False, False, True, True]]
    assert prepared.problem.for_training(prepared.splits[0].train).times.tolist() == [1, 0]
    assert capsys.readouterr().err.removeprefix("Warning: d: ").partition(" than")[0] == warning


def test_reading_times_does_not_import_pandas():
    table(t=["13/01/2024", "14/01/2024", "15/01/2024"]).to_csv("a.csv", index=False)
    step = [sys.executable, "-X", "importtime", "-m", "costbench.workflow", "prepare"]
    arguments = [json.dumps(settings(path="a.csv", time="t")), "--raw", "a.csv", "--out", "out.npz"]
    imports = subprocess.run([*step, *arguments], capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports and "pandas" not in imports


def test_a_glob_gives_a_data_set_for_each_file():
    for name in ("b.csv", "Crédit 2024.v2.csv.gz", "a" * 50 + ".csv", "folder.csv/inner.txt", "c.txt"):
        write(Path("data", name), TRAIN)
    found = sources(glob="data/*.csv*", time="x")
    assert [source.name for source in found] == ["d-Credit_2024_v2", "d-" + "a" * 38, "d-b"]
    assert (found[2].files, found[2].time) == (["data/b.csv"], "x")


def test_an_openml_id_is_a_download():
    (source,) = sources(openml="61", sha256="A" * 64)
    assert (source.openml, source.file, source.sha256) == (61, "openml-61.arff", "a" * 64)
    assert source.is_downloaded and not source.files


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({}, "give either"),
        ({"path": "a.csv", "glob": "*.csv"}, "give either"),
        ({"path": "a.csv", "test_path": "./a.csv"}, "the same file"),
        ({"path": "a.csv", "test_path": "absent.csv"}, "absent.csv: no such file"),
        ({"glob": "*.csv", "test_path": "a.csv"}, "needs a path"),
        ({**FIXED, "fold_column": "x"}, "not both"),
        ({"path": "a.csv", "time": "x", "group": "colour"}, "a time or a group"),
        ({"glob": "*.arff"}, "no file matches"),
        ({"glob": "a.*"}, "a.csv and a.tsv would both be the data set 'd-a'"),
        ({"glob": "*.csv", "sha256": "a" * 64}, "cannot go with a glob"),
        ({"openml": 61}, "python -m costbench.data.openml 61"),
        ({"openml": "iris"}, "openml: expected a whole number"),
    ],
)
def test_a_bad_entry_is_refused(entry, message):
    write(Path("a.csv"), TRAIN)
    write(Path("a.tsv"), TRAIN)
    with pytest.raises(InputError, match=message):
        sources(**entry)


@pytest.mark.parametrize(
    ("keys", "share", "n_splits", "is_known"),
    [
        ({}, None, 7, True),
        ({}, 0.5, 1, True),
        ({"time": "t"}, None, 7, True),
        ({"time": "t", "test_path": "absent.csv"}, None, 1, True),
        ({"fold_column": "f"}, 0.5, 7, False),
    ],
)
def test_splits_are_planned_without_reading(keys, share, n_splits, is_known):
    splitter = splitter_for(Source("d", path="absent.csv", **keys), 7, share)
    assert (splitter.n_splits, splitter.count_is_known) == (n_splits, is_known)


def test_rows_that_are_never_tested_count_in_no_cost_or_interval():
    prepared = one_file(table(t=range(60)), time="t")
    y = prepared.problem.data.y
    costs = Costs.of_matrices([[[0, 1], [1, 0]]], ("a", "b"))
    wrong = np.arange(60) % 5 == 0

    def interval(is_wrong):
        paid = evaluate_fixed((y ^ is_wrong)[None], prepared.splits, costs.realised(y))
        return Uncertainty(prepared.problem, prepared.splits).of_cost(paid, 1, 0)

    assert interval(wrong) == interval(wrong | (np.arange(60) < 20))
    assert interval(wrong)[0] == pytest.approx(0.2)


@pytest.mark.parametrize("key", ["time", "fold_column"])
def test_coverage_is_measured_on_the_data_sets_own_kind_of_split(key):
    X, y = mixed_frame(90)
    prepared = one_file(X.assign(y=y, part=np.arange(90) // 30), **{key: "part"})
    splitter = splitter_for(Source("d", **{key: "part"}), 2, None)
    trial = CoverageTrial(prepared.problem, splitter, repeats=1, n_bags=2, seed=0)
    assert all(row["width"] > 0 for row in trial.rows(60, 3) if row["second"] == "none")
    with pytest.raises(InputError, match="Raise coverage_sizes"):
        list(trial.rows(1, 3))
