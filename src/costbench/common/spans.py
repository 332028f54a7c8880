"""Arrays that hold lists of unequal lengths, end to end."""

import numpy as np


def spans(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each position in some spans, in order: which span it is in, and the position itself.

    For spans that start at 7 and 2, with sizes 2 and 1, those are [0, 0, 1] and [7, 8, 2].
    """
    sizes = sizes.astype(np.int64)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    shifts = starts - (sizes.cumsum() - sizes)
    return owners, np.arange(len(owners)) + shifts[owners]
