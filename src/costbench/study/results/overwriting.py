"""Refusing to overwrite a file that has the name of a study's output, but that no study wrote.

The Snakefile calls this each time that it starts, so it must not import pandas.
"""

import re
from pathlib import Path

from costbench.common.files import check_replaceable, opening_of
from costbench.study.results.tables import COLUMNS, required_columns

# What each page has said in every release.
_PAGES = {
    "findings.md": re.compile(r"\A# Findings\n.*[Gg]enerated from the result tables", re.DOTALL),
    "leaderboard.md": re.compile(r"\A# Leaderboard\n\nThe methods, from the cheapest"),
}


def check_tables(folder: Path, writer: str, setting: str = "--out") -> None:
    """Raise an InputError if a file in the folder has the name of a result table or record, but is none."""
    for name in COLUMNS:
        check_replaceable(folder / f"{name}.csv", _is_table, writer, setting)
    check_replaceable(folder / "run.json", _is_record, writer, setting)


def check_pages(folder: Path, writer: str, setting: str = "--out") -> None:
    """Raise an InputError if a file in the folder has the name of a generated page, but is none."""
    for name in _PAGES:
        check_replaceable(folder / name, _is_page, writer, setting)


def _is_table(path: Path) -> bool:
    header = opening_of(path).partition("\n")[0]
    return set(header.split(",")) >= set(required_columns(path.stem))


def _is_record(path: Path) -> bool:
    content = path.read_bytes()
    return all(f'"{part}": {{'.encode() in content for part in ("config", "datasets", "versions"))


def _is_page(path: Path) -> bool:
    text = path.read_text(encoding="utf-8", errors="replace")  # The sign may follow a long first section.
    return bool(_PAGES[path.name].match(text))
