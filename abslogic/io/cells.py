"""Make columns of cells that came with an Arrow type. Such cells are never parsed."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.errors import DataError
from abslogic.formula.values import DATE, NUMBER, TEXT, spell_name
from abslogic.io.numerals import flags, unchunked
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import Column, YesNoColumn, mask
from abslogic.table.notation import Notation
from abslogic.table.ordered import FLOAT_INTEGERS, MOMENT, DateColumn, NumberColumn

_DIGITS = {"1": True, "0": False}


def is_text(kind: Any) -> bool:
    """Tell whether an Arrow type is one of the string types."""
    return bool(
        pa.types.is_string(kind) or pa.types.is_large_string(kind) or kind == pa.string_view()
    )


def typed_column(
    name: str, array: Any, declared: str | None, missing: Collection[str]
) -> Column | None:
    """Make the column if Arrow's type settles it. Return None if its `Texts` must be read."""
    if pa.types.is_nested(array.type):
        raise DataError(
            f"the cells of {spell_name(name)} are not single values",
            hint=f"leave it out with: ignore {spell_name(name)}",
        )
    column = _typed_column(array, declared, missing)
    return column and replace(column, notation=Notation.of_type(array.type, missing))


def _typed_column(array: Any, declared: str | None, missing: Collection[str]) -> Column | None:
    kind = array.type
    if pa.types.is_boolean(kind) and declared is None:
        valid = _packed(array.is_valid()) if array.null_count else None
        true = _packed(array) if valid is None else _packed(array) & valid
        return YesNoColumn(size=len(array), known=valid, true=true)
    if (pa.types.is_timestamp(kind) or pa.types.is_date(kind)) and declared in (None, DATE):
        local = pc.local_timestamp(array) if getattr(kind, "tz", None) else array
        return date_column(_in_microseconds(flags(local)))
    if pa.types.is_time(kind) and declared != TEXT:
        array = array.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
    if pa.types.is_duration(array.type):
        seconds = flags(array) / np.timedelta64(1, "s")
        return number_column(np.nan_to_num(seconds), ~np.isnan(seconds))
    if declared not in (None, NUMBER):
        return None
    if pa.types.is_decimal(kind) and (pc.max(pc.abs(array)).as_py() or 0) > FLOAT_INTEGERS:
        with suppress(pa.ArrowInvalid):
            return _typed_column(array.cast(pa.int64()), declared, missing)
        return None  # as text, none of its digits is lost
    if kind == pa.float32() or pa.types.is_decimal(kind):
        array = array.cast(pa.string()).cast(pa.float64())  # so that 0.1 stays 0.1
    elif pa.types.is_floating(kind):
        array = array.cast(pa.float64())
    elif not pa.types.is_integer(kind):
        return None
    known = np.ones(len(array), bool)
    if array.null_count:
        known = bits.unpack(_packed(array.is_valid()), len(array))
    data = flags(array.fill_null(0) if array.null_count else array)
    if data.dtype.kind == "f" and not np.isfinite(data).all():
        known, data = known & ~np.isnan(data), np.nan_to_num(data)
    for text in missing:
        if text.lstrip("-").replace(".", "", 1).isdecimal():
            known = known & (data != (float(text) if "." in text else int(text)))
    column = number_column(data, known)
    return column if declared else narrowed(column)


def _packed(array: Any) -> Bits:
    """Copy Arrow's booleans, which are bits already. What lies under a null is arbitrary."""
    array = unchunked(array)
    array = pa.concat_arrays([array]) if array.offset else array
    rows, length = bits.empty(len(array)), (len(array) + 7) // 8
    if length:
        rows.view(np.uint8)[:length] = np.frombuffer(array.buffers()[1], np.uint8, length)
    return rows & bits.full(len(array))


def number_column(data: Array, known: Array) -> Column:
    """Make a column from a copy of the numbers, with 0 in each unknown cell."""
    column = NumberColumn.of(data if known.all() else np.where(known, data, 0), mask(known))
    # A frame's memory can change.
    return replace(column, data=data.copy()) if column.data is data else column


def narrowed(column: Column) -> Column:
    """Turn a column of numbers into yes/no if they are all 1 or 0."""
    assert isinstance(column, NumberColumn)
    data = column.data
    if data.dtype.kind != "i" or column.unknowns == column.size or data.min() < 0 or data.max() > 1:
        return column
    return YesNoColumn(
        size=column.size,
        known=column.known,
        doubt=column.doubt,
        notation=column.notation,
        true=bits.pack(data),
        spelling=_DIGITS,
    )


def _in_microseconds(moments: Array) -> Array:
    """Convert the unit. A date too far for that is moved nearer, but stays far beyond the year 9999."""
    if np.datetime_data(moments.dtype)[0] in ("D", "s", "ms"):
        moments = moments.clip(*np.array([-(10**5), 10**5], "M8[Y]").astype(moments.dtype))
    return moments.astype(MOMENT)


def date_column(moments: Array) -> Column:
    """Make a column of dates, in which NaT is unknown."""
    known = ~np.isnat(moments)
    data = np.where(known, moments, np.datetime64(0, "us"))
    return DateColumn(size=len(data), known=mask(known), data=data)
