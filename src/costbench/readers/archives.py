"""A table in a .zip, or in a compressed file whose reader cannot take it as a stream.

It is unpacked to a temporary folder, and read there like any other file. Messages call it `a.zip/t.csv`.
"""

import lzma
import re
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar
from zipfile import BadZipFile, ZipFile, ZipInfo

from costbench.common.errors import InputError, listing
from costbench.common.size_limits import MAX_BYTES, check_limit
from costbench.readers.blocks import lazy_map
from costbench.readers.member_choice import Read, possible_members
from costbench.readers.sheet import Sheet
from costbench.readers.sheet_choice import SheetChoice
from costbench.readers.signatures import compression_of
from costbench.readers.statistical import CATALOG, catalog_of
from costbench.readers.text import check_file, raw_pieces, suffix_by_content
from costbench.readers.workbook import WORKBOOK_ENDINGS

Result = TypeVar("Result")

_WORKBOOK_PARTS = {"xl/workbook.xml": ".xlsx", "xl/workbook.bin": ".xlsb", "META-INF/manifest.xml": ".ods"}
_COMPANIONS = (".names", CATALOG)  # They describe a table beside them.
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX/|\.[^./]|~\$|(thumbs\.db|desktop\.ini|_SUCCESS)$)"  # what systems and programs leave
    r"|(^|/)(read_?me|licen[cs]e|copying)(\.txt)?$"
    r"|\.(pdf|docx?|rtf|pptx?|md|html?|png|jpe?g|gif|svg|do|sas|sps|r|py|ipynb|log)$",
    re.IGNORECASE,
)
_MOST_FILES = 100
_UNPACKED = "bytes once unpacked"
_IS_ENCRYPTED = 0x1  # among a member's flags
_NESTED = "an archive within an archive. Unpack the outer one first."


class _Unpacked(NamedTuple):
    """A temporary file, and what messages call it."""

    file: Path
    source: str

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            message = str(error).replace(str(self.file), self.source)
            folder = self.source.rpartition("/")[0] or "."  # for a companion
            raise InputError(message.replace(str(self.file.parent), folder)) from error

    def sheets(self, read: Read, warnings: Sequence[str] = ()) -> Sequence[Sheet]:
        with self.named_in_errors():
            sheets = read(self.file)

        def renamed(position: int) -> Sheet:
            with self.named_in_errors():
                sheet = sheets[position]
            source = sheet.source.replace(str(self.file), self.source)
            faults = tuple(InputError(str(own).replace(sheet.source, source)) for own in sheet.faults)
            return replace(sheet, source=source, faults=faults, warnings=(*warnings, *sheet.warnings))

        return lazy_map(renamed, range(len(sheets)))


def is_packed(path: Path) -> bool:
    """Whether a file needs `read_packed`. So does a workbook with the wrong ending."""
    suffix = suffix_by_content(path)
    if suffix in ("", ".arff"):  # Text is decompressed as it is read.
        return False
    return _is_compressed(path) or (
        suffix in (".zip", ".xls") and path.suffix.lower() not in WORKBOOK_ENDINGS
    )


def read_packed(
    path: Path, read: Read, wanted: Sequence[str], choice: SheetChoice, in_blocks: bool
) -> Sequence[Sheet]:
    """What `read` gives for the packed table. Of several, it is the only one with the `wanted` columns."""
    with _unpacked(path, in_blocks) as tables:
        if len(tables) == 1:
            (table,) = tables.values()
            return table.sheets(read)
        found = possible_members({name: table.file for name, table in tables.items()}, read, wanted, choice)
        if not found:
            raise InputError(f"{path}: none of {listing(tables)} has the column(s) {listing(wanted)}.")
        if len(found) > 1:
            raise InputError(
                f"{path}: the table could be any of {listing(found)}. Unpack it, and name the one you mean."
            )
        others = listing((name for name in tables if name not in found), 5)
        warning = f"Read {found[0]!r} from the archive, and not {others}, which did not have its columns."
        return tables[found[0]].sheets(read, [warning])


def with_only_table(path: Path, work: Callable[[Path], Result]) -> Result | None:
    """What `work` gives for the packed table, or None if there are several."""
    with _unpacked(path, in_blocks=True) as tables:
        table, *others = tables.values()
        with table.named_in_errors():
            return None if others else work(table.file)


@contextmanager
def _unpacked(path: Path, in_blocks: bool) -> Iterator[dict[str, _Unpacked]]:
    """The files that may be tables, by their names in the archive."""
    check_file(path, in_blocks)
    with TemporaryDirectory() as folder:
        try:
            if _is_archive(path):
                tables = _members(path, Path(folder), in_blocks)
            else:
                tables = {path.name: _Unpacked(_plain_copy(path, Path(folder)), str(path))}
        except (BadZipFile, EOFError, OSError, UnicodeError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{path}: cannot be unpacked, and may be damaged ({error}).") from error
        except NotImplementedError as error:
            raise InputError(f"{path}: cannot be unpacked ({error}). Unpack it first.") from error
        yield tables


def _is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(compression_of(file.peek()))


def _is_archive(path: Path) -> bool:
    is_zip = suffix_by_content(path) == ".zip" and not _is_compressed(path)
    return is_zip and not _workbook_suffix(path)


def _workbook_suffix(path: Path) -> str:
    """The ending that a file needs to be read as a workbook, if it is one."""
    suffix = suffix_by_content(path)
    if suffix != ".zip":
        return suffix if suffix == ".xls" else ""
    with ZipFile(path) as archive:
        return next((_WORKBOOK_PARTS[name] for name in archive.namelist() if name in _WORKBOOK_PARTS), "")


def _plain_copy(path: Path, folder: Path) -> Path:
    copy = folder / "table"
    with copy.open("wb") as file:
        for piece in raw_pieces(path):
            check_limit(path, file.tell() + len(piece), MAX_BYTES, _UNPACKED)
            file.write(piece)
    if _is_archive(copy):
        raise InputError(f"{path}: {_NESTED}")
    if suffix_by_content(copy) == ".sas7bdat" and (catalog := catalog_of(path)):
        shutil.copyfile(catalog, folder / catalog.name)
    return copy.rename(copy.with_suffix(_workbook_suffix(copy) or suffix_by_content(copy)))


def _members(path: Path, folder: Path, in_blocks: bool) -> dict[str, _Unpacked]:
    with ZipFile(path) as archive:
        files = [member for member in archive.infolist() if not _name(member).endswith("/")]
        members = [member for member in files if not _CLUTTER.search(_name(member))]
        _check_members(path, members, folder, in_blocks)
        tables = {}
        inner_folders: dict[PurePosixPath, Path] = {}
        for member in members:
            name = PurePosixPath(_name(member))
            # Folders are numbered, so that no name in the archive decides where a file goes.
            inner = inner_folders.setdefault(name.parent, folder / str(len(inner_folders)))
            inner.mkdir(exist_ok=True)
            file = inner / re.sub(r'[<>:"|?*]', "_", name.name)
            if file.exists():
                raise InputError(f"{path}: it has two files called {str(name)!r}.")
            with archive.open(member) as packed, file.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
            if name.suffix.lower() not in _COMPANIONS:
                tables[str(name)] = _Unpacked(file, f"{path}/{name}")
    if not tables:
        held = f", only {listing(map(_name, files), 5)}" if files else ""
        raise InputError(f"{path}: the archive has no table{held}.")
    for table in tables.values():
        with table.named_in_errors():
            if table.file.suffix.lower() not in WORKBOOK_ENDINGS and _is_archive(table.file):
                raise InputError(f"{table.file}: {_NESTED}")
    return tables


def _name(member: ZipInfo) -> str:
    return member.filename.replace("\\", "/")  # as PowerShell writes them


def _check_members(path: Path, members: list[ZipInfo], folder: Path, in_blocks: bool) -> None:
    """Refuse an archive by its list of contents. No member unpacks to more than the size that is listed."""
    advice = "Unpack it, and name the table."
    if any(member.flag_bits & _IS_ENCRYPTED for member in members):
        raise InputError(f"{path}: the archive is encrypted. {advice}")
    check_limit(path, len(members), _MOST_FILES, "files", advice)
    n_bytes = sum(member.file_size for member in members)
    if not in_blocks:
        check_limit(path, n_bytes, MAX_BYTES, _UNPACKED)
    if n_bytes > shutil.disk_usage(folder).free:
        raise InputError(f"{path}: it unpacks to {n_bytes:,} bytes, for which {folder.parent} has no room.")
