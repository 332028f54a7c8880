import pytest
import yaml
from support import CATALOGUE, DEFAULT_CONFIG, ROOT

from costbench import InputError
from costbench.methods.built_in import METHODS
from costbench.workflow.config import Config
from costbench.workflow.planning import Plan

REAL = {"tv-churn", "give-me-credit", "pakdd-credit", "bank-marketing"}
BY_ROW = {"file": str(ROOT / "examples/costs-by-row.csv")}
COST_PLUGIN = {"estimator": "costbench.MetaCost", "kind": "costs"}


def with_costs(entry, **changes):
    return {"custom_cost_models": {"a": entry}, "cost_models": ["a"]} | changes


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
        ({"custom_datasets": {"a;b": {"path": __file__, "target": "y"}}}, "a name is part of file names"),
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
        ({"custom_datasets": {"a": {"path": __file__}}}, "custom_datasets, a: the key 'target' is missing"),
        ({"custom_datasets": ["a"]}, "custom_datasets: expected keys and values"),
        ({"questions": ["real_cost"]}, "Did you mean 'real_costs'"),
        ({"questions": ["real_costs"]}, "needs a cost model that is stated"),
        ({"train_share": 40}, "train_share"),
        ({"repeats": {"glas": 2}}, "repeats: .*Did you mean 'glass'"),
        ({"repeats": 0}, "repeats.*expected a whole number from 1"),
        (with_costs(BY_ROW | {"diagonal": [0, 1]}), "'diagonal' does not go with a file"),
        (with_costs(BY_ROW | {"limits": {"refers": 5}}), "Did you mean 'refer'"),
        (with_costs(BY_ROW | {"limits": {"refer": 5}}), "c45 cannot honour a limit on an action"),
        (with_costs(BY_ROW, methods=["weighting"]), "weighting cannot honour actions that do not pair off"),
        (
            with_costs(BY_ROW, methods=["m"], custom_methods={"m": COST_PLUGIN}),
            "m cannot honour costs that differ",
        ),
    ],
)
def test_mistakes_are_explained(changes, message):
    with pytest.raises(InputError, match=message):
        plan(**changes)


def test_values_that_the_command_line_leaves_as_text():
    study = plan(sound_only="false", matrices="7", datasets="wine,iris").study
    assert (study.config.sound_only, study.config.matrices, list(study.datasets)) == (
        False,
        7,
        ["iris", "wine"],
    )


def test_the_default_config_states_the_defaults():
    required = {key: DEFAULT_CONFIG[key] for key in ("datasets", "methods", "cost_models")}
    assert Config(**required) == Config(**DEFAULT_CONFIG)


def test_the_shipped_configs():
    full, quick = (
        plan(**yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())) for name in ("full", "quick")
    )
    assert set(METHODS) - set(full.study.methods) == {"costs_only", "cost_boosting"}
    assert set(full.study.datasets) == {name for name, source in CATALOGUE.items() if source.counts} - REAL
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
        {"train_share": 0.4},
        {"sound_only": True},
        {"base_learner": "sklearn.svm.SVC"},
    ],
    ids=str,
)
def test_other_settings_never_share_a_work_file(change):
    (before,) = plan().training_wildcards("iris")
    changed = plan(**change)
    keys = ("prepare_key", "sample_key", "train_key")
    assert [before[key] for key in keys] != [changed.training_wildcards("iris")[0][key] for key in keys]
    assert plan().wildcards("iris") != changed.wildcards("iris")
    with pytest.raises(InputError, match="named for other settings"):
        changed.settings_for("train", before)


def test_jobs_and_requests_follow_the_size():
    sized = plan(datasets=["iris", "adult"])
    assert [len(sized.training_wildcards(name)) for name in ("iris", "adult")] == [1, 10]
    assert [sized.group(name) for name in ("iris", "adult")] == ["small", None]
    for request in ("megabytes", "minutes"):
        small, large = (getattr(sized.sizes[name], request) for name in ("iris", "adult"))
        assert small(1) < large(1) < large(2)
