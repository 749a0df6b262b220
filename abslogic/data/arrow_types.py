"""Arrow's encodings and extension types, as the plain types that a column is read from."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc

from abslogic.data.cells import is_text, typed_column
from abslogic.data.columns import Column
from abslogic.errors import DataError
from abslogic.formula.values import spell_name

_UUID_BYTES = pa.binary(16)  # all that older versions of Arrow keep of Parquet's UUID


def plain(array: Any) -> Any:
    """The same cells with no encoding, but for a dictionary of texts. A UUID becomes its text."""
    kind = array.type
    if pa.types.is_dictionary(kind) and not is_text(kind.value_type):
        encoded = _whole(array)
        return plain(encoded.dictionary).take(encoded.indices)
    if pa.types.is_run_end_encoded(kind):
        return plain(pc.run_end_decode(array))
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name.startswith("pandas."):  # periods and intervals
            return pa.array(array.to_pandas().astype("string"), pa.string())
        storage = _whole(array).storage
        return storage.cast(pa.bool_()) if kind.extension_name == "arrow.bool8" else plain(storage)
    if kind == _UUID_BYTES:
        return pa.array([cell and str(UUID(bytes=cell)) for cell in array.to_pylist()], pa.string())
    return array


def stored_column(
    name: str, array: Any, declared: str | None = None, missing: Collection[str] = ()
) -> Column | None:
    """`typed_column`, with a doubt if it has dates that Arrow can hold and Python cannot."""
    column, kind = typed_column(name, array, declared, missing), array.type
    if column and (pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and kind.unit != "ns")):
        try:
            pc.min_max(array).as_py()
        except (OverflowError, ValueError):
            message = f"{spell_name(name)} has a date outside the years 1 to 9999"
            return replace(column, doubt=DataError(message, hint="correct it, or make it unknown"))
    return column


def _whole(array: Any) -> Any:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
