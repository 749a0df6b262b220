"""Data frames, Arrow tables and dicts of columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pyarrow as pa

from abslogic.clock import Clock
from abslogic.data.interruptible import NO_LIMIT, checked, in_thread
from abslogic.data.raw import Raw
from abslogic.errors import DataError, Error

_POLARS_ONLY = re.compile(r"\b(U?Int128|Object)\b")  # types that Arrow lacks


def read_frame(frame: Any, clock: Clock = NO_LIMIT) -> Raw:
    """A pandas or Polars frame, an Arrow table, or a mapping from names to cells."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
    elif not isinstance(frame, Mapping):
        table = arrow_table(frame, clock)
        return Raw(table.column_names, table.columns)
    pairs = list(checked(frame.items(), clock))
    arrays = [to_arrow(cells, clock) for _, cells in checked(pairs, clock)]
    if len({len(array) for array in arrays}) > 1:
        raise DataError("the columns differ in length")
    return Raw([str(name) for name, _ in pairs], arrays)


def arrow_table(frame: Any, clock: Clock = NO_LIMIT) -> Any:
    """From a Polars frame, lazy or not, or whatever else gives Arrow a stream of rows."""
    if hasattr(type(frame), "collect"):
        with _reading_frame():
            frame = in_thread(frame.collect, clock, uses_arrow=False)
    if not hasattr(frame, "__arrow_c_stream__") or not hasattr(frame, "schema"):
        raise DataError(
            f"cannot load a {type(frame).__name__}",
            hint="give a path, a pandas or Polars frame, an Arrow table or a dict of columns",
        )
    with _reading_frame():
        if not hasattr(frame, "get_columns"):
            return pa.table(frame)
        arrays = [
            to_arrow(series.to_list(), clock)
            if _POLARS_ONLY.search(str(series.dtype))
            else pa.chunked_array(series)
            for series in checked(frame.get_columns(), clock)
        ]
        return pa.table(arrays, names=frame.columns)


@contextmanager
def _reading_frame() -> Iterator[None]:
    """Tells whatever another library raises as a `DataError`."""
    try:
        yield
    except (Error, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"cannot read the frame: {cause}") from error


def to_arrow(cells: Any, clock: Clock = NO_LIMIT) -> Any:
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        raise DataError(f"a column is a list of cells, not {cells!r}")
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        # A series of plain numpy cells is quicker without pandas.
        plain = hasattr(cells, "iloc") and isinstance(getattr(cells, "dtype", None), np.dtype)
        array = pa.array(np.asarray(cells) if plain else cells, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    # Mixed objects, periods and intervals are read as a file would spell them.
    texts = (None if cell is None else str(cell) for cell in checked(cells, clock))
    with _reading_frame():
        return pa.array([None if text == "NaT" else text for text in texts], pa.string())
