"""Command lines for the shell that Snakemake uses: bash, or cmd.exe on Windows."""

import re
import shlex
import subprocess
import sys
from collections.abc import Sequence

# An escape sequence, or a character that cmd.exe acts on. JSON has these only within its strings.
_ESCAPE_OR_OPERATOR = re.compile(r'\\[\\"]|[&|<>^%!]')


def command_line(words: Sequence[str]) -> str:
    """The words as one line, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def inert_json(text: str) -> str:
    """The same JSON, with `\\u` escapes for what cmd.exe would act on.

    No quoting would do, since cmd.exe takes each quote within an argument for the start or end of one.
    """
    return _ESCAPE_OR_OPERATOR.sub(lambda found: f"\\u{ord(found[0][-1]):04x}", text)
