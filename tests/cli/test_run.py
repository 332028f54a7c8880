"""costbench run: what it shows of made-up output, its time left, and a few real runs."""

import os
import select
import signal
import subprocess
import sys

import pytest
from support import Study, write

from costbench.cli.progress import Milestones
from costbench.workflow.runner.progress import Progress
from costbench.workflow.runner.transcript import Transcript

TIME = "[Sat Dec  5 11:16:52 2026]"
COMMAND = [sys.executable, "-c", "import sys, costbench.cli.main as m; sys.exit(m.main())", "run"]


class Run:
    """Snakemake's words for a made-up run, on a clock that the test moves."""

    def __init__(self, **counts):
        self.now = 0
        self.progress = Progress(lambda: self.now)
        self.transcript = Transcript(self.progress)
        self.shown = []
        rows = "".join(f"{rule}    {count}\n" for rule, count in counts.items())
        self.prints(
            "Building DAG of jobs...\nJob stats:\njob    count\n-----  -----\n"
            f"{rows}total    {sum(counts.values())}\n\nSelect jobs to execute..."
        )

    def prints(self, text):
        for line in text.split("\n"):
            self.shown += self.transcript.read_stderr(line)

    def start(self, job, rule):
        self.prints(f"Execute 1 jobs...\n\n{TIME}\nlocalrule {rule}:\n    output: a\n    jobid: {job}")

    def finish(self, job):
        self.prints(f"{TIME}\nFinished jobid: {job} (Rule: any)\n1 of 9 steps (11%) done")

    def side_by_side(self, rule, seconds, *jobs):
        for job in jobs:
            self.start(job, rule)
        self.now += seconds
        for job in jobs:
            self.finish(job)


def test_routine_is_hidden_and_anything_else_is_shown():
    run = Run(prepare=2)
    run.start(1, "prepare")
    run.prints("Warning: 3 rows have no class.\nWarning: 3 rows have no class.")
    run.prints("    resources: tmpdir=/tmpWarning: written at the same moment")
    run.prints("Words of a later Snakemake:\n    with details")
    run.finish(1)
    run.prints("The study is not finished.\nComplete log(s): a.log\nElapsed time: 0:00:01")
    assert run.shown == [
        "Warning: 3 rows have no class.",
        "Warning: written at the same moment",
        "Words of a later Snakemake:",
        "    with details",
        "The study is not finished.",
    ]
    assert run.progress.summary().startswith("1 of 2 jobs done")


def test_a_failed_group_is_shown_whole_and_the_jobs_in_its_log_are_not_counted():
    run = Run(prepare=1, train=1)
    run.prints(f"{TIME} Group job small (jobs in lexicogr. order):\n\n    {TIME}\n    rule train:")
    run.prints("        jobid: 2\nSubmitted group job 1-a with external jobid '101'.")
    inner = "Logfile train.log:\n=====\nError: no such class\n=====\nFinished jobid: 1 (Rule: prepare)"
    failure = f"    jobs:\n        rule train:\n            jobid: 2\nLogfile 1.log:\n===\n{inner}\n\n==="
    run.prints(f"{TIME}\n{failure}\nSelect jobs to execute...")
    assert run.shown == failure.split("\n")
    assert run.progress.done == 0
    run.prints(f"    {TIME}\n    Error in rule train:\n        jobid: 2")
    assert run.shown[-2:] == ["    Error in rule train:", "        jobid: 2"]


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
    run.start(4, "train")
    run.now += 4
    assert run.progress.seconds_left() == 6
    run.now += 596
    assert run.progress.seconds_left() == 300


def test_no_time_is_given_for_a_long_job_that_is_like_no_other():
    run = Run(bag_synthetic_domains=1, prepare=1, draw_a=1)
    run.start(1, "bag_synthetic_domains")
    run.side_by_side("prepare", 60, 2)
    assert run.progress.seconds_left() is None
    run.finish(1)
    assert run.progress.seconds_left() == 10


def test_no_time_is_given_after_a_failure_unless_the_job_is_tried_again():
    run = Run(score=2)
    run.side_by_side("score", 20, 1)
    run.start(2, "score")
    run.prints(f"{TIME}\nError in rule score:\n    jobid: 2")
    assert run.progress.seconds_left() is None
    run.prints("Trying to restart job 2.")
    assert run.progress.seconds_left() == 20


@pytest.mark.parametrize(("n_jobs", "seconds"), [(200, 1), (1000, 30), (2, 10_000)])
def test_a_pipe_gets_a_few_short_lines_however_long_the_run(n_jobs, seconds, capsys):
    run = Run(train=n_jobs)
    milestones = Milestones(run.progress)
    for job in range(n_jobs):
        run.start(job, "train")
        for _ in range(seconds):
            run.now += 1
            milestones.update()
        run.finish(job)
    lines = capsys.readouterr().err.splitlines()
    assert 9 <= len(lines) <= 20
    assert max(map(len, lines)) < 80


SNAKEFILE = """
onsuccess:
    print("The findings are in here.")

rule good:
    output: "good"
    shell: "echo chatter; echo 'Warning: few rows' >&2; touch {output}"

rule bad:
    output: "bad"
    log: "bad.log"
    shell: "cat trouble > {log}; exit 2"

rule endless:
    output: "endless"
    shell: "exec > pipe; echo started; exec sleep 1000"

localrules: absent
"""
TROUBLE = 'Traceback (most recent call last):\n  File "method.py", line 1\n\nError: no such class\n'


@pytest.fixture
def costbench_run(tmp_path):
    write(tmp_path / "Snakefile", SNAKEFILE)
    write(tmp_path / "trouble", TROUBLE)

    def run(*arguments):
        command = [*COMMAND, "--cores", "1", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=Study.TIMEOUT)

    return run


def test_a_real_run_shows_warnings_and_a_whole_failure_and_logs_the_rest(costbench_run, tmp_path):
    result = costbench_run("good", "bad", "--keep-going", "--show-failed-logs")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("localrules directive specifies")  # Snakemake's own warning
    for text in ("\nWarning: few rows\n", "\nError in rule bad:\n", TROUBLE):
        assert text in result.stderr
    log = (tmp_path / result.stderr.split()[-1]).read_text()
    for text in ("chatter", "Building DAG", "rule good", "Finished jobid"):
        assert text in log
        assert text not in result.stderr

    write(tmp_path / "Snakefile", SNAKEFILE.replace("localrules: absent", ""))
    result = costbench_run("good")
    assert result.returncode == 0
    assert [line[:18] for line in result.stderr.splitlines()] == ["Nothing to be done"]


def test_a_dry_run_is_passed_on(costbench_run):
    result = costbench_run("-np")
    assert result.returncode == 0
    assert "Job stats:" in result.stdout
    assert "rule good:\n    output: good\n" in result.stdout


def test_a_mistake_in_the_config_is_one_line(costbench_run, tmp_path):
    write(tmp_path / "Snakefile", "import sys\nprint('Error: no such key', file=sys.stderr)\nsys.exit(2)")
    result = costbench_run()
    assert (result.returncode, result.stderr) == (2, "Error: no such key\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_jobs_and_unlocks_the_folder(tmp_path, number):
    write(tmp_path / "Snakefile", SNAKEFILE)
    os.mkfifo(tmp_path / "pipe")
    job = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with subprocess.Popen([*COMMAND, "-c1", "endless"], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        has_started = select.select([job], [], [], Study.TIMEOUT)[0]
        locks = list(tmp_path.glob(".snakemake/**/*.lock"))
        process.send_signal(number)
        shown = process.communicate(timeout=Study.TIMEOUT)[1].decode()
    assert has_started
    assert process.returncode == 128 + number
    assert shown.splitlines()[-1].startswith("Stopping.")
    assert [os.read(job, 99), os.read(job, 99)] == [b"started\n", b""]  # The pipe has no writer left.
    assert locks
    assert not any(lock.exists() for lock in locks)
    os.close(job)
