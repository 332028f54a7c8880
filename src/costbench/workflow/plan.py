"""All that exists only for study folders of format 1, whose Snakefiles import this module first.

Those folders hold their own copy of the rules, which import names that have since moved, and which name
work files by one chained key. They hand the costs to every training job, and have one job make all tables.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from costbench.common.errors import InputError
from costbench.study.questions import PAPER_QUESTIONS, QUESTIONS, Contents
from costbench.study.results.tables import COLUMNS, SUMMARY_TABLES
from costbench.workflow.planning.fingerprint import fingerprint
from costbench.workflow.planning.plan import Plan, Settings
from costbench.workflow.snakefile import check_results_folder, exit_on_bad_input

# Those rules want a caption for each figure that they name, and their folders have none for these. The
# drawing step writes them all the same.
_LATER_FIGURES = {"votes_against_variance", "extreme_case", "ensemble_effect"}
_MOVED_NAMES: dict[str, dict[str, Any]] = {
    "costbench.experiment.tables": {"COLUMNS": COLUMNS, "SUMMARY_TABLES": SUMMARY_TABLES},
    "costbench.figures.catalogue": {
        "FIGURES": {
            name: [figure for figure in QUESTIONS[name].figures if figure not in _LATER_FIGURES]
            for name in PAPER_QUESTIONS
        },
        "QUESTIONS": {name: QUESTIONS[name].title for name in PAPER_QUESTIONS},
        "topic_modules": lambda name: [
            "workflow.steps.draw",
            *(f"figures.{module}" for module in QUESTIONS[name].figures_by_module),
        ],
    },
    "costbench.reports.catalogue": {
        "LATEX_TABLES": Contents(PAPER_QUESTIONS, has_leaderboard=False).latex_tables
    },
    # A module's fingerprint covers its templates.
    "costbench.workflow.planning.fingerprint": {"template_fingerprint": lambda _: ""},
}


def plan_or_exit(config: Mapping[str, Any], catalogue: Path | str) -> "Format1Plan":
    """The plan. From here on, the rules' imports work too."""
    for module, names in _MOVED_NAMES.items():
        vars(sys.modules.setdefault(module, ModuleType(module))).update(names)
    with exit_on_bad_input():
        plan = Format1Plan(config, catalogue)
        if plan.study.contents.questions != PAPER_QUESTIONS or not plan.study.contents.synthetic:
            key = "questions" if plan.study.contents.synthetic else "synthetic"
            raise InputError(
                f"config, {key}: this folder's rules predate that key. Write a new one with init."
            )
    check_results_folder(plan.results)
    return plan


class Format1Plan(Plan):
    """A plan that also names the files."""

    def sample(self, dataset: str) -> Settings:
        return super().sample(dataset) | {"raw": self.raw(dataset)}

    def aggregate(self) -> Settings:
        descriptions = [self.matrices(dataset) for dataset in self.study.datasets]
        return super().aggregate() | {"tables": list(COLUMNS), "more_parts": descriptions}

    def encode(self, settings: Settings) -> str:
        """Those rules name only a topic to draw. The figures of later sections come with the last one."""
        if topic := settings.get("topic"):
            contents = self.study.contents
            later = (
                [name for name in contents.sections if name not in QUESTIONS] if topic == "methods" else []
            )
            figures = [figure for section in (topic, *later) for figure in contents.figures_of(section)]
            settings = {"figures": figures, "width": self.study.config.figure_width, "trained": True}
        return super().encode(settings)

    def train_megabytes(self, dataset: str, family: str, attempt: int) -> int:
        return self.sizes[dataset].megabytes(attempt, self.families[dataset][family])

    def train_minutes(self, dataset: str, family: str, folds: str, attempt: int) -> int:
        return self.sizes[dataset].minutes(attempt, self.families[dataset][family])

    def raw(self, dataset: str) -> list[str]:
        source = self.study.datasets[dataset]
        if source.is_downloaded:
            return [f"data/{dataset}/{source.sha256[:12]}/{source.file}"]
        return source.files

    def prepared(self, dataset: str) -> str:
        return f"{self.work}/{dataset}/data.{self.key('prepare', dataset)}.npz"

    def matrices(self, dataset: str) -> str:
        return f"{self.work}/{dataset}/matrices.{self._chained(dataset)}.npz"

    def predictions(self, dataset: str) -> list[str]:
        return [
            f"{self.work}/{dataset}/predictions/"
            f"{job['family']}.{self._chained(dataset, job['train_key'])}.{job['folds']}.npz"
            for job in self.training_wildcards(dataset)
        ]

    def scores(self, dataset: str) -> str:
        return f"{self.work}/{dataset}/scores.{self._chained(dataset, self.key('score', dataset))}.zip"

    def standalone(self, step: str) -> str:
        return f"{self.work}/{step}.{self.key(step)}.zip"

    def compiled(self) -> str:
        return f"{self.work}/compiled.{self.key('compile')}"

    def stamp(self) -> str:
        return f"{self.work}/run.{self.run_key}.json"

    def _chained(self, dataset: str, *keys: str) -> str:
        return fingerprint(self.key("prepare", dataset), self.key("sample", dataset), *keys)
