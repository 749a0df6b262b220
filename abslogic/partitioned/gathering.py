"""Bringing cells from the parts: what a part sends, and how that is put together again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abslogic.errors import LimitError
from abslogic.formula.values import spell_name
from abslogic.io.value_counts import ColumnType, Sample
from abslogic.partitioned.part import Part
from abslogic.table.bits import Array
from abslogic.table.columns import Column, TextColumn
from abslogic.table.ordered import OrderedColumn


def cells(part: Part, names: Sequence[str], rows: Array | None = None) -> list[Column]:
    columns = ((name, part.columns[name]) for name in names)
    return [_packed(part, name, c if rows is None else c.take(rows)) for name, c in columns]


def samples(part: Part, names: Sequence[str]) -> dict[str, Sample]:
    packed = {}
    for name in names:
        (column,), unknowns = Sample.of(part.columns[name])
        packed[name] = Sample([_packed(part, name, column)], unknowns)
    return packed


def _packed(part: Part, name: str, column: Column) -> Column:
    """Strip a column for sending: of what it has cached, and of values that its type lists."""
    if not isinstance(column, TextColumn):
        return replace(column)
    if part.types[name].texts is not None:
        return replace(column, values=())
    codes, values = column.levels()
    used, codes = np.unique(codes, return_inverse=True)
    return TextColumn.of(codes, [values[code] if code < len(values) else None for code in used])


def rejoined(parts: Sequence[Column], kind: ColumnType) -> Column:
    """Join packed columns."""
    sample = kind.sample
    if isinstance(sample, TextColumn) and kind.texts is not None:
        parts = [replace(part, values=sample.values) for part in parts]  # type: ignore[call-arg]
    notation = replace(parts[0].notation, is_rounded=sample.notation.is_rounded)
    return replace(parts[0].join(*parts[1:]), doubt=sample.doubt, notation=notation)


def numbers(part: Part) -> Array:
    return part.numbered(np.arange(part.size))


def distinct(part: Part, name: str) -> Array:
    """List a part's different numbers or dates."""
    column = part.columns[name]
    assert isinstance(column, OrderedColumn)
    data = column.data if column.known is None else column.data[column.is_known()]
    sample = part.types[name].sample
    assert isinstance(sample, OrderedColumn)
    return np.unique(data) if len(data) else data.astype(sample.data.dtype)


def union(name: str, most: int, *parts: Array) -> Array:
    values = np.unique(np.concatenate(parts))
    if len(values) > most:
        hint = f"ask about a range, as in {spell_name(name)} > {values[len(values) // 2]}"
        raise LimitError(f"{spell_name(name)} has over {most:,} values", hint=hint, about=name)
    return values
