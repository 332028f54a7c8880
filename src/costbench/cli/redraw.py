"""costbench redraw"""

from pathlib import Path

from costbench.experiment.results import Results
from costbench.figures.catalogue import FIGURES, draw_topic
from costbench.reports.findings import write_findings
from costbench.reports.latex import write_latex_tables


def run(results: Path, out: Path) -> None:
    tables = Results(results)
    write_findings(tables, out, out / "figures")
    write_latex_tables(tables, out / "tables")
    for topic in FIGURES:
        draw_topic(topic, tables, out / "figures")
    print(f"Wrote findings.md, tables/ and figures/ to {out}")
