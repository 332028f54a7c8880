"""Figures, findings and LaTeX, from the published tables."""

import os
import re
import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text
from support import PUBLISHED, altered_results

from costbench.common.errors import InputError
from costbench.study.findings.contents import FOCUS, LEADERBOARD, QUESTIONS, Contents
from costbench.study.findings.matrices.figures import degeneracy_by_classes
from costbench.study.findings.methods.figures import cliques, critical_difference, draw_ranks
from costbench.study.findings.plotting.panels import grid, legend_above, name_rows
from costbench.study.findings.plotting.saving import draw_figures, lay_out, save
from costbench.study.findings.plotting.style import house_style, method_style
from costbench.study.findings.writing.latex import as_latex
from costbench.study.findings.writing.pages import write_findings, write_latex_tables
from costbench.study.findings.writing.tables import Table
from costbench.study.results.folder import Results

ODD_LABELS = {"bagcost": "$x^$ <b>", "metacost": "a_b% & #1", "bagging": "[=1+1]\\"}
LONG = "Nearby, n_neighbors=15, weights=distance, metric=manhattan 1"
MATHS = r"$k$-NN, $\alpha = 0.5$"
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def relabelled(folder, labels):
    def change(table):
        label = table["method"].map(labels).fillna(table["label"])
        return table.assign(label=label, math=label == MATHS)

    return altered_results(folder, methods=change)


@pytest.fixture
def oddly_labelled(tmp_path):
    return relabelled(tmp_path, ODD_LABELS)


def drawn_texts(figure):
    """The texts that show when a figure is laid out and drawn."""
    lay_out(figure)
    drawn, draw = [], Text.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", lambda text, renderer: (drawn.append(text), draw(text, renderer)))
        figure.canvas.draw()
    return [text for text in dict.fromkeys(drawn) if text.get_visible() and text.get_text()]


def assert_legible(figure, name):
    texts = drawn_texts(figure)
    assert min(text.get_fontsize() for text in texts) >= 6, name
    # A slanted label's box is far larger than its ink.
    boxes = [(t.get_text(), t.get_window_extent().padded(-2)) for t in texts if t.get_rotation() % 90 == 0]
    assert len(boxes) > 5, name
    assert not [t for t, box in boxes if figure.bbox.count_contains(box.corners()) < 4], name
    assert not [(a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)], name


@pytest.mark.parametrize("width", [None, 3.25])
@pytest.mark.parametrize("question", [FOCUS, *QUESTIONS.values()], ids=lambda question: question.name)
@pytest.mark.slow
def test_no_text_is_clipped_or_overlaps(question, width, tmp_path):
    folder = {"real_costs": "real", "intervals": "coverage"}.get(question.name)
    labels = ODD_LABELS | ({"bagcost_hard": LONG, "c45": MATHS} if width else {})
    results = Results(PUBLISHED / folder) if folder else relabelled(tmp_path, labels)
    with house_style(width, results.labels, results.math_labels):
        for definition in question.figures:
            name = definition.name
            figure = definition.load()(results)
            assert_legible(figure, name)
            if width:
                assert figure.get_figwidth() == width, name
                assert figure.get_figheight() < 9.5, name


@pytest.mark.parametrize("width", [None, 3.25])
def test_the_leaderboard_of_all_methods_is_legible(width):
    results = Results(PUBLISHED / "leaderboard")
    with house_style(width, results.labels):
        for definition in LEADERBOARD.figures:
            assert_legible(definition.load()(results), definition.name)


@pytest.mark.parametrize("width", [2.5, 7, 20])
def test_long_names_titles_and_legends_fit_any_width(width):
    labels = {f"knn_{i}": f"{LONG}{i}" for i in range(5)}
    with house_style(width, labels):
        figure, (axes,) = grid(1, 3, 3)
        for ax in axes:
            for row, (method, label) in enumerate(labels.items()):
                ax.plot(1000 * row, row, **method_style(method, label=label))
            name_rows(ax, list(labels.values()))
            ax.set_title(f"{LONG} minus {LONG}")
        legend_above(figure)
        assert_legible(figure, width)
    assert "".join(axes[0].get_title().split()) == "".join(f"{LONG} minus {LONG}".split())


def test_one_long_name_does_not_stretch_every_row_and_the_panels_stay_level():
    names = [f"{LONG} against {LONG}", *(f"Method {i}" for i in range(30))]
    with house_style(3.25):
        figure, (axes,) = grid(1, 2, 5)
        for ax in axes:
            name_rows(ax, names)
        assert_legible(figure, "rows")
    assert figure.get_figheight() < 6
    left, right = (ax.transData.transform([(0, row) for row in range(len(names))])[:, 1] for ax in axes)
    middles = [name.get_window_extent().intervaly.mean() for name in axes[0].get_yticklabels()]
    assert right == pytest.approx(left)
    assert middles[1:] == pytest.approx(left[1:], abs=3)


def test_rows_that_continue_below_keep_their_scale():
    with house_style(3.25):
        _, axes = grid(2, 4, 4, sharey="row")
        axes[0, 3].set_ylim(0, 7)
    assert axes[0, 2].get_position().y1 < axes[1, 0].get_position().y0
    assert [ax.get_ylim()[1] for ax in axes.flat] == [7] * 4 + [1] * 4


def test_a_figure_without_methods_needs_only_its_own_table_and_has_the_width_asked_for(tmp_path):
    shutil.copy(PUBLISHED / "degeneracy_sweep.csv", tmp_path)
    draw_figures([degeneracy_by_classes], Results(tmp_path), tmp_path, 3.25, show_methods=False)
    assert b"/MediaBox [ 0 0 234 " in (tmp_path / "degeneracy_by_classes.pdf").read_bytes()


def test_a_grid_of_methods_gets_distinct_styles_whatever_is_drawn_first():
    methods = ["constant", "c45", "metacost", "bagcost", *(f"knn_{i}" for i in range(24))]
    labels = dict(zip(methods, methods, strict=True))
    with house_style(labels=labels):
        styles = [method_style(method) for method in methods]
    with house_style(labels=labels):
        assert [method_style(method) for method in reversed(methods)] == styles[::-1]
    colours = np.array([to_rgb(style["color"]) for style in styles])
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 0.13
    assert len({style["marker"] for style in styles}) == len(methods)


@pytest.mark.parametrize("width", [None, 2.5])
def test_figures_set_only_the_mathematics_that_was_asked_for(width, monkeypatch):
    labels = {"a": MATHS, "b": "$5 or $6", "c": f"{MATHS} as text"}
    lines = []
    with house_style(width, labels, [MATHS]):
        figure, ((ax,),) = grid(1, 1, 2)
        name_rows(ax, list(labels.values()))
        ax.set_title(f"{MATHS} minus $5 or $6")
        lay_out(figure)
        monkeypatch.setattr(
            RendererAgg, "draw_text", lambda *args, ismath, **_: lines.append((args[4], bool(ismath)))
        )
        figure.canvas.draw()
    assert {(MATHS, True), ("$5 or $6", False)} <= set(lines)
    assert sum(is_maths for _, is_maths in lines) == 2
    assert any(line.startswith(MATHS[:6]) and not is_maths for line, is_maths in lines)
    assert any(r"\$5" in line and is_maths for line, is_maths in lines)


@pytest.mark.parametrize("label", [r"$\nosuch$", "$x^$", "costs $5", "$$"])
def test_bad_mathematics_is_refused_by_its_label(label):
    with pytest.raises(InputError, match=re.escape(label)), house_style(math_labels=[label]):
        pass
    with pytest.raises(InputError, match=re.escape(label)):
        as_latex(Table(["Method"], [[label]]), math_labels=[label])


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
    labels = {"a": "A", "b": "B", "c": "C"}
    with house_style(labels=labels):
        draw_ranks(ax, pd.Series([1.5, 2.24, 2.26], list(labels)), [(0, 1)], labels)
    assert list(ax.lines[-1].get_ydata()) == [0, 1]


@pytest.mark.slow
def test_the_bars_do_not_depend_on_the_hash_seed():
    code = (
        "from costbench.study.findings.methods.figures import *; import sys; r = Results(sys.argv[1]); "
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
    write_latex_tables(Contents.of(oddly_labelled).tables, oddly_labelled, tmp_path / "tables")
    assert not re.search(r"<b>|(?<!\\)\$", (tmp_path / "findings.md").read_text())
    assert r"a\_b\% \& \#1" in (tmp_path / "tables/ranks.tex").read_text()


def assert_compiles_and_fits(tables, folder, width=6.5):
    body = "".join(f"\\noindent {table}\\par\n" for table in tables)
    preamble = rf"\documentclass{{article}}\usepackage{{booktabs}}\setlength{{\textwidth}}{{{width}in}}"
    (folder / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    latex = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper"], cwd=folder, capture_output=True, timeout=600
    )
    assert latex.returncode == 0, latex.stdout
    assert not re.findall(rb"Overfull .hbox.*", latex.stdout)


@needs_latex
def test_the_latex_tables_compile_and_fit_a_page(oddly_labelled, tmp_path):
    write_latex_tables(Contents.of(oddly_labelled).tables, oddly_labelled, tmp_path / "tables")
    paths = [*(tmp_path / "tables").iterdir(), *PUBLISHED.rglob("*.tex")]
    assert_compiles_and_fits([path.read_text() for path in paths], tmp_path)


@needs_latex
def test_any_character_and_long_labels_compile(tmp_path):
    codes = [*range(0x500), *range(0x1E00, 0x2300), 0x4E2D, 0xFB01, 0x1F600]
    formulas = [r"$\mathbb{R}, \text{a b}, \boldsymbol{w}, \dfrac{1}{2}, \operatorname{f}$", "$Δ ≤ é$ 5%"]
    tables = [
        as_latex(Table(["Character"], [[chr(code)] for code in codes[start : start + 40]]))
        for start in range(0, len(codes), 40)
    ]
    tables.append(as_latex(Table(["Method"], [[label] for label in formulas]), math_labels=formulas))
    tables.append(as_latex(Table(["Pair", "Cost"], [[f"{LONG} against {LONG}", "0.85 (0.79 to 0.91)"]])))
    tables.append(as_latex(Table(["Data set", *[LONG] * 7], [["iris", *["0.133"] * 7]])))
    assert_compiles_and_fits(tables, tmp_path)


def test_latex_sets_signs_and_the_mathematics_that_was_asked_for():
    labels = [MATHS, f"{MATHS} as text", "Δ µ ≤ é² 中"]
    table = Table([f"{MATHS} minus $1"], [[f"{MATHS} / $1"], *([label] for label in labels[1:])])
    latex = as_latex(table, labels=labels, math_labels=[MATHS])
    assert rf"{MATHS} / \$1" in latex
    assert r"\$k\$-NN, \$\textbackslash{}alpha = 0.5\$ as text" in latex
    assert r"$\Delta$ $\mu$ $\leq$ \'{e}\textsuperscript{2} {[}U+4E2D]" in latex
    narrow = as_latex(Table([MATHS], [["1"]]), math_labels=[MATHS])
    assert r"$k$-NN,\\$\alpha = 0.5$\end" in narrow


@needs_latex
def test_a_table_takes_the_largest_font_that_fits_a_column_if_any_does(tmp_path):
    def table(columns):
        return Table(["Method", *["Cost"] * columns], [["BagCost, calibrated", *["0.133"] * columns]])

    fitted = [as_latex(table(columns), 3.25) for columns in (2, 4, 6)]
    assert [re.match(r"{\\(\w+)", latex)[1] for latex in fitted] == ["normalsize", "small", "scriptsize"]
    assert_compiles_and_fits(fitted, tmp_path, 3.25)
    assert as_latex(table(9), 3.25) == as_latex(table(9))
