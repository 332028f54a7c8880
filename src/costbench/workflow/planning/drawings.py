"""The jobs that draw the figures and write the findings.

Each figure has a job. Those of one question that read the same tables share a rule.
"""

from dataclasses import dataclass, field
from pathlib import Path

from costbench.common.files import write_text
from costbench.study.findings.contents import Contents
from costbench.study.findings.question import Definition
from costbench.study.results.tables import DESCRIPTIONS, SIMULATED, SYNTHETIC, TRAINED
from costbench.workflow.planning.fingerprint import code_fingerprint, fingerprint

# By the name of a rule that needs no trained method: the tables that it reads.
_EARLY_TABLES = {
    "examples": [],
    "descriptions": list(DESCRIPTIONS),
    "simulations": list(SIMULATED),
    "synthetic": list(SYNTHETIC),
}
_TABLES_AFTER_TRAINING = [*(name for name in TRAINED if name != "costs"), *DESCRIPTIONS]
_CAPTIONS = Path(".snakemake/costbench/captions")


@dataclass(frozen=True)
class Drawing:
    """One rule that draws figures."""

    name: str  # of a question, or of a group of early tables
    figures: dict[str, Definition] = field(default_factory=dict)  # by name
    titles: dict[str, str] = field(default_factory=dict)  # by figure: its section of the findings

    def settings(self, figure: str, width: float | None) -> dict[str, object]:
        """The arguments of the step `draw`."""
        return {"figure": self.figures[figure].import_path, "width": width, "trained": self.needs_training}

    @property
    def needs_training(self) -> bool:
        return self.name not in _EARLY_TABLES

    @property
    def tables(self) -> list[str]:
        """Those that its figures may read."""
        return _EARLY_TABLES.get(self.name, _TABLES_AFTER_TRAINING)

    @property
    def code(self) -> str:
        """The fingerprint of the code that it runs."""
        return _code_of("draw", [figure.module for figure in self.figures.values()])


def drawings(contents: Contents) -> list[Drawing]:
    """The rules that between them draw a study's figures."""
    rules: dict[str, Drawing] = {}
    for section in contents.sections:
        for figure in contents.figures_of(section):
            name = section.early_figures.get(figure.name, section.name)
            rule = rules.setdefault(name, Drawing(name))
            rule.figures[figure.name] = figure
            rule.titles[figure.name] = section.title
    return list(rules.values())


def findings_code(contents: Contents) -> str:
    """The fingerprint of the code and the templates that write a study's findings."""
    modules = [name for section in contents.sections for name in (section.package, *section.text_modules)]
    return _code_of("write_findings", modules)


def _code_of(step: str, modules: list[str]) -> str:
    """The step imports these `modules` by name, which the fingerprint would not follow."""
    names = sorted({module.removeprefix("costbench.") for module in modules})
    return code_fingerprint(f"workflow.steps.{step}", *names)


def caption_file(caption: str) -> str:
    """The path of a file that holds a caption, since Snakemake's `report` takes one in no other way."""
    file = _CAPTIONS.absolute() / f"{fingerprint(caption)}.rst"
    if not file.exists():
        write_text(file, f"{caption}\n")
    return str(file)
