"""Batches as a pandas frame."""

from __future__ import annotations

import json
from typing import Any

import pyarrow as pa

from abslogic.answer import import_pandas
from abslogic.formula.values import NUMBER
from abslogic.io.cells import is_text
from abslogic.io.writers import Batches, kind_of_field


def as_frame(batches: Batches) -> Any:
    """Whole numbers and booleans with unknown cells get pandas' nullable types, and stay exact."""
    pandas = import_pandas()
    nullable = {
        pa.bool_(): pandas.BooleanDtype(),
        pa.int8(): pandas.Int8Dtype(),
        pa.int64(): pandas.Int64Dtype(),
        pa.uint64(): pandas.UInt64Dtype(),
    }

    def series(field: Any, cells: Any) -> Any:
        if is_text(field.type) and kind_of_field(field) == NUMBER:
            numbers = [text and json.loads(text) for text in cells.to_pylist()]
            return pandas.Series(numbers, dtype=object)
        types = nullable.get if cells.null_count else None
        return cells.to_pandas(types_mapper=types, date_as_object=False)

    table = pa.concat_tables([batches.schema.empty_table(), *batches.tables])
    columns = {
        field.name: series(field, cells) for field, cells in zip(table.schema, table.columns)
    }
    return pandas.DataFrame(columns, index=pandas.RangeIndex(batches.size or len(table)))
