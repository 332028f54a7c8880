"""A user's own estimator in a model file."""

import os
import re
import shlex
import subprocess
import sys
import zipfile
from enum import StrEnum
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
import sklearn
import skops.io
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from support import CREDIT, EXAMPLES, ROOT, write

from costbench import (
    BagCost,
    C45Classifier,
    C45RulesClassifier,
    CostMatrix,
    InputError,
    MetaCost,
    MinimumExpectedCost,
    RecommendedClassifier,
    compare,
    load_model,
)
from costbench.analyst.compare.best_saveable import save_the_best
from costbench.analyst.model import file as model_file
from costbench.analyst.model.own import archive
from costbench.analyst.model.own.inspection import check_estimators
from costbench.analyst.model.own.trust import allow_option
from costbench.cli.main import main
from costbench.common import parts

pytestmark = pytest.mark.filterwarnings("ignore:mine cannot take the table")

MINE = """
from pathlib import Path
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

Path(__file__).with_suffix(".ran").touch()

class Mine(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_, self.medians_ = np.unique(y), X.median(numeric_only=True)
        return self

    def predict_proba(self, X):
        chance = np.where(X["size"] > self.medians_["size"], 0.95, 0.05)
        return np.column_stack([1 - chance, chance])
"""


def table(n_rows=300, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "size": rng.normal(size=n_rows).round(2),
            "count": rng.integers(0, 6, n_rows),
            "colour": pd.Categorical(rng.choice(["red", "green", "blue"], n_rows)),
        }
    )
    score = rows["size"] + (rows["colour"] == "red") / 2 + rng.normal(scale=0.3, size=n_rows)
    return rows.assign(y=np.where(score > 0, "good", "bad"))


ROWS, NEW = table(), table(60, seed=1).drop(columns="y")


def compared(estimator, rows=ROWS, costs=CREDIT, **options):
    return compare(rows, "y", costs, methods={"mine": estimator}, folds=2, **{"save": "mine"} | options)


def names_to_allow(model):
    with TemporaryDirectory() as folder:
        model.save(Path(folder, "model.skops"))
        return model_file.names_to_allow(Path(folder, "model.skops"))


def reopened(model, folder, rows=NEW, allow=()):
    """The model from its file, which must score the rows exactly as the model does."""
    model.save(folder / "model.skops")
    again = load_model(folder / "model.skops", allow)
    pd.testing.assert_frame_equal(again.score(rows)[0], model.score(rows)[0], check_exact=True)
    return again


def encoded(last):
    numbers = SimpleImputer(), make_column_selector(dtype_include=np.number)
    return make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"]), numbers), last)


@cache
def bayes():
    return compared(GaussianNB()).model


def slow(estimator):
    return pytest.param(estimator, marks=pytest.mark.slow)


@pytest.mark.filterwarnings("ignore:mine keeps training rows")
@pytest.mark.parametrize(
    "estimator",
    [
        LinearSVC(),
        encoded(LogisticRegression()),
        RandomForestClassifier(3),
        make_pipeline(FunctionTransformer(), HistGradientBoostingClassifier(max_iter=3)),
        C45RulesClassifier(),
        MetaCost(n_estimators=2),
        slow(GradientBoostingClassifier(n_estimators=3)),
        slow(KNeighborsClassifier()),
        slow(GridSearchCV(LogisticRegression(), {"C": [1, 2]}, scoring="roc_auc", cv=2)),
        slow(CalibratedClassifierCV(LinearSVC(), cv=2)),
        slow(VotingClassifier([("a", GaussianNB()), ("b", DecisionTreeClassifier())], voting="soft")),
        slow(HistGradientBoostingClassifier(max_iter=3, class_weight={"bad": 2, "good": 1})),
        slow(C45Classifier()),
        slow(BagCost(C45RulesClassifier(), n_estimators=2)),
        slow(BagCost(encoded(DecisionTreeClassifier()), n_estimators=2)),
        slow(MinimumExpectedCost(GaussianNB())),
        slow(RecommendedClassifier()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_usual_estimator_opens_without_allow_and_scores_the_same(tmp_path, estimator):
    again = reopened(compared(estimator).model, tmp_path)
    assert (again.method, len(again.predict(NEW.iloc[:0]))) == ("mine", 0)
    assert skops.io.load(tmp_path / "model.skops")["decider"]["probe"]


def test_the_winner_is_what_compare_saves(tmp_path):
    result = compared(GaussianNB(), save=None, out=tmp_path)
    assert (result.saved, result.warnings, names_to_allow(result.model)) == ("mine", [], [])
    again = reopened(load_model(tmp_path / "model.skops"), tmp_path)
    assert np.array_equal(again.predict_proba(NEW), result.model.predict_proba(NEW))
    lenient = again.with_costs(CostMatrix([[0, 1000], [1, 0]], classes=["bad", "good"]))
    assert (reopened(lenient, tmp_path).predict(NEW) == "good").sum() > (again.predict(NEW) == "good").sum()


@pytest.mark.parametrize(
    "options", [{"shares": {"bad": 0.02, "good": 0.98}}, {"limit": {"bad": "5%"}}], ids=str
)
@pytest.mark.filterwarnings("ignore::UserWarning")  # The new rows do not have those shares.
def test_shares_and_limits_are_kept(tmp_path, options):
    again = reopened(compared(GaussianNB(), **options).model, tmp_path)
    assert (again.predict(NEW) == "bad").sum() < (bayes().predict(NEW) == "bad").sum()


@pytest.mark.slow
def test_a_model_of_a_log_is_kept(tmp_path):
    rows = table(400).assign(offer=np.random.default_rng(2).choice(["call", "wait"], 400))
    costs = CostMatrix([[1, -3], [0, -2]], classes=["bad", "good"], actions=["call", "wait"])
    model = compared(encoded(LogisticRegression()), rows, costs, action="offer", propensity="random").model
    assert reopened(model, tmp_path).predict_proba(NEW).shape == (60, 2, 2)


def weekdays(dates):
    return dates.iloc[:, 0].dt.tz_convert("UTC").dt.day_of_week.to_frame()


def test_a_frame_keeps_its_types_and_the_file_no_text_or_code_of_its_own(tmp_path):
    rng = np.random.default_rng(0)
    rows = ROWS.assign(
        is_new=rng.random(300) < 0.5,
        children=pd.array(rng.integers(0, 3, 300), "Int64"),
        colour=pd.Categorical(["mauve", *ROWS["colour"][1:]], ["red", "mauve", "green", "blue"], True),
        born=pd.to_datetime(rng.integers(0, 9000, 300), unit="D").tz_localize("Asia/Tokyo"),
        note=[f"the customer Zebedee{row} rang about the bill again today" for row in range(300)],
        area=pd.Categorical([f"QX{row % 120}" for row in range(300)]),
    )
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["colour", "is_new"]),
        (FunctionTransformer(weekdays), ["born"]),
        (HashingVectorizer(n_features=8), "note"),
        ("passthrough", ["size", "children"]),
    )
    model = compared(make_pipeline(steps, LogisticRegression()), rows, time=False, group=False).model
    assert {"note", "area"} <= {column.name for column in model.columns}
    assert names_to_allow(model) == [f"{__name__}.weekdays"]
    again = reopened(model, tmp_path, rows, names_to_allow(model))
    before, after = (each.input_of(each.read_rows(rows), range(300)) for each in (model, again))
    pd.testing.assert_frame_equal(before, after)
    assert after["colour"].dtype == rows["colour"].dtype
    entry = skops.io.load(tmp_path / "model.skops")["decider"]
    content = entry["archive"].tobytes()
    assert entry["probe"]
    assert [word in content for word in (b"mauve", b"Zebedee", b"QX7")] == [True, False, False]


class ByRowCosts(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.model_ = LogisticRegression().fit(X[["size"]], y)
        return self

    def predict(self, X, row_costs):
        expected = np.einsum("rac,rc->ra", row_costs, self.model_.predict_proba(X[["size"]]))
        return self.model_.classes_[expected.argmin(axis=1)]


def test_an_estimator_that_decides_by_the_rows_costs_is_kept(tmp_path):
    costs = CostMatrix([[0, 1], ["1 + 3 * count", 0]], classes=["bad", "good"])
    again = reopened(compared(ByRowCosts(), costs=costs).model, tmp_path, allow=[f"{__name__}.ByRowCosts"])
    assert set(again.predict(NEW)) == {"bad", "good"}


class Shade(StrEnum):
    DARK = "dark"


@pytest.mark.parametrize(
    "value",
    [
        ROWS.head(3).set_index(["count", "y"]),
        pd.Series([1, None], ["a", "b"], "Int64", "name"),
        pd.Series(pd.cut([1, 5], 2)),
        pd.Series(pd.to_datetime(["2020-01-01", None], utc=True)),
        pd.Series(["a", None], dtype="string"),
        pd.Series(["a", None], dtype=object),
        {1: "a", "1": "b", None: "c", (1, 2): "d", False: "e"},
        [Shade.DARK, pd.Timedelta("1h")],
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_skops_alone_would_lose_comes_back(value):
    again = archive.loads(archive.dumps(value))
    assert (type(again), repr(again)) == (type(value), repr(value))


# What is allowed


@pytest.fixture
def from_a_file(tmp_path, monkeypatch):
    """A folder with new.csv and the model of a class in code/mine.py, which this process has not run."""
    (tmp_path / "code").mkdir()
    made = write(tmp_path / "mine.py", MINE)
    model = compare(ROWS, "y", CREDIT, methods=[f"{made}:Mine"], folds=2).model
    model.save(tmp_path / "model.skops")
    made.rename(tmp_path / "code/mine.py")
    NEW.to_csv(tmp_path / "new.csv", index=False)
    # Other tests leave a mine.py of their own imported, or its folder on the path.
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if not Path(folder, "mine.py").exists()])
    sys.modules.pop("mine", None)
    yield model
    sys.modules.pop("mine", None)


def test_nothing_runs_until_it_is_allowed(from_a_file, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path / "code")
    monkeypatch.syspath_prepend(tmp_path / "code")
    command = ["predict", "../model.skops", "../new.csv"]
    assert model_file.names_to_allow(Path("../model.skops")) == ["mine.Mine"]
    for wrong in ([], ["--allow", "mine.Other,other.Mine,Mine"], ["--allow", "other.py:Mine"]):
        assert main([*command, *wrong]) == 2
        refusal = capsys.readouterr().err
    assert not (tmp_path / "code/mine.ran").exists()
    assert main([*command, *shlex.split(re.search(r"--allow \S+", refusal)[0])]) == 0
    assert (tmp_path / "code/mine.ran").exists()


def test_the_user_says_where_a_file_is(from_a_file, tmp_path):
    with pytest.raises(InputError, match=r"cannot import 'mine'.* path/to/file\.py:Mine"):
        load_model(tmp_path / "model.skops", ["mine.Mine"])
    again = load_model(tmp_path / "model.skops", [f"{tmp_path}/code/mine.py:Mine"])
    assert np.array_equal(again.predict_proba(NEW), from_a_file.predict_proba(NEW))
    option = allow_option([*names_to_allow(again), "other.Class"], ["c45", "my code/mine.py:make"])
    assert option == "--allow 'my code/mine.py:Mine,other.Class'"


def test_a_class_that_has_changed_is_refused(from_a_file, tmp_path):
    write(tmp_path / "code/mine.py", MINE.replace("0.95", "0.9"))
    with pytest.raises(InputError, match="no longer answers as it did"):
        load_model(tmp_path / "model.skops", [f"{tmp_path}/code/mine.py:Mine"])


@pytest.mark.slow
def test_a_class_of_a_script_opens_in_another_process(tmp_path):
    ROWS.to_csv(tmp_path / "old.csv", index=False)
    run = f"""
from costbench import compare, load_model
result = compare("old.csv", "y", {str(EXAMPLES / "costs.csv")!r}, methods={{"mine": Mine()}}, out="out")
load_model("out/model.skops", ["__main__.Mine"])
np.save("expected.npy", result.model.predict_proba("old.csv"))
"""
    script = write(tmp_path / "train.py", MINE + run)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    subprocess.run([sys.executable, script], cwd=tmp_path, env=environment, check=True)
    for allow in ([], ["__main__.Mine"]):
        with pytest.raises(InputError, match=r"allow path/to/file\.py:Mine in place of __main__\.Mine"):
            load_model(tmp_path / "out/model.skops", allow)
    again = load_model(tmp_path / "out/model.skops", [f"{write(tmp_path / 'copy.py', MINE)}:Mine"])
    assert np.array_equal(again.predict_proba(tmp_path / "old.csv"), np.load(tmp_path / "expected.npy"))


# What cannot be saved


class Forgetful(GaussianNB):
    """Its stored state lacks a thing that it learnt, if it learnt from enough rows."""

    def __init__(self, least_rows=0):
        super().__init__()
        self.least_rows = least_rows

    def __getstate__(self):
        state = dict(vars(self))
        if "theta_" in state and self.class_count_.sum() >= self.least_rows:
            state["theta_"] = self.theta_ * 0
        return state


class Logging(GaussianNB):
    def fit(self, X, y):
        self.log_ = BytesIO()
        return super().fit(X, y)


def local_class():
    class Local(GaussianNB):
        pass

    return Local()


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (make_pipeline(FunctionTransformer(lambda X: X[["size"]]), GaussianNB()), "it holds <lambda>"),
        (local_class(), "Local, which another process could not import"),
        (Logging(), "an open file"),
        (Forgetful(), "answers differently"),
    ],
    ids=["lambda", "local", "file", "state"],
)
def test_one_that_cannot_be_saved_is_refused_before_training(estimator, cause, monkeypatch):
    monkeypatch.setattr("costbench.analyst.compare.comparison.run_folds", None)
    with pytest.raises(InputError, match=f"save: mine cannot be saved: .*{cause}"):
        compared(estimator)


def test_one_that_cannot_be_saved_still_competes(tmp_path):
    with pytest.warns(UserWarning, match="mine can be compared, but not saved to a file"):
        result = compared(local_class(), save=None, out=tmp_path)
    assert (result.model.method, load_model(tmp_path / "model.skops").method) == ("mine", "constant")
    assert "The saved model is constant, the best that can be saved." in str(result)
    with pytest.raises(InputError, match="mine cannot be saved"):
        result.model.save(tmp_path / "other.skops")
    assert len(list(tmp_path.iterdir())) == 5


@pytest.mark.parametrize("save", [None, "mine"])
def test_one_that_fails_only_on_all_rows_gives_way_to_the_next_best(tmp_path, save):
    methods = {"mine": Forgetful(least_rows=300), "second": GaussianNB()}
    result = compare(ROWS, "y", CREDIT, methods=methods, folds=2, save=save)
    saved, (warning,) = save_the_best(result._comparison, lambda: result.model, tmp_path / "model.skops")
    assert (saved, load_model(tmp_path / "model.skops").method) == ("second", "second")
    assert warning.startswith("mine cannot be saved: it answers differently")


class Hoarding(GaussianNB):
    def fit(self, X, y):
        self.seen = X
        return super().fit(X, y)


@pytest.mark.parametrize(
    "estimator", [KNeighborsClassifier(), Hoarding(), slow(RecommendedClassifier())], ids=str
)
def test_the_user_is_told_of_training_rows_in_the_file(estimator):
    with pytest.warns(UserWarning, match="mine keeps training rows"):
        compared(estimator)


# Other versions, and damage


@pytest.mark.filterwarnings("ignore:The model's estimator still answers")
def test_a_stored_estimator_still_opens():
    folder = ROOT / "tests/stored/own-estimator"
    model = load_model(folder / "blend.skops", [f"{folder}/blend.py:Blend"])
    scores, _ = model.score(EXAMPLES / "new-loans.csv")
    expected = pd.read_csv(folder / "blend.csv")
    pd.testing.assert_frame_equal(scores[expected.columns], expected, check_dtype=False, check_exact=False)


def edited(folder, change, model=None):
    """A model's file, after `change` to its estimator's entry, and with a new checksum."""
    path = folder / "model.skops"
    (model or bayes()).save(path)
    stored = skops.io.load(path)
    del stored["checksum"]
    change(stored["decider"])
    skops.io.dump(stored | {"checksum": model_file._checksum(stored)}, path)
    return path


def test_another_version_of_scikit_learn_must_give_the_same_answers(tmp_path):
    older = {"versions": [("sklearn", "0.1")]}
    said = f"saved with scikit-learn '0.1', and this is '{sklearn.__version__}'"
    with pytest.warns(UserWarning, match=said):
        load_model(edited(tmp_path, lambda entry: entry.update(older)))
    with pytest.raises(InputError, match=f"needs the same versions.*{said}"):
        load_model(edited(tmp_path, lambda entry: entry.update(older, probe=None)))
    with pytest.raises(InputError, match=f"no longer answers.*{said}"):
        load_model(edited(tmp_path, lambda entry: (entry.update(older), entry["probe"][1].fill(0.5))))


def test_an_estimator_that_a_later_skops_stored_asks_for_an_upgrade(tmp_path):
    def from_a_later_skops(entry):
        later = BytesIO()
        with zipfile.ZipFile(later, "w") as archive:
            archive.writestr("schema.json", '{"protocol": 99, "_skops_version": "0.16.0"}')
        entry["archive"] = np.frombuffer(later.getvalue(), np.uint8)

    with pytest.raises(InputError, match="pip install --upgrade skops"):
        load_model(edited(tmp_path, from_a_later_skops))


def test_the_checksum_covers_the_estimator(tmp_path):
    bayes().save(tmp_path / "model.skops")
    stored = skops.io.load(tmp_path / "model.skops")
    stored["decider"]["archive"][200] ^= 1
    skops.io.dump(stored, tmp_path / "model.skops")
    with pytest.raises(InputError, match=r"damaged.*changed since it was saved"):
        load_model(tmp_path / "model.skops")


def test_a_name_that_a_shell_would_read_is_never_shown(tmp_path):
    def rename(entry):
        odd = archive._with_modules(entry["archive"].tobytes(), lambda module, _: f"{module}; echo ")
        entry["archive"] = np.frombuffer(odd, np.uint8)

    with pytest.raises(InputError, match="damaged") as refusal:
        load_model(edited(tmp_path, rename))
    assert "echo" not in str(refusal.value)


def test_to_an_earlier_release_it_is_a_plain_file_with_a_new_part(tmp_path):
    bayes().save(tmp_path / "model.skops")
    with pytest.raises(parts.UnknownPartError, match="own_estimator"):
        parts.from_plain(skops.io.load(tmp_path / "model.skops")["decider"])


def test_a_row_that_the_estimator_cannot_take_is_an_input_error(tmp_path):
    again = reopened(compared(encoded(GaussianNB())).model, tmp_path)
    with pytest.raises(InputError, match=r"Pipeline failed on these rows.*unknown categories"):
        again.predict(NEW.assign(colour=["pink", *NEW["colour"][1:]]))


def set_node(tree, field, value):
    state = tree.tree_.__getstate__()
    state["nodes"][field][0] = value  # These are the tree's own nodes.


def set_predictor(boosting, field, value):
    boosting._predictors[0][0].nodes[field][0] = value


FAULTS = {
    "child": (DecisionTreeClassifier(), lambda tree: set_node(tree, "left_child", 10**6)),
    "loop": (DecisionTreeClassifier(), lambda tree: set_node(tree, "right_child", 0)),
    "column": (RandomForestClassifier(2), lambda forest: set_node(forest[1], "feature", 2)),
    "no width": (DecisionTreeClassifier(), lambda tree: delattr(tree, "n_features_in_")),
    "bare tree": (RandomForestClassifier(2), lambda forest: forest.estimators_.append(forest[0].tree_)),
    "method": (DecisionTreeClassifier(), lambda tree: setattr(tree, "_validate_X_predict", np.add)),
    "stages": (
        GradientBoostingClassifier(n_estimators=2),
        lambda boosting: setattr(boosting, "estimators_", boosting.estimators_.T),
    ),
    "histogram child": (
        HistGradientBoostingClassifier(max_iter=1),
        lambda own: set_predictor(own, "left", 999),
    ),
    "histogram column": (
        HistGradientBoostingClassifier(max_iter=1),
        lambda own: set_predictor(own, "feature_idx", -1),
    ),
    "histogram levels": (
        HistGradientBoostingClassifier(max_iter=1),
        lambda own: set_predictor(own, "is_categorical", 1),
    ),
    "c45": (BagCost(n_estimators=2), lambda bag: bag.model_.members[1].tests[0].fill(9)),
    "c45 width": (C45Classifier(), lambda tree: setattr(tree, "n_features_in_", 1)),
    "rules": (C45RulesClassifier(), lambda rules: rules.rules_.conditions[0].fill(2)),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_tree_that_would_read_outside_its_arrays_is_found(name):
    estimator, damage = FAULTS[name]
    fitted = sklearn.clone(estimator).fit(ROWS[["size", "count"]], ROWS["y"])
    check_estimators(fitted)
    damage(fitted)
    with pytest.raises((ValueError, AttributeError), match=r"tree|rules|replaced|n_features_in_"):
        check_estimators(fitted)


def test_a_file_with_such_a_tree_is_refused(tmp_path):
    def damage(entry):
        decider, *others = archive.loads(entry["archive"].tobytes())
        set_node(decider.model.estimator, "left_child", 10**6)
        entry["archive"] = np.frombuffer(archive.dumps((decider, *others)), np.uint8)

    with pytest.raises(InputError, match=r"damaged.*nodes do not fit together"):
        load_model(edited(tmp_path, damage, compared(DecisionTreeClassifier(max_depth=2)).model))
