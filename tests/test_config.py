import shutil
import subprocess
import sys

import pytest
import yaml
from support import CATALOGUE, DEFAULT_CONFIG, ROOT

from costbench import InputError
from costbench.experiment.methods import METHODS
from costbench.workflow.plan import Plan


def plan(**changes):
    return Plan(DEFAULT_CONFIG | changes, ROOT / "config/catalogue.tsv")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"matrixes": 5}, "unknown key 'matrixes'. Did you mean 'matrices'"),
        ({"datasets": ["glas"]}, "Did you mean 'glass'"),
        ({"methods": ["MetaCost"]}, "Did you mean 'metacost'"),
        ({"cost_models": ["unifrom"]}, "Did you mean 'uniform'"),
        ({"pairs": [["bagcost", "c4.5"]]}, "Did you mean 'c45'"),
        ({"methods": []}, "at least one"),
        ({"folds": 1}, "folds: expected a whole number from 2"),
        ({"bags": 2.5}, "bags: expected a whole number"),
        ({"sound_only": "perhaps"}, "sound_only"),
        ({"datasets": ["iris"], "cost_models": ["published"]}, "none of them applies"),
        ({"custom_datasets": {"a": {"path": "absent.csv", "target": "y"}}}, "absent.csv: no such file"),
        ({"custom_datasets": {"a": {"url": "http://127.0.0.1/a.csv", "target": "y"}}}, "sha256"),
        ({"custom_datasets": {"a": {"path": __file__, "traget": "y"}}}, "Did you mean 'target'"),
        ({"custom_datasets": {"a;b": {}}}, "a name is part of file names"),
        ({"custom_cost_models": {"a": {"off_diagonal": [9, 1]}}}, "expected a range"),
        ({"datasets": ["sklearn-iris"], "cost_models": ["minority_ratio"]}, "none of them applies"),
        (
            {"custom_methods": {"m": {"estimator": "a.B", "label": "MetaCost"}}, "methods": ["m"]},
            "that label",
        ),
        ({"custom_methods": {"BagCost": "a.B"}}, "taken"),
        ({"custom_methods": {"m": "sklearn.svm.SVD"}, "methods": ["m"]}, "Did you mean 'SV[CR]'"),
        ({"custom_methods": {"m": "sklearn.svm.LinearSVC"}, "methods": ["m"]}, "has no predict_proba"),
        ({"base_learner": {"estimator": "costbench.C45Classifier", "params": {"depth": 1}}}, "depth"),
    ],
)
def test_mistakes_are_explained(changes, message):
    with pytest.raises(InputError, match=message):
        plan(**changes)


def test_values_that_the_command_line_leaves_as_text():
    study = plan(sound_only="false", matrices="7", datasets="wine,iris").study
    assert (study.sound_only, study.matrices, list(study.datasets)) == (False, 7, ["iris", "wine"])


def test_the_shipped_configs():
    full, quick = (
        plan(**yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())) for name in ("full", "quick")
    )
    assert full.study.methods == list(METHODS)
    assert set(full.study.datasets) == {name for name, source in CATALOGUE.items() if source.counts}
    assert not any(source.is_downloaded for source in quick.study.datasets.values())
    assert len({p.results for p in (full, quick, plan())} | {p.figures for p in (full, quick, plan())}) == 6
    assert [source.package != "" for source in plan().study.datasets.values()] == [True] * 26


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"bags": 9},
        {"folds": 9},
        {"repeats": 2},
        {"matrices": 9},
        {"sound_only": True},
        {"base_learner": "sklearn.svm.SVC"},
    ],
    ids=str,
)
def test_other_settings_never_share_a_work_file(change):
    assert not set(plan().predictions("iris")) & set(plan(**change).predictions("iris"))
    assert plan().scores("iris") != plan(**change).scores("iris")


def test_jobs_and_requests_follow_the_size():
    sized = plan(datasets=["iris", "adult"])
    assert [len(sized.predictions(name)) for name in ("iris", "adult")] == [1, 10]
    assert [sized.group(name) for name in ("iris", "adult")] == ["small", None]
    for request in ("megabytes", "minutes"):
        small, large = (getattr(sized.sizes[name], request) for name in ("iris", "adult"))
        assert small(1) < large(1) < large(2)


@pytest.mark.parametrize(
    ("edited", "affected"),
    [
        ("learning/metacost.py", {"train"}),
        ("learning/stacking.py", {"train"}),
        ("tree/splits.py", {"train"}),
        ("experiment/tally.py", {"score", "figure"}),
        ("figures/style.py", {"figure"}),
    ],
)
def test_an_edit_changes_the_fingerprint_of_only_the_steps_that_use_it(tmp_path, edited, affected):
    shutil.copytree(
        ROOT / "src/costbench", tmp_path / "costbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    modules = {s: f"workflow.steps.{s}" for s in ("prepare", "sample", "train", "score")} | {
        "figure": "figures.degeneracy"
    }
    code = "from costbench.workflow.fingerprint import *; "
    code += f"print(*map(code_fingerprint, {list(modules.values())}))"

    def fingerprints():
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()

    before = fingerprints()
    with (tmp_path / "costbench" / edited).open("a") as file:
        file.write("# edited\n")
    assert {
        name for name, old, new in zip(modules, before, fingerprints(), strict=True) if old != new
    } == affected
