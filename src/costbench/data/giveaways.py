"""Predictors that give the answer away, as a column does that is filled in once the outcome is known."""

from collections.abc import Iterator

import numpy as np

from costbench.data.dataset import Dataset

NEARLY_ALL = 0.9  # of the errors of always guessing the commonest class
_FEWEST_ERRORS = 5
_FEWEST_MARKED = 20
_SAMPLE = 50_000  # rows


def giveaway_warnings(data: Dataset) -> Iterator[str]:
    """A sentence for each column that tells the class all by itself."""
    rows = np.random.default_rng(0).permutation(len(data.y))[:_SAMPLE]
    y = data.y[rows]
    for position, column in enumerate(data.columns):
        values = data.X[rows, position]
        is_nominal = column.levels is not None
        evidence = _predicts_alone(values, y, is_nominal) or _marks_a_class(values, y, data.classes)
        if evidence:
            yield (
                f"Column {column.name!r} may give the answer away: {evidence}. If it is not known when the "
                "decision is made, the saving will not come. In that case, drop it."
            )


def _predicts_alone(values: np.ndarray, y: np.ndarray, is_nominal: bool) -> str | None:
    """By the commonest class of each level or range."""
    guessing_errors = len(y) - np.bincount(y).max()
    cells = np.unique(values if is_nominal else _ranges(values, y), return_inverse=True)[1]
    counts = np.zeros((cells.max() + 1, y.max() + 1), int)
    np.add.at(counts, (cells, y), 1)
    errors = len(y) - counts.max(axis=1).sum()
    # A cell of one row is right by construction, so it is no evidence.
    lone = int((counts.sum(axis=1) == 1).sum())
    unproven = lone if is_nominal else max(lone - 2 * counts.shape[1], 0)
    if guessing_errors < _FEWEST_ERRORS or errors + unproven > (1 - NEARLY_ALL) * guessing_errors + 1e-9:
        return None
    return f"alone it tells the outcome of {np.floor(1000 * (1 - errors / len(y))) / 1000:.1%} of the rows"


def _ranges(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Numbered ranges, cut where each class begins and ends. Gaps and the commonest value stand apart."""
    is_known = ~np.isnan(values)
    cuts = []
    for label in np.unique(y[is_known]):
        own = values[is_known & (y == label)]
        cuts.append(np.nextafter(np.quantile(own, 0.01, method="lower"), -np.inf))
        cuts.append(np.quantile(own, 0.99, method="higher"))
    ranges = np.searchsorted(np.unique(cuts), values)
    is_usual = _is_usual(values)
    if is_usual.mean() > 0.1:
        ranges[is_usual] = -2
    return np.where(is_known, ranges, -1)


def _marks_a_class(values: np.ndarray, y: np.ndarray, classes: tuple[str, ...]) -> str | None:
    """A column that is mostly empty or 0, and is anything else only for a rarer class."""
    marked = y[~_is_usual(values)]
    if len(classes) > 2 or len(marked) < _FEWEST_MARKED:
        return None
    rarer = np.bincount(y).argmin()
    coverage = (marked == rarer).sum() / (y == rarer).sum()
    if (marked == rarer).mean() < 0.99 or coverage < 0.5:
        return None
    return (
        f"it departs from its usual value only for {classes[rarer]!r}, and does so in {coverage:.0%} of those"
    )


def _is_usual(values: np.ndarray) -> np.ndarray:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return codes == counts.argmax()
