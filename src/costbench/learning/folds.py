"""Stratified folds that survive one-row classes."""

import numpy as np

from costbench.errors import InputError


def assign_folds(y: np.ndarray, n_folds: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Each row's fold. With `groups`, which are numbered from 0, a group's rows share one."""
    units = len(y) if groups is None else int(groups.max()) + 1
    if units < n_folds:
        raise InputError(f"{units} {'rows' if groups is None else 'groups'} are too few for {n_folds} folds.")
    shuffled = np.random.default_rng(seed).permutation(units)
    folds = np.empty(units, np.int64)
    if groups is None:
        # Dealt like cards, class after class: sizes differ by at most one, per class and in all.
        folds[shuffled[np.argsort(y[shuffled], kind="stable")]] = np.arange(units) % n_folds
        return folds

    counts = np.zeros((units, y.max() + 1))
    np.add.at(counts, (groups, y), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    held = np.zeros((n_folds, counts.shape[1]))
    for group in shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]:
        # The largest group first, to the fold that has least of its classes.
        folds[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[folds[group]] += shares[group]
    return folds[groups]
