"""Write the findings and the LaTeX tables."""

from pathlib import Path

from costbench.study.findings.writing.latex import write_latex_tables
from costbench.study.findings.writing.pages import write_findings
from costbench.study.results.folder import Results


def run(folder: Path, figures: Path) -> None:
    results = Results(folder)
    write_findings(results, folder, figures)
    write_latex_tables(results, folder / "tables")
