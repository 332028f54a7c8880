"""Figures, findings and LaTeX, from the published tables."""

import os
import re
import shutil
import subprocess
import sys
from itertools import combinations

import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from support import PUBLISHED, altered_results

from costbench.figures.drawing import figure_functions
from costbench.figures.ranks import cliques, critical_difference, draw_ranks
from costbench.figures.style import house_style, save
from costbench.reports.findings import write_findings
from costbench.reports.latex import write_latex_tables
from costbench.study.questions import QUESTIONS
from costbench.study.results import Results

ODD_LABELS = {"bagcost": "$x^$ <b>", "metacost": "a_b% & #1", "bagging": "[=1+1]\\"}


@pytest.fixture
def oddly_labelled(tmp_path):
    return altered_results(
        tmp_path, methods=lambda t: t.assign(label=t["method"].map(ODD_LABELS).fillna(t["label"]))
    )


@pytest.mark.parametrize("topic", QUESTIONS)
def test_no_text_is_clipped_or_overlaps(topic, oddly_labelled, monkeypatch):
    folders = {"real_costs": "real", "intervals": "coverage"}
    results = Results(PUBLISHED / folders[topic]) if topic in folders else oddly_labelled
    drawn, draw = [], Text.draw
    monkeypatch.setattr(Text, "draw", lambda text, renderer: (drawn.append(text), draw(text, renderer)))
    with house_style():
        for name, function in figure_functions(topic).items():
            figure = function(results)
            drawn.clear()
            FigureCanvasAgg(figure).draw()
            # A slanted label's box is far larger than its ink.
            texts = [
                t
                for t in dict.fromkeys(drawn)
                if t.get_visible() and t.get_text() and t.get_rotation() % 90 == 0
            ]
            boxes = [(text.get_text(), text.get_window_extent().padded(-2)) for text in texts]
            assert len(boxes) > 5, name
            assert not [t for t, box in boxes if figure.bbox.count_contains(box.corners()) < 4], name
            assert not [
                (a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)
            ], name


def test_the_same_tables_give_the_same_bytes(tmp_path):
    with house_style():
        for stem in ("first", "second"):
            save(critical_difference(Results(PUBLISHED)), tmp_path / stem)
    for suffix in ("pdf", "png"):
        assert (tmp_path / f"first.{suffix}").read_bytes() == (tmp_path / f"second.{suffix}").read_bytes()


@pytest.mark.parametrize(
    ("p_values", "runs"),
    [([0, 0, 0], []), ([1, 1, 1], [(0, 2)]), ([0.3, 0, 0.3], [(0, 1), (1, 2)]), ([0, 0.3, 0.3], [(1, 2)])],
)
def test_bars_join_only_what_no_test_separates(p_values, runs):
    tests = pd.DataFrame({"first": list("aab"), "second": list("bcc"), "p_holm": p_values})
    assert cliques(list("abc"), tests) == runs


def test_a_bar_does_not_reach_a_method_of_nearly_the_same_rank():
    ax = Figure().subplots()
    draw_ranks(ax, pd.Series([1.5, 2.24, 2.26], list("abc")), [(0, 1)], dict(zip("abc", "abc", strict=True)))
    assert list(ax.lines[-1].get_ydata()) == [0, 1]


def test_the_bars_do_not_depend_on_the_hash_seed():
    code = (
        "from costbench.figures.ranks import *; import sys; r = Results(sys.argv[1]); "
        "print([cliques(r.cheapest_first, r.table('wilcoxon', cost_model=m)) for m in r.cost_models])"
    )
    command = [sys.executable, "-c", code, PUBLISHED]
    outputs = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, timeout=600)
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("folder", ["", "real", "coverage"])
def test_the_published_findings_are_what_the_code_writes(tmp_path, folder):
    folder = PUBLISHED / folder
    write_findings(Results(folder), tmp_path, tmp_path / "figures")
    assert (tmp_path / "findings.md").read_text() == (folder / "findings.md").read_text()


def test_names_stay_text_in_markdown_and_latex(oddly_labelled, tmp_path):
    write_findings(oddly_labelled, tmp_path, tmp_path)
    write_latex_tables(oddly_labelled, tmp_path / "tables")
    assert not re.search(r"<b>|(?<!\\)\$", (tmp_path / "findings.md").read_text())
    assert r"a\_b\% \& \#1" in (tmp_path / "tables/ranks.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_tables_compile_and_fit_a_page(oddly_labelled, tmp_path):
    write_latex_tables(oddly_labelled, tmp_path / "tables")
    paths = [*(tmp_path / "tables").iterdir(), *PUBLISHED.rglob("*.tex")]
    body = "".join(f"\\noindent {path.read_text()}\\par\n" for path in paths)
    preamble = r"\documentclass{article}\usepackage{booktabs}\setlength{\textwidth}{6.5in}"
    (tmp_path / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    latex = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True, timeout=600
    )
    assert latex.returncode == 0, latex.stdout
    assert not re.findall(rb"Overfull .hbox.*", latex.stdout)
