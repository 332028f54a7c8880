"""The figures: that they are legible, fit their width and are reproducible."""

import os
import re
import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from large_study import large_study
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text
from odd_labels import LONG, MATHS, ODD_LABELS, relabelled
from support import PUBLISHED, altered_results

from costbench.common.errors import InputError
from costbench.methods.built_in import METHODS
from costbench.study.findings.contents import FOCUS, LEADERBOARD, QUESTIONS, Contents
from costbench.study.findings.focus.figures import focus_method
from costbench.study.findings.leaderboard.figures import cost_against_time
from costbench.study.findings.matrices.figures import degeneracy_by_classes, degenerate_share
from costbench.study.findings.methods.figures import (
    cliques,
    critical_difference,
    draw_ranks,
    metacost_vs_bagcost,
    ratios_to_reference,
)
from costbench.study.findings.plotting.heat_maps import banded_map
from costbench.study.findings.plotting.panels import grid, legend_above, name_rows
from costbench.study.findings.plotting.saving import draw_figures, lay_out, save
from costbench.study.findings.plotting.style import house_style, method_style
from costbench.study.findings.writing.latex import as_latex
from costbench.study.findings.writing.tables import Table
from costbench.study.results.folder import Results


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
    folders = {
        "real_costs": "real",
        "wrong_costs": "wrong-costs",
        "intervals": "coverage",
        "logged": "logged",
    }
    folder = folders.get(question.name)
    labels = ODD_LABELS | ({"bagcost_hard": LONG, "c45": MATHS} if width else {})
    results = Results(PUBLISHED / folder) if folder else relabelled(tmp_path, labels)
    with house_style(width, results.labels, results.math_labels):
        for definition in question.figures:
            name = definition.name
            figure = definition.load()(results)
            assert_legible(figure, name)
            unpublished = [t for t in results.recently_used if not (results.folder / f"{t}.csv").exists()]
            assert not unpublished, f"{name} would be published blank"
            if width:
                assert figure.get_figwidth() == width, name
                assert figure.get_figheight() <= 8, name


def assert_fits_a_column(function, results):
    with house_style(3.25, results.labels, results.math_labels):
        figure = function(results)
        assert_legible(figure, function.__name__)
    assert figure.get_figwidth() == 3.25, function.__name__
    assert figure.get_figheight() <= 8, function.__name__
    return figure


@pytest.mark.parametrize(
    "folder", sorted(page.parent for page in PUBLISHED.rglob("findings.md")), ids=lambda folder: folder.name
)
def test_every_published_figure_fits_a_column(folder):
    results = Results(folder)
    for definition in Contents.of(results).figures:
        assert_fits_a_column(definition.load(), results)


@pytest.fixture(scope="module", params=[0, 7], ids=["19 methods", "26 methods"])
def large(request, tmp_path_factory):
    return large_study(tmp_path_factory.mktemp("large"), [f"Nearby, k={k}" for k in range(request.param)])


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        *(figure.load() for figure in QUESTIONS["methods"].figures if figure.name != "cost_against_bags"),
        degenerate_share,
        focus_method,
        cost_against_time,
    ],
)
def test_the_figures_of_a_large_study_fit_a_column(function, large):
    assert_fits_a_column(function, large)


@pytest.mark.parametrize(
    ("width", "titles"),
    [
        (3.25, ["Uniform, zero diagonal; other cost models left out"]),
        (7, ["Uniform", "Prior ratio", "Uniform,\nzero diagonal", "Prior ratio,\nzero diagonal"]),
    ],
)
def test_a_figure_says_so_if_it_leaves_out_cost_models(width, titles):
    results = Results(PUBLISHED)
    with house_style(width, results.labels):
        figure = metacost_vs_bagcost(results)
    assert [ax.get_title() for ax in figure.axes] == titles
    main = figure.axes[0 if width < 5 else 2]
    (drawn,) = (line.get_xdata()[:-1] for line in main.lines if line.get_label() == "BagCost")
    stored = results.table("summary", cost_model="uniform_zero_diagonal", method="bagcost")
    assert list(drawn) == sorted(stored["relative_cost"])


@pytest.mark.parametrize(("paired", "names"), [(["metacost"], ["MetaCost"]), ([], [])])
def test_on_one_data_set_the_reference_is_shown_against_the_methods_paired_with_it(paired, names, tmp_path):
    def with_few_pairs(table):
        return table[table["first"].isin(paired) | table["second"].isin(paired)]

    results = altered_results(
        tmp_path,
        summary=lambda table: table.query("dataset == 'iris'"),
        pairs=with_few_pairs,
        differences=with_few_pairs,
    )
    with house_style(labels=results.labels):
        figure = ratios_to_reference(results)
    assert [name.get_text() for ax in figure.axes for name in ax.get_yticklabels()] == names


@pytest.mark.parametrize("shape", [(3, 2), (2, 3), (31, 30)], ids=["upright", "turned", "in blocks"])
def test_a_cell_has_the_colour_of_its_band_and_its_own_dot(shape):
    rng = np.random.default_rng(0)
    rows, columns = ([f"{side}{i}" for i in range(n)] for side, n in zip("rc", shape, strict=True))
    values = pd.DataFrame(rng.choice([-2, 0.5, 2], shape), rows, columns)
    is_clear = pd.DataFrame(rng.random(shape) < 0.5, rows, columns)
    colours = {-2: "blue", 0.5: "grey", 2: "red"}
    with house_style(3.25):
        figure = banded_map(values, [-1, 1], list(colours.values()), "Title", is_clear)
    seen = 0
    for ax in figure.axes:
        (mesh,) = ax.collections
        dots = set(map(tuple, ax.lines[0].get_xydata() - 0.5))
        for (down, across), band in np.ndenumerate(mesh.get_array()):
            names = ax.get_yticklabels()[down].get_text(), ax.get_xticklabels()[across].get_text()
            row, column = sorted(names, reverse=True)
            assert mesh.to_rgba(band)[:3] == to_rgb(colours[values.loc[row, column]])
            assert ((across, down) in dots) == is_clear.loc[row, column]
            seen += 1
    assert seen == values.size


def test_a_figure_that_cannot_fit_the_page_is_drawn_with_a_warning(tmp_path):
    def ladder(results):
        figure, ((ax,),) = grid(1, 1, 3)
        name_rows(ax, [f"Row {i}" for i in range(90)])
        return figure

    (warning,) = draw_figures([ladder], Results(tmp_path), tmp_path, 3.25, show_methods=False)
    assert re.match(r"The figure ladder is 1\d\.\d inches tall", warning)
    assert (tmp_path / "ladder.pdf").exists()


def test_each_built_in_method_has_a_style_of_its_own():
    assert len({method_style(method)["color"] for method in METHODS}) == len(METHODS)


@pytest.mark.parametrize("width", [None, 3.25])
def test_the_leaderboard_of_all_methods_is_legible(width):
    results = Results(PUBLISHED / "leaderboard")
    with house_style(width, results.labels):
        for definition in LEADERBOARD.figures:
            figure = definition.load()(results)
            assert_legible(figure, definition.name)
            assert figure.get_figheight() <= 8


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
