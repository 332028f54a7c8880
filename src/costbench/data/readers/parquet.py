"""A Parquet file, or a folder of them as Spark and pandas write one."""

from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from costbench.data.limits import MAX_BYTES, MAX_CELLS, check_limit
from costbench.data.readers.frame import sheet_of
from costbench.data.sheet import Sheet, checked_names
from costbench.data.text import parts_of
from costbench.errors import InputError, listing

_UNPACKED = "bytes once unpacked"


def read_parquet(path: Path) -> Sheet:
    """A named pandas index becomes a column, and so does a level of folders such as `year=2024`."""
    files = parts_of(path)
    tables: list[pa.Table] = []
    size = _Size(path)
    try:
        for file in files:
            tables.append(_with_partitions(_read_file(file, size), file.relative_to(path).parts[:-1]))
            if differing := set(tables[0].column_names) ^ set(tables[-1].column_names):
                raise InputError(
                    f"{file}: only one of it and {files[0].name} has {listing(sorted(differing))}."
                )
        table = pa.concat_tables(tables, promote_options="permissive")
        if not table.num_rows:
            raise InputError(f"{path}: the table is empty.")
        frame = table.to_pandas(use_threads=False, integer_object_nulls=False)
        noted = (table.schema.pandas_metadata or {}).get("columns", [])
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}).") from error
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    # Parquet itself keeps only text as categories; pandas notes the others beside it.
    categorical = [column["name"] for column in noted if column["pandas_type"] == "categorical"]
    return sheet_of(frame.astype({name: "category" for name in categorical if name in frame}), str(path))


class _Size:
    """The running size of a table's files, which is checked before each is unpacked."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._cells = 0
        self._bytes = 0

    def add(self, n_cells: int = 0, n_bytes: int = 0) -> None:
        self._cells += n_cells
        self._bytes += n_bytes
        check_limit(self._path, self._cells, MAX_CELLS, "cells")
        check_limit(self._path, self._bytes, MAX_BYTES, _UNPACKED)


def _read_file(path: Path, size: _Size) -> pa.Table:
    with parquet.ParquetFile(path) as file:
        schema, metadata = file.schema_arrow, file.metadata
    checked_names(path, schema.names)
    for field in schema:
        if pa.types.is_nested(field.type):
            raise InputError(f"{path}, column {field.name!r}: lists and records are not supported.")
    size.add(n_cells=metadata.num_rows * metadata.num_columns)

    # A long text that repeats is stored once, so its size is counted before it is copied to each row.
    repeating = set()
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for position, name in enumerate(schema.names):
            chunk = group.column(position)
            size.add(n_bytes=chunk.total_uncompressed_size)
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
                repeating.add(name)
    with parquet.ParquetFile(path, read_dictionary=sorted(repeating)) as file:
        table = file.read(use_threads=False)
    for column in table.columns:
        size.add(n_bytes=sum(map(_text_size, column.chunks)))
    for position, field in enumerate(schema):
        if pa.types.is_string_view(field.type):  # Arrow cannot cast repeating text to this type.
            schema = schema.set(position, field.with_type(pa.large_string()))
    return table.cast(schema)


def _text_size(chunk: pa.Array) -> int:
    """The bytes that an array of repeating text will have once it is unpacked."""
    if not pa.types.is_dictionary(chunk.type):
        return 0
    lengths = pc.binary_length(chunk.dictionary).cast(pa.int64())
    return pc.sum(lengths.take(chunk.indices)).as_py() or 0


def _with_partitions(table: pa.Table, folders: tuple[str, ...]) -> pa.Table:
    for name, _, value in (folder.partition("=") for folder in folders if "=" in folder):
        if unquote(name) not in table.column_names:
            text = "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            table = table.append_column(unquote(name), pa.repeat(text, table.num_rows))
    return table
