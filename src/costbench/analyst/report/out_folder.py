"""The folder that `compare` or `evaluate` writes: which files it may replace there, and their drafts."""

import json
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from costbench.analyst.options import Options
from costbench.common.files import atomic, check_outputs, check_replaceable, opening_of

OUTPUTS = {
    "compare": ("summary.csv", "report.html", "model.skops", "verdict.json", "held_out.csv"),
    "evaluate": ("summary.csv", "report.html", "verdict.json"),
}
SEGMENTS = "segments.csv"  # Both write it if asked, and otherwise remove that of an earlier run.
# What releases have written. A later one may add columns and fields, but has to keep these.
_SUMMARY_HEADER = re.compile(r"method,cost,ci_low,ci_high[,\n]")
_HELD_OUT_HEADER = re.compile(r"(.*,)?row,fold,actual,decision,cost[,\n]")
_SEGMENTS_HEADER = "column,value,rows,cost,baseline_cost,saving,ci_low,ci_high,share_"
_FORMAT_1_REPORT = '<link rel="icon" href="data:,">\n<title>Cheapest method for '
_MODEL_FIELDS = {"format_version", "method", "target"}


def output_names(command: str, options: Options) -> list[str]:
    """The files that a command writes with these options."""
    return [*OUTPUTS[command], *([SEGMENTS] if options.segment else [])]


def check_out_folder(folder: Path, inputs: Iterable[object], command: str, options: Options) -> None:
    """Raise an InputError if the outputs would replace an input, or a file that the command did not write.

    Those of the `inputs` that are no paths, such as DataFrames, are passed over.
    """
    is_ours: dict[str, Callable[[Path], bool]] = {
        "summary.csv": lambda path: bool(_SUMMARY_HEADER.match(opening_of(path))),
        "report.html": partial(_is_report, command),
        "model.skops": _is_model,
        "verdict.json": lambda path: f'"written_by": "costbench {command}"' in opening_of(path),
        "held_out.csv": lambda path: bool(_HELD_OUT_HEADER.match(opening_of(path))),
        SEGMENTS: _is_segment_table,
    }
    files = [Path(each) for each in inputs if isinstance(each, str | os.PathLike)]
    names = output_names(command, options)
    check_outputs([folder / name for name in names], files)
    for name in names:
        check_replaceable(folder / name, is_ours[name], writer=command)


def make_out_folder(folder: Path) -> None:
    """Create the folder, and raise an OSError if it cannot be written to."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def output_drafts(folder: Path, command: str, options: Options) -> Iterator[dict[str, Path]]:
    """A draft for each of the command's outputs. All are written before any replaces an earlier file."""
    check_out_folder(folder, (), command, options)  # Something else may have written there meanwhile.
    with ExitStack() as stack:
        yield {name: stack.enter_context(atomic(folder / name)) for name in output_names(command, options)}
    if not options.segment and (folder / SEGMENTS).is_file() and _is_segment_table(folder / SEGMENTS):
        (folder / SEGMENTS).unlink()  # It would pass for this run's.


def _is_segment_table(path: Path) -> bool:
    return opening_of(path).startswith(_SEGMENTS_HEADER)


def _is_report(command: str, path: Path) -> bool:
    opening = opening_of(path)
    is_marked = f'<meta name="generator" content="costbench {command}">' in opening
    return is_marked or (command == "compare" and _FORMAT_1_REPORT in opening)


def _is_model(path: Path) -> bool:
    """Whether a file is a saved model, by its list of contents, so that a later format counts too."""
    try:
        with zipfile.ZipFile(path) as archive:
            schema = json.loads(archive.read("schema.json"))
        return set(schema["content"]) >= _MODEL_FIELDS
    except Exception:  # Another kind of file can surface as any error of zipfile, zlib or json.
        return False
