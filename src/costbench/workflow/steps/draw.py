"""Draw a figure."""

import gc
from pathlib import Path
from pkgutil import resolve_name

from costbench.study.findings.plotting.saving import draw_figures, warm_up
from costbench.study.results.folder import Results


def preload() -> None:
    import seaborn  # noqa: F401 (It brings scipy.stats, which would otherwise hold up `aggregate` too.)

    warm_up()


def run(figure: str, width: float | None, trained: bool, folder: Path, out: Path) -> None:
    """`figure` is an import path. Unless it is of `trained` methods, most tables may not exist yet."""
    gc.set_threshold(50_000)  # A figure is very many small objects, and few are garbage before it is saved.
    for warning in draw_figures([resolve_name(figure)], Results(folder), out, width, trained):
        print(f"Warning: {warning}")
