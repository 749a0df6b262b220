"""Files and data frames as Arrow columns."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from abslogic.errors import DataError
from abslogic.syntax.source import unreadable

MAX_TEXT_BYTES = 4 * 2**30


class Raw(NamedTuple):
    """Columns as they were found. `separator` is set where they came from delimited text."""

    names: list[str]
    arrays: list[Any]
    separator: str | None = None
    notes: tuple[str, ...] = ()


def read_file(path: Path, separator: str | None) -> Raw:
    try:
        if path.suffix.lower() in (".parquet", ".pq"):
            import pyarrow.parquet

            with path.open("rb") as file:
                return read_frame(pyarrow.parquet.ParquetFile(file).read())
        from abslogic.data.delimited import decode, read_delimited

        table, separator, notes = read_delimited(str(path), decode(_content(path)), separator)
        return Raw(table.column_names, table.columns, separator, tuple(notes))
    except DataError:
        raise
    except (OSError, ValueError, pa.ArrowException) as error:
        raise unreadable(path, error) from None


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read()


def read_frame(frame: Any) -> Raw:
    """A pandas or Polars frame, an Arrow table, or a mapping from names to cells."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
    elif not isinstance(frame, Mapping):
        if not hasattr(frame, "__arrow_c_stream__") or not hasattr(frame, "schema"):
            raise DataError(
                f"cannot load a {type(frame).__name__}",
                hint="give a path, a pandas or Polars frame, an Arrow table or a dict of columns",
            )
        table = pa.table(frame.collect() if hasattr(frame, "collect") else frame)
        return Raw(table.column_names, table.columns)
    pairs = list(frame.items())
    arrays = [to_arrow(cells) for _, cells in pairs]
    if len({len(array) for array in arrays}) > 1:
        raise DataError("the columns differ in length")
    return Raw([str(name) for name, _ in pairs], arrays)


def to_arrow(cells: Any) -> Any:
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # mixed objects: read them as a file's
        return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())
