"""Which figures there are. Each is a function of that name, from results to a figure."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from costbench.experiment.results import Results

QUESTIONS = {
    "votes": "1. Are bagged votes class probabilities?",
    "matrices": "2. Do random cost matrices mislead?",
    "methods": "3. Which method costs least?",
}
# By topic, then by module.
_HOMES = {
    "votes": {
        "synthetic": ["votes_against_truth", "decision_boundaries", "excess_cost"],
        "calibration": ["probability_scores", "reliability"],
    },
    "matrices": {
        "degeneracy": ["degenerate_share", "degeneracy_by_classes", "simplex", "degeneracy_effect"],
    },
    "methods": {
        "comparison": ["metacost_vs_bagcost", "relative_costs", "paired_differences", "wins_ties_losses"],
        "ranks": ["critical_difference"],
        "curves": ["cost_against_bags", "cost_curves"],
    },
}
FIGURES = {topic: [name for names in homes.values() for name in names] for topic, homes in _HOMES.items()}


def topic_modules(topic: str) -> list[str]:
    return [f"figures.{module}" for module in _HOMES[topic]]


def figure_functions(topic: str) -> dict[str, Callable[[Results], Figure]]:
    return {
        name: getattr(import_module(f"costbench.figures.{module}"), name)
        for module, names in _HOMES[topic].items()
        for name in names
    }


def draw_topic(topic: str, results: Results, folder: Path) -> None:
    from costbench.figures.style import house_style, save

    with house_style():
        for name, draw in figure_functions(topic).items():
            save(draw(results), folder / name)
