"""The time that `costbench run` says is left, and how often it says so."""

import sys

import pytest

from costbench.cli.progress import Milestones, Progress


class Run:
    """A made-up run, on a clock that the test moves."""

    def __init__(self, **counts):
        self.now = 0
        self.progress = Progress(lambda: self.now)
        self.progress.expect(counts)

    def side_by_side(self, rule, seconds, *jobs):
        for job in jobs:
            self.progress.start(job, rule)
        self.now += seconds
        for job in jobs:
            self.progress.finish(job)


def test_the_time_left_waits_for_long_jobs_and_counts_the_drawing():
    run = Run(prepare=20, train=10, draw_a=1, draw_b=1, draw_c=1)
    for job in range(0, 20, 2):
        run.side_by_side("prepare", 1, job, job + 1)
    assert run.progress.summary() == "20 of 33 jobs done in 10 s"
    run.side_by_side("train", 100, 20, 21)
    assert run.progress.seconds_left() is None
    run.side_by_side("train", 100, 22, 23)
    assert run.progress.seconds_left() == 3 * 100 + 15
    assert run.progress.summary() == "24 of 33 jobs done in 4 min, about 5 min left"


def test_a_job_that_overruns_raises_the_time_left():
    run = Run(train=4)
    run.side_by_side("train", 10, 1, 2, 3)
    run.progress.start(4, "train")
    run.now += 4
    assert run.progress.seconds_left() == 6
    run.now += 596
    assert run.progress.seconds_left() == 300


def test_no_time_is_given_for_a_long_job_that_is_like_no_other():
    run = Run(bag_synthetic_domains=1, prepare=1, draw_a=1)
    run.progress.start(1, "bag_synthetic_domains")
    run.side_by_side("prepare", 60, 2)
    assert run.progress.seconds_left() is None
    run.progress.finish(1)
    assert run.progress.seconds_left() == 10


def test_no_time_is_given_after_a_failure_unless_the_job_is_tried_again():
    run = Run(score=2)
    run.side_by_side("score", 20, 1)
    run.progress.start(2, "score")
    run.progress.fail(2)
    assert run.progress.seconds_left() is None
    run.progress.start(2, "score")
    assert run.progress.seconds_left() == 20


@pytest.mark.parametrize(("n_jobs", "seconds"), [(200, 1), (1000, 30), (2, 10_000)])
def test_a_pipe_gets_a_few_short_lines_however_long_the_run(n_jobs, seconds, capsys):
    run = Run(train=n_jobs)
    milestones = Milestones(run.progress, sys.stderr)
    for job in range(n_jobs):
        run.progress.start(job, "train")
        for _ in range(seconds):
            run.now += 1
            milestones.update()
        run.progress.finish(job)
    lines = capsys.readouterr().err.splitlines()
    assert 9 <= len(lines) <= 20
    assert max(map(len, lines)) < 80
