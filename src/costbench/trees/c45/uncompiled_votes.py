"""The answers of fitted trees for a few rows, by numpy alone. votes.py has the same rules, compiled."""

import numpy as np

from costbench.common.spans import spans

ATTRIBUTE, FIRST_CHILD, BRANCHES = range(3)  # The columns of a fitted tree's tests.
TIE = 1e-9  # as in the policy's `likeliest`


def add_votes(
    tests: np.ndarray,
    limits: np.ndarray,
    counts: np.ndarray,
    added: np.ndarray,
    X: np.ndarray,
    hard: bool,
    abstains: np.ndarray,
    votes: np.ndarray,
) -> None:
    """As the kernel of this name."""
    with np.errstate(all="ignore"):  # A kernel does not warn either.
        answers = _answers(tests, limits, counts, added, X)
    if hard:
        is_highest = answers >= answers.max(axis=2, keepdims=True) * (1 - TIE)
        answers = is_highest & (is_highest.cumsum(axis=2) == 1)
    if len(abstains):
        answers[abstains] = 0
    for answer in answers:
        votes += answer


def _answers(
    tests: np.ndarray, limits: np.ndarray, counts: np.ndarray, added: np.ndarray, X: np.ndarray
) -> np.ndarray:
    """[tree, row, class]. A row goes down a tree on one or more paths. All go a level at a time."""
    roots = np.flatnonzero(tests[:, FIRST_CHILD] == 1)
    # Python's `sum` adds the classes one by one, and so rounds as the kernel does.
    totals, total_added = sum(counts.T, np.zeros(len(counts))), sum(added.T, np.zeros(len(added)))
    answers = np.zeros((len(roots), len(X), counts.shape[1]))

    # These are all by path.
    tree, row = np.indices(answers.shape[:2]).reshape(2, -1)
    node = roots[tree]
    share = np.ones(len(node))
    source = node  # The last node on it that is not empty, whose counts give its answer.
    while len(node):
        attribute, first_child, branches = tests[node].T
        ended = np.flatnonzero(branches == 0)
        weights = counts[source[ended]] + added[tree[ended]]
        total = totals[source[ended]] + total_added[tree[ended]]
        np.add.at(answers, (tree[ended], row[ended]), share[ended, None] * (weights / total[:, None]))

        value, limit = X[row, attribute], limits[node]
        branch = np.where(np.isnan(limit + value), value, value > limit)
        is_known = (branch >= 0) & (branch < branches)
        first = roots[tree] + first_child + np.where(is_known, branch, 0).astype(int)
        path, child = spans(first, np.where(is_known, 1, branches))

        # Where its value is unknown, a row takes each branch by its training weight.
        is_taken = is_known[path] | (totals[child] > 0)
        path, child = path[is_taken], child[is_taken]
        share = np.where(is_known[path], share[path], share[path] * totals[child] / totals[node[path]])
        source = np.where(totals[child] == 0, source[path], child)
        tree, row, node = tree[path], row[path], child
    return answers
