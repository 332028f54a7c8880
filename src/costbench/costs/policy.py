"""The policy: the one place where probabilities become actions.

Probabilities are by [row, class]. Where an action changes the outcome, they are by [row, action, class].
"""

import numpy as np

from costbench.costs.arrays import Costs, regrets
from costbench.costs.assignment import assign

TIE = 1e-9  # Relative. Without it, rounding would settle ties in place of the order of the actions.


def decide(probabilities: np.ndarray, costs: Costs, surcharges: np.ndarray | None = None) -> np.ndarray:
    """[scenario, row]: the actions of least expected cost within the limits, the first on a tie.

    `surcharges` is [row, action], and is added to the expected costs.
    """
    expected = _expected_regrets(probabilities, costs.values)
    if surcharges is not None:
        expected += surcharges.T
    if costs.choices:
        expected += deterrents(expected, costs).T
    tied = expected <= expected.min(axis=1, keepdims=True) * (1 + TIE)
    # argmax would do, but it is several times slower along so short an axis.
    n_actions = len(costs.actions)
    countdown = np.arange(n_actions, 0, -1, dtype=np.min_scalar_type(n_actions))
    decisions = n_actions - (tied * countdown[:, None]).max(axis=1)
    if costs.limits:
        n_rows = len(probabilities)
        order = tie_order(n_rows, costs.rows_before)
        for chosen, by_action in zip(decisions, expected, strict=True):
            chosen[order] = assign(by_action.T[order], chosen[order], costs.capacities(n_rows))
    return costs.allowed(decisions)  # Not even a limit sends a row to a closed action.


def deterrents(expected: np.ndarray, costs: Costs) -> np.ndarray:
    """[row, action]: surcharges on closed actions, above all that a chain of swaps among rows could gain."""
    if costs.choices is None or not expected.size:
        return np.zeros((1, len(costs.actions)))
    return ~costs.choices.is_open * (2 * len(costs.actions) * (np.ptp(expected) or 1.0))


def cheapest(probabilities: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """[row]: `decide` for one square matrix."""
    return decide(probabilities, Costs.of_matrices([matrix]))[0]


def likeliest(probabilities: np.ndarray) -> np.ndarray:
    """Each row's most probable class, the first on a tie."""
    by_class = np.ascontiguousarray(probabilities.T)  # A maximum is slow along a short last axis.
    return (by_class >= by_class.max(axis=0) * (1 - TIE)).argmax(axis=0)


def expected_costs(probabilities: np.ndarray, costs: Costs) -> np.ndarray:
    """[row, action], for costs of a single scenario."""
    (expected,) = _expected(probabilities, costs.values)
    return expected.T


def tie_order(n_rows: int, rows_before: int = 0) -> np.ndarray:
    """The order in which tied rows lose a limited action.

    It is a fixed shuffle: in a file that is sorted by the outcome, a method that knows nothing would
    otherwise pick the right rows. Each fold has its own, or one piece of luck would count in all of them.
    """
    return np.random.default_rng(rows_before).permutation(n_rows)


def _expected_regrets(probabilities: np.ndarray, values: np.ndarray) -> np.ndarray:
    """[scenario, action, row]: the expected costs, shifted alike for all actions so that none is negative."""
    if probabilities.ndim == 2:
        return _expected(probabilities, regrets(values))
    # Each action has its own chances of the classes, so a shift by class would change the decisions.
    return _expected(probabilities, values - values.min(axis=(2, 3), keepdims=True))


def _expected(probabilities: np.ndarray, values: np.ndarray) -> np.ndarray:
    """[scenario, action, row]: the expected costs."""
    if probabilities.ndim == 3:
        by_row = np.broadcast_to(values, (len(values), *probabilities.shape))
        return np.einsum("srac,rac->sar", by_row, probabilities)
    if values.shape[1] == 1:
        n_scenarios, _, n_actions, n_classes = values.shape
        stacked = values.reshape(-1, n_classes) @ probabilities.T  # One product is faster than one for each.
        return stacked.reshape(n_scenarios, n_actions, len(probabilities))
    return np.einsum("srac,rc->sar", values, probabilities)
