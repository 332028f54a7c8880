"""From a comparison to the model that is deployed."""

from dataclasses import replace

import numpy as np

from costbench.analyst.comparison import Comparison
from costbench.analyst.drift import ColumnProfile, Profile
from costbench.analyst.model import CostModel
from costbench.analyst.promise import Promise
from costbench.analyst.setup import Setup
from costbench.data.dataset import Column
from costbench.data.problem import Problem
from costbench.methods.contracts import Method
from costbench.methods.deciders import Decider

_SAMPLE = 5_000  # rows, on which the model's shares of the actions are measured


def fit_model(setup: Setup, method: Method) -> CostModel:
    """A method, fitted to all of the rows but a test file's."""
    inputs, labelled = setup.inputs, setup.inputs.labelled
    training = setup.final_training(method)
    form = labelled.form
    if method.reads_scores and inputs.scores:
        form = replace(form, numbers=form.numbers | inputs.scores.forms)
    return CostModel(
        method.name,
        labelled.target,
        training.data.columns,
        labelled.identifiers + labelled.unused,
        inputs.stated,
        method.fit(training, inputs.costs.for_rows(setup.final_rows)),
        {str(action): str(limit) for action, limit in inputs.limits.items()},
        method.has_probabilities,
        form,
    )


def deployable(comparison: Comparison, name: str) -> CostModel:
    """A compared method as a model that knows what it was trained on, and what it should cost."""
    setup, ledger, outcome = comparison.setup, comparison.ledger, comparison.outcomes[name]
    model = fit_model(setup, setup.method(name))
    held_out_shares = ledger.action_shares(outcome)
    problem = setup.problem_of(setup.method(name))
    promise = Promise(
        outcome.cost,
        ledger.class_shares,
        held_out_shares,
        ledger.costs.limit_shares,
        len(ledger.rows),
        setup.running.units,
    )
    return replace(model, profile=_profile(setup, problem, model.decider, held_out_shares), promise=promise)


def _profile(setup: Setup, problem: Problem, decider: Decider, held_out_shares: np.ndarray) -> Profile:
    data, rows = problem.data, setup.final_rows
    weights = problem.row_weights
    values = {Column(name): own for name, own in problem.side.values.items()}
    values |= dict(zip(data.columns, data.X.T, strict=True))
    columns = {
        column.name: ColumnProfile.of(own[rows], column, weights[rows])
        for column, own in values.items()
        if column.name not in setup.inputs.labelled.identifiers  # New rows have new ones.
    }
    # The saved model may act more or less often than the folds' models did, so both count as normal.
    sample = np.random.default_rng(0).permutation(rows)[:_SAMPLE]
    (decisions,) = decider.decide(data.X[sample], setup.inputs.costs.for_rows(sample))
    own_shares = np.bincount(decisions, weights[sample], len(held_out_shares)) / weights[sample].sum()
    n_rows = weights[rows].sum() ** 2 / (weights[rows] ** 2).sum()
    return Profile(columns, np.sort([held_out_shares, own_shares], axis=0), float(n_rows))
