"""What the commands share in talking to their user."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from costbench.errors import InputError

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def say(lines: Iterable[str], file: TextIO | None = None) -> None:
    """Print lines with control characters escaped, so that a name in a file cannot steer the terminal."""
    for line in lines:
        escaped = _CONTROL_CHARACTER.sub(lambda control: repr(control[0])[1:-1], line)
        print(escaped, file=file)


def warn(warnings: Iterable[str]) -> None:
    """Print warnings to standard error."""
    say((f"Warning: {warning}" for warning in warnings), sys.stderr)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise an InputError if an output would overwrite an input, or a file or folder is in its way."""
    sources = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in sources:
            raise InputError(f"{path}: the output would overwrite an input. Choose another --out.")
        if path.is_dir():
            raise InputError(f"{path}: a folder is in the way of this output file.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"{folder}: not a folder. Choose another --out.")
