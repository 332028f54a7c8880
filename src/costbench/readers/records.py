"""The numbered, non-empty rows of delimited text, before any is taken as the header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median_high

from costbench.common.errors import InputError
from costbench.common.size_limits import MAX_ROW_BYTES
from costbench.readers.text import lines_of, read_utf8

Record = tuple[int, list[str]]  # a row's number in the file, and its cells
IsHeading = Callable[[str], bool]  # whether a cell is one that the header should have
TOP_ROWS = 50  # The separator and the header are looked for in this many rows.
_HEAD_LINES = 4 * TOP_ROWS
_SEPARATORS = "\t;,| "  # Of two that fit equally well, the earlier wins.
# A group that repeats possessively must be atomic too: (?>...)*+. Otherwise early releases of Python 3.11
# keep what a failed last round had consumed. An atomic group around a plain * takes memory for each round.
# What is between a cell's quotes, by how a quote within it is written.
_DOUBLED = r'(?>[^"]++|"")*+'
_ESCAPED = r'(?>[^"\\]++|\\.)*+'

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


def read_delimited(path: Path, is_heading: IsHeading) -> tuple[bytes, str]:
    """A whole file's UTF-8, and its separator."""
    return find_separator(path, read_utf8(path), is_heading)


def first_pieces(pieces: Iterator[bytes]) -> bytes:
    """As many of a file's first pieces as `find_separator` needs."""
    opening = b""
    for piece in pieces:
        opening += piece
        if len(_filled_lines(opening, _HEAD_LINES + 1)) > _HEAD_LINES:  # The last may be unfinished.
            break
    return opening


def find_separator(
    path: Path, content: bytes, is_heading: IsHeading, width: int | None = None
) -> tuple[bytes, str]:
    """A file's opening without any line that declares the separator, and the separator.

    `width` is the number of columns, for a file without a header.
    """
    # Excel's way to name it, on a first line of its own.
    if declared := re.match(rb'"?sep=([\t -!#-~])"?(?=[\r\n])', content):
        return content[declared.end() :], declared[1].decode()
    head = "".join(_filled_lines(content, _HEAD_LINES)).encode()
    fits = {separator: _separator_fit(path, head, separator, is_heading, width) for separator in _SEPARATORS}
    if fits["\t"][0] and fits["\t"][1]:
        del fits[" "]  # Taken as white space, the tabs would lose their empty cells.
    return content, max(fits, key=fits.__getitem__)


def records_of(path: Path, content: bytes, separator: str, first_line: int = 1) -> Iterator[Record]:
    """The records of strict CSV, each numbered by the line on which it starts."""
    reader = csv.reader(lines_of(content), delimiter=separator, strict=True)
    line = first_line
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"{path}, line {line}") from error
        raise InputError(f"{path}, line {line}: a quote is misplaced or never closed ({error}).") from error


def as_strict_csv(content: bytes, separator: str, is_spaced: bool | None = None) -> bytes:
    """The text as strict CSV, on the same lines. What a quoted cell says is not changed.

    Spaces around a quoted cell go, and a quote that R or Spark has escaped with a backslash is doubled.
    Where spaces align the columns, each run of them becomes one. `is_spaced` says whether they do, for
    content that is not the start of its file.
    """
    if is_spaced is None:
        is_spaced = is_aligned_by_spaces(content, separator)
    if not is_spaced and b'"' not in content:
        return content
    start, end = _quote_marks(separator, is_spaced)
    pattern = rf"{start}(?:(?P<doubled>{_DOUBLED}){end}|(?P<escaped>{_ESCAPED}){end})"
    if is_spaced:
        pattern += r"|(?P<margin>(?<![^\r\n])[ \t]++|[ \t]++(?![^\r\n]))|[ \t]++"

    def tidy(match: re.Match[str]) -> str:
        if match.lastgroup == "doubled":
            return f'"{match["doubled"]}"'
        if match.lastgroup == "escaped":
            return '"' + re.sub(r'\\(["\\])', r"\1", match["escaped"]).replace('"', '""') + '"'
        return "" if match.lastgroup == "margin" else " "

    return re.sub(pattern, tidy, content.decode(), flags=re.DOTALL).encode()


def end_of_rows(content: bytes, separator: str, is_spaced: bool) -> int:
    """Where the last row ends that `as_strict_csv` reads in the same way whatever follows `content`, or 0."""
    start, end = _quote_marks(separator, is_spaced)
    # In the order in which `as_strict_csv` tries them. A cell that runs to the end may close in what follows.
    quoted = rf"{start}(?:{_DOUBLED}{end}|(?!{_DOUBLED}\Z){_ESCAPED}{end})"
    unfinished = rf"{start}(?:{_DOUBLED}|{_ESCAPED})\Z"
    row = rf'(?>[^"\r\n ]++|{quoted}|(?!{unfinished})[^\r\n])*+[\r\n]'
    rows = re.match(f"(?>{row})*+".encode(), content, re.DOTALL)
    return rows.end() if rows else 0


def is_aligned_by_spaces(opening: bytes, separator: str) -> bool:
    """Whether a run of spaces counts as one separator."""
    return separator == " " and not _is_single_spaced(opening)


def filled_width(cells: list[str]) -> int:
    """A row's width up to its last filled cell."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def too_long(place: object) -> InputError:
    return InputError(f"{place}: a cell or a row is too long: the limit is {MAX_ROW_BYTES:,} bytes.")


def _filled_lines(content: bytes, most: int) -> list[str]:
    return list(islice((line for line in lines_of(content) if not line.isspace()), most))


def _quote_marks(separator: str, is_spaced: bool) -> tuple[str, str]:
    """Patterns for the quote that starts a cell and for the one that ends it, with any spaces outside."""
    ends = r" \t\r\n" if is_spaced else rf"{re.escape(separator)}\r\n"
    padding = "" if separator == " " else " *+"
    return rf'(?<![^{ends}]){padding}"', rf'"{padding}(?![^{ends}])'


def _is_single_spaced(content: bytes) -> bool:
    """Whether each space separates two cells, so that a run holds empty ones, as R and pandas write."""
    top = [line.rstrip("\r\n") for line in _filled_lines(content, TOP_ROWS)]
    header, *rows = [re.sub(r'"(?>[^"\\]|\\.)*+"', '"', line) for line in top] or [""]
    if not rows or re.search(r"  | $", header) or any("\t" in line for line in (header, *rows)):
        return False
    surplus = {row.count(" ") - header.count(" ") for row in rows}
    has_row_names = all(line.startswith('"') for line in (header, *rows))
    return surplus == {0} or (surplus == {1} and has_row_names)


def _separator_fit(
    path: Path, head: bytes, separator: str, is_heading: IsHeading, width: int | None
) -> tuple[bool, int, bool]:
    """How well a separator fits: whether it gives a header, then how many rows it splits to one width."""
    rows = []
    with suppress(InputError):  # Quotes look misplaced under the wrong separator.
        for _, cells in islice(records_of(path, as_strict_csv(head, separator), separator), TOP_ROWS):
            rows.append(cells)
    if not rows:
        return False, 0, False
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    n_alike = max(widths.values(), default=0)
    is_default = separator == "," and not widths  # for a file with a single column
    usual = median_high(map(filled_width, rows))
    if width is not None:
        return usual == width or widths[width] > len(rows) / 2, n_alike, is_default

    least = usual - 1 if usual > 2 else usual  # R gives its row names no heading.
    has_header = any(len(cells) >= least and any(map(is_heading, cells)) for cells in rows)
    if separator == " ":  # Nearly any text has spaces, so they must give a header and a table.
        has_header = has_header and n_alike > len(rows) / 2
        return has_header, n_alike if has_header else min(n_alike, 1) - 1, False
    return has_header, n_alike, is_default
