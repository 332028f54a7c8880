"""A question is one folder: how its figures and tables are found, and what adding to it takes."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PUBLISHED, ROOT, write

from costbench.study import findings
from costbench.study.findings.contents import QUESTIONS, Contents

EVERYTHING = Contents(list(QUESTIONS), has_focus=True)
NEW_FIGURE = '''

def class_counts(results: Results) -> Figure:
    """How many classes each data set has."""
    figure, ((ax,),) = grid(1, 1, height=2)
    ax.plot(results.table("datasets")["classes"])
    return figure
'''
NEW_QUESTION = {
    "__init__.py": """
from costbench.study.findings.question import Question

QUESTION = Question(__name__, title="How large are the data sets?")
""",
    "figures.py": """
from matplotlib.figure import Figure
from costbench.study.findings.plotting.panels import grid
from costbench.study.results.folder import Results
"""
    + NEW_FIGURE,
    "report.py": """
from costbench.study.findings.writing.tables import Table

def largest(results) -> str:
    return results.table("datasets").set_index("dataset")["rows"].idxmax()

def sizes(results) -> Table:
    return Table(["Largest"], [[largest(results)]])
""",
    "section.md.jinja": """\
It is {{ report.largest(results) }}.
{{ table("sizes") }}
{{ figure("class_counts") }}
""",
}
JOBS = """
import json
from costbench.study.findings.contents import QUESTIONS, Contents
from costbench.workflow.planning.drawings import drawings, findings_code

contents = Contents(list(QUESTIONS), has_focus=True)
print(json.dumps({job.name: job.code for job in drawings(contents)} | {"findings": findings_code(contents)}))
"""


@pytest.fixture
def package(tmp_path):
    """The findings' folder in a copy of costbench, which `python` then uses in `tmp_path`."""
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "src/costbench", tmp_path / "costbench", ignore=ignore) / "study/findings"


def python(folder, code, *arguments):
    command = [sys.executable, "-B", "-c", code, *arguments]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=300)


@pytest.mark.parametrize("question", EVERYTHING.sections, ids=lambda question: question.name)
def test_a_question_names_only_its_own_figures_and_tables_and_each_figure_has_a_caption(question):
    template = (Path(findings.__file__).parent / question.name / "section.md.jinja").read_text()
    figures = {figure.name for figure in question.figures}
    tables = {table.name for table in question.tables}
    assert figures >= {*question.early_figures, *re.findall(r'\bfigure\("(\w+)"', template)}
    assert tables >= {*question.synthetic_tables, *re.findall(r'\btable\("(\w+)"', template)}
    assert [figure.name for figure in question.figures if not figure.docstring] == []


def test_no_two_figures_or_tables_would_be_written_to_one_file():
    for definitions in (EVERYTHING.figures, EVERYTHING.tables):
        assert len({definition.name for definition in definitions}) == len(definitions)


def test_planning_the_jobs_imports_no_slow_library():
    code = f"{JOBS}\nimport sys, costbench.workflow.snakefile\nprint(*sys.modules)"
    imported = set(python(ROOT / "src", code).split())
    assert "costbench.workflow.planning.drawings" in imported
    assert not imported & {"matplotlib", "pandas", "seaborn"}


def test_an_edit_reruns_only_the_jobs_of_its_own_question(package, tmp_path):
    before = json.loads(python(tmp_path, JOBS))
    for file, text, affected in [
        ("methods/figures.py", NEW_FIGURE, {"methods"}),
        ("votes/figures.py", "EDITED = 1\n", {"votes", "synthetic"}),
        ("methods/causes.py", "EDITED = 1\n", {"findings"}),
        ("intervals/section.md.jinja", "Edited.\n", {"findings", "intervals"}),
        ("writing/terms.md.jinja", "Edited.\n", {"findings"}),
        ("plotting/style.py", "EDITED = 1\n", set(before) - {"findings"}),
    ]:
        with (package / file).open("a") as opened:
            opened.write(text)
        after = json.loads(python(tmp_path, JOBS))
        assert {job for job in before if before[job] != after[job]} == affected, file
        before = after


def test_a_new_question_is_one_folder_and_one_line(package, tmp_path):
    for name, text in NEW_QUESTION.items():
        write(package / "sizes" / name, text)
    registry = package / "contents.py"
    write(registry, registry.read_text().replace("_FOLDERS = [", '_FOLDERS = ["sizes",'))
    results = shutil.copytree(PUBLISHED / "real", tmp_path / "results")
    record = json.loads((results / "run.json").read_text())
    record["config"]["questions"] = ["sizes"]
    write(results / "run.json", json.dumps(record))

    python(tmp_path, "from costbench.cli.main import main; main()", "redraw", "results", "--out", "out")
    page = (tmp_path / "out/findings.md").read_text()
    assert "## How large are the data sets?\n\nIt is give-me-credit.\n| Largest |" in page
    assert "(figures/class_counts.png)" in page
    assert {path.name for path in tmp_path.glob("out/*/*")} == {
        "class_counts.png",
        "class_counts.pdf",
        "datasets.tex",
        "sizes.tex",
    }
    assert "sizes" in json.loads(python(tmp_path, JOBS))
