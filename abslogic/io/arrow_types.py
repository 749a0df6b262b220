"""Arrow's encodings and extension types, as the plain types that a column is read from."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc

from abslogic.errors import DataError
from abslogic.formula.values import spell_name
from abslogic.io.cells import is_text, typed_column
from abslogic.io.numerals import flags, unchunked
from abslogic.table.columns import Column
from abslogic.table.ordered import MOMENT, DateColumn, OrderedColumn

_UUID_BYTES = pa.binary(16)  # all that older versions of Arrow keep of Parquet's UUID
# Times of several zones, which no timestamp can hold. A time with no zone has no instant.
ZONED = pa.struct({"local": pa.timestamp("us"), "instant": pa.timestamp("us")})


def plain(array: Any) -> Any:
    """Undo every encoding but a dictionary of texts. A UUID becomes its text."""
    kind = array.type
    if pa.types.is_dictionary(kind) and not is_text(kind.value_type):
        encoded = unchunked(array)
        return plain(encoded.dictionary).take(encoded.indices)
    if pa.types.is_run_end_encoded(kind):
        return plain(pc.run_end_decode(array))
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name.startswith("pandas."):  # periods and intervals
            return pa.array(array.to_pandas().astype("string"), pa.string())
        storage = unchunked(array).storage
        return storage.cast(pa.bool_()) if kind.extension_name == "arrow.bool8" else plain(storage)
    if kind == _UUID_BYTES:
        return pa.array([cell and str(UUID(bytes=cell)) for cell in array.to_pylist()], pa.string())
    return array


def stored_column(
    name: str, array: Any, declared: str | None = None, missing: Collection[str] = ()
) -> Column | None:
    """Call `typed_column`, keep the instants of zoned times, and doubt years beyond 1 to 9999."""
    instants = array if getattr(array.type, "tz", None) else None
    if array.type == ZONED:
        array, instants = array.flatten()
    column, kind = typed_column(name, array, declared, missing), array.type
    if isinstance(column, DateColumn) and instants is not None:
        column = replace(column, instants=flags(instants).astype(MOMENT))
    if column and (pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and kind.unit != "ns")):
        try:
            pc.min_max(array).as_py()
        except OverflowError, ValueError:
            message = f"{spell_name(name)} has a date outside the years 1 to 9999"
            return replace(column, doubt=DataError(message, hint="correct it, or make it unknown"))
    return column


def as_arrow(column: OrderedColumn, *, zoned: bool = False) -> Any:
    """Convert numbers or local times to Arrow, or with `zoned` times to the type `ZONED`."""
    cells = pa.array(column.data, mask=~column.is_known())
    if not (zoned and isinstance(column, DateColumn)):
        return cells
    instants = pa.nulls(column.size, cells.type) if column.instants is None else column.instants
    return pa.StructArray.from_arrays([cells, instants], fields=list(ZONED))
