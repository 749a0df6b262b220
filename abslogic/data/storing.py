"""A table as a Parquet file, and the options that read it back the same."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from abslogic.data import bits
from abslogic.data.columns import Column, OrderedColumn, TextColumn, YesNoColumn
from abslogic.data.table import Table
from abslogic.errors import DataError
from abslogic.formula.values import NUMBER, TEXT, spell_name

SAVE_KEY = b"abslogic"


def store(table: Table, path: Path) -> dict[str, Any]:
    arrays = {name: _array(column) for name, column in table.columns.items()}
    options: dict[str, Any] = {**table.roles, "cyclic": table.cyclic, "missing": [""]}
    for kind in TEXT, NUMBER:
        options[kind] = [
            name
            for name, column in table.columns.items()
            if column.kind == kind and not column.doubt
        ]
    if (
        table.timeline is not None and table.is_part
    ):  # each piece of a cut sequence is one of its own
        if table.cyclic:
            raise DataError(
                f"{spell_name(table.name)} is part of a cyclic table that has since changed"
            )
        name = options["sequence"] = "piece" + "_" * max(map(len, arrays)) * ("piece" in arrays)
        ends = ~bits.unpack(table.timeline.linked, table.size)
        arrays[name] = pa.array(ends.cumsum() - ends)
        options[NUMBER].append(name)
    # A selection may have left a value with no row, and the table can still be asked about it.
    unused = {name: _unused_values(column) for name, column in table.columns.items()}
    metadata = {SAVE_KEY: json.dumps({"rows": table.size, "unused": unused})}
    pyarrow.parquet.write_table(pa.table(arrays, metadata=metadata), path)
    return options


def with_unused_values(table: Table, metadata: Mapping[bytes, bytes] | None) -> Table:
    """A table that was just read, with what its Parquet file's metadata adds if `store` wrote it."""
    if not metadata or SAVE_KEY not in metadata:
        return table
    stored, columns = json.loads(metadata[SAVE_KEY]), dict(table.columns)
    for name, unused in stored["unused"].items():
        if unused and isinstance(column := columns.get(name), TextColumn):
            columns[name] = column.join(TextColumn.of(np.zeros(0, np.intp), unused))
    return replace(table, columns=columns, size=table.size if columns else stored["rows"])


def _unused_values(column: Column) -> list[str]:
    if not isinstance(column, TextColumn):
        return []
    counts = np.bincount(column.levels()[0], minlength=len(column.values))
    return [value for value, count in zip(column.values, counts.tolist()) if not count]


def _array(column: Column) -> Any:
    unknown = ~column.is_known()
    if isinstance(column, OrderedColumn):
        if column.data.dtype == object:
            raise DataError(
                "a table that must be saved as Parquet has numbers too long for that",
                hint="put such numbers in quotes, as text",
            )
        return pa.array(column.data, mask=unknown)
    codes, values = column.levels()
    if isinstance(column, YesNoColumn):
        if column.is_numeric or not column.spelling:
            return pa.array(codes.astype(np.int8 if column.is_numeric else bool), mask=unknown)
        # A lone "n" would read back as text, so a word with no company is spelt out.
        long = {value: word for word, value in column.spelling.items() if len(word) > 1}
        values = list(column.words) if all(column.words) else [long[False], long[True]]
    return pa.array(values, pa.string()).take(pa.array(codes, mask=unknown))
