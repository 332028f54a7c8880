import re
import shlex
import shutil

import pytest
from support import CATALOGUE, CREDIT, DEFAULT_CONFIG, EXAMPLES, ROOT, costbench, write

from costbench import CostMatrix
from costbench.experiment.methods import METHODS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_commands_and_the_code_run_as_they_stand(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = "".join(blocks("README.md", "sh") + blocks("docs/analyst.md", "sh"))
    commands = list(dict.fromkeys(re.findall(r"^costbench (.*)", text, re.MULTILINE)))
    assert [costbench(*shlex.split(command)) for command in commands] == [0] * 4
    for code in blocks("docs/analyst.md", "python") + blocks("docs/reference/library.md", "python"):
        exec(code, {})


def test_the_cost_files_in_the_reference_are_one_matrix(tmp_path):
    (weka,), tables = (blocks("docs/reference/formats.md", language) for language in ("text", "csv"))
    assert [CostMatrix.read(write(tmp_path / "costs.csv", table)) for table in tables] == [CREDIT] * 2
    assert CostMatrix.read(write(tmp_path / "costs.cost", weka), classes=["good", "bad"]) == CREDIT


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("method.md", [f"`{name}`" for name in METHODS]),
        ("reference/config.md", [f"`{key}`" for key in DEFAULT_CONFIG]),
        ("datasets.md", list(CATALOGUE)),
    ],
)
def test_nothing_is_left_undocumented(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if name not in text] == []


def test_links_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https)([^)#]+)", page.read_text())
    ]
    assert len(links) > 40
    assert [link for page, link in links if not (page.parent / link).exists()] == []
