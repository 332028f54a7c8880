"""The folder that `compare` writes to: which files it may replace there, and their drafts."""

import json
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from costbench.analyst.options import OUTPUTS
from costbench.files import atomic, check_outputs, check_replaceable, opening_of

# What every release has written. A later one may add columns and fields, but has to keep these.
_SUMMARY_HEADER = re.compile(r"method,cost,ci_low,ci_high[,\n]")
_REPORT_HEAD = '<link rel="icon" href="data:,">\n<title>Cheapest method for '
_MODEL_FIELDS = {"format_version", "method", "target"}


def check_out_folder(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise an InputError if the outputs would replace an input, or any file that compare did not write."""
    outputs = [folder / name for name in OUTPUTS]
    check_outputs(outputs, inputs)
    for path, is_ours in zip(outputs, (_is_summary, _is_report, _is_model), strict=True):
        check_replaceable(path, is_ours, writer="compare")


def make_out_folder(folder: Path) -> None:
    """Create the folder, and raise an OSError if it cannot be written to."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def output_drafts(folder: Path) -> Iterator[list[Path]]:
    """A draft for each of `OUTPUTS`. All are written before any replaces an earlier file."""
    check_out_folder(folder)  # Something else may have written there during the training.
    with ExitStack() as stack:
        yield [stack.enter_context(atomic(folder / name)) for name in OUTPUTS]


def _is_summary(path: Path) -> bool:
    return bool(_SUMMARY_HEADER.match(opening_of(path)))


def _is_report(path: Path) -> bool:
    return _REPORT_HEAD in opening_of(path)


def _is_model(path: Path) -> bool:
    """By its list of contents, so that a model of a later format counts too."""
    try:
        with zipfile.ZipFile(path) as archive:
            schema = json.loads(archive.read("schema.json"))
        return set(schema["content"]) >= _MODEL_FIELDS
    except Exception:  # Another kind of file can surface as any error of zipfile, zlib or json.
        return False
