"""The kernels' own kind of array, against numpy's."""

import gc

import numba
import numpy as np
import pytest
from numba.core.caching import NullCache

from costbench.trees.compiled import filling_kernel
from costbench.trees.memory import clear, copy, take, views


def uncached(function):
    compiled = filling_kernel(function)
    compiled._cache = NullCache()
    return compiled


def test_views_are_indexed_sliced_and_filled_as_arrays_are():
    def shuffle(arrays):
        cube, flags, memory = views(arrays)
        spare = take(memory, (2, 4), cube)
        copy(cube[1, 2], spare[1])
        clear(cube[1][1:])
        copy(spare[1][1:99], cube[0][2:][0])
        flags[1] = not flags[0]
        return cube[0, 1, 3] + 100 * len(cube[0, 0][:3]) + 1000 * spare.shape[1]

    cube, flags = np.arange(24, dtype=np.int16).reshape(2, 3, 4), np.zeros(3, bool)
    expected, memory = cube.copy(), np.zeros(20, np.int64)
    expected[0, 2, :3], expected[1, 1:] = cube[1, 2, 1:], 0
    assert uncached(shuffle)((cube, flags, memory)) == 4307
    np.testing.assert_array_equal(cube, expected)
    assert flags.tolist() == [False, True, False]
    assert 2 <= memory[0] < len(memory)


def test_what_a_view_would_get_wrong_is_refused():
    def last(arrays):
        (line,) = views(arrays)
        return line[-1]

    resolver = numba.types.BaseFunction.get_call_type
    with pytest.raises(numba.TypingError, match="negative"):
        uncached(last)((np.arange(4),))
    with pytest.raises(numba.TypingError, match="contiguous"):
        uncached(last)((np.arange(4)[::2],))
    # Even a failed compilation leaves the process as it found it.
    assert gc.isenabled()
    assert numba.types.BaseFunction.get_call_type is resolver
