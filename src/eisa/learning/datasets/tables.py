"""Frames as LeRobot's Parquet files hold them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eisa._util.extras import extra
from eisa.learning.datasets.demonstration import Arrays
from eisa.learning.datasets.language_columns import LANGUAGE_COLUMNS

with extra("data"):
    import pyarrow as pa
    import pyarrow.parquet as pq

Table: TypeAlias = pa.Table
COUNTERS = ("timestamp", "frame_index", "episode_index", "index", "task_index")


def frames_table(columns: Arrays, fps: int, episode: int, first: int, task: int) -> pa.Table:
    """An episode's frames with LeRobot's counters. `first` is the index of its first frame in the dataset."""
    frames = np.arange(len(next(iter(columns.values()))))
    counters: list[NDArray[Any]] = [(frames / fps).astype(np.float32), frames, 0 * frames + episode]
    counters += [first + frames, 0 * frames + task]
    return pa.table(
        {
            key: pa.FixedSizeListArray.from_arrays(column.ravel(), column.shape[1]) if column.ndim > 1 else column
            for key, column in (columns | dict(zip(COUNTERS, counters, strict=True))).items()
            if column.size
        }
    )


class FramesFile:
    """A Parquet file of frames, of which a part is read at a time, with its checksums verified."""

    def __init__(self, file: Path) -> None:
        self._file = pq.ParquetFile(file, page_checksum_verification=True)
        metadata = self._file.metadata
        groups = (metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))
        self._starts = list(accumulate(groups, initial=0))

    def columns(self, first: int, length: int) -> Arrays:
        """The columns of these rows, or of as many as it has."""
        low = bisect_right(self._starts, first) - 1
        high = min(bisect_left(self._starts, first + length), len(self._starts) - 1)
        if low >= high:
            return {}
        table = self._file.read_row_groups(range(low, high), use_threads=False)
        return columns_of(table.slice(first - self._starts[low], length))


def columns_of(table: pa.Table) -> Arrays:
    """A table of frames as arrays. The language columns are left out, since they follow from the others."""
    columns = {key: table[key].combine_chunks() for key in table.column_names if key not in LANGUAGE_COLUMNS}
    return {
        key: column.flatten().to_numpy().reshape(len(column), -1)
        if pa.types.is_fixed_size_list(column.type)
        else column.to_numpy(zero_copy_only=False)
        for key, column in columns.items()
    }


def parquet(tables: pa.Table | Iterable[pa.Table]) -> bytes:
    """A compressed Parquet file of one table, or of several with a row group each, as LeRobot writes episodes."""
    rest = iter([tables] if isinstance(tables, pa.Table) else tables)
    first = next(rest)
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, first.schema, compression="zstd", write_page_checksum=True) as writer:
        for table in chain([first], rest):
            writer.write_table(table)
    return bytes(sink.getvalue())


def rows_table(
    rows: list[dict[str, Any]], metadata: dict[str, str] | None = None, types: dict[str, Any] | None = None
) -> pa.Table:
    """A table of these rows. The type of a column that is not among `types` is inferred."""
    columns = {key: pa.array([row[key] for row in rows], (types or {}).get(key)) for key in rows[0]}
    return pa.table(columns, metadata=metadata)


def nested_lists(item: type, depth: int) -> pa.DataType:
    """The Arrow type of lists of this item, nested to this depth."""
    return pa.list_(nested_lists(item, depth - 1)) if depth else pa.from_numpy_dtype(item)


def with_rows(file: Path, count: int, more: pa.Table) -> pa.Table | None:
    """A file's table and `more`, or None unless it has `count` rows with the same columns."""
    with suppress(OSError, pa.ArrowException):
        if (table := pq.ParquetFile(file).read(use_threads=False)).num_rows == count:
            return pa.concat_tables([table, more])
    return None


def with_values(file: Path, first: int, values: dict[str, int]) -> pa.Table | None:
    """A file's table with these values in their columns from row `first` on, or None if it cannot be read."""
    with suppress(OSError, KeyError, pa.ArrowException):
        table = pq.ParquetFile(file).read(use_threads=False)
        for key, value in values.items():
            column = np.where(np.arange(table.num_rows) < first, table[key].to_numpy(), value)
            table = table.set_column(table.column_names.index(key), key, pa.array(column))
        return table
    return None


def width_of(file: Path, key: str) -> int:
    """The components of a vector in a Parquet file, or 0 if it has no such column."""
    schema = pq.read_schema(file)
    return int(getattr(schema.field(key).type, "list_size", 1)) if key in schema.names else 0
