"""What fitted trees need before, or in place of, their kernels. This module does not import numba."""

import sys

import numpy as np

TOLERANCE = 1e-6
FEW_ROWS = 20


def skips_kernels(n_rows: int) -> bool:
    """Whether numpy should answer so many rows. Its answers are the kernels' own, to the last digit.

    Importing numba takes as long as all the rest of `predict`, and on a new machine it must compile too.
    Once it is there, the kernels are the faster for any number of rows.
    """
    return n_rows <= FEW_ROWS and "costbench.trees.compiled" not in sys.modules


def as_arguments(*arrays: np.ndarray) -> list[np.ndarray]:
    """The arrays, contiguous and writable. A kernel would be compiled again for any other kind."""
    return [array if array.flags.carray else array.copy() for array in arrays]
