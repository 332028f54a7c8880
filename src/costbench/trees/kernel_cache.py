"""numba's cache on disk, changed so that a fault in it costs a compilation and nothing more.

numba has no public way to do this, so tests/trees/test_kernel_cache.py guards the private names used here.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from costbench.trees.cache_names import AWAITED

_SEAL_BYTES = 4


class KernelCache(FunctionCache):
    """One kernel's cache."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _SealedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if wait := AWAITED.pop(self._py_func.__qualname__, None):
            wait()
        # numba would first import all that it can compile, which takes longer than many a job's work.
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # On a full disk, say, the next process compiles for itself.
            super().save_overload(sig, data)


class _SealedFiles(IndexDataCacheFile):
    """The index and the compiled code. A file that fails its checksum counts as absent, and is replaced.

    Catching errors would not do: damaged machine code can load without one, and then crash or miscalculate.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        # The index is written first. If the next write failed, it points to another signature's code.
        saved_key, data = super().load(key) or (None, None)
        return data if saved_key == key else None

    def _load_index(self) -> dict[Any, str]:
        return self._read(self._index_path) or {}

    def _save_index(self, overloads: dict[Any, str]) -> None:
        self._write(self._index_path, overloads)

    def _load_data(self, name: str) -> Any:
        return self._read(self._data_path(name))

    def _save_data(self, name: str, data: Any) -> None:
        self._write(self._data_path(name), data)

    def _read(self, path: str) -> Any:
        try:
            content = memoryview(Path(path).read_bytes())
        except OSError:
            return None
        seal, payload = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
        return pickle.loads(payload) if seal == self._seal(payload) else None

    def _write(self, path: str, value: Any) -> None:
        payload = self._dump(value)
        with self._open_for_write(path) as file:
            file.write(self._seal(payload) + payload)

    def _seal(self, payload: bytes | memoryview) -> bytes:
        """A checksum that a file from another numba, or from an edited source, fails too."""
        origin = zlib.crc32(repr((self._version, self._source_stamp)).encode())
        return zlib.crc32(payload, origin).to_bytes(_SEAL_BYTES)
