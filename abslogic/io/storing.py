"""A table as a Parquet file, from which it comes back exactly.

The cells, the rows' numbers and their links are Parquet columns, which other programs can read. All
else is JSON in the file's metadata, under `SAVE_KEY`.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from abslogic.deadline import Deadline
from abslogic.errors import DataError
from abslogic.formula.values import TEXT, YES_NO
from abslogic.io.arrow_types import as_arrow, stored_column
from abslogic.io.formats.parquet import ParquetFile
from abslogic.io.numerals import flags
from abslogic.io.options import Options
from abslogic.io.raw import reading
from abslogic.table import bits
from abslogic.table.columns import Column, TextColumn, YesNoColumn
from abslogic.table.converting import from_cells
from abslogic.table.interruptible import checked, in_thread
from abslogic.table.notation import Notation
from abslogic.table.ordered import DateColumn, OrderedColumn
from abslogic.table.table import Table
from abslogic.table.timeline import Timeline

SAVE_KEY = b"abslogic"
_NUMBERS, _LINKED = "__abslogic_row__", "__abslogic_linked__"


def store(table: Table, path: Path) -> dict[str, Any]:
    """Write the file, and give the options for its `load`."""
    arrays = [(name, stored_array(column)) for name, column in table.columns.items()]
    timeline = table.timeline
    if table.numbers is not None or not arrays:  # Parquet counts no rows without a column
        arrays.append((_NUMBERS, pa.array(table.numbered(np.arange(table.size)))))
    if timeline is not None:
        arrays.append((_LINKED, pa.array(bits.unpack(timeline.linked, table.size))))
    names, cells = zip(*arrays)
    stored = pa.table(list(cells), names=list(names))
    description = {
        "outline": _outline(stored.schema, table.size),
        "roles": dict(table.roles),
        "cyclic": table.cyclic,
        "is_part": table.is_part,
        "examples": list(table.examples.items()),
        "timeline": timeline and {"wraps": timeline.wraps.tolist(), "uneven": timeline.uneven},
        "columns": [_describe(column) for column in table.columns.values()],
    }
    text = json.dumps(description, default=lambda arrow: {"table": arrow.to_pydict()})
    with pyarrow.parquet.ParquetWriter(path, stored.schema) as writer:
        writer.write_table(stored)
        writer.add_key_value_metadata({SAVE_KEY: text})
    return {**table.roles, "cyclic": table.cyclic}


def restore(name: str, path: Path, options: Options, deadline: Deadline) -> Table | None:
    """Read back the table that `store` wrote to a Parquet file.

    Return None if the file is to be read as any other: it was written or changed by another
    program, or the options ask for something that the table did not have.
    """
    with reading(path):
        file = ParquetFile(path)
        saved = json.loads(file.metadata.get(SAVE_KEY, "{}"))
        if not saved or saved.get("outline") != _outline(file.schema, sum(file.groups)):
            return None
        implied = {**saved["roles"], "cyclic": saved["cyclic"]}
        if any(value and implied.get(key) != value for key, value in asdict(options).items()):
            return None
        stored = in_thread(file.read, deadline)
        parts = checked(zip(stored.column_names, stored.columns, saved["columns"]), deadline)
        columns = {key: _column(array, description) for key, array, description in parts}
        rest = dict(list(zip(stored.column_names, stored.columns))[len(columns) :])
        if timeline := saved["timeline"]:
            wraps = np.array(timeline["wraps"], np.intp).reshape(-1, 2)
            linked = bits.pack(flags(rest[_LINKED]))
            timeline = Timeline(len(stored), linked, wraps, timeline["uneven"])
    return Table(
        name,
        columns,
        len(stored),
        saved["roles"],
        numbers=flags(rest[_NUMBERS]) if _NUMBERS in rest else None,
        examples=dict(saved["examples"]),
        cyclic=saved["cyclic"],
        timeline=timeline,
        is_part=saved["is_part"],
    )


def _outline(schema: Any, rows: int) -> list[Any]:
    """Summarize the shape of a file, to notice if another program has rewritten it."""
    return [rows, *[[field.name, str(field.type)] for field in schema]]


def stored_array(column: Column) -> Any:
    """Convert a column's cells to Arrow."""
    if isinstance(column, OrderedColumn):
        if column.data.dtype == object:  # numbers that no machine type holds
            texts = list(map(str, column.data.tolist()))
            return pa.array(texts, pa.string(), mask=~column.is_known())
        if isinstance(column, DateColumn) and column.instants is not None:
            return as_arrow(column, zoned=True)
        return as_arrow(column)
    codes, values = column.levels()
    if len(values) > column.size:  # a few rows of a table that has many values
        used, codes = np.unique(np.minimum(codes, len(values) - 1), return_inverse=True)
        values = [values[code] for code in used.tolist()]
    kind = pa.large_string() if column.kind == TEXT else pa.bool_()
    cells = pa.array(values, kind).take(pa.array(codes, mask=~column.is_known()))
    return cells.cast(pa.int8()) if getattr(column, "is_numeric", False) else cells


def _describe(column: Column) -> dict[str, Any]:
    """Describe for JSON what the cells alone do not tell."""
    notation, doubt = column.notation, column.doubt
    description: dict[str, Any] = {
        "kind": column.kind,
        "doubt": doubt and {"message": doubt.message, "hint": doubt.hint},
        "notation": {
            field.name: value
            for field in fields(notation)
            if (value := getattr(notation, field.name)) != field.default
        },
    }
    if isinstance(column, YesNoColumn):
        description |= {"spelling": dict(column.spelling), "words": column.words}
    elif isinstance(column, TextColumn):
        # A selection may have left a value with no row, and the table can still be asked about it.
        counts = np.bincount(column.levels()[0], minlength=len(column.values)).tolist()
        unused = [value for value, count in zip(column.values, counts) if not count]
        description |= {"unused": unused, "stray": column.stray}
    return description


def _column(array: Any, saved: Mapping[str, Any]) -> Column:
    """Rebuild a column from the results of `stored_array` and `_describe`."""
    kind = saved["kind"]
    column: Any
    if kind == TEXT:
        texts = array.combine_chunks().dictionary_encode(null_encoding="encode")
        values = texts.dictionary.to_pylist() + saved["unused"]
        column = TextColumn.of(flags(texts.indices), values, stray=saved["stray"])
    elif kind == YES_NO:
        column = stored_column("", array.cast(pa.bool_()))
        column = replace(column, spelling=saved["spelling"], words=tuple(saved["words"]))
    elif array.type == pa.string():
        column = from_cells(kind, [cell and json.loads(cell) for cell in array.to_pylist()])
    else:
        column = stored_column("", array, kind)
    notation = Notation(**{key: _from_json(value) for key, value in saved["notation"].items()})
    return replace(column, notation=notation, doubt=saved["doubt"] and DataError(**saved["doubt"]))  # type: ignore[no-any-return]


def _from_json(value: Any) -> Any:
    """Restore a field of a `Notation`."""
    if isinstance(value, dict):
        return pa.table(value["table"])
    return tuple(map(_from_json, value)) if isinstance(value, list) else value
