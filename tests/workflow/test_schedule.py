"""The benchmark's prediction of a study's time on more cores, on cases that are worked by hand."""

import pytest

from benchmarks.schedule import Job, predicted_seconds

NONE = frozenset()
# One job, three that need it, and one that needs those. The run also had 2 s before and after its jobs.
DIAMOND = [
    Job("a", 1, NONE),
    *(Job("b", seconds, frozenset({0})) for seconds in (4, 3, 2)),
    Job("c", 1, frozenset({1, 2, 3})),
]


@pytest.mark.parametrize(("cores", "seconds"), [(1, 13), (2, 9), (8, 8)])
def test_jobs_wait_for_their_inputs_and_for_a_core(cores, seconds):
    assert predicted_seconds(DIAMOND, 13, {}, cores) == seconds


def test_all_of_a_step_s_jobs_wait_for_its_loading():
    # The first b's 4 s are 2 of loading and 2 of work. So the second ends at 1 + 2 + 3.
    assert predicted_seconds(DIAMOND, 13, {"b": 2}, 8) == 9


def test_snakemake_sees_to_one_job_at_a_time():
    assert predicted_seconds([Job("a", 1, NONE, bookkeeping=1)] * 4, 8, {}, 4) == 5
