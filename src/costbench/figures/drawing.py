"""Drawing and saving figures by name."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from matplotlib.figure import Figure

from costbench.figures.saving import save
from costbench.figures.style import WIDTH, house_style
from costbench.study.questions import FIGURE_MODULES
from costbench.study.results.folder import Results

_LONGEST_UNWRAPPED = 24  # characters of a label


def figure_function(name: str) -> Callable[[Results], Figure]:
    """The function that draws the figure of that name."""
    return getattr(import_module(f"costbench.figures.{FIGURE_MODULES[name]}"), name)


def draw_figures(
    names: Sequence[str],
    results: Results,
    folder: Path,
    width: float | None = None,
    show_methods: bool = True,
) -> None:
    """Write figures to a folder, as PDF and PNG. `width` is in inches; without it, each has its own.

    Figures that show none of the study's methods can be drawn before any is trained, without `show_methods`.
    """
    if show_methods and max(map(len, results.labels.values())) > _LONGEST_UNWRAPPED:
        width = width or WIDTH  # Text is wrapped only to a known width.
    style = house_style(width, results.labels, results.math_labels) if show_methods else house_style(width)
    with style:
        for name in names:
            save(figure_function(name)(results), folder / name)
