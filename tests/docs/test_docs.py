import inspect
import re
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import pytest
from support import CATALOGUE, CREDIT, EXAMPLES, ROOT, costbench, write

import costbench as package
from costbench import CostMatrix
from costbench.methods.built_in import METHODS
from costbench.workflow.config.cost_entries import CostModelEntry
from costbench.workflow.config.dataset_entries import DatasetEntry
from costbench.workflow.config.method_entries import MethodEntry
from costbench.workflow.config.schema import Config

OPTION = r"--[a-z][a-z-]*"
SECTIONS = [Config, DatasetEntry, CostModelEntry, MethodEntry]
LIBRARY = (ROOT / "docs/reference/library.md").read_text()
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run(command):
    """A command's status. Its output may be sent to a file."""
    arguments, _, file = command.partition(" > ")
    if not file:
        return costbench(*shlex.split(arguments))
    with Path(file).open("w", encoding="utf-8") as out, redirect_stdout(out):
        return costbench(*shlex.split(arguments))


def test_the_commands_and_the_code_run_as_they_stand(tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = "".join(blocks("README.md", "sh") + blocks("docs/analyst.md", "sh")).replace("\\\n", "")
    commands = list(dict.fromkeys(re.findall(r"^costbench (.*)", text, re.MULTILINE)))
    assert list(map(run, commands)) == [0] * len(commands)
    assert len(commands) > 5
    printed = "".join(capsys.readouterr()).splitlines()
    shown = "".join(blocks("docs/analyst.md", "text")).splitlines()
    assert len(shown) > 5
    assert [line for line in shown if line not in printed] == []
    (refusal,) = blocks("docs/analyst.md", "console")
    command, message = refusal.removeprefix("$ costbench ").splitlines()
    assert costbench(*shlex.split(command)) == 2
    assert message in capsys.readouterr().err
    explained = pd.read_csv("production/decisions.csv").set_index("loan_id").loc["L1602"]
    for column in ("decision", "reason_1", "reason_2", "would_change"):
        assert f"| `{column}` | {explained[column]} |" in (ROOT / "docs/analyst.md").read_text()
    assert "Why does a case get its decision?" in Path("production/report.html").read_text(encoding="utf-8")
    for page in ("analyst.md", "reference/library.md", "development.md"):
        for code in blocks(f"docs/{page}", "python"):
            exec(code, {})


def test_the_guide_shows_the_example_cost_files():
    names = ["costs", "costs-by-row", "call-costs", "offer-costs", "application-costs"]
    assert blocks("docs/analyst.md", "csv") == [(EXAMPLES / f"{name}.csv").read_text() for name in names]


def test_the_cost_files_in_the_reference_are_one_matrix(tmp_path):
    (weka,), tables = (blocks("docs/reference/formats.md", language) for language in ("text", "csv"))
    assert [CostMatrix.read(write(tmp_path / "costs.csv", table)) for table in tables[:2]] == [CREDIT] * 2
    assert CostMatrix.read(write(tmp_path / "costs.csv", tables[2])).actions == [
        "approve",
        "decline",
        "refer",
    ]
    assert CostMatrix.read(write(tmp_path / "costs.cost", weka), classes=["good", "bad"]) == CREDIT


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("method.md", [f"`{name}`" for name in METHODS]),
        ("reference/config.md", [f"`{key}`" for section in SECTIONS for key in section.model_fields]),
        ("reference/library.md", [f"`{name}" for name in package.__all__]),
        ("datasets.md", list(CATALOGUE)),
    ],
)
def test_nothing_is_left_undocumented(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if not re.search(rf"(?<![\w-]){name}(?![\w-])", text)] == []


@pytest.mark.parametrize(
    "command", ["audit", "compare", "predict", "evaluate", "export", "leaderboard", "redraw", "diff"]
)
def test_the_reference_has_every_option(command, capsys):
    with pytest.raises(SystemExit):
        costbench(command, "--help")
    usage = capsys.readouterr().out.split("\n\n")[0]
    options = set(re.findall(OPTION, usage)) - {"--help"}
    assert options
    assert options <= set(re.findall(OPTION, (ROOT / "docs/reference/commands.md").read_text()))


def test_the_reference_has_every_published_table():
    tables = {path.name for path in (ROOT / "docs/results").glob("*.csv")}
    assert len(tables) > 10
    assert tables <= set(re.findall(r"\w+\.csv", (ROOT / "docs/reference/outputs.md").read_text()))


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_to_sections_lead_to_a_heading():
    links = [
        (page.parent / file if file else page, anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\((?!https)([^)#]*)#([^)]+)\)", page.read_text())
    ]
    assert len(links) > 20
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []


def test_links_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https)([^)#]+)", page.read_text())
    ]
    assert len(links) > 40
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", package.__all__)
def test_every_public_name_documents_its_parameters(name):
    public = getattr(package, name)
    own_methods = [
        function
        for method, function in inspect.getmembers(public, inspect.isroutine)
        if inspect.isclass(public)
        and not method.startswith("_")
        and f".{method}(" in LIBRARY
        and method != "score"
    ]
    for function in [public, *own_methods]:
        assert function.__doc__, function
        if (
            name
            not in (
                "ComparisonResult",
                "CostModel",
                "EvaluationResult",
                "InputError",
                "Interval",
                "StudyResults",
            )
            or function is not public
        ):
            parameters = set(inspect.signature(function).parameters) - {"self"}
            assert parameters <= set(re.findall(r"\w+", function.__doc__)), function
