"""The study's questions, and the figures and LaTeX tables that answer each.

Only names stand here, so that the Snakefile need not import pandas or matplotlib.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    """A question, with a section of its own in the findings."""

    title: str
    figures_by_module: dict[str, list[str]]  # Each figure is a function of that name in the module.
    tables_by_module: dict[str, list[str]]  # The same for LaTeX tables, in the package `reports`.

    @property
    def latex_tables(self) -> list[str]:
        return [name for names in self.tables_by_module.values() for name in names]

    @property
    def figures(self) -> list[str]:
        return [name for names in self.figures_by_module.values() for name in names]


QUESTIONS = {
    "votes": Question(
        "1. Are bagged votes class probabilities?",
        {
            "synthetic": ["votes_against_variance", "votes_against_truth", "extreme_case", "excess_cost"],
            "regions": ["decision_boundaries"],
            "calibration": ["probability_scores", "reliability"],
        },
        {"votes.report": ["vote_distances", "synthetic", "hard_votes", "probability_scores"]},
    ),
    "matrices": Question(
        "2. Do random cost matrices mislead?",
        {"degeneracy": ["degenerate_share", "degeneracy_by_classes", "simplex", "degeneracy_effect"]},
        {"matrices.report": ["degeneracy", "savings", "degeneracy_effect"]},
    ),
    "methods": Question(
        "3. Which method costs least?",
        {
            "comparison": ["metacost_vs_bagcost", "ensemble_effect", "relative_costs"],
            "pairs": ["paired_differences", "wins_ties_losses"],
            "ranks": ["critical_difference"],
            "curves": ["cost_against_bags", "cost_curves"],
        },
        {
            "methods.report": ["relative_costs", "ranks", "relative_and_raw", "pairs"],
            "methods.causes": ["ensemble_gain", "smoothing"],
            "methods.influence": ["influence"],
            "intervals.report": ["coverage"],
        },
    ),
    "real_costs": Question(
        "4. Do the paper's answers hold under real costs?",
        {"real_costs": ["real_savings", "real_differences"]},
        {"real_costs.report": ["real_savings", "real_differences", "real_votes", "real_sources"]},
    ),
    "intervals": Question(
        "Do the 95% intervals hold the truth?",
        {"coverage": ["interval_coverage"]},
        {"intervals.report": ["method_coverage"]},
    ),
}
PAPER_QUESTIONS = ["votes", "matrices", "methods"]
# These two are sections of the findings that no config lists.
FOCUS = Question(
    "One method against the others", {"focus": ["focus_method"]}, {"focus.report": ["focus_method"]}
)
LEADERBOARD = Question(
    "Leaderboard", {"leaderboard": ["cost_against_time"]}, {"leaderboard.report": ["leaderboard"]}
)
SECTIONS = {"focus": FOCUS, **QUESTIONS, "leaderboard": LEADERBOARD}

FIGURE_MODULES = {
    name: f"{folder}.figures" for folder, section in SECTIONS.items() for name in section.figures
}
TABLE_MODULES = {"datasets": "writing.tables"} | {
    name: module
    for section in SECTIONS.values()
    for module, names in section.tables_by_module.items()
    for name in names
}
SYNTHETIC_FIGURES = QUESTIONS["votes"].figures[:5]
_SYNTHETIC_TABLES = ["vote_distances", "synthetic"]


@dataclass(frozen=True)
class Contents:
    """What a study's findings hold."""

    questions: list[str]
    synthetic: bool = True
    has_focus: bool = False
    has_leaderboard: bool = True

    @property
    def sections(self) -> list[str]:
        first = ["focus"] if self.has_focus else []
        last = ["leaderboard"] if self.has_leaderboard else []
        return [*first, *self.questions, *last]

    @property
    def has_synthetic_part(self) -> bool:
        return self.synthetic and "votes" in self.questions

    def figures_of(self, section: str) -> list[str]:
        return [name for name in SECTIONS[section].figures if self.synthetic or name not in SYNTHETIC_FIGURES]

    @property
    def figures(self) -> list[str]:
        return [name for section in self.sections for name in self.figures_of(section)]

    @property
    def latex_tables(self) -> list[str]:
        names = ["datasets", *(name for section in self.sections for name in SECTIONS[section].latex_tables)]
        return [name for name in names if self.synthetic or name not in _SYNTHETIC_TABLES]
