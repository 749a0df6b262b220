"""Data frames, Arrow tables and dicts of columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.errors import DataError, Error
from abslogic.formula.values import DATE, TEXT
from abslogic.io.loading import column_names
from abslogic.io.numerals import PADDED_CODE, has
from abslogic.io.options import Options
from abslogic.io.raw import Raw
from abslogic.io.texts import Texts
from abslogic.table.interruptible import NO_LIMIT, checked, in_thread
from abslogic.table.notation import Notation
from abslogic.table.ordered import FLOAT_INTEGERS

_NO_OPTIONS = Options()
_POLARS_ONLY = re.compile(r"\b(U?Int128|Object)\b")  # types that Arrow lacks
# Columns in which pandas, Dask and `save` keep a row's place.
_BOOKKEEPING = re.compile(r"__(index_level_\d+|null_dask_index|abslogic_\w+)__")


def read_frame(frame: Any, deadline: Deadline = NO_LIMIT, options: Options = _NO_OPTIONS) -> Raw:
    """Read a pandas or Polars frame, an Arrow table, or a mapping from names to cells."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if named := [n for n in frame.index.names if n is not None and n not in frame.columns]:
            frame = frame.reset_index(named, allow_duplicates=True)
    elif not isinstance(frame, Mapping):
        table = arrow_table(frame, deadline)
        columns = frame_columns(table.schema, len(table))
        arrays = [counting(at) if isinstance(at, range) else table.column(at) for _, at in columns]
        return Raw([title for title, _ in columns], arrays)
    titles = [str(title) for title in frame]
    arrays = [
        to_arrow(cells, deadline, options, options.kinds.get(name))
        for name, (_, cells) in checked(zip(column_names(titles), frame.items()), deadline)
    ]
    if len({len(array) for array in arrays}) > 1:
        raise DataError("the columns differ in length")
    return Raw(titles, arrays)


def frame_columns(schema: Any, rows: int) -> list[tuple[str, int | range]]:
    """List the columns of the frame from which an Arrow table was made.

    Each has its title and its place in the schema, or its cells if it is a pandas RangeIndex. A
    named index comes first, and one with no name is no column.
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
    """Write out a range as an Arrow array."""
    return pa.array(np.arange(numbers.start, numbers.stop, numbers.step))


@contextmanager
def _reading_frame() -> Iterator[None]:
    """Turn whatever another library raises into a `DataError`."""
    try:
        yield
    except Error, MemoryError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"cannot read the frame: {cause}") from error


@_reading_frame()
def arrow_table(frame: Any, deadline: Deadline = NO_LIMIT) -> Any:
    """Convert a Polars frame, lazy or not, or anything with Arrow's stream interface."""
    if hasattr(type(frame), "collect"):
        frame = in_thread(frame.collect, deadline, uses_arrow=False)
    if not hasattr(frame, "__arrow_c_stream__") or not hasattr(frame, "schema"):
        raise DataError(
            f"cannot load a {type(frame).__name__}",
            hint="give a path, a pandas or Polars frame, an Arrow table or a dict of columns",
        )
    if not hasattr(frame, "get_columns"):
        return pa.table(frame)
    arrays = [
        to_arrow(series.to_list(), deadline)
        if _POLARS_ONLY.search(str(series.dtype))
        else pa.chunked_array(series)
        for series in checked(frame.get_columns(), deadline)
    ]
    return pa.table(arrays, names=frame.columns)


def to_arrow(
    cells: Any,
    deadline: Deadline = NO_LIMIT,
    options: Options = _NO_OPTIONS,
    declared: str | None = None,
) -> Any:
    """Convert a column to the Arrow type that its cells share, or else to text.

    Texts that mean unknown, such as NA, do not make text of a column of typed cells. `declared` is
    the type that the options give the column.
    """
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        raise DataError(f"a column is a list of cells, not {cells!r}")
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        # A series of plain numpy cells is quicker without pandas.
        plain = hasattr(cells, "iloc") and isinstance(getattr(cells, "dtype", None), np.dtype)
        array = pa.array(np.asarray(cells) if plain else cells, from_pandas=True)
        kind = getattr(array.type, "value_type", array.type)
        if not isinstance(kind, pa.BaseExtensionType) and not _was_coerced(cells, kind):
            return array
    with _reading_frame():
        cells = list(checked(cells, deadline))
        words = pa.array({cell for cell in cells if isinstance(cell, str)}, pa.string())
        texts = Texts("", words, Notation(missing=options.missing))
        if len(words) and texts.absent.all():
            typed = [None if isinstance(cell, str) else cell for cell in cells]
            return to_arrow(typed, deadline, options, declared)
        # With no texts, nothing but a given decimal mark could misread a number.
        has_mark = bool(len(words) or options.decimal)
        are_numbers = has_mark and declared not in (TEXT, DATE) and are_figures(texts)
        return as_texts(cells, are_figures=are_numbers)


def _was_coerced(cells: Any, kind: Any) -> bool:
    """Tell whether Arrow changed the value of a Python object to fit it to the others' type."""
    if not (isinstance(cells, list | tuple) or getattr(cells, "dtype", None) == "O"):
        return False
    if pa.types.is_temporal(kind):  # after a date, it takes 5 for a date, and cuts off a time
        misfits = (int, float, datetime) if pa.types.is_date(kind) else (int, float)
        return any(isinstance(cell, misfits) and cell == cell for cell in cells)  # NaN is null
    return pa.types.is_floating(kind) and bool in set(map(type, cells))  # it takes True for 1


def are_figures(texts: Texts) -> bool:
    """Tell whether each known text is a number, with either decimal mark, and none is a code."""
    is_number = texts.numeric["."] | texts.numeric[","]
    return bool(is_number.all()) and not has(texts.texts, PADDED_CODE)


def as_texts(cells: Sequence[Any], *, are_figures: bool) -> Any:
    """Spell typed cells so that they can stand in a column of text.

    If its texts `are_figures`, 1.125 is spelt 1125e-3, which no decimal mark can read otherwise.
    """

    def written(cell: Any) -> str | None:
        text = spell(cell)
        if not isinstance(cell, str) and text in ("None", "NaT", "nan", "<NA>"):
            return None
        if are_figures and isinstance(cell, float | np.floating | Decimal) and "." in text:
            sign, digits, exponent = Decimal(text).as_tuple()
            return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
        return text

    return pa.array(map(written, cells), pa.string())


def spell(cell: Any) -> str:
    """Write a typed cell as a text file would have it."""
    return cell.isoformat() if isinstance(cell, date) else str(whole_as_int(cell))


def whole_as_int(cell: Any) -> Any:
    """Turn a float such as 2.0 into an int. Leave any other cell as it is."""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < FLOAT_INTEGERS
    return int(cell) if is_whole else cell
