"""The estimate of the time that a comparison has left."""

from costbench.cli.compare import FoldClock


def test_the_first_fold_gives_an_estimate():
    now = iter([0, 30, 30]).__next__
    clock = FoldClock(10, at_once=2, clock=now)
    assert clock.advance() == "Fold 1 of 10 done; about 4 min left."  # four more rounds, and three to finish
