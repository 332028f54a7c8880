"""The files of Stata, SAS and SPSS, which pyreadstat reads.

It and pandas are imported only for such a file, since they are slow to import.
"""

import math
import mmap
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from costbench.common.errors import InputError, listing
from costbench.common.names import canonical
from costbench.common.size_limits import MAX_CELLS, MAX_COLUMNS, check_limit
from costbench.readers.coding import Coding
from costbench.readers.sheet import Sheet, checked_names
from costbench.readers.signatures import suffix_of
from costbench.readers.statistical_times import (
    Conversion,
    converted,
    format_name,
    sas_conversion,
    spss_conversion,
    stata_conversion,
)
from costbench.readers.text import check_file, opening_of, plain_name
from costbench.readers.value_labels import with_value_labels

Decode = Callable[[str], str]
Labels = dict[Any, str]  # by number or text


class _Format(NamedTuple):
    program: str
    function: str  # pyreadstat's
    conversion: Callable[[str, np.ndarray], Conversion | None]


_FORMATS = {
    ".dta": _Format("Stata", "read_dta", stata_conversion),
    ".sas7bdat": _Format("SAS", "read_sas7bdat", sas_conversion),
    ".xpt": _Format("SAS transport", "read_xport", sas_conversion),
    ".sav": _Format("SPSS", "read_sav", spss_conversion),
    ".zsav": _Format("SPSS", "read_sav", spss_conversion),
    ".por": _Format("SPSS portable", "read_por", spss_conversion),
}
ENDINGS = tuple(_FORMATS)
CATALOG = ".sas7bcat"
_BYTES = "ISO-8859-1"  # Each byte is a character, so the text can be decoded afterwards.
_OLD_STATA = re.compile(rb"<stata_dta><header><release>117|[^<][\x01\x02]\x01")  # before Stata 14
_XPT_RECORD = 80
_XPT_TABLE = b"HEADER RECORD*******MEMB"
_LARGEST = float(np.finfo(float).max)


def statistical_format(path: Path) -> str:
    """One of `ENDINGS`, or nothing. A file's signature goes before its name, and text is none of them."""
    opening = opening_of(path)
    is_binary = b"\0" in opening and not opening.startswith((b"\xff\xfe", b"\xfe\xff"))
    suffix = suffix_of(opening) or (path.suffix.lower() if is_binary else "")
    return suffix if suffix in _FORMATS else ""


def catalog_of(path: Path) -> Path | None:
    """The file beside a SAS table that has its value labels: of its own name, `formats`, or the only one."""
    catalogs = {file.stem.lower(): file for file in path.parent.iterdir() if file.suffix.lower() == CATALOG}
    named = catalogs.get(Path(plain_name(path)).stem.lower()) or catalogs.get("formats")
    if not named and len(catalogs) > 1:
        names = listing(sorted(file.name for file in catalogs.values()))
        raise InputError(
            f"{path}: its labels could be in any of {names}. Call the right one formats{CATALOG}."
        )
    return named or next(iter(catalogs.values()), None)


def read_statistical(path: Path) -> Sheet:
    """A file in one of the formats, with its labels, missing codes and dates."""
    import pandas as pd

    from costbench.readers.frame import sheet_of

    check_file(path)
    suffix = statistical_format(path)
    _check_ends(path, suffix)
    frame, notes, decode = _read(path, _FORMATS[suffix].program, partial(_table, path, suffix))
    catalog = _catalog_labels(path) if suffix == ".sas7bdat" and notes.variable_to_label else {}

    columns, codings = {}, {}
    for name, own in zip(checked_names(path, map(decode, frame.columns)), frame.columns, strict=True):
        storage, display = notes.readstat_variable_types[own], notes.original_variable_types[own] or ""
        labels = _decoded_labels(notes.variable_value_labels.get(own, {}), decode)
        labels = labels or catalog.get(format_name(display), {})
        coding = _coding(labels, notes.missing_ranges.get(own, []), storage == "string", decode)
        if storage == "string":
            columns[name] = frame[own].map({text: decode(text) for text in frame[own].dropna().unique()})
        else:
            numbers = frame[own].to_numpy(float, na_value=np.nan)
            if conversion := _FORMATS[suffix].conversion(display, numbers[~np.isnan(numbers)]):
                columns[name] = converted(_without_codes(numbers, coding), conversion)
                continue
            columns[name] = _as_written(numbers) if storage == "float" else numbers
        if coding != Coding():
            codings[name] = coding
    return with_value_labels(sheet_of(pd.DataFrame(columns), str(path)), codings)


def _check_ends(path: Path, suffix: str) -> None:
    """These formats do not say how many rows they have, so the library would read too few, or too many."""
    if suffix not in (".xpt", ".por"):
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if suffix == ".xpt" and content.find(_XPT_TABLE) != content.rfind(_XPT_TABLE):
            raise InputError(f"{path}: it holds several tables. Save the one you mean as a file of its own.")
        if suffix == ".xpt":
            is_whole = len(content) % _XPT_RECORD == 0
        else:
            is_whole = content[-200:].rstrip(b" \r\n\0\x1a").endswith(b"Z")
    if not is_whole:
        raise InputError(f"{path}: not a readable {_FORMATS[suffix].program} file (its end is missing).")


def _read(path: Path, program: str, read: Callable[[str | None], tuple[Any, Any]]) -> tuple[Any, Any, Decode]:
    """What `read(encoding)` gives, and how to decode its text. Older files do not name their encoding."""
    from pyreadstat import PyreadstatError, ReadstatError

    try:
        if not _OLD_STATA.match(opening_of(path)):
            with suppress(UnicodeDecodeError):
                return *read(None), str
        return *read(_BYTES), _decoded
    except (PyreadstatError, ReadstatError, UnicodeError, OverflowError, OSError, LookupError) as error:
        raise InputError(f"{path}: not a readable {program} file ({error}).") from error


def _table(path: Path, suffix: str, encoding: str | None) -> tuple[Any, Any]:
    """The values as they are stored, with NaN for every kind of missing one, and the notes on the columns."""
    import pyreadstat

    read = partial(
        getattr(pyreadstat, _FORMATS[suffix].function), str(path), disable_datetime_conversion=True
    )
    if encoding and suffix != ".por":
        read = partial(read, encoding=encoding)
    is_spss = suffix in (".sav", ".zsav")
    if is_spss and _crashes_the_library(path, encoding):
        raise pyreadstat.ReadstatError("its list of variables is damaged")
    # Only if it is asked to keep SPSS's missing codes does the library say which they are.
    _, outline = read(metadataonly=True, **({"user_missing": True} if is_spss else {}))
    if None in outline.column_names:
        raise pyreadstat.ReadstatError("a variable has no name")
    n_columns = max(outline.number_columns, 1)
    check_limit(path, n_columns, MAX_COLUMNS, "columns")
    check_limit(path, (outline.number_rows or 0) * n_columns, MAX_CELLS, "cells")
    frame, notes = read(row_limit=MAX_CELLS // n_columns + 1)
    check_limit(path, frame.size, MAX_CELLS, "cells")
    if len(frame) < (outline.number_rows or 0):
        raise pyreadstat.ReadstatError(f"it has {len(frame):,} of its {outline.number_rows:,} rows")
    if frame.empty:
        raise InputError(f"{path}: the table is empty.")
    notes.missing_ranges = outline.missing_ranges
    return frame, notes


def _crashes_the_library(path: Path, encoding: str | None) -> bool:
    """Damage to an SPSS file's header can end the whole process, so another one reads the header first."""
    script = (
        "import sys, pyreadstat; pyreadstat.read_sav("
        "sys.argv[1], encoding=sys.argv[2], metadataonly=True, user_missing=True, output_format='dict')"
    )
    command = [sys.executable, "-P", "-c", script, str(path), encoding or ""]
    status = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode
    return status not in (0, 1)  # 1 is an ordinary error, which this process then meets too.


def _decoded(text: str) -> str:
    """Text that was read as `_BYTES`, from UTF-8 or Windows-1252."""
    try:
        return text.encode(_BYTES).decode()
    except UnicodeDecodeError:
        return text.encode(_BYTES).decode("cp1252", errors="backslashreplace")


def _catalog_labels(path: Path) -> dict[str, Labels]:
    """The labels of each format in a SAS table's catalog."""
    from pyreadstat import read_sas7bcat

    catalog = catalog_of(path)
    if catalog is None:
        return {}
    _, notes, decode = _read(catalog, "SAS catalog", partial(read_sas7bcat, str(catalog)))
    return {format_name(name): _decoded_labels(labels, decode) for name, labels in notes.value_labels.items()}


def _decoded_labels(labels: Labels, decode: Decode) -> Labels:
    return {decode(code) if isinstance(code, str) else code: decode(text) for code, text in labels.items()}


def _coding(labels: Labels, missing: list[dict[str, Any]], is_text: bool, decode: Decode) -> Coding:
    """Among numbers, a letter for a code is a missing value such as Stata's .a, whose label is not needed."""
    of_values = {
        canonical(code): canonical(label)
        for code, label in labels.items()
        if label.strip() and (is_text if isinstance(code, str) else math.isfinite(code))
    }
    shown = {}
    missing_range: tuple[float, ...] = ()
    for ends in missing:
        if ends["lo"] == ends["hi"]:
            shown[canonical(decode(str(ends["lo"])))] = ""
        elif not is_text:  # SPSS has at most one range, which may be open at one end.
            lowest, highest = (
                np.nan_to_num(ends["lo"], nan=-_LARGEST),
                np.nan_to_num(ends["hi"], nan=_LARGEST),
            )
            missing_range = float(lowest), float(highest)
    return Coding(of_values, shown, missing_range)


def _without_codes(numbers: np.ndarray, coding: Coding) -> np.ndarray:
    """A column of dates without the codes that are labelled in words alone, such as `never`."""
    codes = [float(code) for code, label in coding.labels.items() if not re.search(r"\d", label)]
    return np.where(np.isin(numbers, codes), np.nan, numbers)


def _as_written(numbers: np.ndarray) -> np.ndarray:
    """Numbers that were stored in 32 bits: 0.1, and not 0.10000000149. Whole ones keep all their digits."""
    import pyarrow as pa

    from costbench.readers.frame import as_written

    return np.where(numbers == np.floor(numbers), numbers, as_written(pa.array(numbers.astype(np.float32))))
