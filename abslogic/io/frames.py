"""Data frames, Arrow tables and dicts of columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.errors import DataError, Error
from abslogic.io.numerals import has
from abslogic.io.options import Options
from abslogic.io.raw import Raw
from abslogic.io.texts import Texts
from abslogic.table.interruptible import NO_LIMIT, checked, in_thread
from abslogic.table.notation import Notation

_NO_OPTIONS = Options()
_GROUPED = re.compile(r"-?\d{1,3}\.\d{3}")  # as thousands are beside a decimal comma
_POLARS_ONLY = re.compile(r"\b(U?Int128|Object)\b")  # types that Arrow lacks
# Columns in which pandas, Dask and `save` keep a row's place.
_BOOKKEEPING = re.compile(r"__(index_level_\d+|null_dask_index|abslogic_\w+)__")


def read_frame(frame: Any, deadline: Deadline = NO_LIMIT, options: Options = _NO_OPTIONS) -> Raw:
    """A pandas or Polars frame, an Arrow table, or a mapping from names to cells."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if named := [n for n in frame.index.names if n is not None and n not in frame.columns]:
            frame = frame.reset_index(named, allow_duplicates=True)
    elif not isinstance(frame, Mapping):
        table = arrow_table(frame, deadline)
        columns = frame_columns(table.schema, len(table))
        arrays = [counting(at) if isinstance(at, range) else table.column(at) for _, at in columns]
        return Raw([title for title, _ in columns], arrays)
    pairs = list(checked(frame.items(), deadline))
    arrays = [to_arrow(cells, deadline, options) for _, cells in checked(pairs, deadline)]
    if len({len(array) for array in arrays}) > 1:
        raise DataError("the columns differ in length")
    return Raw([str(name) for name, _ in pairs], arrays)


def frame_columns(schema: Any, rows: int) -> list[tuple[str, int | range]]:
    """The columns that `read_frame` finds in the frame from which an Arrow table was made.

    Each has its title and its place in the schema, or its cells if it is a pandas RangeIndex.
    A named index comes first, and one with no name is no column.
    """
    titles = schema.names
    columns: list[tuple[str, int | range]] = []
    index = []
    with suppress(LookupError, TypeError, ValueError):  # there is no sound metadata from pandas
        index = list(schema.pandas_metadata["index_columns"])
        for level in index:
            if isinstance(level, dict) and level["name"] not in (None, *titles):
                cells = range(level["start"], level["stop"], level["step"])
                if len(cells) == rows:  # or else rows were picked since
                    columns.append((str(level["name"]), cells))
    stored = sorted(enumerate(titles), key=lambda column: column[1] not in index)
    return columns + [(title, at) for at, title in stored if not _BOOKKEEPING.fullmatch(title)]


def counting(numbers: range) -> Any:
    return pa.array(np.arange(numbers.start, numbers.stop, numbers.step))


def arrow_table(frame: Any, deadline: Deadline = NO_LIMIT) -> Any:
    """From a Polars frame, lazy or not, or whatever else gives Arrow a stream of rows."""
    if hasattr(type(frame), "collect"):
        with _reading_frame():
            frame = in_thread(frame.collect, deadline, uses_arrow=False)
    if not hasattr(frame, "__arrow_c_stream__") or not hasattr(frame, "schema"):
        raise DataError(
            f"cannot load a {type(frame).__name__}",
            hint="give a path, a pandas or Polars frame, an Arrow table or a dict of columns",
        )
    with _reading_frame():
        if not hasattr(frame, "get_columns"):
            return pa.table(frame)
        arrays = [
            to_arrow(series.to_list(), deadline)
            if _POLARS_ONLY.search(str(series.dtype))
            else pa.chunked_array(series)
            for series in checked(frame.get_columns(), deadline)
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


def to_arrow(cells: Any, deadline: Deadline = NO_LIMIT, options: Options = _NO_OPTIONS) -> Any:
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        raise DataError(f"a column is a list of cells, not {cells!r}")
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        # A series of plain numpy cells is quicker without pandas.
        plain = hasattr(cells, "iloc") and isinstance(getattr(cells, "dtype", None), np.dtype)
        array = pa.array(np.asarray(cells) if plain else cells, from_pandas=True)
        kind = getattr(array.type, "value_type", array.type)
        of_objects = isinstance(cells, list | tuple) or getattr(cells, "dtype", None) == "O"
        # Among floats, Arrow takes True for 1.
        is_mixed = of_objects and pa.types.is_floating(kind) and bool in set(map(type, cells))
        if not is_mixed and not isinstance(kind, pa.BaseExtensionType):
            return array
    with _reading_frame():
        return _mixed(list(checked(cells, deadline)), options)


def _mixed(cells: list[Any], options: Options) -> Any:
    """Cells of several types, or of one that Arrow lacks, as a file would spell them.

    A number among them keeps its value, whatever decimal mark the texts have.
    """
    words = pa.array({cell for cell in cells if isinstance(cell, str)}, pa.string())
    if len(words) and Texts("", words, Notation(missing=options.missing)).absent.all():
        typed = [None if isinstance(cell, str) else cell for cell in cells]
        return to_arrow(typed, options=options)
    may_be_comma = not options.decimal and has(words, r"^\D*[\d. ]*\d,\d+\D*$")

    def spell(cell: Any) -> str | None:
        text = str(cell)
        if not isinstance(cell, str) and text in ("None", "NaT", "nan", "<NA>"):
            return None
        if not isinstance(cell, float | np.floating | Decimal):
            return text
        if options.decimal:
            return text.replace(".", options.decimal)
        return text + "0" if may_be_comma and _GROUPED.fullmatch(text) else text

    return pa.array(map(spell, cells), pa.string())
