"""One Arrow type for a column that several files store in different types."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from abslogic.formula.values import DATE, NUMBER
from abslogic.io.arrow_types import ZONED, as_arrow, plain, stored_column
from abslogic.io.cells import is_text
from abslogic.table.ordered import OrderedColumn

CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


def common_types(columns: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """From pairs of a name and a type, find for each name a type that holds all, at worst text."""
    types: dict[str, set[Any]] = {}
    for name, kind in columns:
        types.setdefault(name, set()).add(kind)
    return {
        name: kinds.pop() if len(kinds) == 1 else _common(kinds) for name, kinds in types.items()
    }


def _common(kinds: set[Any]) -> Any:
    """Each file's cells keep the values that they have when it is loaded alone."""
    types = pa.types
    known = {k.value_type if types.is_dictionary(k) else k for k in kinds if not types.is_null(k)}
    if len(known) == 1:
        return CODED_TEXT if is_text(kind := known.pop()) else kind
    if all(types.is_integer(kind) and kind != pa.uint64() for kind in known):
        return pa.int64()
    if all(types.is_integer(kind) or types.is_decimal(kind) for kind in known):
        return pa.decimal256(76, max(getattr(kind, "scale", 0) for kind in known))
    if all(types.is_timestamp(kind) or types.is_date(kind) for kind in known):
        zones = {getattr(kind, "tz", None) for kind in known}
        return pa.timestamp("us", zones.pop()) if len(zones) == 1 else ZONED
    numeric = types.is_integer, types.is_floating, types.is_decimal, types.is_duration
    return (
        pa.float64() if all(any(test(kind) for test in numeric) for kind in known) else CODED_TEXT
    )


def converted(kind: Any, array: Any) -> Any:
    """Cast cells to one of the `common_types`, with the values that they have when read alone."""
    if array.type == kind:
        return array
    if pa.types.is_null(array.type):
        return pa.nulls(len(array), kind)
    array = plain(array)
    is_local = kind == ZONED or (kind == CODED_TEXT and getattr(array.type, "tz", None))
    if is_local or kind == pa.float64() or pa.types.is_duration(array.type):
        column = stored_column("", array, DATE if is_local else NUMBER)
        if not isinstance(column, OrderedColumn):
            raise pa.ArrowInvalid("its numbers are too long")
        array = as_arrow(column, zoned=kind == ZONED)
    if kind == CODED_TEXT and not pa.types.is_dictionary(array.type):
        return array.cast(pa.string()).dictionary_encode()
    return array.cast(kind, safe=not pa.types.is_timestamp(kind))


def chained(arrays: Sequence[Any], kind: Any = None) -> Any:
    """Join Arrow arrays of one type, plain or in chunks, without copying them."""
    chunks = [chunk for array in arrays for chunk in getattr(array, "chunks", [array])]
    return pa.chunked_array(chunks, kind or arrays[0].type)
