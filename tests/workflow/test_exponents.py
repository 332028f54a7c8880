"""YAML reads 1e-9 as text. A study takes it for a number wherever one may stand."""

import json

import pytest
import yaml
from support import DEFAULT_CONFIG, ROOT, Study

from costbench import InputError
from costbench.workflow.planning.plan import Plan

EXPONENT_PARAM = """
datasets: [sklearn-iris]
methods: [nb]
cost_models: [uniform]
matrices: 1
folds: 2
custom_methods:
  nb: {estimator: sklearn.naive_bayes.GaussianNB, params: {var_smoothing: 1e-9}}
"""


def plan(text):
    return Plan(DEFAULT_CONFIG | yaml.safe_load(text), ROOT / "config/catalogue.tsv")


def params_of(text):
    return plan(text).study.all_methods["nb"].recipe.plugin.params


@pytest.mark.parametrize("text", ["1e-9", "1E-9", "+1e-9", "1.e-9", "1.5e3", ".5e3", "1_000e-3"])
def test_a_parameter(text):
    assert params_of(EXPONENT_PARAM.replace("1e-9", text)) == {"var_smoothing": float(text)}


def test_nested_parameters_and_words_that_only_resemble_numbers():
    params = params_of(EXPONENT_PARAM.replace("1e-9", "[{a: [2e-1, e5, 1e, 1e5x]}]"))
    assert params == {"var_smoothing": [{"a": [0.2, "e5", "1e", "1e5x"]}]}


def test_a_grid_a_tuning_a_base_learner_and_a_generator():
    study = plan("""
        methods: [grid, tuned]
        base_learner: {estimator: sklearn.naive_bayes.GaussianNB, params: {var_smoothing: 1e-9}}
        custom_methods:
          grid: {estimator: sklearn.naive_bayes.GaussianNB, grid: {priors: [[1e-1, 9e-1]]}}
          tuned: {estimator: sklearn.naive_bayes.GaussianNB, tune: {var_smoothing: [1e-9, 1e-3]}}
        custom_cost_models: {wide: {generator: log_uniform, params: {high: 1e3}}}
    """).study
    grid, tuned = (study.all_methods[name].recipe.plugin for name in study.methods)
    assert grid.params == {"priors": [0.1, 0.9]}
    assert tuned.tune == {"var_smoothing": [1e-9, 1e-3]}
    assert study.config.base_learner.params == {"var_smoothing": 1e-9}
    assert study.config.custom_cost_models["wide"].params == {"high": 1000}


def test_every_numeric_key_and_the_record_that_the_findings_quote():
    template = """
        datasets: [sklearn-iris]
        matrices: {}
        simulations: {}
        seed: {}
        repeats: {}
        train_share: {}
        figure_width: {}
        synthetic_sizes: [{}]
        published_savings: {{theirs: {{iris: {}}}}}
        custom_cost_models:
          ranged: {{off_diagonal: [0, {}]}}
          limited: {{file: "%s", limits: {{bad: {}}}}}
    """ % (ROOT / "examples/costs.csv")
    exponents = ["1e2", "1.0e+3", "9e18", "1e1", "5e-1", "1e1", "2.5e2", "1e-1", "1e4", "5e2"]
    spelt = plan(template.format(*exponents))
    plain = plan(template.format(100, 1000, 9 * 10**18, 10, 0.5, 10, 250, 0.1, 10_000, 500))
    assert spelt.study.config == plain.study.config
    for key in ("matrices", "simulations", "seed", "repeats", "train_share", "figure_width"):
        assert json.dumps(spelt.record()["config"][key]) == json.dumps(plain.record()["config"][key])


@pytest.mark.parametrize("text", ["25e-1", "1e999", "1e", ".nan", "true"])
def test_a_count_must_still_be_whole_and_within_bounds(text):
    with pytest.raises(InputError, match="bags: expected a whole number"):
        plan(f"bags: {text}")


@pytest.mark.slow
def test_the_study_runs(tmp_path):
    study = Study(tmp_path, **yaml.safe_load(EXPONENT_PARAM), questions=[], repeats="1e0")
    study.run("results/findings.md")
    assert study.table("summary").set_index("method").loc["nb", "relative_cost"] < 0.5
