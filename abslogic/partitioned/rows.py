"""A set of rows of a table in parts."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from abslogic.partitioned.partitioning import Partitioning, PerPart, Work, deferred
from abslogic.table import bits
from abslogic.table.bits import Array

_LONGEST_EXPRESSION = 96  # evaluating one recurses, and every task carries it


class PartitionedRows(PerPart):
    """A bit column in each part. It has the set operators, and the queries of `bits`.

    An operator only builds an expression, which goes with the next query. A long one is stored.
    """

    def __init__(self, parts: Partitioning, value: PerPart) -> None:
        super().__init__(value.expression, value.inputs, value.calls)
        self._parts = parts

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise TypeError("these rows are in parts: use the functions of bits, or map over the parts")

    def __and__(self, other: PartitionedRows) -> PartitionedRows:
        return self._apply(operator.and_, other)

    def __or__(self, other: PartitionedRows) -> PartitionedRows:
        return self._apply(operator.or_, other)

    def __xor__(self, other: PartitionedRows) -> PartitionedRows:
        return self._apply(operator.xor, other)

    def __invert__(self) -> PartitionedRows:
        return self._apply(operator.invert)

    def _apply(self, work: Work, *others: PartitionedRows) -> PartitionedRows:
        value = deferred(work, self, *others, cached=True)
        if value.calls > _LONGEST_EXPRESSION:
            value = self._parts.store(work, self, *others)
        return PartitionedRows(self._parts, value)

    def count(self, within: PartitionedRows | None = None) -> Any:
        return self._parts.map_reduce(operator.add, bits.count, self, within)

    def some(self) -> Any:
        return self._parts.map_reduce(operator.or_, bits.some, self)

    def rows(self, most: int | None = None) -> Array:
        inside = self._parts.map(bits.rows, self, most)
        indices: Array = np.concatenate(list(map(operator.add, inside, self._parts.starts)))
        return indices[:most]

    def at(self, rows: Array) -> Array:
        return self._parts.look_up(rows, bits.at, self)

    def nth(self, ranks: Array) -> Any:
        before = np.cumsum([0, *self._parts.map(bits.count, self)])
        inside = self._parts.look_up(ranks, bits.nth, self, starts=before)
        return inside + self._parts.starts[before.searchsorted(ranks, "right") - 1]


bits.count.register(PartitionedRows, PartitionedRows.count)
bits.some.register(PartitionedRows, PartitionedRows.some)
bits.rows.register(PartitionedRows, PartitionedRows.rows)
bits.at.register(PartitionedRows, PartitionedRows.at)
bits.nth.register(PartitionedRows, PartitionedRows.nth)
