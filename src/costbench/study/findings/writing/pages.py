"""findings.md, with the answer to each question, its evidence and its limits; and leaderboard.md."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from costbench.common.files import relative_path, write_text
from costbench.evaluation.scores import LOG_LOSS_FLOOR
from costbench.study.experiments.domains import PICKING_MODELS
from costbench.study.findings.contents import SECTIONS
from costbench.study.findings.focus import report as focus
from costbench.study.findings.intervals import report as intervals
from costbench.study.findings.leaderboard import report as leaderboard
from costbench.study.findings.matrices import report as matrices
from costbench.study.findings.methods import causes, influence
from costbench.study.findings.methods import report as methods
from costbench.study.findings.real_costs import report as real_costs
from costbench.study.findings.real_costs.stated import StatedResults
from costbench.study.findings.votes import report as votes
from costbench.study.findings.writing.latex import build_table
from costbench.study.findings.writing.markdown import Markdown
from costbench.study.findings.writing.phrases import counted
from costbench.study.results.contrasts import SMALLEST_COST
from costbench.study.results.folder import Results
from costbench.study.results.labels import model_label, under

# What the templates use, whatever the results.
_NAMES: dict[str, Any] = {
    "sections": SECTIONS,
    "focus": focus,
    "votes": votes,
    "matrices": matrices,
    "methods": methods,
    "causes": causes,
    "influence": influence,
    "intervals": intervals,
    "real": real_costs,
    "leaderboard": leaderboard,
    "counted": counted,
    "model_label": model_label,
    "under": under,
    "picking_models": PICKING_MODELS,
    "smallest_cost": SMALLEST_COST,
    "log_loss_floor": LOG_LOSS_FLOOR,
}


def write_findings(results: Results, folder: Path, figures: Path) -> None:
    """Write the pages to `folder`, with links to the pictures in `figures`."""
    write_page("findings.md", results, folder, figures)
    if results.contents.has_leaderboard:  # It is a page of its own, since its times differ from run to run.
        write_page("leaderboard.md", results, folder, figures)


def write_page(page: str, results: Results, folder: Path, figures: Path) -> None:
    """Write one page, from the template of its name."""
    link = quote(relative_path(figures, folder))
    markdown = Markdown(results.labels.values(), results.math_labels)
    environment = Environment(
        loader=PackageLoader("costbench.study.findings", "."),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    environment.filters["text"] = markdown.text
    template = "writing/findings.md.jinja" if page == "findings.md" else "leaderboard/section.md.jinja"
    text = environment.get_template(template).render(
        results=results,
        config=results.record["config"],
        stated=StatedResults(results),
        markdown=markdown,
        answer=markdown.answer,
        table=lambda name: markdown.table(build_table(name, results)),
        figure=lambda name: f"![{name.replace('_', ' ')}]({link}/{name}.png)",
        **_NAMES,
    )
    write_text(folder / page, text)
