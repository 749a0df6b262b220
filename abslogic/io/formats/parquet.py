"""A Parquet file, read whole or by column as the frame that it was written from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow as pa
lazy import pyarrow.parquet as pq

from abslogic.deadline import Deadline
from abslogic.io.cells import is_text
from abslogic.io.frames import counting, frame_columns, read_frame
from abslogic.io.options import Options
from abslogic.io.raw import Raw
from abslogic.io.registry import BinaryFormat, register
from abslogic.table.interruptible import in_thread

_BATCH_ROWS = 2**20


def read_parquet(path: Path, options: Options, deadline: Deadline) -> Raw:
    return read_frame(in_thread(ParquetFile(path).read, deadline))


class ParquetFile:
    """A file's metadata, with methods to read its cells.

    `titles` and `types` are those of its frame's columns. `groups` are the row groups' sizes.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._footer: Any = None
        self._file: Any = None
        with self._open() as file:
            self._footer = footer = file.metadata
            _register_pandas_types(file.schema_arrow)
            self.schema = schema = file.schema_arrow
        self.metadata = footer.metadata or {}
        self.groups = [footer.row_group(index).num_rows for index in range(footer.num_row_groups)]
        self._starts = [0, *accumulate(self.groups)]
        self._columns = frame_columns(schema, footer.num_rows)
        self.titles = [title for title, _ in self._columns]
        self.types = [
            pa.int64() if isinstance(place, range) else schema.field(place).type
            for _, place in self._columns
        ]

    def _open(self, **settings: Any) -> Any:

        # Spark's INT96 times would wrap round after the year 2262 as nanoseconds.
        return pq.ParquetFile(
            self._path, metadata=self._footer, coerce_int96_timestamp_unit="us", **settings
        )

    def read(self) -> Any:
        """Read all that it stores, as an Arrow table."""
        with self._open() as file:
            return file.read()

    def cells(self, column: int, group: int, first: int, size: int) -> Iterator[Any]:
        """Yield some rows of one column in a row group, in batches. The file stays open."""
        title, place = self._columns[column]
        if isinstance(place, range):
            yield counting(place[self._starts[group] + first :][:size])
            return
        if self._file is None:
            texts = [field.name for field in self.schema if is_text(field.type)]
            self._file = self._open(read_dictionary=texts, pre_buffer=False)
        for batch in self._file.iter_batches(_BATCH_ROWS, [group], [title], use_threads=False):
            if first < len(batch):
                cells = batch.column(title).slice(first, size)
                yield cells
                if not (size := size - len(cells)):
                    return
            first = max(first - len(batch), 0)


def _register_pandas_types(schema: Any) -> None:
    """Make pandas register its types with Arrow, which would read periods as bare numbers."""
    names = ((field.metadata or {}).get(b"ARROW:extension:name", b"") for field in schema)
    if any(name.startswith(b"pandas.") for name in names):
        with suppress(ImportError):
            import pandas as pd

            pa.array(pd.array([], "period[D]"))


def _cost(path: Path) -> int:
    """Estimate the memory for a file at 16 bytes a cell."""
    footer = pq.read_metadata(path)
    return int(16 * footer.num_rows * footer.num_columns)


register(BinaryFormat(name="Parquet", suffixes=[".parquet", ".pq"], read=read_parquet, cost=_cost))
