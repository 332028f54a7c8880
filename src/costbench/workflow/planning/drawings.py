"""The jobs that draw figures. A job is slow to start, so figures of the same inputs share one."""

from collections import defaultdict
from dataclasses import dataclass

from costbench.study.findings.contents import FIGURE_MODULES, SECTIONS, SYNTHETIC_FIGURES, Contents
from costbench.study.results.tables import DESCRIPTIONS, SIMULATED, SYNTHETIC, TRAINED
from costbench.workflow.planning.fingerprint import code_fingerprint

# The figures that need no trained method, each with its job's name and the tables that it reads.
_UNTRAINED: dict[str, tuple[str, list[str]]] = {
    "simplex": ("examples", []),
    "degeneracy_by_classes": ("simulations", list(SIMULATED)),
    "degenerate_share": ("descriptions", list(DESCRIPTIONS)),
    **{name: ("synthetic", list(SYNTHETIC)) for name in SYNTHETIC_FIGURES},
}
_OF_TRAINED_METHODS = [*(name for name in TRAINED if name != "costs"), *DESCRIPTIONS]


@dataclass(frozen=True)
class Drawing:
    """One job's figures, and the tables that they may read."""

    name: str
    title: str  # of the findings' section
    figures: list[str]
    tables: list[str]

    def settings(self, width: float | None) -> dict[str, object]:
        """The arguments of the step `draw`."""
        return {"figures": self.figures, "width": width, "trained": self.needs_training}

    @property
    def needs_training(self) -> bool:
        return self.figures[0] not in _UNTRAINED

    @property
    def code(self) -> str:
        modules = sorted({f"study.findings.{FIGURE_MODULES[name]}" for name in self.figures})
        return code_fingerprint("workflow.steps.draw", *modules)


def drawings(contents: Contents) -> list[Drawing]:
    """The jobs that between them draw a study's figures."""
    jobs = []
    for section in contents.sections:
        figures = defaultdict(list)
        tables = {}
        for figure in contents.figures_of(section):
            name, tables_read = _UNTRAINED.get(figure, (section, _OF_TRAINED_METHODS))
            figures[name].append(figure)
            tables[name] = tables_read
        jobs += [Drawing(name, SECTIONS[section].title, figures[name], tables[name]) for name in figures]
    return jobs
