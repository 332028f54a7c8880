"""The entries of `custom_datasets`, the data sets that they stand for, and how each is split."""

import re
import unicodedata
from glob import glob
from pathlib import Path, PurePosixPath
from typing import Annotated, Self
from urllib.parse import urlparse

from pydantic import model_validator

from costbench.common.errors import InputError
from costbench.data.catalogue import Source
from costbench.problems.problem import check_split_options
from costbench.problems.splits import (
    FixedSplit,
    ForwardFolds,
    ForwardHoldOut,
    GivenFolds,
    HoldOut,
    KFold,
    Splitter,
)
from costbench.readers.folders import data_files
from costbench.workflow.config.types import DecimalMark, Section, Text, Texts, whole

_LONGEST_NAME = 40


class DatasetEntry(Section):
    """An entry of `custom_datasets`.

    A set's own split overrides `folds` and `train_share`. Beside a fixed split, `time` orders only the inner
    folds. A URL's file is called `file`, or else by the URL's last part. That name is looked for in the
    mirror, and its ending tells the format.
    """

    target: Text
    path: Text = ""
    glob: Text = ""
    url: Text = ""
    file: Text = ""
    openml: Annotated[int, whole(1, 10**9)] = 0
    sha256: Text = ""
    test_path: Text = ""
    fold_column: Text | None = None
    time: Text | None = None
    drop: Texts = []
    nominal: Texts = []
    header: Texts = []
    sheet: Texts = []
    test_sheet: Texts = []
    missing: Texts = []
    group: Text | None = None
    decimal: DecimalMark | None = None
    rows: Annotated[int, whole(0, 10**8)] = 0

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(map(bool, (self.path, self.glob, self.url, self.openml))) != 1:
            raise InputError("give either a path, a glob, a url or an openml id.")
        if self.glob and self.sha256:
            raise InputError("a sha256 is one file's checksum, so it cannot go with a glob.")
        if self.openml and self.header:
            raise InputError("a file from OpenML names its own columns, so it takes no header.")
        if self.openml and not self.sha256:
            raise InputError(
                "an openml id needs the file's sha256. "
                f"Run `python -m costbench.data.openml {self.openml}`, which prints it."
            )
        if (self.url or self.sha256) and not re.fullmatch(r"[0-9a-fA-F]{64}", self.sha256):
            raise InputError("sha256 must be the file's checksum, in 64 hexadecimal digits. A url needs one.")
        if self.url and urlparse(self.url).scheme not in ("http", "https", "ftp"):
            raise InputError(f"the url {self.url!r} must start with https://, http:// or ftp://.")
        return self

    @model_validator(mode="after")
    def _names_its_download(self) -> Self:
        if self.file and not self.url:
            raise InputError("file names a download, so it needs a url. For your own file, give a path.")
        if self.file != _safe_name(self.file):
            raise InputError(f"file must be a name of letters, digits, dots, _ and -, not {self.file!r}.")
        return self

    @model_validator(mode="after")
    def _has_one_way_to_split(self) -> Self:
        if self.test_path and not self.path:
            raise InputError("a test_path needs a path, which has the training rows.")
        if self.test_sheet and not self.test_path:
            raise InputError("a test_sheet needs a test_path, with the workbook that has the sheet.")
        check_split_options(bool(self.test_path), self.fold_column)
        if self.time and self.group:  # The number of splits would be unknown when the jobs are planned.
            raise InputError("give a time or a group, not both: a study cannot split by the two together.")
        return self

    def sources(self, name: str) -> list[Source]:
        """The data sets that the entry's `name` stands for in `datasets`."""
        paths = _matches(self.glob, name) if self.glob else {name: self.path}
        return [self._source(own_name, path) for own_name, path in paths.items()]

    def _source(self, name: str, path: str) -> Source:
        shared = self.model_dump(exclude={"path", "glob", "file", "sha256"})
        source = Source(name, path=path, file=self._file(name), sha256=self.sha256.lower(), **shared)
        for file in source.files:
            data_files(Path(file))
        if self.test_path and Path(self.test_path).samefile(path) and self.sheet == self.test_sheet:
            raise InputError(f"path and test_path are the same file, {path}. Test on other rows.")
        return source

    def _file(self, name: str) -> str:
        """What a download is called."""
        if self.openml:
            return f"openml-{self.openml}.arff"
        last_part = PurePosixPath(urlparse(self.url).path).name
        return self.file or _safe_name(last_part) or f"{name}.csv"


def splitter_for(source: Source, folds: int, train_share: float | None) -> Splitter:
    """How a study splits a data set. The set's own split goes before the study's settings."""
    if source.test_path:
        return FixedSplit()
    if source.fold_column:
        return GivenFolds(guess=folds)
    if source.time:
        return ForwardFolds(folds) if train_share is None else ForwardHoldOut(train_share)
    return KFold(folds) if train_share is None else HoldOut(train_share)


def _matches(pattern: str, entry: str) -> dict[str, str]:
    """The files that match, by the names of their data sets."""
    found = glob(pattern, recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    paths = sorted(path for path in found if not Path(path).is_dir())
    if not paths:
        raise InputError(f"no file matches the glob {pattern!r}.")
    taken: dict[str, str] = {}
    names = [f"{entry}-{_safe_stem(path)}"[:_LONGEST_NAME] for path in paths]
    for name, path in zip(names, paths, strict=True):
        if (other := taken.setdefault(name.lower(), path)) != path:
            raise InputError(
                f"{other} and {path} would both be the data set {name!r}, since a name has at most "
                f"{_LONGEST_NAME} letters, digits, _ and -. Rename one, or narrow the glob."
            )
    return dict(zip(names, paths, strict=True))


def _safe_name(name: str) -> str:
    """A download's name, without what a path or a rule's wildcards would take for their own."""
    return re.sub(r"[^\w.-]", "_", name.strip("."))


def _safe_stem(path: str) -> str:
    """`Credit_2024` for `data/Crédit 2024.csv.gz`."""
    stem = Path(re.sub(r"(?i)\.(gz|bz2|xz|zip)$", "", path)).stem
    letters = (letter for letter in unicodedata.normalize("NFKD", stem) if not unicodedata.combining(letter))
    return re.sub(r"[^\w-]", "_", "".join(letters), flags=re.ASCII)
