"""Draw one question's figures."""

from pathlib import Path

from costbench.experiment.results import Results
from costbench.figures.catalogue import draw_topic


def run(topic: str, folder: Path, out: Path) -> None:
    draw_topic(topic, Results(folder), out)
