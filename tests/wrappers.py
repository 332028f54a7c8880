"""The three wrappers and some small data, for the tests of what a base learner may be."""

from functools import partial

import numpy as np
import pytest

from costbench import BagCost, MetaCost, MinimumExpectedCost

BAG = partial(BagCost, n_estimators=3, random_state=0)
META = partial(MetaCost, n_estimators=3, random_state=0)
each_wrapper = pytest.mark.parametrize("wrap", [MinimumExpectedCost, BAG, META], ids=["one", "bag", "meta"])
each_bagger = pytest.mark.parametrize("wrap", [BAG, META], ids=["bag", "meta"])


def blank(counts):
    """Rows that say nothing, with so many of each label."""
    y = np.repeat(list(counts), list(counts.values()))
    return np.zeros((len(y), 1)), y


def apart(counts):
    """Rows whose one column is the label's position in `counts`."""
    positions = np.repeat(np.arange(len(counts)), list(counts.values()))
    return positions[:, None].astype(float), np.array(list(counts))[positions]
