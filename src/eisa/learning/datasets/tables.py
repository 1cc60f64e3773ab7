"""Frames as LeRobot's Parquet files hold them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eisa._util.extras import extra
from eisa.learning.datasets.demonstration import Arrays

with extra("data"):
    import pyarrow as pa
    import pyarrow.parquet as pq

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


def columns_of(file: Path) -> Arrays:
    """Reads a file of frames, verifying its checksums."""
    table = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
    columns = {key: table[key].combine_chunks() for key in table.column_names}
    return {
        key: column.flatten().to_numpy().reshape(len(column), -1)
        if pa.types.is_fixed_size_list(column.type)
        else column.to_numpy(zero_copy_only=False)
        for key, column in columns.items()
    }


def parquet(table: pa.Table) -> bytes:
    """The table as a compressed Parquet file."""
    pq.write_table(table, sink := pa.BufferOutputStream(), compression="zstd", write_page_checksum=True)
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


def has_column(file: Path, key: str) -> bool:
    """Whether a Parquet file has this column."""
    return key in pq.read_schema(file).names
