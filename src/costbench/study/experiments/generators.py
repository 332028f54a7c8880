"""Ready-made generators of cost matrices. Each is also an example of one's own.

A generator takes the class names, their shares of the rows and a numpy Generator. It returns one matrix
whose rows are the predicted classes and whose columns are the actual ones, both in the order of `classes`.
"""

from collections.abc import Sequence

import numpy as np

from costbench.common.errors import InputError, listing
from costbench.common.names import positions


def log_uniform(
    classes: Sequence[str],
    frequencies: np.ndarray,
    rng: np.random.Generator,
    low: float = 1,
    high: float = 1000,
) -> np.ndarray:
    """Each mistake's cost is as likely to lie between 1 and 10 as between 100 and 1,000."""
    if not 0 < low <= high:
        raise InputError(f"log_uniform needs 0 < low <= high, not {low} and {high}.")
    matrix = np.exp(rng.uniform(np.log(low), np.log(high), size=(len(classes), len(classes))))
    np.fill_diagonal(matrix, 0)
    return matrix


def ting(
    classes: Sequence[str], frequencies: np.ndarray, rng: np.random.Generator, high: float = 10
) -> np.ndarray:
    """Class-dependent costs, after Ting (2002): missing a class costs the same whatever is predicted.

    One class costs 1 to miss, and each of the others between 1 and `high`.
    """
    if high < 1:
        raise InputError(f"ting needs a high of at least 1, not {high}.")
    missed = rng.uniform(1, high, size=len(classes))
    missed[rng.integers(len(classes))] = 1
    return (1 - np.eye(len(classes))) * missed


def ordinal(
    classes: Sequence[str],
    frequencies: np.ndarray,
    rng: np.random.Generator,
    order: Sequence[object] = (),
    power: float = 1,
) -> np.ndarray:
    """For classes on a scale: a mistake costs the number of steps that it is off, to the `power`.

    That is times a price between 1 and 10, of which one is drawn for too high and one for too low.
    `order` lists the classes from low to high. Classes that are numbers need none.
    """
    ranks = _ranks(classes, order)
    too_high_by = ranks[:, None] - ranks
    price_of_high, price_of_low = rng.uniform(1, 10, size=2)
    matrix = np.where(too_high_by > 0, price_of_high, price_of_low) * np.abs(too_high_by) ** power
    np.fill_diagonal(matrix, 0)
    return matrix


def _ranks(classes: Sequence[str], order: Sequence[object]) -> np.ndarray:
    """Each class's place on the scale, from 0."""
    places = positions(classes, order)
    if min(places) >= 0:
        return np.argsort(np.argsort(places))
    try:
        return np.argsort(np.argsort([float(name) for name in classes]))
    except ValueError:
        if len(classes) == 2:  # Either order gives the same kind of matrix.
            return np.arange(2)
        raise InputError(
            f"ordinal does not know the order of {listing(classes)}. List them all, from low to high, "
            "in params: {order: [...]}."
        ) from None


GENERATORS = {
    function.__name__: f"{__name__}.{function.__name__}" for function in (log_uniform, ting, ordinal)
}
