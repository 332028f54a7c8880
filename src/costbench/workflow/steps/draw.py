"""Draw one question's figures."""

from pathlib import Path

from costbench.figures.drawing import draw_figures
from costbench.study.results import Results


def run(topic: str, folder: Path, out: Path) -> None:
    draw_figures(topic, Results(folder), out)
