"""Checking that a folder's tables are whole, and all from one study."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from costbench.common.errors import InputError, listing
from costbench.study.results.folder import Results

_NEVER_EMPTY = ("datasets", "methods", "ranks", "degeneracy", "summary", "subsets")


def check_study(results: Results, names: Sequence[str]) -> None:
    """Raise an InputError unless the named tables can be read, and fit run.json and each other."""
    recorded = results.record["datasets"]  # First, since it says which tables may be absent.
    for name in names:
        if results.table(name).empty and name in _NEVER_EMPTY:
            raise InputError(f"{results.folder / name}.csv: damaged, since it has no rows.")

    for name in names:
        _check_among(results, f"{name}.csv", results.table(name).get("dataset", []), "run.json", recorded)
    if "datasets" in names:
        _check_among(results, "run.json", recorded, "datasets.csv", results.datasets)
    if "ranks" in names:
        ranked = results.table("ranks")["method"]
        _check_among(results, "ranks.csv", ranked, "methods.csv", results.methods)
        _check_among(results, "methods.csv", results.methods, "ranks.csv", ranked)


def _check_among(results: Results, file: str, names: Iterable[str], other: str, known: Iterable[str]) -> None:
    """Raise an InputError if one `file` has `names` that are not `known` to the `other`."""
    if lacking := sorted(set(names) - set(known)):
        raise InputError(
            f"{results.folder / file} has {listing(lacking, 3)}, which {other} lacks. "
            "One of them is damaged, or from another study."
        )


@contextmanager
def explaining_failed_lookups(*studies: Results) -> Iterator[None]:
    """Within the block, a row that is looked up in vain is an InputError that names the tables in use."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, ValueError, TypeError, ArithmeticError, StopIteration) as error:
        suspects = [study.folder / f"{name}.csv" for study in studies for name in study.recently_used[:3]]
        raise InputError(
            f"A table seems to lack rows, or to be from another study ({error!r:.200}). "
            f"The last ones used were {listing(suspects)}."
        ) from error
