"""The numbered, non-empty rows of delimited text, before any is taken as the header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median_high

from costbench.data.limits import MAX_ROW_BYTES
from costbench.data.text import lines_of, read_utf8
from costbench.errors import InputError

Record = tuple[int, list[str]]  # a row's number in the file, and its cells
IsHeading = Callable[[str], bool]  # whether a cell is one that the header should have
TOP_ROWS = 50  # The separator and the header are looked for in this many rows.
_SEPARATORS = "\t;,| "  # Of two that fit equally well, the earlier wins.

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


def read_delimited(path: Path, is_heading: IsHeading, width: int | None = None) -> tuple[bytes, str]:
    """A file's UTF-8 and its separator. `width` is the number of columns, for a file without a header."""
    content = read_utf8(path)
    # Excel's way to name it, on a first line of its own.
    if declared := re.match(rb'"?sep=([\t -!#-~])"?(?=[\r\n])', content):
        return content[declared.end() :], declared[1].decode()
    filled_lines = (line for line in lines_of(content) if not line.isspace())
    head = "".join(islice(filled_lines, 4 * TOP_ROWS)).encode()
    fits = {separator: _fit(path, head, separator, is_heading, width) for separator in _SEPARATORS}
    if fits["\t"][0] and fits["\t"][1]:
        del fits[" "]  # Taken as white space, the tabs would lose their empty cells.
    return content, max(fits, key=fits.__getitem__)


def records_of(path: Path, content: bytes, separator: str) -> Iterator[Record]:
    """The records of `tidied` text, each numbered by the line on which it starts."""
    reader = csv.reader(lines_of(content), delimiter=separator, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"{path}, line {line}") from error
        raise InputError(f"{path}, line {line}: a quote is misplaced or never closed ({error}).") from error


def tidied(content: bytes, separator: str) -> bytes:
    """The text as strict CSV, on the same lines. What a quoted cell says is not changed.

    Spaces around a quoted cell go, and a quote that R or Spark has escaped with a backslash is doubled.
    Where spaces align the columns, each run of them becomes one.
    """
    is_spaced = separator == " " and not _is_single_spaced(content)
    if not is_spaced and b'"' not in content:
        return content
    ends = r" \t\r\n" if is_spaced else rf"{re.escape(separator)}\r\n"
    padding = "" if separator == " " else " *+"
    end = rf"{padding}(?![^{ends}])"
    pattern = (
        rf'(?<![^{ends}]){padding}"(?:(?P<doubled>(?:[^"]|"")*+)"{end}|(?P<escaped>(?:[^"\\]|\\.)*+)"{end})'
    )
    if is_spaced:
        pattern += r"|(?P<margin>(?<![^\r\n])[ \t]++|[ \t]++(?![^\r\n]))|[ \t]++"

    def tidy(match: re.Match[str]) -> str:
        if match.lastgroup == "doubled":
            return f'"{match["doubled"]}"'
        if match.lastgroup == "escaped":
            return '"' + re.sub(r'\\(["\\])', r"\1", match["escaped"]).replace('"', '""') + '"'
        return "" if match.lastgroup == "margin" else " "

    return re.sub(pattern, tidy, content.decode(), flags=re.DOTALL).encode()


def extent(cells: list[str]) -> int:
    """A row's width up to its last filled cell."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def too_long(place: object) -> InputError:
    return InputError(f"{place}: a cell or a row is too long: the limit is {MAX_ROW_BYTES:,} bytes.")


def _is_single_spaced(content: bytes) -> bool:
    """Whether each space parts two cells, so that a run of them holds empty ones, as R and pandas write."""
    top = islice((line.rstrip("\r\n") for line in lines_of(content) if line.strip()), TOP_ROWS)
    header, *rows = [re.sub(r'"(?:[^"\\]|\\.)*+"', '"', line) for line in top] or [""]
    if not rows or re.search(r"  | $", header) or any("\t" in line for line in (header, *rows)):
        return False
    surplus = {row.count(" ") - header.count(" ") for row in rows}
    has_row_names = all(line.startswith('"') for line in (header, *rows))
    return surplus == {0} or (surplus == {1} and has_row_names)


def _fit(
    path: Path, head: bytes, separator: str, is_heading: IsHeading, width: int | None
) -> tuple[bool, int, bool]:
    """How well a separator fits: whether it gives a header, then how many rows it splits to one width."""
    rows = []
    with suppress(InputError):  # Quotes look misplaced under the wrong separator.
        for _, cells in islice(records_of(path, tidied(head, separator), separator), TOP_ROWS):
            rows.append(cells)
    if not rows:
        return False, 0, False
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    n_alike = max(widths.values(), default=0)
    is_default = separator == "," and not widths  # for a file with a single column
    if width is not None:
        return median_high(map(extent, rows)) == width or widths[width] > len(rows) / 2, n_alike, is_default

    usual = median_high(map(extent, rows))
    least = usual - 1 if usual > 2 else usual  # R gives its row names no heading.
    has_header = any(len(cells) >= least and any(map(is_heading, cells)) for cells in rows)
    if separator == " ":  # Nearly any text has spaces, so they must give a header and a table.
        has_header = has_header and n_alike > len(rows) / 2
        return has_header, n_alike if has_header else min(n_alike, 1) - 1, False
    return has_header, n_alike, is_default
