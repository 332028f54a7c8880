"""A code with many values, such as a postcode, becomes its effect on the classes.

Codes that start alike are often alike. So they form a tree of *prefixes*, with whole codes as its leaves.
Each node's effect is shrunk towards its parent's, by how much the nodes at its depth really differ: these
are nested random effects. A rare or new code gets the effect of its longest prefix that is known, or else 0.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.learners.derived.effects import (
    are_effects,
    describe_effects,
    shared_by_cases,
)
from costbench.learners.pool.held_out_effects import centred_targets, held_out_effects
from costbench.learners.training import Training
from costbench.problems.problem import Column
from costbench.problems.texts import CODE_BYTES, Texts, text_positions

_STANDARD_ERRORS = 2  # beyond chance, for the nodes at a depth to count as different
_PRIOR_ROWS = 10  # Where few rows share a code, the variance within codes leans on that of all rows.


@part("prefix_effects", "prefixes", "effects")
@dataclass(frozen=True)
class PrefixEffects:
    """The nodes at one depth that several cases share."""

    prefixes: np.ndarray  # [node, byte], in order
    effects: np.ndarray  # [node, effect]


@part("code_effects", "column", "n_digits", "n_outputs", "depths")
@dataclass(frozen=True)
class CodeEffects:
    """One column's tree, from its shortest prefixes to its whole codes."""

    column: int
    n_digits: int  # of the longest code, if most are whole numbers. Otherwise 0.
    n_outputs: int
    depths: Sequence[PrefixEffects]

    @property
    def reads(self) -> dict[str, int]:
        return {"column": self.column}

    @property
    def knows_any(self) -> bool:
        return bool(self.depths)

    def __call__(self, X: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
        distinct, own = np.unique(text_positions(X[:, self.column]), return_inverse=True)
        codes = _padded(columns[self.column].own_texts.codes[distinct], self.n_digits)
        effects = np.zeros((len(codes), self.n_outputs))
        for depth in self.depths:
            as_bytes = f"S{depth.prefixes.shape[1]}"
            known, wanted = np.ascontiguousarray(depth.prefixes).view(as_bytes)[:, 0], codes.astype(as_bytes)
            at = np.minimum(known.searchsorted(wanted), len(known) - 1)
            is_known = known[at] == wanted
            effects[is_known] = depth.effects[at[is_known]]
        return effects[own]

    def describe(self, columns: Sequence[Column], classes: Sequence[str]) -> list[Column]:
        return describe_effects(columns[self.column].name, classes)

    def is_sound(self, n_values: int) -> bool:
        return (self.n_outputs == n_values and 0 <= self.n_digits <= CODE_BYTES) and all(
            depth.prefixes.dtype == np.uint8
            and depth.prefixes.ndim == 2
            and depth.prefixes.size > 0
            and are_effects(depth.effects, len(depth.prefixes), n_values)
            for depth in self.depths
        )


class _Depth(NamedTuple):
    """The nodes at one depth of the tree."""

    prefixes: np.ndarray
    parents: np.ndarray  # [node]: its place in the depth above
    is_shared: np.ndarray  # [node]: whether enough cases have it for a model to keep it


class _Estimates(NamedTuple):
    """What their rows say of some nodes."""

    means: np.ndarray  # [node, effect]
    precisions: np.ndarray  # [node]: one over the variance of its mean, and so 0 without rows


def fit_codes(training: Training, column: int) -> tuple[CodeEffects, np.ndarray]:
    """The column's tree, and the training rows' own effects."""
    from scipy.sparse import eye

    texts = training.data.columns[column].own_texts
    n_digits = _n_digits(texts)
    codes, leaf_of_text = np.unique(_padded(texts.codes, n_digits), return_inverse=True)

    def is_shared(node_of_leaf: np.ndarray) -> np.ndarray:
        nodes = eye(node_of_leaf[-1] + 1, format="csr")[node_of_leaf[leaf_of_text]]
        return shared_by_cases(training, column, nodes)

    tree = _tree(codes, is_shared)
    leaves = leaf_of_text[text_positions(training.data.X[:, column])]
    targets, weights = training.once(centred_targets), training.row_weights
    noise, n_repeats = _noise(leaves, targets, weights, len(codes))

    def of_leaves(rows: np.ndarray | slice) -> _Estimates:
        return _pooled(leaves[rows], targets[rows], weights[rows] / noise, len(codes))

    # One set of variances serves all folds, so that their effects are on one scale.
    from_all_rows = of_leaves(slice(None))
    variances = _variances(tree, from_all_rows, n_repeats)
    by_depth = _effects(tree, from_all_rows, variances)

    def fit_and_answer(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return _effects(tree, of_leaves(train), variances)[-1][leaves[test]]

    depths = [
        PrefixEffects(depth.prefixes[depth.is_shared, None].view(np.uint8), effects[depth.is_shared])
        for depth, effects, variance in zip(tree, by_depth, variances, strict=True)
        if variance and depth.is_shared.any()
    ]
    fitted = CodeEffects(column, n_digits, targets.shape[1], depths)
    return fitted, held_out_effects(training, fit_and_answer)


def _n_digits(texts: Texts) -> int:
    is_number = np.strings.isdigit(texts.codes)
    return int(np.strings.str_len(texts.codes[is_number]).max()) if is_number.mean() > 0.5 else 0


def _padded(codes: np.ndarray, n_digits: int) -> np.ndarray:
    """Whole numbers get their leading zeros back, which a spreadsheet drops."""
    if not (n_digits and len(codes)):
        return codes
    return np.where(np.strings.isdigit(codes), np.strings.zfill(codes, n_digits), codes)


def _tree(codes: np.ndarray, is_shared: Callable[[np.ndarray], np.ndarray]) -> list[_Depth]:
    """The tree of sorted, distinct codes. Each depth has at least twice the nodes of the one above."""
    depths = []
    above = np.zeros(len(codes), int)  # [code]: its node
    whole = codes.itemsize + 1  # One byte more, so that a new and longer code does not pass for a known one.
    for length in range(1, whole + 1):
        prefixes = codes.astype(f"S{length}")
        is_first = np.append(True, prefixes[1:] != prefixes[:-1])
        if length == whole or 2 * (above[-1] + 1) <= is_first.sum() <= len(codes) / 2:
            nodes = is_first.cumsum() - 1
            depths.append(_Depth(prefixes[is_first], above[is_first], is_shared(nodes)))
            above = nodes
    return depths


def _pooled(nodes: np.ndarray, values: np.ndarray, precisions: np.ndarray, n_nodes: int) -> _Estimates:
    """Each node's mean of the values that belong to it, weighted by their precisions."""
    total = np.bincount(nodes, precisions, n_nodes)
    sums = np.transpose([np.bincount(nodes, precisions * effect, n_nodes) for effect in values.T])
    return _Estimates(sums / np.where(total > 0, total, 1)[:, None], total)


def _noise(leaves: np.ndarray, targets: np.ndarray, weights: np.ndarray, n_leaves: int) -> tuple[float, int]:
    """The variance of the targets within a code, and its degrees of freedom."""
    means, sizes = _pooled(leaves, targets, weights, n_leaves)
    within = weights @ ((targets - means[leaves]) ** 2).sum(axis=1)
    overall = weights @ (targets**2).sum(axis=1) / len(leaves)
    n_repeats = len(leaves) - int(np.count_nonzero(sizes)) + _PRIOR_ROWS
    return (within + _PRIOR_ROWS * overall) / n_repeats or 1.0, n_repeats


def _of_parents(depth: _Depth, own: _Estimates, variance: float) -> _Estimates:
    """What some nodes say of their parents, if siblings truly differ by this variance."""
    precisions = own.precisions / (1 + own.precisions * variance)
    return _pooled(depth.parents, own.means, precisions, depth.parents[-1] + 1)


def _variances(tree: Sequence[_Depth], own: _Estimates, n_repeats: int) -> list[float]:
    """[depth]: how much siblings truly differ, by DerSimonian and Laird's method of moments."""
    variances: list[float] = []
    for depth in reversed(tree):
        parents = _of_parents(depth, own, 0.0)
        spread = own.precisions @ ((own.means - parents.means[depth.parents]) ** 2).sum(axis=1)
        by_chance = np.count_nonzero(own.precisions) - np.count_nonzero(parents.precisions)
        error = np.sqrt(2 * by_chance * (1 + by_chance / n_repeats))
        variance = 0.0
        if by_chance and spread > by_chance + _STANDARD_ERRORS * error:
            shares = own.precisions / np.maximum(parents.precisions[depth.parents], 1e-300)
            variance = float((spread - by_chance) / (own.precisions @ (1 - shares)))
        variances.insert(0, variance)
        own = _of_parents(depth, own, variance)
    return variances


def _effects(tree: Sequence[_Depth], leaves: _Estimates, variances: Sequence[float]) -> list[np.ndarray]:
    """For each depth, its nodes' effects. A node that is not shared has its parent's."""
    estimates = [leaves]
    for depth, variance in zip(tree[:0:-1], variances[:0:-1], strict=True):
        estimates.insert(0, _of_parents(depth, estimates[0], variance))

    by_depth = [np.zeros((1, leaves.means.shape[1]))]  # the root's
    for depth, own, variance in zip(tree, estimates, variances, strict=True):
        inherited = by_depth[-1][depth.parents]
        trust = depth.is_shared * own.precisions * variance / (1 + own.precisions * variance)
        by_depth.append(inherited + trust[:, None] * (own.means - inherited))
    return by_depth[1:]
