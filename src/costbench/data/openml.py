"""OpenML's data sets, by id. `python -m costbench.data.openml 61` fetches one and prints its entry."""

import argparse
import hashlib
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from costbench.common.errors import InputError, listing
from costbench.common.files import atomic, sha256
from costbench.data.catalogue import Source, cache_path
from costbench.data.network import DamagedReply, cause, copy_url, with_retries
from costbench.readers.arff import read_arff


def copy_set(data_id: int, path: Path) -> dict[str, Any]:
    """Write a set's ARFF file to `path` as OpenML serves it, and return OpenML's description of the set."""
    description = with_retries(lambda: _describe(data_id))
    copy_url(description["url"], path)
    if hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest() != description["md5_checksum"]:
        raise OSError("the file does not have the MD5 checksum that OpenML states")
    return description


def _describe(data_id: int) -> dict[str, Any]:
    """OpenML's description of a set. scikit-learn fetches the data too, but does not give up its bytes.

    So a set that is not cached is transferred twice.
    """
    from sklearn.datasets import fetch_openml

    with tempfile.TemporaryDirectory() as folder:
        try:
            return fetch_openml(
                data_id=data_id,
                data_home=folder,
                target_column=None,  # It would refuse a target with missing values.
                as_frame=True,
                read_csv_kwargs={"nrows": 1, "dtype": str},  # The less it parses, the less can go wrong.
                n_retries=1,  # The fewest allowed: its retries pay no heed to Retry-After.
            ).details
        except (ValueError, EOFError) as error:
            raise _reworded(error) from None


def _reworded(error: Exception) -> Exception:
    """scikit-learn's errors have no public classes, and their advice is about its own arguments."""
    if "Sparse ARFF" in str(error):
        return InputError("it is a sparse set, and only dense ones are supported")
    if "not found" in str(error):
        return InputError("OpenML has no public, processed data set with this id")
    if isinstance(error, EOFError | json.JSONDecodeError) or "md5 checksum" in str(error):
        return DamagedReply("the reply was cut off or damaged")
    return error


def pin(data_id: int) -> str:
    """Fetch a set into the cache, and return an entry for the config that pins it."""
    name = f"openml-{data_id}"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.arff"
        description = copy_set(data_id, path)
        source = Source(name, file=path.name, sha256=sha256(path))
        with atomic(cache_path(source)) as draft:
            shutil.copyfile(path, draft)
    rows = len(read_arff(cache_path(source)).lines)
    targets = _columns(description, "default_target_attribute")
    marked = _columns(description, "row_id_attribute") + _columns(description, "ignore_attribute")
    drop = [column for column in dict.fromkeys(marked) if column not in targets]
    lines = [
        "custom_datasets:",
        f"  {name}:  # {_quoted(description['name'])}",
        f"    openml: {data_id}",
        f"    sha256: {_quoted(source.sha256)}",
        f"    target: {_target(targets)}",
        f"    drop: {_quoted(drop)}",
        f"    rows: {rows}",
    ]
    return "\n".join(lines)


def _columns(description: dict[str, Any], key: str) -> list[str]:
    """OpenML gives several names as a list or with commas between them, and at times in quotes."""
    value = description.get(key) or []
    names = value.split(",") if isinstance(value, str) else value
    return [name.strip(' "') for name in names]


def _target(targets: list[str]) -> str:
    if not targets:
        return " # OpenML names none: choose a column."
    if len(targets) > 1:
        return f" # Choose one of {listing(targets)}, and drop the others."
    return _quoted(targets[0])


def _quoted(value: str | list[str]) -> str:
    """JSON is also YAML, in which a name such as `no` or `007` would not stay text without quotes."""
    return json.dumps(value, ensure_ascii=False)


def main(arguments: list[str] | None = None) -> None:
    """Print the entry for the id on the command line."""
    parser = argparse.ArgumentParser(
        prog="python -m costbench.data.openml",
        description="Fetch an OpenML data set into the cache, and print its entry for the config.",
    )
    parser.add_argument("id", type=int, help="the data set's id, such as 61 for iris")
    data_id = parser.parse_args(arguments).id
    if data_id < 1:
        parser.error("an id is 1 or more")
    try:
        print(pin(data_id))
    except (OSError, ValueError) as error:
        sys.exit(f"Could not get OpenML's data set {data_id}: {cause(error).rstrip('.')}.")


if __name__ == "__main__":
    main()
