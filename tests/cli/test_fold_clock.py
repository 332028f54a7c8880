"""The estimate of the time that a comparison has left."""

from costbench.analyst.compare.folds import Step
from costbench.cli.fold_progress import FoldClock


def test_later_periods_take_longer_and_compiling_gives_no_estimate():
    clock = FoldClock([100, 200, 300], afterwards=500, n_methods=2, at_once=1)
    assert clock.advance(Step(0, "quick", 60), has_compiled=True) is None
    assert clock.advance(Step(0, "slow", 4), has_compiled=True).startswith("Fold 1 of 3 done. The time went")
    clock.advance(Step(1, "quick", 2))
    assert (
        clock.advance(Step(1, "slow", 8), has_compiled=True) == "Fold 2 of 3 done; about 37 s left."
    )  # 15 + 20 + 1.5


def test_a_test_file_shows_each_method():
    clock = FoldClock([100], afterwards=200, n_methods=2, at_once=4)
    assert clock.advance(Step(0, "quick", 1)) == "Method 1 of 2 done: quick."
    assert clock.advance(Step(0, "slow", 5)).endswith("writing the report: about 12 s.")
