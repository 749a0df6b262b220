"""An answer's table as Arrow batches."""

from __future__ import annotations

from datetime import date
from fractions import Fraction
from typing import Any

import pyarrow as pa

from abslogic.answer import Answer, Records, records, titles_of, with_views
from abslogic.deadline import Deadline
from abslogic.formula.values import NUMBER
from abslogic.io.frames import as_texts, to_arrow
from abslogic.io.writers import KIND, Batches
from abslogic.table.interruptible import checked

_BATCH_ROWS = 2**18


def answer_batches(answer: Answer, deadline: Deadline) -> Batches:
    """Take an answer's `to_arrow()`, a table or a reader of batches, or else its `records`."""
    if hasattr(answer, "to_arrow"):
        source = answer.to_arrow()
    else:
        source = _from_records(records(with_views(answer)), deadline)
    is_whole = isinstance(source, pa.Table)
    batches = checked(source.to_batches(_BATCH_ROWS) if is_whole else source, deadline)
    schema = _flat(source.schema.empty_table()).schema
    tables = (_flat(pa.Table.from_batches([batch])) for batch in batches)
    return Batches(answer.query, schema, tables, len(source) if is_whole else None)


def _from_records(rows: Records, deadline: Deadline) -> Any:
    fields, arrays = [], []
    for title in titles_of(rows):
        cells = [_cell(row.get(title)) for row in checked(rows, deadline)]
        kinds = {type(cell) for cell in cells if cell is not None}
        # `to_arrow` would take an NA among numbers for unknown.
        array = as_texts(cells, are_figures=False) if str in kinds else to_arrow(cells, deadline)
        metadata = {KIND: NUMBER} if kinds <= {int, float} else None
        fields.append(pa.field(str(title), array.type, metadata=metadata))
        arrays.append(array)
    return pa.table(arrays, schema=pa.schema(fields))


def _cell(value: Any) -> Any:
    """Make one cell of any value. A list becomes its items, with semicolons between them."""
    if hasattr(value, "dtype"):
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float | date):
        return value
    if isinstance(value, Fraction):
        return float(value)
    return "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _flat(table: Any) -> Any:
    """Undo dictionaries, and make text of cells that are not single values."""
    arrays = list(map(_flat_cells, table.columns))
    fields = [field.with_type(array.type) for field, array in zip(table.schema, arrays)]
    return pa.table(arrays, schema=pa.schema(fields))


def _flat_cells(cells: Any) -> Any:
    if pa.types.is_dictionary(cells.type):
        return cells.cast(cells.type.value_type)
    if pa.types.is_nested(cells.type):
        return pa.array(map(_cell, cells.to_pylist()), pa.string())
    return cells
