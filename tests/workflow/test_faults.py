"""Each of these ends with the tables of an undisturbed run."""

import hashlib
import os
import resource
import shutil
import signal
import socket
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from support import Study, write

# Python imports sitecustomize before it runs a step, and so does the fork server.
AT_START = """
import os
import resource
import socket
import sys

def at_start():
    if sys.orig_argv[3:5] == ["costbench.workflow", {step!r}]:
        act()

at_start()
os.register_at_fork(after_in_child=at_start)
"""
# The job stops itself and tells the test, so it can neither be missed nor end too soon. The connection then
# stays open until the job exits.
GATE = f"""
def act():
    global connection
    connection = socket.socket()
    connection.settimeout({{timeout}})
    try:
        connection.connect({{address!r}})
        connection.recv(1)
    except ConnectionError:  # Only the step's first job is held.
        pass
    except KeyboardInterrupt:  # Python would ignore it just after a fork.
        os._exit(130)
{AT_START}"""
SMALL_FILES = f"""
def act():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
{AT_START}"""


class HeldRun:
    """A run of Snakemake in which the first job of one step waits at its start until it is released."""

    def __init__(self, study, step, flags, folder, cleanup):
        self.log = folder / "snakemake.log"  # A pipe that nobody reads could fill up and block Snakemake.
        with socket.create_server(("127.0.0.1", 0)) as gate, self.log.open("w") as log:
            source = GATE.format(step=step, address=gate.getsockname(), timeout=Study.TIMEOUT)
            write(folder / "sitecustomize.py", source)
            search_path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
            self.snakemake = study.start(
                "tables",
                *flags,
                stdout=log,
                env=os.environ | {"PYTHONPATH": search_path},
                preexec_fn=obey_ctrl_c,
            )
            cleanup.callback(Study.stop, self.snakemake)
            self.job = cleanup.enter_context(self._accept_job(gate, step))
        self.job.settimeout(Study.TIMEOUT)

    def _accept_job(self, gate, step):
        gate.settimeout(0.2)
        deadline = time.monotonic() + Study.TIMEOUT
        while self.snakemake.poll() is None and time.monotonic() < deadline:
            with suppress(TimeoutError):
                return gate.accept()[0]
        pytest.fail(f"No {step} job started.\n{self.log.read_text()}")

    def release_job(self):
        self.job.shutdown(socket.SHUT_WR)

    def wait_for_job(self):
        assert self.job.recv(1) == b""

    def exit_status(self):
        return self.snakemake.wait(Study.TIMEOUT)


def obey_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A test run in the background would pass on "ignore".


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("undisturbed"))
    study.make_tables()
    return study


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study")


@pytest.fixture
def run_until(study, tmp_path):
    """Starts the study, and returns once a job of the given step is held. No process outlives the test."""
    with ExitStack() as cleanup:

        def start(step, *flags):
            return HeldRun(study, step, flags, Path(tempfile.mkdtemp(dir=tmp_path)), cleanup)

        yield start


@pytest.mark.slow
def test_cores_packing_forking_and_order_change_nothing(study, undisturbed):
    study.settings |= {"folds_per_job": 2}
    for key in ("datasets", "methods", "cost_models"):
        study.settings[key] = study.settings[key][::-1]
    study.make_tables(cores=2, env=os.environ | {"COSTBENCH_FORK": "0"})
    assert study.tables() == undisturbed.tables()


@pytest.mark.slow
def test_additions_change_no_earlier_number_and_going_back_mixes_nothing(study, undisturbed):
    shutil.copytree(undisturbed.folder, study.folder, dirs_exist_ok=True)
    original = study.settings
    study.settings = original | {"matrices": 6, "methods": [*original["methods"], "weighting"]}
    study.settings["datasets"] = ["extra", *original["datasets"]]
    study.make_tables()
    before, after = (set(s.tables()["costs.csv"].splitlines()) for s in (undisturbed, study))
    assert before < after
    assert len(after) == 1 + 3 * 2 * 6 * 4

    shutil.rmtree(study.folder / ".snakemake")  # Even without Snakemake's own record of the settings.
    study.settings = original
    study.make_tables()
    assert study.tables() == undisturbed.tables()


@pytest.mark.slow
def test_interruptions_at_several_points(study, undisturbed, run_until):
    killed = []  # Each of these leaves its held job behind as an orphan.
    for step, how in (("prepare", "kill"), ("train", "kill"), ("score", "ctrl-c"), ("aggregate", "kill")):
        run = run_until(step, "--nolock")
        if how == "ctrl-c":
            os.killpg(run.snakemake.pid, signal.SIGINT)
            run.wait_for_job()
        else:
            run.snakemake.kill()
            killed.append(run)
        assert run.exit_status() != 0

    rerun = run_until("aggregate", "--nolock")
    for run in (rerun, *killed):  # They all write at once.
        run.release_job()
    assert rerun.exit_status() == 0, rerun.log.read_text()
    for run in killed:
        run.wait_for_job()
    assert study.tables() == undisturbed.tables()


@pytest.mark.slow
def test_a_killed_run_needs_one_unlock(study, undisturbed, run_until):
    Study.stop(run_until("train").snakemake)
    assert "--unlock" in study.make_tables(succeeds=False)
    study.run("--unlock")
    study.make_tables()
    assert study.tables() == undisturbed.tables()


@pytest.mark.slow
def test_a_failed_write(study, undisturbed):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    assert "File too large" in study.make_tables(succeeds=False, preexec_fn=small_files_only)
    assert not list(study.folder.glob("results/**/.partial-*"))
    study.make_tables()
    assert study.tables() == undisturbed.tables()


@pytest.mark.slow
@pytest.mark.parametrize("step", ["tabulate", "aggregate", "export_matrices"])
def test_a_failed_write_keeps_every_earlier_table(study, undisturbed, tmp_path, step):
    def tables():
        results = study.folder / "results"
        paths = [*results.glob("*.*"), *results.glob("matrices/*/*"), results / "work/index.json"]
        return {path: path.read_bytes() for path in paths}

    shutil.copytree(undisturbed.folder, study.folder, dirs_exist_ok=True)
    before = tables()
    study.settings |= {"datasets": ["two"], "matrices": 5}
    write(tmp_path / "limit/sitecustomize.py", SMALL_FILES.format(step=step))
    search_path = os.pathsep.join(filter(None, [str(tmp_path / "limit"), os.environ.get("PYTHONPATH")]))
    output = study.make_tables(succeeds=False, env=os.environ | {"PYTHONPATH": search_path})
    assert f"Error in rule {step}" in output
    assert tables() == before

    study.make_tables()
    assert set(study.table("costs")["matrix"]) == set(range(5))
    assert study.table("datasets")["dataset"].tolist() == ["two"]
    assert not list(study.folder.glob("results/matrices/three/*"))
    assert "Nothing to be done" in study.make_tables()


@pytest.mark.slow
def test_a_deleted_table_is_made_again_without_training(study, undisturbed):
    shutil.copytree(undisturbed.folder, study.folder, dirs_exist_ok=True)
    (study.folder / "results/datasets.csv").unlink()
    assert "rule train" not in study.make_tables()
    assert study.tables() == undisturbed.tables()


@pytest.mark.slow
def test_a_study_does_not_start_in_the_folder_of_a_compare(study):
    summary = write(study.folder / "results/summary.csv", "method,cost,ci_low,ci_high\n")
    assert "summary.csv: the study would overwrite" in study.make_tables(succeeds=False)
    assert list(summary.parent.iterdir()) == [summary]


@pytest.mark.slow
def test_a_truncated_download_and_then_a_live_mirror(study, undisturbed, tmp_path):
    content = (study.folder / "two.csv").read_bytes()
    # The port is one that this test holds, and on which nothing listens.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/two.csv"
        checksum = hashlib.sha256(content).hexdigest()
        study.settings["custom_datasets"]["two"] = {"url": url, "sha256": checksum, "target": "label"}
        mirrored = write(tmp_path / "mirror/two.csv", content[:-40])
        places = {"COSTBENCH_MIRROR": str(mirrored.parent), "COSTBENCH_CACHE": str(tmp_path / "cache")}
        environment = os.environ | places | {"no_proxy": "127.0.0.1"}
        assert "Could not get the data set 'two'" in study.make_tables(succeeds=False, env=environment)
        mirrored.write_bytes(content)
        study.make_tables(env=environment)
    assert study.tables() == undisturbed.tables()
