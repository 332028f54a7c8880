"""Where downloads are kept between studies."""

import os
from pathlib import Path

from costbench.data.catalogue import Source
from costbench.files import sha256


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
