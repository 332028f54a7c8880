"""The study's questions, and the figures and LaTeX tables that answer each.

Only names stand here, so that the Snakefile need not import pandas or matplotlib.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    """A question, with a section of its own in the findings."""

    title: str
    figures_by_module: dict[str, list[str]]  # Each figure is a function of that name in the module.
    latex_tables: list[str]  # Each is a function in `reports.tables` or `reports.real_tables`.

    @property
    def figures(self) -> list[str]:
        return [name for names in self.figures_by_module.values() for name in names]

    @property
    def figure_modules(self) -> list[str]:
        return [f"figures.{module}" for module in self.figures_by_module]


QUESTIONS = {
    "votes": Question(
        "1. Are bagged votes class probabilities?",
        {
            "synthetic": ["votes_against_truth", "decision_boundaries", "excess_cost"],
            "calibration": ["probability_scores", "reliability"],
        },
        ["synthetic", "probability_scores"],
    ),
    "matrices": Question(
        "2. Do random cost matrices mislead?",
        {"degeneracy": ["degenerate_share", "degeneracy_by_classes", "simplex", "degeneracy_effect"]},
        ["degeneracy", "savings", "degeneracy_effect"],
    ),
    "methods": Question(
        "3. Which method costs least?",
        {
            "comparison": ["metacost_vs_bagcost", "relative_costs", "paired_differences", "wins_ties_losses"],
            "ranks": ["critical_difference"],
            "curves": ["cost_against_bags", "cost_curves"],
        },
        ["relative_costs", "ranks", "pairs", "coverage"],
    ),
    "real_costs": Question(
        "4. Do the paper's answers hold under real costs?",
        {"real_costs": ["real_savings", "real_differences"]},
        ["real_savings", "real_differences", "real_votes", "real_sources"],
    ),
}
PAPER_QUESTIONS = ["votes", "matrices", "methods"]


def latex_tables(questions: list[str]) -> list[str]:
    """The LaTeX tables of a study that asks these questions."""
    return ["datasets", *(name for question in questions for name in QUESTIONS[question].latex_tables)]
