"""python -m benchmarks.peers.econml_value: a policy's cost by `compare --action`, and by EconML's scores.

EconML gets the decisions that `compare` made on held-out rows, and fits its own models of the costs.
"""

import warnings

import numpy as np
from econml.dr import LinearDRLearner
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from benchmarks.logged_sources import Logged, offers, options_for
from costbench import compare
from costbench.evaluation.intervals import Interval
from costbench.evaluation.uncertainty import mean_of_independent


def econml_cost(log: Logged, decisions: np.ndarray) -> Interval:
    """The mean of EconML's doubly robust scores at the decisions."""
    table = log.table
    got = (table["action"] == "offer").to_numpy(int)
    paid = 100 * (table["outcome"] == "left") + 6 * got
    learner = LinearDRLearner(
        model_propensity=LogisticRegression(),
        model_regression=HistGradientBoostingRegressor(max_depth=3, random_state=0),
        cv=5,
        random_state=0,
    )
    learner.fit(paid, got, X=table.filter(like="x"), cache_values=True)
    scores = learner._cached_values.nuisances[0]  # [row, action]. EconML has no public name for them.
    return mean_of_independent(scores[np.arange(len(got)), (decisions == "offer").astype(int)])


def main() -> None:
    print("| Propensities | costbench | EconML | Truth |\n|---|---|---|--:|")
    for chances, propensity in [("even", "random"), ("uneven", "chance"), ("uneven", "estimate")]:
        log = offers(20_000, 0, chances=chances)
        with warnings.catch_warnings(action="ignore"):
            result = compare(log.table, "outcome", log.costs, **options_for(propensity))
        decisions = result.held_out["decision"].to_numpy()
        costs = [Interval(**result.verdict["cost"]), econml_cost(log, decisions)]
        cells = [f"{each.estimate:.2f} ({each.low:.2f} to {each.high:.2f})" for each in costs]
        print(f"| {propensity} | {' | '.join(cells)} | {log.cost_of(decisions):.2f} |", flush=True)


if __name__ == "__main__":
    main()
