"""What the commands share in talking to their user."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from costbench.errors import InputError


def say(lines: Iterable[str], file: TextIO | None = None) -> None:
    """A name in a user's file must not be able to steer the terminal."""
    for line in lines:
        print(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], line), file=file)


def warn(warnings: Iterable[str]) -> None:
    say((f"Warning: {warning}" for warning in warnings), sys.stderr)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    sources = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in sources:
            raise InputError(f"{path}: the output would overwrite an input. Choose another --out.")
        if path.is_dir():
            raise InputError(f"{path}: a folder is in the way of this output file.")
        if not (folder := next(parent for parent in path.absolute().parents if parent.exists())).is_dir():
            raise InputError(f"{folder}: not a folder. Choose another --out.")
