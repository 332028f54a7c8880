"""Reading a data set's own files in a job, which must find them as they were when the run was planned."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from costbench.columns.labelled import Labelled
from costbench.common.errors import InputError
from costbench.common.files import atomic, sha256
from costbench.data.catalogue import Source
from costbench.data.load import load_source


def read_raw(source: Source, raw: Sequence[Path | str], cost_columns: Sequence[str] = ()) -> Labelled:
    """Read a data set. `raw` is its file and any test file, or nothing if scikit-learn bundles it."""
    for file, checksum in zip(map(Path, raw), (source.sha256, source.test_sha256), strict=False):
        if not file.exists() or sha256(file) != checksum:
            _restore(source, file)
    path, test_path = [*raw, "", ""][:2]
    return load_source(source, path, cost_columns, test_path)


def _restore(source: Source, altered: Path) -> None:
    """Replace a damaged download from the cache alone, since this may be a compute node without a network."""
    from costbench.data.network import cached_copy  # Its libraries are slow to import, and rarely needed.

    if not source.is_downloaded:
        raise InputError(f"{altered} changed while the study ran. Run it again.")
    cached = cached_copy(source)
    if cached is None:
        altered.unlink(missing_ok=True)
        raise InputError(f"{altered} was damaged, and has been removed. Run the study again to download it.")
    with atomic(altered) as draft:
        shutil.copyfile(cached, draft)
