import numpy as np
import pytest
import yaml
from support import CATALOGUE, DEFAULT_CONFIG, ROOT

from costbench import InputError
from costbench.methods.built_in import METHODS
from costbench.workflow.config.schema import Config
from costbench.workflow.planning.plan import Plan

REAL = {"tv-churn", "give-me-credit", "pakdd-credit", "bank-marketing"}
BY_ROW = {"file": str(ROOT / "examples/costs-by-row.csv")}
KNN = {"estimator": "sklearn.neighbors.KNeighborsClassifier"}
COST_PLUGIN = {"estimator": "costbench.MetaCost", "kind": "costs"}


def with_costs(entry, **changes):
    return {"custom_cost_models": {"a": entry}, "cost_models": ["a"]} | changes


def with_method(entry, **changes):
    return {"custom_methods": {"m": entry}, "methods": ["bagcost", "m"]} | changes


def with_experiment(name, **changes):
    entry = {"action": "sent", "control": "no", "gains": {"yes": 1}, "prices": [1]} | changes
    return {"questions": ["logged"], "methods": ["bagcost"], "experiments": {name: entry}}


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
        (
            {"questions": ["logged"]},
            "methods: 'bagging', .* cannot learn from a log.* These can: .*'metacost'",
        ),
        (with_method(COST_PLUGIN, questions=["logged"]), "methods: 'm' cannot learn from a log"),
        ({"questions": ["logged"], "methods": ["constant"]}, "needs a method besides constant"),
        (with_experiment("irsi"), "experiments, irsi: .*Did you mean 'iris'"),
        (with_experiment("iris", methods=["weighting"]), "experiments, iris, methods: 'weighting' cannot"),
        (with_experiment("iris", prices=["cheap"]), "experiments, iris, prices"),
        ({"train_share": 40}, "train_share"),
        ({"repeats": {"glas": 2}}, "repeats: .*Did you mean 'glass'"),
        ({"repeats": 0}, "repeats.*expected a whole number from 1"),
        (with_costs({"generator": "tign"}), "Did you mean 'ting'"),
        (with_costs({"generator": "ting", "params": {"hi": 3}}), "cannot call .*'hi'"),
        (with_costs({"generator": "ting", "diagonal": [0, 1]}), "'diagonal' does not go with a generator"),
        (with_method(KNN | {"grid": {"n_neighbors": 5}}), "a list of values for n_neighbors"),
        (with_method(KNN | {"grid": {"n_neighbours": [5]}}), "cannot create .*n_neighbours"),
        (with_method(KNN | {"tune": {"n_neighbours": [5]}}), "cannot create .*n_neighbours"),
        (with_method(KNN | {"grid": {"p": [1, 1]}}), "two of the study's names would be 'm-1'"),
        (with_method(KNN | {"grid": {"p": list(range(201))}}), "201 settings, and the limit is 200"),
        (with_method(KNN | {"grid": {"p": [1]}, "tune": {"p": [2]}}), "in both grid and tune"),
        (with_method(KNN | {"grid": {"p": [1, 2]}}, focus_method="m"), "is a grid. Name one .*'m-1'"),
        (with_method(KNN | {"depends_on": ["absent.json"]}), "no file or folder 'absent.json'"),
        (with_method(KNN | {"label": "$k", "math_label": True}), "encloses no mathematics"),
        (with_method(KNN | {"base_learner": "c45"}), "goes with a built-in method"),
        (with_method({"method": "metacost"}), "'base_learner' is missing"),
        (with_method({"method": "forest", "base_learner": "c45"}), "unknown method with a base learner"),
        (with_method({"method": "laplace_tree", "base_learner": KNN}), "takes no other base learner"),
        ({"focus_method": "recommended"}, "not among the study's methods"),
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
    full, quick, confirm = (
        plan(**yaml.safe_load((ROOT / f"config/{name}.yaml").read_text()))
        for name in ("full", "quick", "confirm")
    )
    trained_for_each_matrix = {"cost_boosting", "rules", "tuned_threshold", "adac2", "cost_logistic"}
    assert set(METHODS) - set(full.study.methods) == {"costs_only", *trained_for_each_matrix}
    catalogued = {name for name, source in CATALOGUE.items() if source.counts}
    assert set(full.study.datasets) == catalogued - REAL - set(confirm.study.datasets)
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
    keys = ("prepare_key", "costs_key", "train_key")
    assert [before[key] for key in keys] != [changed.training_wildcards("iris")[0][key] for key in keys]
    assert plan().wildcards("iris") != changed.wildcards("iris")
    with pytest.raises(InputError, match="named for other settings"):
        changed.settings_for("train", before)


@pytest.mark.parametrize("name", ["rules", "tuned_threshold", "AdaMEC", "adac2", "cost_logistic"])
def test_a_released_config_may_have_its_own_method_under_a_later_built_in_name(name):
    study = plan(custom_methods={name: "sklearn.tree.DecisionTreeClassifier"}, methods=[name]).study
    assert not study.all_methods[name].recipe.built_in


def test_a_released_config_may_have_a_later_built_in_label_unless_both_are_compared():
    labelled = with_method(KNN | {"label": "AdaMEC"})
    assert plan(**labelled).study.all_methods["m"].label == "AdaMEC"
    with pytest.raises(InputError, match="another method has that label"):
        plan(**labelled | {"methods": ["adamec", "m"]})


def test_a_grid_names_and_labels_its_methods_by_their_values():
    grid = {"var_smoothing": ["1e-3", 0.5], "priors": [None]}
    entry = {"estimator": "sklearn.naive_bayes.GaussianNB", "grid": grid, "label": "NB({var_smoothing})"}
    study = plan(**with_method(entry, pairs=[["m", "bagcost"]])).study
    assert study.methods == ["bagcost", "m-None-0.001", "m-None-0.5"]
    assert study.all_methods["m-None-0.001"].label == "NB(0.001) (priors=None)"
    assert study.all_methods["m-None-0.001"].recipe.plugin.params == {"priors": None, "var_smoothing": 0.001}
    assert study.pairs == [("m-None-0.001", "bagcost"), ("m-None-0.5", "bagcost")]


def test_what_a_change_retrains():
    bagged = {"method": "bagcost", "base_learner": KNN}
    entries = {"knn": KNN | {"grid": {"p": [1]}}, "bagged": bagged, "fitted": COST_PLUGIN}
    base = {"custom_methods": entries, "methods": ["metacost", "recommended", *entries], "datasets": ["iris"]}

    def jobs(**change):
        keys = ("prepare_key", "costs_key", "train_key")
        planned = plan(**base | change).training_wildcards("iris")
        return {(job["family"][:13], *(job[key] for key in keys)) for job in planned}

    def retrained(**change):
        return {family for family, *_ in jobs(**change) - jobs()}

    assert retrained(matrices=7) == retrained(cost_models=["uniform"]) == {"base-learner", "fitted"}
    assert retrained(custom_methods=entries | {"knn": KNN | {"grid": {"p": [2, 1]}}}) == {"knn-2"}
    assert retrained(bags=7) == {"base-learner", "base-learner-", "recommended"}
    relabelled = entries | {"bagged": bagged | {"label": "Other", "threads": 2}}
    assert retrained(custom_methods=relabelled, focus_method="bagged", figure_width=3.25) == set()


@pytest.mark.parametrize("packing", ["auto", 1])
def test_no_request_grows_with_the_folds_or_repeats(packing):
    def largest_request(**splits):
        methods = ["metacost", "logistic", "forest", "boosting"]
        sized = plan(datasets=["iris"], methods=methods, folds_per_job=packing, **splits)
        size, jobs = sized.sizes["iris"], sized.training_wildcards("iris")
        requests = np.array(
            [[1, size.megabytes(1, sized.family(j)), size.minutes(1, sized.family(j))] for j in jobs]
        )
        return requests.sum(axis=0) if sized.group("iris") else requests.max(axis=0)

    few = largest_request(folds=2)
    for splits in ({"folds": 10}, {"folds": 50}, {"repeats": 100}):
        assert (largest_request(**splits) <= few).all()


def test_our_tree_s_folds_are_shared_out_on_the_larger_of_the_small_sets():
    def ranges(**change):
        sized = plan(datasets=["segment"], methods=["metacost", "logistic"], **change)
        return [(job["family"], job["folds"]) for job in sized.training_wildcards("segment")]

    shared_out = {("base-learner", folds) for folds in ("0-3", "4-7", "8-9")}
    assert set(ranges()) == set(ranges(matrices=3)) == {*shared_out, ("logistic", "0-9")}


def test_jobs_and_requests_follow_the_size():
    sized = plan(datasets=["iris", "adult"])
    assert [len(sized.training_wildcards(name)) for name in ("iris", "adult")] == [1, 10]
    assert [sized.group(name) for name in ("iris", "adult")] == ["small", None]
    for request in ("megabytes", "minutes"):
        small, large = (getattr(sized.sizes[name], request) for name in ("iris", "adult"))
        assert small(1) < large(1) < large(2)
