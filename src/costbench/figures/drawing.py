"""Drawing and saving the figures of a question."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from matplotlib.figure import Figure

from costbench.figures.style import house_style, save
from costbench.study.questions import QUESTIONS
from costbench.study.results import Results


def figure_functions(question: str) -> dict[str, Callable[[Results], Figure]]:
    """By name, the functions that draw a question's figures."""
    return {
        name: getattr(import_module(f"costbench.figures.{module}"), name)
        for module, names in QUESTIONS[question].figures_by_module.items()
        for name in names
    }


def draw_figures(question: str, results: Results, folder: Path) -> None:
    """Write a question's figures to a folder, as PDF and PNG."""
    with house_style():
        for name, draw in figure_functions(question).items():
            save(draw(results), folder / name)
