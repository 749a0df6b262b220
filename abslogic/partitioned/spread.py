"""The shards of one table, and values such as sets of rows that are spread over them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np

from abslogic.partitioned.holder import Life
from abslogic.partitioned.host import Host, Plan
from abslogic.table import bits
from abslogic.table.bits import Array


class Shards:
    """`starts` holds the index of each shard's first row, and then the number of rows."""

    def __init__(self, host: Host, sizes: Iterable[int]) -> None:
        self.host = host
        self.starts = np.cumsum([0, *sizes])
        self._all: dict[int, tuple[Any, ...]] = dict.fromkeys(range(len(self)), ())

    def __len__(self) -> int:
        return len(self.starts) - 1

    def each(self, work: Callable[..., Any], *arguments: Any) -> list[Any]:
        return self.host.run(work, arguments, self._all, None)

    def total(
        self, merge: Callable[[Any, Any], Any], work: Callable[..., Any], *arguments: Any
    ) -> Any:
        return reduce(merge, self.host.run(work, arguments, self._all, merge))

    def at(
        self, rows: Array, work: Callable[..., Any], *arguments: Any, starts: Array | None = None
    ) -> list[Any]:
        """`work(*arguments, its own of the rows)` on the shards that have any. The rows are in order."""
        starts = self.starts if starts is None else starts
        parts = np.split(rows, rows.searchsorted(starts[1:-1]))
        own = {i: (part - starts[i],) for i, part in enumerate(parts) if len(part)}
        return self.host.run(work, arguments, own or {0: (rows,)}, None)

    def cells(
        self, rows: Array, work: Callable[..., Any], *arguments: Any, starts: Array | None = None
    ) -> Array:
        """As `at`, for work that gives something for each row. The rows are in any order."""
        distinct, back = np.unique(rows, return_inverse=True)
        found: Array = np.concatenate(self.at(distinct, work, *arguments, starts=starts))[back]
        return found


class Spread(Plan):
    """Where it is a set of rows, it works as `Bits` do, and only counts and row numbers come back."""

    def __init__(self, shards: Shards, work: Callable[..., Any], *arguments: Any) -> None:
        super().__init__(shards.host, Life.CACHED, work, *arguments)
        self.shards = shards

    def __and__(self, other: Spread) -> Spread:
        return Spread(self.shards, operator.and_, self, other)

    def __or__(self, other: Spread) -> Spread:
        return Spread(self.shards, operator.or_, self, other)

    def __xor__(self, other: Spread) -> Spread:
        return Spread(self.shards, operator.xor, self, other)

    def __invert__(self) -> Spread:
        return Spread(self.shards, operator.invert, self)


@bits.count.register
def _count(rows: Spread, within: Spread | None = None) -> Any:
    return rows.shards.total(operator.add, bits.count, rows, within)


@bits.some.register
def _some(rows: Spread) -> Any:
    return rows.shards.total(operator.or_, bits.some, rows)


@bits.rows.register
def _rows(rows: Spread, most: int | None = None) -> Any:
    parts = rows.shards.each(bits.rows, rows, most)
    return np.concatenate([part + start for part, start in zip(parts, rows.shards.starts)])[:most]


@bits.at.register
def _at(rows: Spread, chosen: Array) -> Any:
    return rows.shards.cells(chosen, bits.at, rows)


@bits.nth.register
def _nth(rows: Spread, ranks: Array) -> Any:
    shards = rows.shards
    before = np.cumsum([0, *shards.each(bits.count, rows)])
    inside = shards.cells(ranks, bits.nth, rows, starts=before)
    return inside + shards.starts[before.searchsorted(ranks, "right") - 1]
