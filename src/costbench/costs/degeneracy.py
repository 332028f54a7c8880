"""Degenerate costs, in which some action is never strictly the cheapest, whatever the probabilities.

`costs` is a matrix [action, class], or one for each row of a table, [row, action, class].
"""

from collections.abc import Iterator

import numpy as np

from costbench.costs.arrays import regrets

_ZERO = 1e-10
_CELLS_AT_A_TIME = 20_000  # of the matrices whose linear programs are solved together


def dominance(costs: np.ndarray) -> np.ndarray:
    """[i, j]: action i is nowhere cheaper than action j, and is another action."""
    cells = costs if costs.ndim == 2 else costs.transpose(1, 0, 2).reshape(costs.shape[1], -1)
    return (cells[:, None] >= cells[None]).all(axis=2) & ~np.eye(len(cells), dtype=bool)


def has_dominated_row(costs: np.ndarray) -> bool:
    """Elkan's test, which is sufficient for a degenerate matrix but not necessary."""
    return bool(dominance(costs).any())


def never_optimal(costs: np.ndarray) -> list[int]:
    """The actions that no probabilities make strictly the cheapest, on any row."""
    return list(_never_optimal(costs))


def is_degenerate(costs: np.ndarray) -> bool:
    """Whether some action is never optimal."""
    return has_dominated_row(costs) or any(True for _ in _never_optimal(costs))


def are_degenerate(scenarios: np.ndarray) -> np.ndarray:
    """`is_degenerate` for each of many costs, [scenario, row or 1, action, class]."""
    if scenarios.shape[1] > 1:
        return np.array([is_degenerate(costs) for costs in scenarios])
    matrices = scenarios[:, 0]
    degenerate = np.array([has_dominated_row(matrix) for matrix in matrices])
    for action, is_settled in enumerate(_is_best_for_a_class(matrices).T):
        for batch in _in_batches(np.flatnonzero(~is_settled & ~degenerate), matrices[0].size):
            degenerate[batch] = ~_can_be_optimal(matrices[batch], action)
    return degenerate


def _never_optimal(costs: np.ndarray) -> Iterator[int]:
    matrices = costs.reshape(-1, *costs.shape[-2:])
    doubtful = np.flatnonzero(~_is_best_for_a_class(matrices).any(axis=0)).tolist()
    return (action for action in doubtful if not _can_be_optimal_on_any(matrices, action))


def _is_best_for_a_class(matrices: np.ndarray) -> np.ndarray:
    """[matrix, action]: whether it alone is cheapest for some class. Then it needs no linear program."""
    best = regrets(matrices) == 0
    return (best & (best.sum(axis=1, keepdims=True) == 1)).any(axis=2)


def _can_be_optimal_on_any(matrices: np.ndarray, action: int) -> bool:
    # A linear program for each row is slow, so rows on which one other action beats it go first.
    beaten = np.all(matrices[:, [action]] >= np.delete(matrices, action, axis=1), axis=2).any(axis=1)
    left = matrices[~beaten]
    distinct = np.unique(left, axis=0) if len(left) > 1 else left
    return any(_can_be_optimal(batch, action).any() for batch in _in_batches(distinct, matrices[0].size))


def _in_batches(items: np.ndarray, cells_each: int) -> Iterator[np.ndarray]:
    size = 1 + _CELLS_AT_A_TIME // cells_each
    return (items[first : first + size] for first in range(0, len(items), size))


def _can_be_optimal(matrices: np.ndarray, action: int) -> np.ndarray:
    """[matrix]: whether some probabilities make the action strictly cheaper than every other."""
    margins = np.delete(matrices, action, axis=1) - matrices[:, [action]]
    # Rescaling a column or a row changes no sign, and makes one tolerance right for all matrices.
    for axis in (1, 2):
        scale = np.abs(margins).max(axis=axis, keepdims=True)
        margins = margins / np.where(scale > 0, scale, 1)
    return _game_values(margins.transpose(0, 2, 1)) > _ZERO


def _game_values(payoffs: np.ndarray) -> np.ndarray:
    """[game]: the value of each zero-sum game, for payoffs [game, row, column] within [-1, 1].

    The linear program is: maximise sum(x), with (payoffs + 2) @ x <= 1 and x >= 0. It starts feasible, so
    a bare simplex solves it, in less time than scipy's solver takes to set up.
    """
    n_games, n_rows, n_columns = payoffs.shape
    tableaus = np.zeros((n_games, n_rows + 1, n_columns + n_rows + 1))
    tableaus[:, :-1, :n_columns] = payoffs + 2
    tableaus[:, :-1, n_columns:-1] = np.eye(n_rows)
    tableaus[:, :-1, -1] = 1
    tableaus[:, -1, :n_columns] = -1
    bases = np.tile(np.arange(n_columns, n_columns + n_rows), (n_games, 1))
    unsolved, values = np.arange(n_games), np.empty(n_games)
    while len(unsolved):
        _pivot(tableaus, bases)
        goes_on = _improving(tableaus).any(axis=1)
        if not goes_on.all():
            values[unsolved] = 1 / tableaus[:, -1, -1] - 2
            unsolved, tableaus, bases = unsolved[goes_on], tableaus[goes_on], bases[goes_on]
    return values


def _improving(tableaus: np.ndarray) -> np.ndarray:
    """[game, variable]: whether more of it would raise the objective."""
    return tableaus[:, -1, :-1] < -_ZERO / 100


def _pivot(tableaus: np.ndarray, bases: np.ndarray) -> None:
    """Take one step in every game. Bland's rule, the lowest index on both choices, cannot cycle."""
    games = np.arange(len(tableaus))
    columns = _improving(tableaus).argmax(axis=1)
    entries = tableaus[games, :, columns]
    ratios = np.full(bases.shape, np.inf)
    np.divide(tableaus[:, :-1, -1], entries[:, :-1], out=ratios, where=entries[:, :-1] > _ZERO / 100)
    is_least = ratios <= ratios.min(axis=1, keepdims=True) + 1e-15
    rows = np.where(is_least, bases, np.inf).argmin(axis=1)
    pivots = tableaus[games, rows] / entries[games, rows, None]
    tableaus -= entries[:, :, None] * pivots[:, None]
    tableaus[games, rows], bases[games, rows] = pivots, columns
