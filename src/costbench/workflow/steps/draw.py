"""Draw some figures."""

import gc
from pathlib import Path

from costbench.study.findings.plotting.saving import draw_figures
from costbench.study.results.folder import Results


def run(figures: list[str], width: float | None, trained: bool, folder: Path, out: Path) -> None:
    """Unless the figures are of `trained` methods, most of the tables may not exist yet."""
    gc.set_threshold(50_000)  # A figure is very many small objects, and few are garbage before it is saved.
    draw_figures(figures, Results(folder), out, width, show_methods=trained)
