"""The one style of all figures."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import NullLocator

from costbench.files import atomic
from costbench.seeds import derive_seed

WIDTH = 7.2  # inches: the text width of a two-column paper
ROW = 0.17  # inches for one labelled row
INK = "#222222"
GREY = "#888888"
PALE = "#dddddd"
BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol. No palette keeps this many colours
# apart, so each method has a marker too.
_METHOD_STYLES = {
    "constant": ("#000000", "x"),
    "c45": (GREY, "v"),
    "bagging": ("#555555", "^"),
    "metacost": (ORANGE, "s"),
    "metacost_hard": ("#e69f00", "D"),
    "metacost_oob": ("#882255", "p"),
    "metacost_hard_oob": ("#cc6677", "d"),
    "bagcost": (BLUE, "o"),
    "bagcost_hard": ("#56b4e9", "X"),
    "bagcost_laplace": ("#cc79a7", "P"),
    "bagcost_calibrated": (GREEN, "^"),
    "laplace_tree": ("#aa4499", "v"),
    "weighting": ("#999933", "<"),
    "undersampling": ("#ddcc77", ">"),
    "oversampling": ("#997700", "h"),
    "logistic": ("#44aa99", "s"),
    "forest": ("#117733", "D"),
    "boosting": ("#6699cc", "p"),
    "recommended": ("#332288", "*"),
    "costs_only": ("#663333", "+"),
    "cost_boosting": ("#225555", "H"),
}
_SPARE_COLOURS = ("#ee3377", "#33bbee", "#ee7733", "#004488", "#994455", "#aaaa00")
_SPARE_MARKERS = "<>v^sDP*X"


def method_style(method: str, **more: Any) -> dict[str, Any]:
    """A method's colour and marker as keyword arguments for `plot`, with `more` added.

    A user's method gets its style from its name, so it keeps it from study to study.
    """
    if method in _METHOD_STYLES:
        colour, marker = _METHOD_STYLES[method]
    else:
        quotient, remainder = divmod(derive_seed(method), len(_SPARE_COLOURS))
        colour = _SPARE_COLOURS[remainder]
        marker = _SPARE_MARKERS[quotient % len(_SPARE_MARKERS)]
    return {"color": colour, "marker": marker, **more}


@contextmanager
def house_style() -> Iterator[None]:
    """A context with the fonts, sizes and lines of all figures. Both draw and save inside it."""
    sizes = dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 7)
    sizes |= dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize", "figure.labelsize"], 8)
    settings = {
        "font.family": "DejaVu Sans",
        "text.parse_math": False,  # A name such as $x$ stays text.
        "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "grid.color": "#ececec",
        "legend.frameon": False,
        "figure.titlesize": 9,
    }
    with mpl.rc_context(sns.axes_style("ticks") | sizes | settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def grid(
    rows: int, columns: int, height: float, width: float = WIDTH, **shared: Any
) -> tuple[Figure, np.ndarray]:
    """A figure, sized in inches, and its two-dimensional array of panels. `shared` goes to `subplots`."""
    figure = Figure(figsize=(width, height), dpi=200, layout="constrained")
    FigureCanvasAgg(figure)  # Without one, each label that is measured can hold a page-sized buffer.
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def wrapped(
    count: int, most_columns: int, panel_height: float, extra: float = 0.7, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels in even rows. `extra` is the height that titles and the legend take."""
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    height = rows * panel_height + extra
    width = WIDTH if columns > 1 else 5
    figure, axes = grid(rows, columns, height, width, **shared)
    for i in range(count, axes.size):
        axes.flat[i].remove()
        axes.flat[i - columns].tick_params(labelbottom=True)  # The panel above is now its column's last.
    return figure, list(axes.flat[:count])


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Label the y axis with one row per name, from the top down. Only leftmost panels show the names."""
    position = ax.get_subplotspec()
    if position is None or position.is_first_col():
        ax.set_yticks(range(len(names)), names)
    else:
        ax.set_yticks([])
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.hlines(range(len(names)), 0, 1, transform=ax.get_yaxis_transform(), color="#f0f0f0", lw=0.6, zorder=0)


def plain_ticks(axis: Axis, values: Sequence[float]) -> None:
    """Put ticks at `values`, labelled as plain numbers. A logarithmic axis's own would be mathematics."""
    axis.set_ticks(values, [f"{value:g}" for value in values])
    axis.set_minor_locator(NullLocator())


def legend_above(figure: Figure | SubFigure, columns: int = 4) -> None:
    """Add one legend above all panels, with each label once."""
    entries: dict[str, Artist] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=columns)


def stacked(label: str) -> str:
    """A label on two lines, broken at its comma, for a narrow panel."""
    return label.replace(", ", ",\n", 1)


def notice(text: str) -> Figure:
    """A figure that holds only a sentence, in place of one that this study has nothing for."""
    figure = Figure(figsize=(WIDTH, 1))
    figure.text(0.5, 0.5, text, ha="center", va="center", color=GREY)
    return figure


def save(figure: Figure, stem: Path) -> None:
    """Write a figure as PNG and PDF, without timestamps, so that the same tables give the same bytes."""
    engine = figure.get_layout_engine()
    if engine:  # Laid out once, where savefig would do it twice for each file.
        engine.execute(figure)
        figure.set_layout_engine(None)
    for suffix, metadata in ((".png", {"Software": None}), (".pdf", {"CreationDate": None})):
        with atomic(stem.with_suffix(suffix)) as draft:
            figure.savefig(draft, dpi=200, metadata=metadata)
