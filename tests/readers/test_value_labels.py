"""Value labels: what they make of a column, and how costs, test files and new rows are matched to them."""

import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import CREDIT, costbench, write

from costbench import compare, load_model
from costbench.analyst.evaluate.monitoring import evaluate_model
from costbench.analyst.inputs import read_inputs
from costbench.analyst.options import Options
from costbench.columns.labelled import label_sheet
from costbench.common.errors import InputError
from costbench.data.catalogue import Source
from costbench.data.load import load_source
from costbench.readers.formats import read_sheet
from costbench.readers.joined import join

AGES = list(range(20, 60))
REGIONS = {1: "north", 2: "south", 3: "Ann Lee's farm"}
OUTCOMES = {0: "good", 1: "bad"}
BY_LABEL = "predicted,actual,cost\ngood,bad,5\nbad,good,1\n"
BY_CODE = "predicted,actual,cost\n0,1,5\n1,0,1\n"


def spss(path, columns, missing=None, **labels):
    pyreadstat.write_sav(pd.DataFrame(columns), path, variable_value_labels=labels, missing_ranges=missing)
    return path


def predictor(folder, values, labels, **options):
    path = spss(folder / "t.sav", {"x": values, "y": np.arange(len(values)) % 2}, x=labels)
    labelled = label_sheet(read_sheet(path, ["y"]), "y", **options)
    return labelled.dataset.columns[0].levels, labelled.dataset.X[:, 0], " ".join(labelled.warnings)


@pytest.mark.parametrize(
    ("values", "labels", "levels"),
    [
        ([1, 2, 9], {1: "yes", 2: "no", 9: "refused"}, ("no", "refused", "yes")),
        ([1, 2, 3], {1: "north", 2: "south"}, ("3", "north", "south")),
        ([1, 8, 9], {1: "car", 8: "other", 9: "other"}, ("car", "other (8)", "other (9)")),
        ([0, 1, 2], {0: "0", 1: "1", 2: "5"}, ("0", "1", "5")),
        (["M", "F", "X"], {"M": "male", "F": "female"}, ("X", "female", "male")),
    ],
)
def test_labels_are_levels(tmp_path, values, labels, levels):
    assert predictor(tmp_path, values, labels)[0] == levels


@pytest.mark.parametrize(
    ("values", "labels", "last"),
    [
        ([*AGES, 99], {99: "refused"}, np.nan),
        ([*AGES, -8], {-8: "-8. Don't know"}, np.nan),
        ([0, 1, 2, 9], {0: "none", 8: "DK", 9: "no answer"}, np.nan),
        ([*AGES, 90], {90: "90 or more"}, 90),
        ([*AGES, 99], {99: "over 98"}, 99),
        ([*AGES, 90], {age: str(age) for age in AGES} | {90: "90+"}, 90),
        ([0, 2, 3, 4, 1], {0: "none", 1: "one"}, 1),
        ([1, 2, 3, 4, 5], {1: "poor", 5: "excellent"}, 5),
    ],
)
def test_a_quantity_with_a_few_labels_stays_one(tmp_path, values, labels, last):
    levels, numbers, warnings = predictor(tmp_path, values, labels)
    assert levels is None
    np.testing.assert_array_equal(numbers, [*values[:-1], last])
    assert f"{values[-1]} ({labels[values[-1]]!r}) in 'x'" in warnings


@pytest.mark.parametrize(("code", "label"), [(99, "weiß nicht"), (-1, "never"), (500, "500. abroad")])
def test_a_doubtful_code_among_numbers_gets_a_question(tmp_path, code, label):
    values = [*range(120), code, code]
    with pytest.raises(InputError, match=f"{label}.*--missing"):
        predictor(tmp_path, values, {code: label})
    for mark in (label, str(code)):
        _, numbers, _ = predictor(tmp_path, values, {code: label}, missing=[mark])
        np.testing.assert_array_equal(numbers, np.where(np.array(values) == code, np.nan, values))


@pytest.mark.parametrize(
    ("labels", "costs", "classes"),
    [
        (OUTCOMES, BY_LABEL, ["good", "bad"]),
        (OUTCOMES, BY_CODE, ["0", "1"]),
        ({1: "bad"}, BY_CODE, ["0", "1"]),
        (OUTCOMES | {2: "bad"}, BY_LABEL, ["good", "bad", "bad"]),
        (OUTCOMES | {2: "bad"}, BY_CODE + "0,2,1\n1,2,1\n2,0,1\n2,1,1\n", ["0", "1", "2"]),
    ],
)
def test_costs_name_the_labels_or_the_codes(tmp_path, labels, costs, classes):
    path = spss(tmp_path / "t.sav", {"x": np.arange(30) % 7, "y": np.arange(30) % len(classes)}, y=labels)
    data = read_inputs(path, write(tmp_path / "costs.csv", costs), Options("y")).labelled.dataset
    assert [data.classes[at] for at in data.y[: len(classes)]] == classes


def test_a_formula_takes_a_labelled_columns_codes(tmp_path):
    columns = {"term": [36, 60, 60] * 10, "y": [0, 1] * 15}
    path = spss(tmp_path / "t.sav", columns, term={36: "short", 60: "long"}, y=OUTCOMES)
    inputs = read_inputs(path, write(tmp_path / "costs.csv", BY_LABEL.replace("5", "term")), Options("y"))
    assert inputs.labelled.problem.side.values["term"].tolist() == columns["term"]


def test_a_test_file_is_matched_by_its_labels_or_else_by_its_codes(tmp_path):
    train = read_sheet(spss(tmp_path / "a.sav", {"x": [1, 2]}, x=REGIONS), ["x"])
    for codes, labels in (([1, 2], {"x": {1: "south", 2: "west"}}), ([2, 7], {})):
        test = read_sheet(spss(tmp_path / "b.sav", {"x": codes}, **labels), ["x"])
        assert join(train, test).cells["x"].to_list() == [
            "north",
            "south",
            "south",
            "west" if labels else "7",
        ]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The folder of models that were trained on one table: with labels and codes, or only one of them."""
    folder = tmp_path_factory.mktemp("models")
    random = np.random.default_rng(0)
    region, age = random.integers(1, 3, 300), random.integers(20, 60, 300)
    y = (random.random(300) < 0.7 * (region - 1) + (age - 20) / 200).astype(int)
    region[0], age[:20], age[20:30] = 3, 99, -2
    frame = pd.DataFrame({"region": region, "age": age, "y": y})
    missing = {"age": [{"lo": -9, "hi": -1}]}
    spss(folder / "both.sav", frame, missing, region=REGIONS, age={99: "refused"}, y=OUTCOMES)
    frame["age"] = frame["age"].where(frame["age"].between(0, 98))
    frame.to_csv(folder / "codes.csv", index=False)
    frame.replace({"region": REGIONS, "y": OUTCOMES}).to_csv(folder / "labels.csv", index=False)
    for name, costs in (("both.sav", BY_LABEL), ("codes.csv", BY_CODE), ("labels.csv", BY_LABEL)):
        options = ["--costs", write(folder / "costs.csv", costs), "--methods", "logistic", "--folds", 2]
        options += ["--save", "logistic"]
        out = folder / name.partition(".")[0]
        assert (
            costbench(
                "compare", folder / name, "--target", "y", "--nominal", "region", *options, "--out", out
            )
            == 0
        )
    return folder


def probabilities(models, name, rows):
    return np.asarray(load_model(models / name / "model.skops").predict_proba(rows))


LABELS = {"region": ["north", "south", "south", "north"], "age": [30, 50, np.nan, np.nan]}
CODES = {"region": [1, 2, 2, 1], "age": [30, 50, 99, -3]}


def test_new_rows_may_have_the_codes_or_the_labels(models, tmp_path):
    expected = probabilities(models, "labels", LABELS)
    assert len(np.unique(expected[:, 0])) == 4
    recoded = spss(tmp_path / "t.sav", CODES | {"region": [2, 1, 1, 2]}, region={1: "South", 2: "North"})
    for rows in (LABELS, CODES, LABELS | {"age": [30, 50, "refused", None]}, recoded):
        np.testing.assert_allclose(probabilities(models, "both", rows), expected)


@pytest.mark.parametrize("name", ["codes", "labels"])
def test_a_labelled_file_suits_a_model_of_either(models, name):
    expected = probabilities(models, name, models / f"{name}.csv")
    np.testing.assert_allclose(probabilities(models, name, models / "both.sav"), expected)


def test_new_rows_that_cannot_be_matched_are_refused(models, tmp_path):
    translated = spss(tmp_path / "t.sav", CODES, region={1: "nord", 2: "sud"})
    for name, rows in (("labels", CODES), ("codes", LABELS), ("both", translated)):
        with pytest.raises(InputError, match=r"column 'region': it has .* where training had"):
            probabilities(models, name, rows)


@pytest.mark.parametrize(
    ("name", "file"), [("both", "codes.csv"), ("codes", "both.sav"), ("both", "both.sav")]
)
def test_evaluate_reads_the_outcome_either_way(models, name, file):
    def cost(name, file):
        model = load_model(models / name / "model.skops")
        return evaluate_model(model, models / file, Options()).own.cost.estimate

    assert cost(name, file) == pytest.approx(cost("labels", "labels.csv"))


def test_a_studys_own_data_set_has_its_labels(models):
    data = load_source(Source("own", target="y"), models / "both.sav").dataset
    assert (data.classes, set(data.columns[0].levels)) == (("bad", "good"), set(REGIONS.values()))


def test_a_model_holds_no_label_of_a_rare_level(models):
    with zipfile.ZipFile(models / "both/model.skops") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"north" in content
    assert b"Ann Lee" not in content


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("n_regions", [3, 45])
@pytest.mark.parametrize("mark", ["99", "refused"])
def test_a_model_keeps_a_mark_on_a_labelled_code(tmp_path, n_regions, mark):
    labels = {code: f"area {code}" for code in range(1, n_regions + 1)} | {99: "refused"}
    frame = pd.DataFrame(
        {"region": np.resize(list(labels), 460), "x": np.arange(460) % 7, "y": np.arange(460) // 3 % 2}
    )
    path = spss(tmp_path / "t.sav", frame, region=labels, y=OUTCOMES)
    model = compare(path, "y", CREDIT, methods=["logistic"], save="logistic", folds=2, missing=[mark]).model
    counts = frame["region"].value_counts()
    assert model.read_rows(path).n_missing["region"] == counts[99]
    assert model.read_rows(path, missing=["2"]).n_missing["region"] == counts[99] + counts[2]
    if model.columns[0].levels:
        assert model.read_rows(frame).n_missing["region"] == counts[99]
    else:  # The model has no labels for the other codes.
        with pytest.raises(InputError, match="where training had labels"):
            model.read_rows(frame)
