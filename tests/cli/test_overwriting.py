"""No command replaces a file that it did not write."""

import io
import shutil
import stat
import zipfile

import pytest
import skops.io
from support import EXAMPLES, PUBLISHED, ROOT, costbench, write

from costbench import InputError, compare
from costbench.analyst import api
from costbench.analyst.options import Options
from costbench.analyst.report.out_folder import check_out_folder
from costbench.workflow.snakefile import check_results_folder

STORED = ROOT / "tests/stored"
LOANS = EXAMPLES / "loans.csv"
COSTS = EXAMPLES / "costs.csv"
SUMMARY = "method,cost,ci_low,ci_high\nconstant,0.7,0.6,0.8\n"
RELEASED_REPORT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Cheapest method for loans.csv</title>
"""


def zipped(name, text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, text)
    return content.getvalue()


def compare_loans(out):
    return compare(LOANS, "outcome", COSTS, methods=["constant"], drop=["loan_id"], folds=2, out=out)


FOREIGN = {
    "a study's": ("summary.csv", (PUBLISHED / "summary.csv").read_bytes()),
    "some of the columns": ("summary.csv", b"method,cost\nmine,1\n"),
    "a longer name": ("summary.csv", b"method,cost,ci_low,ci_highest\n"),
    "UTF-16": ("summary.csv", "région,coût\n".encode("utf-16")),
    "another page": ("report.html", b"<!doctype html>\n<title>Snakemake Report</title>"),
    "evaluate's page": ("report.html", b'<meta name="generator" content="costbench evaluate">'),
    "another verdict": ("verdict.json", b'{"saved": "mine"}'),
    "other rows": ("held_out.csv", b"id,decision\n1,bad\n"),
    "no archive": ("model.skops", b"\x80\x04pickle"),
    "another archive": ("model.skops", zipped("notes.txt", "mine")),
    "another model": ("model.skops", skops.io.dumps({"method": "mine"})),
}


@pytest.mark.parametrize(("name", "content"), FOREIGN.values(), ids=FOREIGN)
def test_compare_refuses_a_foreign_file_before_training(tmp_path, monkeypatch, capsys, name, content):
    monkeypatch.setattr(api, "run_comparison", lambda *_: pytest.fail("It trained."))
    path = write(tmp_path / name, content)
    assert costbench("compare", LOANS, "--target", "outcome", "--costs", COSTS, "--out", tmp_path) == 2
    assert f"{path}: compare would overwrite" in capsys.readouterr().err
    with pytest.raises(InputError, match=f"{name}: compare would overwrite"):
        compare_loans(tmp_path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content]


def test_compare_refuses_a_file_that_appears_during_the_training(tmp_path, monkeypatch):
    run_comparison = api.run_comparison

    def meanwhile(*arguments):
        write(tmp_path / "summary.csv", "mine\n")
        return run_comparison(*arguments)

    monkeypatch.setattr(api, "run_comparison", meanwhile)
    with pytest.raises(InputError, match="would overwrite"):
        compare_loans(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine\n"]


def test_compare_replaces_the_released_files_and_keeps_their_modes(tmp_path):
    write(tmp_path / "summary.csv", SUMMARY)
    write(tmp_path / "report.html", RELEASED_REPORT)
    shutil.copy(STORED / "format-1/metacost.skops", tmp_path / "model.skops")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        path.chmod(0o640)
    compare_loans(tmp_path)
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in before} == dict.fromkeys(before, 0o640)
    assert all(path.read_bytes() != content for path, content in before.items())
    check_out_folder(tmp_path, (), "compare", Options())  # It knows the files of this release too.


def test_compare_knows_the_summary_of_a_later_release(tmp_path):
    write(tmp_path / "summary.csv", "method,cost,ci_low,ci_high,savings\n")
    check_out_folder(tmp_path, (), "compare", Options())


@pytest.mark.parametrize(
    ("command", "results", "name"),
    [
        ("redraw", PUBLISHED / "real", "findings.md"),
        ("leaderboard", PUBLISHED / "leaderboard", "leaderboard.md"),
        ("leaderboard", PUBLISHED / "leaderboard", "methods.csv"),
        ("leaderboard", PUBLISHED / "leaderboard", "run.json"),
    ],
)
def test_other_commands_refuse_a_foreign_file(tmp_path, capsys, command, results, name):
    path = write(tmp_path / name, "# Findings\n\nMine.\n")
    assert costbench(command, results, "--out", tmp_path) == 2
    assert f"{path}: {command} would overwrite" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["# Findings\n\nMine.\n"]


@pytest.mark.parametrize(("name", "content"), [("summary.csv", SUMMARY), ("costs.csv", COSTS.read_text())])
def test_a_study_refuses_a_foreign_file(tmp_path, capsys, name, content):
    write(tmp_path / name, content)
    with pytest.raises(SystemExit):
        check_results_folder(str(tmp_path))
    assert f"{name}: the study would overwrite" in capsys.readouterr().err


def test_a_study_knows_its_findings_however_long_their_first_section(tmp_path):
    write(
        tmp_path / "findings.md",
        "# Findings\n" + "| a | row |\n" * 10**4 + "Generated from the result tables.",
    )
    check_results_folder(str(tmp_path))


def test_a_study_knows_the_results_of_every_release():
    records = [*PUBLISHED.rglob("run.json"), *STORED.rglob("run.json")]
    assert len(records) >= 5
    for record in records:
        check_results_folder(str(record.parent))
