"""The decision rule, on bare arrays. Row = predicted, column = actual."""

import numpy as np

TIE = 1e-9  # Relative. Without it, rounding would settle ties in place of the order of the classes.


def regrets(costs: np.ndarray) -> np.ndarray:
    """What each entry costs above the best for its true class. It decides as `costs` does."""
    return costs - costs.min(axis=-2, keepdims=True)


def cheapest(probabilities: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Each row's decision of least expected cost, the first on a tie. `costs` may be a stack."""
    expected = regrets(costs) @ probabilities.T
    tied = expected <= expected.min(axis=-2, keepdims=True) * (1 + TIE)
    # argmax would do, but it is several times slower along so short an axis.
    n_classes = costs.shape[-1]
    countdown = np.arange(n_classes, 0, -1, dtype=np.min_scalar_type(n_classes))
    return n_classes - (tied * countdown[:, None]).max(axis=-2)


def likeliest(probabilities: np.ndarray) -> np.ndarray:
    """Each row's most probable class, the first on a tie."""
    return (probabilities >= probabilities.max(axis=1, keepdims=True) * (1 - TIE)).argmax(axis=1)
