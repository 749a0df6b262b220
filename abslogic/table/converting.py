"""Making a column of a given type: from cells, from nothing, or from one of another type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from abslogic.formula.values import DATE, TEXT, YES_NO, value_text
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.columns import Cell, Column, TextColumn, YesNoColumn, mask
from abslogic.table.ordered import MOMENT, DateColumn, NumberColumn


def from_cells(kind: str, cells: Sequence[Cell]) -> Column:
    size = len(cells)
    if kind == TEXT:
        texts = [None if cell is None else value_text(cell) for cell in cells]
        return TextColumn.of(np.arange(size), texts)
    known = mask(np.array([cell is not None for cell in cells], bool))
    if kind == YES_NO:
        return YesNoColumn(size=size, known=known, true=bits.pack(np.array(cells, bool)))
    if kind == DATE:
        moments = np.array([cell or datetime(1970, 1, 1) for cell in cells], MOMENT)
        return DateColumn(size=size, known=known, data=moments)
    return NumberColumn.of(_exact_array([+(cell or 0) for cell in cells]), known)  # type: ignore[operator]


def _exact_array(numbers: list[int | float]) -> Array:
    """Store numbers as integers or floats, or as Python objects if both would round one."""
    array = np.array(numbers)
    if array.dtype.kind == "i" or (array.dtype.kind == "f" and array.tolist() == numbers):
        return array
    return np.array(numbers, object)


def blank(kind: str, size: int) -> Column:
    """A column of unknown cells."""
    return from_cells(kind, [None]).take(np.zeros(size, np.intp))


def convert(column: Column, kind: str) -> Column:
    """Widen a column's type: 1/0 to numbers, anything to text, all unknown to anything."""
    if column.kind == kind:
        return column
    if column.unknowns == column.size:
        return blank(kind, column.size)
    codes, values = column.levels()
    if isinstance(column, YesNoColumn):
        values = [0, 1] if column.is_numeric else [word or None for word in column.words]
    elif kind == YES_NO:  # a lone F or N
        values = [False] * len(values)
    return replace(from_cells(kind, [*values, None]).take(codes), notation=column.notation)
