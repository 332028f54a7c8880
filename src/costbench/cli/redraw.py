"""costbench redraw: make a study's figures, findings and LaTeX tables from its result tables."""

from pathlib import Path

from costbench.figures.drawing import draw_figures
from costbench.reports.findings import write_findings
from costbench.reports.latex import write_latex_tables
from costbench.study.results import Results


def run(results: Path, out: Path) -> None:
    tables = Results(results)
    write_findings(tables, out, out / "figures")
    write_latex_tables(tables, out / "tables")
    draw_figures(tables.contents.figures, tables, out / "figures", tables.figure_width)
    print(f"Wrote findings.md, tables/ and figures/ to {out}")
