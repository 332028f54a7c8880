"""costbench redraw: make a study's figures, findings and LaTeX tables from its result tables."""

from pathlib import Path

from costbench.study.findings.plotting.saving import draw_figures
from costbench.study.findings.writing.latex import write_latex_tables
from costbench.study.findings.writing.pages import write_findings
from costbench.study.results.folder import Results
from costbench.study.results.folder_checks import check_pages, check_study, naming_unfit_tables
from costbench.study.results.tables import SUMMARY_TABLES


def run(results: Path, out: Path) -> None:
    tables = Results(results)
    check_study(tables, SUMMARY_TABLES)
    check_pages(out, writer="redraw")
    with naming_unfit_tables(tables):
        write_findings(tables, out, out / "figures")
        write_latex_tables(tables, out / "tables")
        draw_figures(tables.contents.figures, tables, out / "figures", tables.figure_width)
    print(f"Wrote findings.md, tables/ and figures/ to {out}")
