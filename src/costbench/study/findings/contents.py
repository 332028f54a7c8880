"""The questions that a study can ask, and which sections, figures and tables its findings then have."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from costbench.study.findings.question import Definition, Question, functions_returning

if TYPE_CHECKING:
    from costbench.study.results.folder import Results


def _in_folder(name: str) -> Question:
    """Imported by name, so that no job's fingerprint takes in every question through this module."""
    return import_module(f"costbench.study.findings.{name}").QUESTION


_FOLDERS = [
    "votes",
    "matrices",
    "methods",
    "real_costs",
    "wrong_costs",
    "intervals",
    "logged",
]
QUESTIONS = {name: _in_folder(name) for name in _FOLDERS}
PAPER_QUESTIONS = ["votes", "matrices", "methods"]
# These two are sections of the findings that no config lists.
FOCUS = _in_folder("focus")
LEADERBOARD = _in_folder("leaderboard")


@dataclass(frozen=True)
class Contents:
    """What a study's findings hold."""

    questions: list[str]
    synthetic: bool = True
    has_focus: bool = False
    has_leaderboard: bool = True

    @classmethod
    def of(cls, results: "Results") -> "Contents":
        """Those of a finished study. Results of format 1, and most published ones, have no leaderboard."""
        return cls(
            results.questions,
            synthetic=results.record["config"].get("synthetic", True),
            has_focus=bool(results.focus_method),
            has_leaderboard=(results.folder / "leaderboard.csv").exists(),
        )

    @property
    def sections(self) -> list[Question]:
        first = [FOCUS] if self.has_focus else []
        last = [LEADERBOARD] if self.has_leaderboard else []
        return [*first, *(QUESTIONS[name] for name in self.questions), *last]

    @property
    def has_synthetic_part(self) -> bool:
        return self.synthetic and "votes" in self.questions

    def figures_of(self, section: Question) -> list[Definition]:
        if self.synthetic:
            return section.figures
        return [figure for figure in section.figures if section.early_figures.get(figure.name) != "synthetic"]

    @property
    def figures(self) -> list[Definition]:
        return [figure for section in self.sections for figure in self.figures_of(section)]

    @property
    def tables(self) -> list[Definition]:
        """Those that every study has, and then each section's."""
        tables = functions_returning("Table", "costbench.study.findings.writing.tables")
        for section in self.sections:
            left_out = () if self.synthetic else section.synthetic_tables
            tables += [table for table in section.tables if table.name not in left_out]
        return tables

    @property
    def latex_tables(self) -> list[str]:
        """The names of the .tex files."""
        return [table.name for table in self.tables]
