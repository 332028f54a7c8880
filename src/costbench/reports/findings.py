"""findings.md: the answer to each question, with its evidence and its limits."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from costbench.evaluation.scores import LOG_LOSS_FLOOR
from costbench.files import write_text
from costbench.reports import causes, influence, intervals, matrices, methods, real_costs, tables, votes
from costbench.reports.latex import build_table
from costbench.reports.phrases import counted
from costbench.study.contrasts import SMALLEST_COST
from costbench.study.domains import PICKING_MODELS
from costbench.study.labels import model_label, under
from costbench.study.questions import QUESTIONS
from costbench.study.results import Results
from costbench.study.stated import StatedResults


def escape(text: str) -> str:
    """Text that Markdown will show as it is. Underscores inside a word are safe as they are."""
    return (
        re.sub(r"([\\`*\[\]|$~]|(?<!\w)_|_(?!\w))", r"\\\1", text).replace("&", "&amp;").replace("<", "&lt;")
    )


def as_markdown(table: tables.Table) -> str:
    """A table in Markdown."""
    if not table.rows:
        return "This study has no rows for this table."
    rule = ["---" if i < table.text_columns else "--:" for i in range(len(table.header))]
    lines = [list(map(escape, table.header)), rule, *table.styled(escape, lambda text: f"**{text}**")]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def as_answer(sentences: list[str]) -> str:
    """A paragraph whose first sentence is bold."""
    return " ".join([f"**{escape(sentences[0])}**", *map(escape, sentences[1:])])


def write_findings(results: Results, folder: Path, figures: Path) -> None:
    """Write `folder`/findings.md, with links to the pictures in `figures`."""
    link = quote(Path(os.path.relpath(figures, folder)).as_posix())
    environment = Environment(
        loader=PackageLoader("costbench.reports", "."), undefined=StrictUndefined, keep_trailing_newline=True
    )
    environment.filters["text"] = escape
    text = environment.get_template("findings.md.jinja").render(
        results=results,
        questions=QUESTIONS,
        votes=votes,
        matrices=matrices,
        methods=methods,
        causes=causes,
        influence=influence,
        intervals=intervals,
        counted=counted,
        model_label=model_label,
        under=under,
        picking_models=PICKING_MODELS,
        real=real_costs,
        stated=StatedResults(results),
        answer=as_answer,
        table=lambda name: as_markdown(build_table(name, results)),
        figure=lambda name: f"![{name.replace('_', ' ')}]({link}/{name}.png)",
        config=results.record["config"],
        smallest_cost=SMALLEST_COST,
        log_loss_floor=LOG_LOSS_FLOOR,
    )
    write_text(folder / "findings.md", text)
