"""Maps of the decisions on the synthetic domains."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from costbench.figures.panels import grid, label_row, legend_above, stacked
from costbench.figures.style import GREY, INK
from costbench.study.experiments.domains import EXTENT
from costbench.study.results.folder import Results, select
from costbench.study.results.labels import LEARNER_LABELS, VOTE_LABELS, domain_label

_REGION_COLOURS = ["#f2f2f2", "#88ccee", "#ddcc77"]


def decision_boundaries(results: Results) -> Figure:
    """Maps of each method's decisions over the two attributes, beside the optimal ones."""
    table = results.table("synthetic_regions")
    settings = list(table[["domain", "learner"]].drop_duplicates().itertuples(index=False))
    labels = {"optimal": "Best\npossible", **VOTE_LABELS}
    titles = {method: stacked(label) for method, label in labels.items() if method in set(table["method"])}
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
