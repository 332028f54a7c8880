"""What the commands share in talking to their user."""

import re
import sys
from collections.abc import Iterable
from typing import TextIO

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def say(lines: Iterable[str], file: TextIO | None = None) -> None:
    """Print lines with control characters escaped, so that a name in a file cannot steer the terminal."""
    for line in lines:
        escaped = _CONTROL_CHARACTER.sub(lambda control: repr(control[0])[1:-1], line)
        print(escaped, file=file)


def warn(warnings: Iterable[str]) -> None:
    """Print warnings to standard error."""
    say((f"Warning: {warning}" for warning in warnings), sys.stderr)
