"""Actions that are never strictly the cheapest, whatever the probabilities.

Each function takes a matrix [action, class], or one for each row of a table, [row, action, class].
"""

import numpy as np

from costbench.costs.arrays import regrets

_ZERO = 1e-10


def dominance(costs: np.ndarray) -> np.ndarray:
    """[i, j]: action i is nowhere cheaper than action j, and is another action."""
    cells = costs if costs.ndim == 2 else costs.transpose(1, 0, 2).reshape(costs.shape[1], -1)
    return (cells[:, None] >= cells[None]).all(axis=2) & ~np.eye(len(cells), dtype=bool)


def has_dominated_row(costs: np.ndarray) -> bool:
    """Elkan's test, which is sufficient for a degenerate matrix but not necessary."""
    return bool(dominance(costs).any())


def never_optimal(costs: np.ndarray) -> list[int]:
    """The actions that no probabilities make strictly the cheapest, on any row."""
    beaten = dominance(costs)
    doubtful = np.flatnonzero(~_is_best_for_a_class(costs)).tolist()
    return [
        action for action in doubtful if beaten[action].any() or not _is_reachable_somewhere(costs, action)
    ]


def is_degenerate(costs: np.ndarray) -> bool:
    """Whether some action is never optimal."""
    if has_dominated_row(costs):
        return True
    doubtful = np.flatnonzero(~_is_best_for_a_class(costs)).tolist()
    return not all(_is_reachable_somewhere(costs, action) for action in doubtful)


def _is_best_for_a_class(costs: np.ndarray) -> np.ndarray:
    """[action]: the shortcut that settles most actions."""
    best = regrets(costs) == 0
    alone = (best & (best.sum(axis=-2, keepdims=True) == 1)).any(axis=-1)
    return np.atleast_2d(alone).sum(axis=0) > 0


def _is_reachable_somewhere(costs: np.ndarray, action: int) -> bool:
    if costs.ndim == 2 or len(costs) == 1:
        return _is_reachable(costs.reshape(costs.shape[-2:]), action)
    # A linear program for each row is slow, so rows on which one other action beats it go first.
    beaten = np.all(costs[:, [action]] >= np.delete(costs, action, axis=1), axis=2).sum(axis=1) > 0
    return any(_is_reachable(matrix, action) for matrix in np.unique(costs[~beaten], axis=0))


def _is_reachable(costs: np.ndarray, action: int) -> bool:
    """Whether some p >= 0 makes every entry of `margins @ p` positive."""
    margins = np.delete(costs, action, axis=0) - costs[action]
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
    tableau[:-1, :n_columns] = payoffs + 2
    np.fill_diagonal(tableau[:-1, n_columns:], 1)
    tableau[:-1, -1] = 1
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
