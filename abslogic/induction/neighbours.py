"""Where some rows lie in a numeric or date column, as seen from one value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import add
from typing import Any, NamedTuple

from abslogic.formula.values import identity
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.ordered import OrderedColumn, Values
from abslogic.table.table import Table


class Neighbours(NamedTuple):
    """The nearest value below and above, or None; and how many rows are below, above and unknown."""

    lower: Any
    higher: Any
    below: int
    above: int
    unknown: int


def neighbours(
    table: Table, spans: Mapping[str, Sequence[Any]], rows: Bits
) -> dict[str, Neighbours]:
    """For each column, the rows outside a span from its first value to its last."""
    return table.total(_nearer, _neighbours, table, spans, rows) if spans else {}


def extent(table: Table, name: str, rows: Bits) -> list[Any]:
    """The least and the greatest value of the rows, if they have any."""
    values = sorted(table.total(add, _extent, table, name, rows), key=identity)
    return values[:1] + values[-1:]


def _cells(table: Table, name: str, rows: Array) -> tuple[OrderedColumn, Array]:
    column = table.columns[name]
    assert isinstance(column, OrderedColumn)
    return column, column.data[rows if column.known is None else rows[bits.at(column.known, rows)]]


def _extent(table: Table, name: str, rows: Bits) -> list[Any]:
    _, data = _cells(table, name, bits.rows(rows))
    return list(Values(data[[data.argmin(), data.argmax()]])) if len(data) else []


def _neighbours(
    table: Table, spans: Mapping[str, Sequence[Any]], rows: Bits
) -> dict[str, Neighbours]:
    chosen, by_column = bits.rows(rows), {}
    for name, span in spans.items():
        column, data = _cells(table, name, chosen)
        below, above = data[data < column.scalar(span[0])], data[data > column.scalar(span[-1])]
        by_column[name] = Neighbours(
            Values(below)[below.argmax()] if len(below) else None,
            Values(above)[above.argmin()] if len(above) else None,
            len(below),
            len(above),
            len(chosen) - len(data),
        )
    return by_column


def _nearer(one: dict[str, Neighbours], other: dict[str, Neighbours]) -> dict[str, Neighbours]:
    def merged(a: Neighbours, b: Neighbours) -> Neighbours:
        lower = max([side.lower for side in (a, b) if side.below], key=identity, default=None)
        higher = min([side.higher for side in (a, b) if side.above], key=identity, default=None)
        return Neighbours(
            lower, higher, a.below + b.below, a.above + b.above, a.unknown + b.unknown
        )

    return {name: merged(nearest, other[name]) for name, nearest in one.items()}
