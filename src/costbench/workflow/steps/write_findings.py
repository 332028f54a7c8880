"""Write the findings and the LaTeX tables."""

from pathlib import Path

from costbench.study.findings.contents import Contents
from costbench.study.findings.writing.pages import write_findings, write_latex_tables
from costbench.study.results.folder import Results


def run(folder: Path, figures: Path) -> None:
    results = Results(folder)
    write_findings(results, folder, figures)
    write_latex_tables(Contents.of(results).tables, results, folder / "tables")
