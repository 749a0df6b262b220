"""A table as a Parquet file, and the options that read it back the same."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from abslogic.data import bits
from abslogic.data.columns import Column, OrderedColumn, YesNoColumn
from abslogic.data.table import Table
from abslogic.errors import DataError
from abslogic.formula.values import NUMBER, TEXT, spell_name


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
    pyarrow.parquet.write_table(pa.table(arrays), path)
    return options


def _array(column: Column) -> Any:
    unknown = ~column.is_known()
    if isinstance(column, OrderedColumn):
        return pa.array(column.data, mask=unknown)
    codes, values = column.levels()
    if isinstance(column, YesNoColumn):
        if column.is_numeric or not column.spelling:
            return pa.array(codes.astype(np.int8 if column.is_numeric else bool), mask=unknown)
        # A lone "n" would read back as text, so a word with no company is spelt out.
        long = {value: word for word, value in column.spelling.items() if len(word) > 1}
        values = list(column.words) if all(column.words) else [long[False], long[True]]
    # As a dictionary, which keeps the values that a selection has left with no row.
    indices = pa.array(codes.astype(np.int32), mask=unknown)
    return pa.DictionaryArray.from_arrays(indices, pa.array(values, pa.string()))
