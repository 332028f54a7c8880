"""A Parquet file, or a folder of them as Spark and pandas write one.

pyarrow.dataset is not used. It reads the folder `zip=01234` as the number 1234, and takes all files to have
the columns of the first.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from costbench.common.errors import InputError, listing
from costbench.common.size_limits import MAX_BYTES, MAX_CELLS, check_limit
from costbench.readers.blocks import block_bytes, lazy_map, spooled
from costbench.readers.calendars import DAY
from costbench.readers.folders import data_files
from costbench.readers.frame import as_written, block_of
from costbench.readers.sheet import Sheet, checked_names
from costbench.readers.stored_times import columns_with_clock, with_plain_dates

_UNPACKED = "bytes once unpacked"
_BUFFER_BYTES = 2**16  # for each column. Without a buffer, Arrow reads a row group whole.
# Otherwise one missing value would make a column floats, and round long identifiers.
_WHOLE_NUMBERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
# Arrow cannot cast repeating text to a view.
_VIEWS = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
_INTERVAL = pa.duration("ms")
_INT96_UNIT = "us"  # Spark's and Hive's times. In nanoseconds, those after the year 2262 would wrap round.


class _Part(NamedTuple):
    """One of a table's files, as its footer describes it."""

    path: Path
    folders: tuple[str, ...]  # between the table's own folder and the file
    schema: pa.Schema
    n_rows: int
    n_bytes: int  # unpacked, but with a text that repeats counted once
    repeating: list[str]  # the columns that have such texts


def read_parquet(path: Path, in_blocks: bool) -> Sequence[Sheet]:
    """A named pandas index becomes a column, and so does a level of folders such as `year=2024`."""
    pa.array(pd.array([], "period[D]"))  # pandas now tells Arrow what a period is. Else it would be a count.
    sheets = spooled(_sheets(path, data_files(path, in_blocks), in_blocks))
    with_clock = set().union(*map(columns_with_clock, sheets))
    return lazy_map(lambda sheet: with_plain_dates(sheet, with_clock), sheets)


def _sheets(path: Path, files: list[Path], in_blocks: bool) -> Iterator[Sheet]:
    try:
        parts = [_part(file, file.relative_to(path).parts[:-1]) for file in files]
        no_rows = _common_columns(parts)
        n_rows = sum(part.n_rows for part in parts)
        if not n_rows:
            raise InputError(f"{path}: the table is empty.")
        first_row = 0
        for tables in _blocks(path, parts, _rows_per_block(path, parts, in_blocks)):
            tables = [_with_floats_of(no_rows.schema, table) for table in tables]
            table = pa.concat_tables([no_rows, *tables], promote_options="permissive")
            sheet = block_of(as_frame(table, first_row, n_rows), str(path))
            yield replace(sheet, lines=first_row + sheet.lines)
            first_row += table.num_rows
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}).") from error


def _part(path: Path, folders: tuple[str, ...]) -> _Part:
    with parquet.ParquetFile(path, coerce_int96_timestamp_unit=_INT96_UNIT) as file:
        schema, metadata = file.schema_arrow, file.metadata
    checked_names(path, schema.names)
    for position, field in enumerate(schema):
        if pa.types.is_nested(field.type):
            raise InputError(f"{path}, column {field.name!r}: lists and records are not supported.")
        if metadata.schema.column(position).converted_type == "INTERVAL":  # Arrow gives its bytes.
            schema = schema.set(position, field.with_type(_INTERVAL))
        if str(field.type) in _VIEWS:
            schema = schema.set(position, field.with_type(_VIEWS[str(field.type)]))
    n_bytes = 0
    repeating = set()
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for position, name in enumerate(schema.names):
            chunk = group.column(position)
            n_bytes += chunk.total_uncompressed_size
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
                repeating.add(name)
    return _Part(path, folders, schema, metadata.num_rows, n_bytes, sorted(repeating))


def _common_columns(parts: list[_Part]) -> pa.Table:
    """A table without rows, whose types can hold the values of every part."""
    tables = [_with_partitions(part.schema.empty_table(), part.folders) for part in parts]
    for part, table in zip(parts, tables, strict=True):
        if differing := set(tables[0].column_names) ^ set(table.column_names):
            raise InputError(
                f"{part.path}: only one of it and {parts[0].path.name} has {listing(sorted(differing))}."
            )
    return pa.concat_tables(tables, promote_options="permissive")


def _rows_per_block(path: Path, parts: list[_Part], in_blocks: bool) -> int:
    """All of them for a table that is read whole, which must be within the limits."""
    n_rows = sum(part.n_rows for part in parts)
    n_cells = sum(part.n_rows * len(part.schema) for part in parts)
    n_bytes = sum(part.n_bytes for part in parts)
    if in_blocks:
        row_bytes = max(n_bytes, 8 * n_cells, n_rows) / n_rows
        return max(int(block_bytes(row_bytes) / row_bytes), 1)
    check_limit(path, n_cells, MAX_CELLS, "cells")
    check_limit(path, n_bytes, MAX_BYTES, _UNPACKED)
    return n_rows


def _blocks(path: Path, parts: list[_Part], block_rows: int) -> Iterator[list[pa.Table]]:
    """Runs of tables, each with at least so many rows but for the last."""
    tables: list[pa.Table] = []
    n_rows = n_bytes = 0
    for part in parts:
        for batch in _batches(part, block_rows):
            # A long text that repeats is stored once, so its size is counted before it is copied to each row.
            n_bytes += sum(map(_text_size, batch.columns))
            check_limit(path, n_bytes, MAX_BYTES, _UNPACKED)
            tables.append(_with_partitions(_as_table(batch, part.schema), part.folders))
            n_rows += batch.num_rows
            if n_rows >= block_rows:
                yield tables
                tables = []
                n_rows = n_bytes = 0
    if n_rows:
        yield tables


def _batches(part: _Part, n_rows: int) -> Iterator[pa.RecordBatch]:
    with parquet.ParquetFile(
        part.path,
        read_dictionary=part.repeating,
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
        coerce_int96_timestamp_unit=_INT96_UNIT,
    ) as file:
        yield from file.iter_batches(n_rows, use_threads=False)


def _as_table(batch: pa.RecordBatch, schema: pa.Schema) -> pa.Table:
    table = pa.Table.from_batches([batch])
    for position, field in enumerate(schema):
        if field.type == _INTERVAL and pa.types.is_fixed_size_binary(batch[position].type):
            table = table.set_column(position, field, _durations(batch[position]))
    return table.cast(schema)


def _durations(intervals: pa.Array) -> pa.Array:
    """Parquet's intervals, which count months, days and milliseconds. A month is 30 days, as in SQL."""
    counts = np.frombuffer(b"".join(intervals.fill_null(bytes(12)).to_pylist()), "<i4").astype(np.int64)
    months, days, milliseconds = counts.reshape(-1, 3).T
    is_missing = intervals.is_null().to_numpy(zero_copy_only=False)
    return pa.array((30 * months + days) * DAY * 1000 + milliseconds, _INTERVAL, mask=is_missing)


def _with_floats_of(common: pa.Schema, table: pa.Table) -> pa.Table:
    """One file's table, with its 32-bit floats as they were written where another file has 64 bits."""
    for position, field in enumerate(table.schema):
        if field.type == pa.float32() and common.field(field.name).type == pa.float64():
            table = table.set_column(position, field.name, as_written(table[position]))
    return table


def as_frame(table: pa.Table, first_row: int, n_rows: int) -> pd.DataFrame:
    """A block of a table of `n_rows` rows, with the index and the categories that pandas has noted."""
    notes = table.schema.pandas_metadata or {}
    if notes:
        rows = slice(first_row, first_row + table.num_rows)
        notes["index_columns"] = list(_indexes_of(notes["index_columns"], rows, n_rows))
        table = table.replace_schema_metadata({"pandas": json.dumps(notes)})
    table = _with_python_times(table)
    frame = table.to_pandas(use_threads=False, date_as_object=False, types_mapper=_WHOLE_NUMBERS.get)
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    # Parquet itself keeps only text as categories; pandas notes the others beside it.
    categorical = [
        column["name"] for column in notes.get("columns", []) if column["pandas_type"] == "categorical"
    ]
    return frame.astype({name: "category" for name in categorical if name in frame})


def _with_python_times(table: pa.Table) -> pa.Table:
    """The table with times that Python can hold.

    A database's `infinity` becomes the last moment of the year 9999, and `-infinity` the first of the year 1.
    """
    for position, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        if field.type == pa.time64("ns"):
            table = table.set_column(position, field.name, column.cast(pa.time64("us"), safe=False))
        elif pa.types.is_date(field.type) or (pa.types.is_timestamp(field.type) and field.type.unit != "ns"):
            table = table.set_column(position, field, _within_the_calendar(column))
    return table


def _within_the_calendar(times: pa.ChunkedArray) -> pa.ChunkedArray:
    for end, is_beyond in ((datetime.min, pc.less), (datetime.max, pc.greater)):
        bound = pa.scalar(end, times.type)
        times = pc.if_else(is_beyond(times, bound), bound, times)
    return times


def _indexes_of(indexes: list[Any], rows: slice, n_rows: int) -> Iterator[Any]:
    """pandas' notes on a table's index, for some of its rows. An index in even steps is in no column."""
    for index in indexes:
        if isinstance(index, str):
            yield index
            continue
        steps = range(index["start"], index["stop"], index["step"])
        if len(steps) == n_rows:  # Otherwise it is only the first file's.
            yield index | {"start": steps[rows].start, "stop": steps[rows].stop}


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
