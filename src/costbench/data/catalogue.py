"""Where a data set comes from, how to read it, and where its download is kept."""

import csv
import os
from dataclasses import dataclass, field
from pathlib import Path

from costbench.common.files import sha256

COUNTS = ("rows", "attributes", "nominal", "classes", "missing_cells")
_BUNDLED_CLASSES = {"iris": 3, "wine": 3, "breast_cancer": 2, "digits": 10}
BUNDLED = {f"sklearn-{name.replace('_', '-')}": name for name in _BUNDLED_CLASSES}


@dataclass(frozen=True)
class Source:
    """A data set of the catalogue or of a user's config."""

    name: str
    target: str = ""
    file: str = ""  # the name to look for in a mirror
    sha256: str = ""
    package: str = ""  # a pinned wheel, of which the file is a member
    member: str = ""
    url: str = ""
    openml: int = 0  # a data set's id there
    path: str = ""  # a user's own file
    test_path: str = ""  # the test rows of a fixed split, whose training rows are at `path`
    test_sha256: str = ""
    bundled: str = ""  # one of scikit-learn's sets
    drop: list[str] = field(default_factory=list)
    nominal: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    sheet: list[str] = field(default_factory=list)  # those of a workbook that hold the table
    test_sheet: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # the user's own markers of a missing value
    keep: list[str] = field(default_factory=list)  # conditions on the rows, such as "balance > 0"
    distinct: bool = False  # Of rows with equal predictors, keep the first, so that no test row is a copy.
    # A nominal cell that looks missing means something, such as "abstained". Only annealing and voting have
    # it. In the 13 other sets with such cells, a level would lower C4.5's error by 1.3 points at most.
    missing_is_level: bool = False
    group: str | None = None
    fold_column: str | None = None
    time: str | None = None
    decimal: str | None = None
    rows: int = 0  # a user's estimate, for planning jobs
    counts: dict[str, int] = field(default_factory=dict)  # what the prepared set must have

    @property
    def may_have_two_classes(self) -> bool:
        """A user's file is not read until its job runs."""
        return self.counts.get("classes", _BUNDLED_CLASSES.get(self.bundled, 2)) == 2

    @property
    def is_downloaded(self) -> bool:
        return bool(self.package or self.url or self.openml)

    @property
    def files(self) -> list[str]:
        """The user's own files."""
        return [path for path in (self.path, self.test_path) if path]


def read_catalogue(path: Path | str) -> dict[str, Source]:
    """The sets of a catalogue.tsv, and scikit-learn's bundled ones, by name."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))

    def names(cell: str) -> list[str]:
        return cell.split(",") if cell else []

    sources = {
        row["name"]: Source(
            name=row["name"],
            target=row["target"],
            file=row["file"],
            sha256=row["sha256"],
            package=row["package"],
            member=row["member"],
            url=row["url"],
            drop=names(row["drop"]),
            nominal=names(row["nominal_columns"]),
            header=names(row["header"]),
            keep=names(row.get("keep", "")),
            distinct=row.get("distinct") == "yes",
            missing_is_level=row.get("missing_is_level") == "yes",
            counts={key: int(row[key]) for key in COUNTS},
        )
        for row in rows
    }
    return sources | {name: Source(name, bundled=loader) for name, loader in BUNDLED.items()}


def cache_folder() -> Path:
    """The folder that COSTBENCH_CACHE names, or else ours among the user's caches."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "costbench"
    return Path(os.environ.get("COSTBENCH_CACHE") or default).expanduser()


def cache_path(source: Source) -> Path:
    """Where the file belongs in the cache."""
    return cache_folder() / source.sha256[:16] / source.file


def cached_copy(source: Source) -> Path | None:
    """The file's path in the cache, if it is there and whole."""
    cached = cache_path(source)
    return cached if cached.is_file() and sha256(cached) == source.sha256 else None
