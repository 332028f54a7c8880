"""Votes and decisions on the synthetic domains, and the quality of the probabilities on real data."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from costbench.evaluation.intervals import Interval
from costbench.study.experiments.domains import EXTENT
from costbench.study.findings.plotting.panels import (
    draw_differences,
    grid,
    label_row,
    legend_above,
    on_two_lines,
    placeholder,
    plain_ticks,
    ratio_axis,
    wrapped_grid,
)
from costbench.study.findings.plotting.style import GREEN, GREY, INK, PALE, ROW, method_style
from costbench.study.findings.votes.known_truth import SyntheticScores
from costbench.study.results.contrasts import Contrast
from costbench.study.results.folder import Results, select
from costbench.study.results.labels import LEARNER_LABELS, VOTE_LABELS, domain_label
from costbench.study.results.tables import SINGLE_MODEL

_PREDATES = "These results predate this experiment. Run the study again."
_KINDS = {"bagcost_hard": "Hard votes", "bagcost": "Soft votes"}
_TO_PICKS = {"color": "#882255", "marker": "s"}
_TO_TRUTH = {"color": GREEN, "marker": "o"}
_CONTROL = {"marker": "", "ls": ":"}
_BASELINE_LINES = {"constant": ":", "bagging": "--"}

_REGION_COLOURS = ["#f2f2f2", "#88ccee", "#ddcc77"]

MIN_BIN = 5  # A share of fewer rows than this is noise.
_SCORE_LABELS = {"brier": "Brier score", "log_loss": "Log loss"}


def _draw_curve(
    ax: Axes, x: Sequence[float], intervals: Sequence[Interval], step: float, **style: Any
) -> None:
    """A line with error bars on a logarithmic axis, moved sideways by `step` so that it hides no other."""
    estimate, low, high = np.transpose(intervals)
    shifted = np.array(x) * 1.06**step
    style = {"lw": 0.9, "markersize": 2.8, **style}
    ax.plot(shifted, estimate, **style)
    ax.vlines(shifted, low, high, color=style["color"], lw=0.8)
    if ax.get_xscale() != "log":  # Setting it redoes every panel that shares the axis.
        ax.set_xscale("log")


def _panels(
    scores: SyntheticScores, height: float, **shared: Any
) -> tuple[Figure, Iterator[tuple[Axes, str, str]]]:
    """A figure with a panel for each domain (down) and learner (across)."""
    figure, axes = grid(len(scores.domains), len(scores.learners), height, **shared)
    for ax, learner in zip(axes[0], scores.learners, strict=True):
        ax.set_title(LEARNER_LABELS[learner])
    for row, domain in zip(axes, scores.domains, strict=True):
        label_row(row, domain_label(domain))
    return figure, ((ax, scores.domains[i], scores.learners[j]) for (i, j), ax in np.ndenumerate(axes))


def votes_against_variance(results: Results) -> Figure:
    """How far hard and soft votes lie from two targets, as the training sample grows.

    One is the true probability. The other is how often models that were trained on independent samples
    pick each class.
    """
    scores = SyntheticScores(results)
    if not scores.has_picks:
        return placeholder(_PREDATES)
    figure, axes = grid(len(_KINDS), len(scores.learners), 4.4, sharex=True, sharey=True)
    for row, (method, kind) in zip(axes, _KINDS.items(), strict=True):
        label_row(row, kind)
        curves = [
            (
                method,
                "pick_error",
                _TO_PICKS | {"label": "Votes, to how often independent models pick a class"},
            ),
            (SINGLE_MODEL, "pick_error", _TO_PICKS | _CONTROL | {"label": "One unbagged model, to the same"}),
            (method, "probability_error", _TO_TRUTH | {"label": "Votes, to the true probability"}),
            ("constant", "probability_error", _TO_TRUTH | _CONTROL | {"label": "The constant, to the same"}),
        ]
        for ax, learner in zip(row, scores.learners, strict=True):
            for step, (name, score, style) in zip((-1.5, -3, 1.5, 0), curves, strict=True):
                intervals = [
                    scores.score(score, method=name, learner=learner, rows=size) for size in scores.sizes
                ]
                _draw_curve(ax, scores.sizes, intervals, step, **style)
            ax.set_title(LEARNER_LABELS[learner] if ax in axes[0] else "")
    plain_ticks(axes[0, 0].xaxis, scores.sizes)
    axes[0, 0].set_ylim(bottom=0)
    figure.supxlabel("Training rows (means over the domains, with 95% intervals)")
    figure.supylabel("Distance (root mean square)")
    legend_above(figure, 2)
    return figure


def votes_against_truth(results: Results) -> Figure:
    """The mean hard and soft vote against the true probability, by synthetic domain and base learner.

    Probabilities would lie on the diagonal. The band holds the middle 80% of the hard votes.
    """
    table = results.table("synthetic_votes")
    figure, panels = _panels(SyntheticScores(results), 6.4, sharex=True, sharey=True)
    for ax, domain, learner in panels:
        ax.plot([0, 1], [0, 1], color=GREY, lw=0.7, label="True probabilities")
        for method, label, size in (
            ("constant", "Constant", 0),
            ("bagcost_hard", "Hard votes", 5),
            ("bagcost", "Soft votes", 2.5),
        ):
            rows = select(table, domain=domain, learner=learner, method=method)
            points = rows[["truth", "vote", "low", "high"]].to_numpy()
            # No point has a truth within a gap, and a line across it would invent some.
            gaps = np.flatnonzero((np.diff(points[:, 0]) > 0.2) & (method != "constant")) + 1
            style = method_style(
                method, label=label, markersize=size, lw=0.9, ls=_BASELINE_LINES.get(method, "-")
            )
            truth, vote, low, high = np.insert(points, gaps, np.nan, axis=0).T
            ax.plot(truth, vote, **style)
            if method == "bagcost_hard":
                ax.fill_between(truth, low, high, color=style["color"], alpha=0.25, lw=0)
    figure.axes[0].set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
    figure.supxlabel("True probability of the class that is most expensive to miss")
    figure.supylabel(f"Mean vote, from {table['rows'].max():,} training rows")
    legend_above(figure)
    return figure


def extreme_case(results: Results) -> Figure:
    """The share of the points on which MetaCost predicts the expensive class, as missing it costs more.

    A line that stays with cost-blind bagging's ignores the costs, and one that joins the constant's ignores
    the data.
    """
    scores = SyntheticScores(results)
    if scores.by_ratio.empty:
        return placeholder(_PREDATES)
    styles = {"optimal": {"label": "Best possible", "color": GREEN, "lw": 2}}
    for method in ("constant", "bagging"):
        styles[method] = method_style(
            method, label=VOTE_LABELS[method], ls=_BASELINE_LINES[method], marker=""
        )
    for method in ("metacost_hard", "metacost"):
        styles[method] = method_style(method, label=VOTE_LABELS[method])
    learners = scores.by_ratio["learner"].unique()
    figure, axes = grid(1, len(learners), 2.9, sharex=True, sharey=True)
    for ax, learner in zip(axes[0], learners, strict=True):
        for method, style in styles.items():
            rows = select(scores.by_ratio, learner=learner, method=method)
            intervals = list(map(Interval.around, rows["flagged"], rows["flagged_margin"]))
            step = {"metacost_hard": -1, "metacost": 1}.get(method, 0)
            _draw_curve(ax, rows["cost_ratio"], intervals, step, **style)
        plain_ticks(ax.xaxis, [1, 2, 5, 10, 20, 50])
        ax.set_title(LEARNER_LABELS[learner])
    axes[0, 0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    label_row(axes[0], "Share of the points flagged")
    figure.supxlabel(
        f"Cost of a miss over that of a false alarm ({scores.sizes[-1]:,} training rows; 95% intervals)"
    )
    legend_above(figure, 5)
    return figure


def excess_cost(results: Results) -> Figure:
    """Expected cost per row above the best possible, against the training size, with 95% intervals."""
    scores = SyntheticScores(results)
    methods = [method for method in VOTE_LABELS if method in set(scores.table["method"])]
    figure, panels = _panels(scores, 6.8, sharex=True, sharey="row")
    for ax, domain, learner in panels:
        for position, method in enumerate(methods):
            where = {"domain": domain, "learner": learner, "method": method}
            intervals = [scores.score("excess_cost", rows=size, **where) for size in scores.sizes]
            style = method_style(method, label=VOTE_LABELS[method])
            if method in _BASELINE_LINES:
                style |= {"ls": _BASELINE_LINES[method], "marker": ""}
            _draw_curve(ax, scores.sizes, intervals, 2 * position - len(methods) + 1, **style)
        ax.locator_params(axis="y", nbins=4)
    plain_ticks(figure.axes[0].xaxis, scores.sizes)
    for ax in figure.axes:
        ax.set_ylim(bottom=-0.03 * ax.get_ylim()[1])
    figure.supxlabel("Training rows (with 95% intervals)")
    figure.supylabel("Excess cost: the cost per row above the best possible")
    legend_above(figure, 3)
    return figure


def decision_boundaries(results: Results) -> Figure:
    """Each method's decisions on the synthetic domains.

    Where they are cost-blind bagging's, the costs moved nothing.
    """
    table = results.table("synthetic_regions")
    settings = list(table[["domain", "learner"]].drop_duplicates().itertuples(index=False))
    labels = {"optimal": "Best\npossible", **VOTE_LABELS}
    titles = {
        method: on_two_lines(label) for method, label in labels.items() if method in set(table["method"])
    }
    figure, axes = grid(len(settings), len(titles), 1.1 + 0.95 * len(settings), narrowest=0.8)
    for row, (domain, learner) in zip(axes, settings, strict=True):
        regions = select(table, domain=domain, learner=learner).set_index("method")
        maps = regions["decisions"].map(_as_image)
        label_row(row, f"{domain_label(domain)}\n{LEARNER_LABELS[learner]}", fontsize=7)
        for ax, method in zip(row, titles, strict=True):
            _draw_regions(ax, maps[method], maps["optimal"])
            ax.set(xticks=[], yticks=[], title=titles[method] if ax in axes[0] else "")
            ax.spines[:].set(visible=True, color=GREY)
    key = [
        Patch(facecolor=colour, edgecolor=GREY, label=f"Predicts class {i}")
        for i, colour in enumerate(_REGION_COLOURS, 1)
    ]
    boundary = Line2D([], [], color=INK, lw=0.7, label="Best boundary")
    legend_above(figure, handles=[*key, boundary])
    figure.supxlabel(
        f"First attribute, from {-EXTENT:g} to {EXTENT:g} ({table['rows'].max():,} training rows)"
    )
    figure.supylabel(f"Second attribute, from {-EXTENT:g} to {EXTENT:g}")
    return figure


def _draw_regions(ax: Axes, decisions: np.ndarray, optimal: np.ndarray) -> None:
    """Draw a map of decisions, with the optimal map's boundaries on top."""
    extent = (-EXTENT, EXTENT, -EXTENT, EXTENT)
    colours = ListedColormap(_REGION_COLOURS)
    ax.imshow(decisions, origin="lower", extent=extent, cmap=colours, vmin=0, vmax=2, interpolation="none")
    for label in np.unique(optimal)[1:]:  # The others' outlines already include the first region's.
        ax.contour(optimal == label, [0.5], colors=INK, linewidths=0.7, origin="lower", extent=extent)


def _as_image(decisions: str) -> np.ndarray:
    """A square array of class numbers, from the table's string of one letter per grid point."""
    labels = np.frombuffer(decisions.encode(), np.uint8) - ord("a")
    side = math.isqrt(len(decisions))
    return labels.reshape(side, -1)


def probability_scores(results: Results) -> Figure:
    """The Brier score and log loss of held-out probabilities on real data, as ratios to one method's."""
    table = results.table("probability_scores")
    scored = [method for method in results.labels if method in set(table["method"])]
    reference = results.reference if results.reference in scored else "constant"
    others = [method for method in scored if method != reference]
    if not others:
        return placeholder("This figure needs two methods with probabilities.")
    figure, axes = grid(1, 2, 1.2 + 1.3 * ROW * len(others))
    for ax, (score, label) in zip(axes[0], _SCORE_LABELS.items(), strict=True):
        scores = table.pivot(index="dataset", columns="method", values=score)
        ratios = [Contrast.of(scores[method], scores[reference]).ratio for method in others]
        draw_differences(ax, [results.labels[method] for method in others], ratios, neutral=1)
        ratio_axis(ax)
        ax.set_title(label)
    figure.supxlabel(
        f"Ratio to {results.labels[reference]}, geometric mean over data sets (above 1 is worse)"
    )
    legend_above(figure)
    return figure


def _unit_square(ax: Axes) -> None:
    ticks = np.array([0, 0.5, 1])
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set_yticks(ticks, [f"{tick:g}" for tick in ticks])


def reliability(results: Results) -> Figure:
    """Observed frequency against predicted probability, in ten bins; bins of under five rows are left out.

    Of two classes the rarer is shown, and with more, all are pooled one against the rest.
    """
    table = results.table("reliability")
    table = table[table["count"] >= MIN_BIN]
    methods = [method for method in results.labels if method in set(table["method"]) - {"constant"}]
    if not methods:
        return placeholder("This figure needs a method with probabilities, and more test rows.")
    figure, axes = wrapped_grid(len(methods), 5, 1.35 if len(methods) > 3 else 2.2, sharex=True, sharey=True)
    for ax, method in zip(axes, methods, strict=True):
        bins = select(table, method=method)
        for _, rows in bins.groupby("dataset"):
            ax.plot(rows["predicted"], rows["observed"], color=PALE, lw=0.6, label="One data set")
        ax.plot([0, 1], [0, 1], color=GREY, lw=0.9, linestyle=":", label="Reliable")
        tenth = np.minimum((10 * bins["predicted"] + 1e-9).astype(int), 9)
        means = bins.groupby(tenth)[["predicted", "observed"]].mean()
        ax.plot(means["predicted"], means["observed"], "o-", color=INK, markersize=2.5, label="Their mean")
        ax.set_title(results.labels[method], fontsize=7)
        _unit_square(ax)
    figure.supxlabel("Predicted probability")
    figure.supylabel("Observed frequency")
    legend_above(figure)
    return figure
