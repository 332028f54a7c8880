"""The cheapest way to give every row an action, when some actions can take only so many rows.

This is a transportation problem with many rows and few actions, solved exactly by successive shortest
paths. Each row starts on its cheapest action. While an action has too many, one row's worth moves along
the cheapest chain of swaps that ends at an action with room.
"""

import heapq
from collections.abc import Mapping

import numpy as np

from costbench.common.errors import InputError


def assign(expected: np.ndarray, preferred: np.ndarray, capacities: Mapping[int, int]) -> np.ndarray:
    """Each row's action, at the least total of `expected`, which is [row, action].

    `preferred` holds each row's cheapest action, and `capacities` the most rows for some actions.
    Of rows that would lose equally, the earlier gives way.
    """
    if len(capacities) == 1 and expected.shape[1] > 1:
        return _with_one_limit(expected, preferred, *next(iter(capacities.items())))
    return np.array(_Assignment(expected, preferred, capacities).actions, preferred.dtype)


def shadow_prices(expected: np.ndarray, capacities: Mapping[int, int]) -> np.ndarray:
    """[action]: surcharges that keep the limits even if every row just takes its cheapest action."""
    return np.array(_Assignment(expected, expected.argmin(axis=1), capacities).prices)


def _with_one_limit(expected: np.ndarray, preferred: np.ndarray, action: int, capacity: int) -> np.ndarray:
    """No chain is longer than one swap, so the rows that lose least take their second choice."""
    rows = np.flatnonzero(preferred == action)
    alternatives = expected[rows]
    alternatives[:, action] = np.inf
    losses = alternatives.min(axis=1) - expected[rows, action]
    giving_way = np.argsort(losses, kind="stable")[: max(len(rows) - capacity, 0)]
    actions = preferred.copy()
    actions[rows[giving_way]] = alternatives[giving_way].argmin(axis=1)
    return actions


class _Assignment:
    """The solved problem: each row's action, and prices under which that action is the row's cheapest.

    Only a full action has a price above 0. That is what makes the assignment optimal once none is overfull.
    """

    def __init__(self, expected: np.ndarray, preferred: np.ndarray, capacities: Mapping[int, int]) -> None:
        n_rows, n_actions = expected.shape
        self._capacities = [capacities.get(action, n_rows) for action in range(n_actions)]
        if (total := sum(self._capacities)) < n_rows:
            raise InputError(f"The limits allow {total:,} decisions in all, but there are {n_rows:,} rows.")
        self._expected = expected
        self.actions: list[int] = preferred.tolist()
        self.prices = [0.0] * n_actions
        self._counts: list[int] = np.bincount(preferred, minlength=n_actions).tolist()
        self._queues: dict[int, dict[int, list[tuple[float, int]]]] = {}  # by origin and target: (loss, row)
        for action, capacity in capacities.items():
            while self._counts[action] > capacity:
                self._move_one_out(action)

    def _move_one_out(self, overfull: int) -> None:
        """Move one row out of an action, by Dijkstra's search for the nearest action with room."""
        distances = {overfull: 0.0}
        settled: dict[int, float] = {}
        arrivals: dict[int, int] = {}  # for each action reached, the row that would move to it
        while True:
            nearest = min(distances, key=distances.__getitem__)
            settled[nearest] = distances.pop(nearest)
            if self._counts[nearest] < self._capacities[nearest]:
                break
            for target, loss, row in self._cheapest_moves(nearest):
                distance = settled[nearest] + max(loss + self.prices[target] - self.prices[nearest], 0)
                if target not in settled and distance < distances.get(target, np.inf):
                    distances[target] = distance
                    arrivals[target] = row

        for action, distance in settled.items():
            self.prices[action] += settled[nearest] - distance
        while nearest != overfull:
            nearest = self._move(arrivals[nearest], nearest)

    def _cheapest_moves(self, origin: int) -> list[tuple[int, float, int]]:
        """For each other action: that action, the least loss in moving a row there, and the row."""
        if origin not in self._queues:
            self._queues[origin] = self._new_queues(origin)
        moves = []
        for target, queue in self._queues[origin].items():
            while queue and self.actions[queue[0][1]] != origin:  # Rows that have left are dropped late.
                heapq.heappop(queue)
            if queue:
                moves.append((target, *queue[0]))
        return moves

    def _new_queues(self, origin: int) -> dict[int, list[tuple[float, int]]]:
        rows = np.flatnonzero(np.array(self.actions) == origin)
        losses = self._expected[rows] - self._expected[rows, origin][:, None]
        return {
            target: sorted(zip(losses[:, target].tolist(), rows.tolist(), strict=True))
            for target in range(len(self._capacities))
            if target != origin
        }

    def _move(self, row: int, target: int) -> int:
        """Put a row on another action, and return the one that it left."""
        origin = self.actions[row]
        self.actions[row] = target
        self._counts[origin] -= 1
        self._counts[target] += 1
        costs = self._expected[row].tolist()
        for other, queue in self._queues.get(target, {}).items():
            heapq.heappush(queue, (costs[other] - costs[target], row))
        return origin
