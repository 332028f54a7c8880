"""Drawing figures, and saving them as PNG and PDF."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from costbench.common.files import atomic
from costbench.study.findings.page_size import TALLEST
from costbench.study.findings.plotting.fitting import fit
from costbench.study.findings.plotting.style import WIDTH, house_style, page_markup, page_width
from costbench.study.results.folder import Results

_LONGEST_UNWRAPPED = 24  # characters of a label


def draw_figures(
    functions: Iterable[Callable[[Results], Figure]],
    results: Results,
    folder: Path,
    width: float | None = None,
    show_methods: bool = True,
) -> list[str]:
    """Write each function's figure to a folder, as PDF and PNG files of the function's name.

    `width` is in inches; without it, each figure has its own. Figures that show none of the study's methods
    can be drawn before any is trained, with `show_methods` off. It returns a warning for each figure that is
    too tall for a page at the width that was asked for.
    """
    has_long_labels = show_methods and max(map(len, results.labels.values())) > _LONGEST_UNWRAPPED
    page = width or (WIDTH if has_long_labels else None)  # Text is wrapped only to a known width.
    warnings = []
    with house_style(page, results.labels, results.math_labels) if show_methods else house_style(page):
        for function in functions:
            figure = function(results)
            save(figure, folder / function.__name__)
            if width and figure.get_figheight() > TALLEST:
                warnings.append(
                    f"The figure {function.__name__} is {figure.get_figheight():.1f} inches tall, and a page "
                    f"has room for {TALLEST}. Try shorter labels, or fewer data sets or methods."
                )
    return warnings


def warm_up() -> None:
    """Draw a blank figure. Matplotlib loads its writers and fonts only when it first needs them."""
    with house_style():
        figure = Figure(figsize=(1, 1))
        figure.add_subplot()
        for kind in ("png", "pdf"):
            figure.savefig(io.BytesIO(), format=kind)


def lay_out(figure: Figure) -> None:
    """Set a drawn figure's mathematics and fix its layout, which `savefig` would redo twice for each file."""
    _mark_texts(figure)
    if page_width():
        fit(figure)
    elif engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)


def _mark_texts(figure: Figure) -> None:
    """Have the formulas in labels set as mathematics, and every other dollar sign as itself."""
    markup = page_markup()
    axes = [axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)]
    named = [axis for axis in axes if isinstance(axis.get_major_locator(), FixedLocator)]
    names = [[label.get_text() for label in axis.get_ticklabels()] for axis in named]
    for text in set(figure.findobj(Text)):
        if "$" in text.get_text():
            text.set(text=markup(text.get_text()), parse_math=True)
    for axis, texts in zip(named, names, strict=True):  # A tick takes its text anew whenever it is drawn.
        if any("$" in text for text in texts):
            axis.set_ticks(axis.get_ticklocs(), list(map(markup, texts)), parse_math=True)


def save(figure: Figure, stem: Path) -> None:
    """Write a figure as PNG and PDF, without timestamps, so that the same tables give the same bytes."""
    lay_out(figure)
    for suffix, metadata in ((".png", {"Software": None}), (".pdf", {"CreationDate": None})):
        with atomic(stem.with_suffix(suffix)) as draft:
            figure.savefig(draft, dpi=200, metadata=metadata)
