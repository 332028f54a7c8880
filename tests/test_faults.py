"""Each of these ends with the tables of an undisturbed run."""

import hashlib
import os
import resource
import shutil
import signal
import socket
import time
from contextlib import suppress

import psutil
import pytest
from support import Study, write


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("undisturbed"))
    study.make_tables()
    return study


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study")


def wait_for_job(snakemake, step):
    """The Python process of a step, stopped in its tracks."""
    while snakemake.poll() is None:
        for child in psutil.Process(snakemake.pid).children(recursive=True):
            with suppress(psutil.Error):
                if child.cmdline()[3:5] == ["costbench.workflow", step]:
                    child.suspend()
                    return child
        time.sleep(0.005)
    pytest.fail(snakemake.stdout.read())


def as_in_a_terminal():
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A test run in the background would pass on "ignore".


def test_cores_packing_and_order_change_nothing(study, undisturbed):
    study.settings |= {"folds_per_job": 2}
    for key in ("datasets", "methods", "cost_models"):
        study.settings[key] = study.settings[key][::-1]
    study.make_tables(cores=2)
    assert study.tables() == undisturbed.tables()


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
    study.run("record_run", "results/costs.csv")
    assert study.tables() == undisturbed.tables()


def test_interruptions_at_several_points(study, undisturbed):
    orphans = []
    try:
        for step, how in (("prepare", "kill"), ("train", "kill"), ("score", "ctrl-c"), ("aggregate", "kill")):
            snakemake = study.start("results/costs.csv", "--nolock", preexec_fn=as_in_a_terminal)
            job = wait_for_job(snakemake, step)
            if how == "ctrl-c":
                os.killpg(snakemake.pid, signal.SIGINT)
                job.resume()
            else:
                orphans.append(job)
                snakemake.kill()
            assert snakemake.wait() != 0
        rerun = study.start("results/costs.csv", "--nolock")
        rival = wait_for_job(rerun, "aggregate")
        for job in (rival, *orphans):  # They all write at once.
            job.resume()
        output = rerun.communicate()[0]
        assert rerun.returncode == 0, output
        for job in orphans:
            with suppress(psutil.NoSuchProcess):
                while job.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.05)
    finally:
        for job in orphans:
            with suppress(psutil.NoSuchProcess):
                job.kill()
    assert study.tables() == undisturbed.tables()


def test_a_killed_run_needs_one_unlock(study, undisturbed):
    snakemake = study.start("results/costs.csv", start_new_session=True)
    wait_for_job(snakemake, "train")
    os.killpg(snakemake.pid, signal.SIGKILL)
    snakemake.wait()
    assert "--unlock" in study.make_tables(succeeds=False)
    study.run("--unlock")
    study.make_tables()
    assert study.tables() == undisturbed.tables()


def test_a_failed_write(study, undisturbed):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    assert "File too large" in study.make_tables(succeeds=False, preexec_fn=small_files_only)
    assert not list(study.folder.glob("results/work/two/predictions/*"))
    study.make_tables()
    assert study.tables() == undisturbed.tables()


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
