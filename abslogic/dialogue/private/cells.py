"""A party's cells as bins and classes.

Each cell is read by itself and by its declaration. One that does not fit is unknown, and never an
error, since an error would tell of that row.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.dialogue.private.schema import Axis, PublicSchema
from abslogic.formula.declarations import Domain
from abslogic.formula.flags import yes_or_no
from abslogic.formula.rules import Literal
from abslogic.formula.values import NUMBER, TEXT, YES_NO, identity, value_text
from abslogic.io import numerals
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.columns import Column, YesNoColumn
from abslogic.table.converting import blank, from_cells
from abslogic.table.table import Table


def bins_of(table: Table, axis: Axis) -> Array:
    """Give each row's bin. A number outside the declared range falls into the nearest."""
    column = _declared(table, axis.name, axis.domain)
    if not axis.is_ordered:
        places = {value_text(test.value): place for place, test in enumerate(axis.tests, start=1)}
        codes, values = column.levels()
        by_code: Array = np.array([*[places.get(value, 0) for value in values], 0], np.int16)
        return by_code.take(codes)
    bins = column.is_known().astype(np.int16)
    for test in axis.tests:
        bins += _passing(column, test)
    return bins


def classes_of(table: Table, schema: PublicSchema) -> Array:
    """Give each row's class, or -1."""
    column = _declared(table, schema.heads[0].column, schema.domain)
    if schema.is_literal:
        return np.where(column.is_known(), 1 - _passing(column, schema.heads[0]), -1)
    labels = np.full(table.size, -1)
    for label, head in enumerate(schema.heads):
        labels[_passing(column, head)] = label
    return labels


def misfits(table: Table, name: str, domain: Domain) -> Array:
    """Find the rows whose cell is not empty, and still counts as unknown. Only the owner may know."""
    return np.flatnonzero(
        table.column(name).is_known() & ~_declared(table, name, domain).is_known()
    )


def _passing(column: Column, test: Literal) -> Array:
    if test.operator == "!=" or test.value is False:
        passing: Array = column.is_known() & ~_passing(column, test.opposite())
        return passing
    (atom,) = test.formula.atoms()
    return bits.unpack(column.where(atom), column.size)


def _declared(table: Table, name: str, domain: Domain) -> Column:
    """Read a column as its declared type, with a value that a declared set lacks as unknown."""
    if name not in table.columns or name in table.roles.values():
        return blank(domain.kind, table.size)
    column = table.column(name)
    if column.kind == domain.kind and not domain.values:
        return column
    codes, values = column.levels()
    if isinstance(column, YesNoColumn) and domain.kind != YES_NO:
        values = [0, 1] if column.is_numeric else list(column.words)
    if (column.kind, domain.kind) == (TEXT, NUMBER):
        cells = _numbers(values, column.notation.point)
    else:
        cells = [_cell(value, domain.kind) for value in values]
    if domain.values:
        allowed = {identity(_cell(value, domain.kind)) for value in domain.values}
        cells = [cell if cell is not None and identity(cell) in allowed else None for cell in cells]
    return from_cells(domain.kind, [*cells, None]).take(codes)


def _numbers(texts: Sequence[Any], point: str | None) -> list[Any]:
    """Read every spelling that `load` does, or one stray word would hide all the other cells."""
    figures = pc.utf8_normalize(pa.array(texts, pa.large_string()), "NFKC")
    numbers = numerals.read_times_of_day(texts)
    preferred, other = (",", ".") if point == "," else (".", ",")
    for mark in other, preferred:  # where both decimal marks fit, the later one holds
        (fitting,) = np.nonzero(numerals.are_numbers(figures, mark))
        numbers[fitting] = _floats(figures.take(fitting), mark)
    finite = np.nan_to_num(numbers, nan=np.nan)  # an infinity becomes the largest float
    return [None if math.isnan(n) else n for n in finite.tolist()]


def _floats(figures: Any, mark: str) -> Array:
    """Read numbers. One that is too long fails its batch, so halve the batch until only it is NaN."""
    if len(figures) and (numbers := numerals.read_numbers(figures, mark)) is not None:
        return numbers
    if not (half := len(figures) // 2):
        return np.full(len(figures), np.nan)
    return np.concatenate([_floats(figures[:half], mark), _floats(figures[half:], mark)])


def _cell(value: Any, kind: str) -> Any:
    text = value_text(value)
    if kind == TEXT:
        return text
    if kind == YES_NO:
        return (
            value if isinstance(value, bool) else {"0": False, "1": True}.get(text, yes_or_no(text))
        )
    with suppress(ValueError):
        if kind == NUMBER:
            return float(text) if math.isfinite(float(text)) else None
        return datetime.fromisoformat(text).replace(tzinfo=None)
    return None
