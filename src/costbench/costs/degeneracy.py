"""Labels that are never strictly the cheapest, whatever the probabilities."""

import numpy as np

from costbench.costs.decision import regrets

_ZERO = 1e-10


def dominance(costs: np.ndarray) -> np.ndarray:
    """[i, j]: row i is nowhere below row j, and is another row."""
    return (costs[:, None] >= costs[None]).all(axis=2) & ~np.eye(len(costs), dtype=bool)


def has_dominated_row(costs: np.ndarray) -> bool:
    """Elkan's test, which is sufficient for a degenerate matrix but not necessary."""
    return bool(dominance(costs).any())


def never_optimal(costs: np.ndarray) -> list[int]:
    beaten = dominance(costs)
    return [label for label in range(len(costs)) if beaten[label].any() or not _is_reachable(costs, label)]


def is_degenerate(costs: np.ndarray) -> bool:
    return has_dominated_row(costs) or not all(
        _is_reachable(costs, int(i)) for i in np.flatnonzero(~_owns_column(costs))
    )


def _owns_column(costs: np.ndarray) -> np.ndarray:
    best = regrets(costs) == 0
    return (best & (best.sum(axis=0) == 1)).any(axis=1)


def _is_reachable(costs: np.ndarray, label: int) -> bool:
    """Whether some p >= 0 makes every entry of `margins @ p` positive."""
    margins = np.delete(costs, label, axis=0) - costs[label]
    # Rescaling a column or a row changes no sign, and makes one tolerance right for all matrices.
    for axis in (0, 1):
        scale = np.abs(margins).max(axis=axis, keepdims=True)
        margins = margins / np.where(scale > 0, scale, 1)
    return _game_value(margins.T) > _ZERO


def _game_value(payoffs: np.ndarray) -> float:
    """max over mixtures of rows of the smallest column, for payoffs within [-1, 1].

    The linear program is: maximise sum(x), with (payoffs + 2) @ x <= 1 and x >= 0. It starts feasible, so
    a bare simplex solves it, in less time than scipy's solver takes to set up.
    """
    n_rows, n_columns = payoffs.shape
    tableau = np.zeros((n_rows + 1, n_columns + n_rows + 1))
    tableau[:-1] = np.hstack([payoffs + 2, np.eye(n_rows), np.ones((n_rows, 1))])
    tableau[-1, :n_columns] = -1
    basis = np.arange(n_columns, n_columns + n_rows)
    while (improving := tableau[-1, :-1] < -_ZERO / 100).any():
        # Bland's rule, the lowest index on both choices, cannot cycle.
        column = improving.argmax()
        rows = np.flatnonzero(tableau[:-1, column] > _ZERO / 100)
        ratios = tableau[rows, -1] / tableau[rows, column]
        rows = rows[ratios <= ratios.min() + 1e-15]
        row = rows[basis[rows].argmin()]
        pivot = tableau[row] / tableau[row, column]
        tableau -= tableau[:, column, None] * pivot
        tableau[row], basis[row] = pivot, column
    return float(1 / tableau[-1, -1] - 2)
