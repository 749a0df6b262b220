"""Sorting a table in parts into scenes or sequences, and linking sequences across parts.

Files that are in order stay as they are. Otherwise each part is sorted, and each new part takes
one range of keys from every old one, so that no scene and no repeated time is ever split.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from abslogic.io.common_types import chained
from abslogic.partitioned.part import Part
from abslogic.partitioned.partitioning import Partitioning
from abslogic.partitioned.table import PartitionedTable
from abslogic.table import seams
from abslogic.table.arranging import is_arranged, is_sorted, sort_keys, sorting
from abslogic.table.bits import Array
from abslogic.table.spill import Spill

_SAMPLED_KEYS = 64
_ORDER = ("order",)


def arrange(table: PartitionedTable) -> PartitionedTable:
    """Put the rows in the order that the roles ask for, as `table.arranging.arrange` does."""
    if not is_arranged(table):
        return table
    table.prepare(table.roles.values())
    table = _sorted(table)
    return _linked(table) if "time" in table.roles else table


class _Sorted:
    """A part's rows in order. A column is sorted once, since every new part wants a slice of it."""

    def __init__(self, part: Part) -> None:
        self._part, self.size, self._spill = part, part.size, Spill()

    @cached_property
    def was_in_order(self) -> bool:
        return is_sorted(*sort_keys(self._part))

    def _order(self) -> Any:
        return self._spill.fetch(_ORDER, lambda: pa.array(sorting(*sort_keys(self._part))))

    def raw(self, name: str) -> Any:
        piece = self._part.piece
        if self.was_in_order:
            return piece.raw(name)
        return self._spill.fetch(name, lambda: _plain(piece.raw(name)).take(self._order()))

    def keys(self) -> list[Array]:
        order = slice(None) if self.was_in_order else self._order().to_numpy()
        return [keys[order] for keys in sort_keys(self._part)]


def _plain(array: Any) -> Any:
    return array.cast(array.type.value_type) if pa.types.is_dictionary(array.type) else array


class _Range:
    """The rows between two cuts of each sorted part."""

    def __init__(self, olds: Mapping[int, _Sorted], low: Array, high: Array) -> None:
        self.size = int((high - low).sum())
        overlapping = np.flatnonzero(high > low).tolist() or [0]
        self._slices = [(olds[old], low[old], high[old]) for old in overlapping]

    def raw(self, name: str) -> Any:
        return chained([_plain(old.raw(name)[low:high]) for old, low, high in self._slices])


def _sorted(table: PartitionedTable) -> PartitionedTable:
    """Sort the table by sample sort, unless its parts are in order already."""
    parts, count = table.parts, table.part_count
    olds = parts.store(_Sorted, table.in_parts(table))
    outlines = [outline for outline in table.map(_outline, olds) if len(outline[1])]
    if not outlines:
        return table
    were_in_order, groups_by_part, times_by_part = zip(*outlines)
    groups, times = np.concatenate(groups_by_part), np.concatenate(times_by_part)
    order = np.lexsort((times, groups))
    if all(were_in_order) and (np.diff(order) == 1).all():
        firsts = np.cumsum(list(map(len, groups_by_part)))[:-1]
        if ((groups[firsts] != groups[firsts - 1]) | (times[firsts] != times[firsts - 1])).all():
            return table
        # The rows are in order, but equal keys lie on both sides of a cut.
        splitters = np.append(firsts, [len(order) - 1] * (count - 1 - len(firsts))).astype(np.intp)
    else:
        splitters = order[np.arange(1, count) * len(order) // count]
    cuts = np.array(table.map(_cuts, olds, groups[splitters], times[splitters])).T
    pieces = parts.store(_resorted, table.in_parts(table), olds.of_all_parts(), each=pairwise(cuts))
    ranges = Partitioning(parts.executor, np.diff(cuts, axis=0).sum(axis=1), pieces)
    return PartitionedTable(table.name, table.inference, ranges)


def _resorted(part: Part, olds: Mapping[int, _Sorted], cuts: tuple[Array, Array]) -> _Sorted:
    return _Sorted(part.with_piece(_Range(olds, *cuts)))


def _outline(old: _Sorted) -> tuple[bool, Array, Array]:
    """Say whether a part was in order, and sample its sorted keys from first to last."""
    groups, times = old.keys()
    sampled = np.linspace(0, old.size - 1, min(old.size, _SAMPLED_KEYS)).astype(np.intp)
    return old.was_in_order, groups[sampled], times[sampled]


def _cuts(old: _Sorted, groups: Array, times: Array) -> list[int]:
    """Count a part's rows that come before each key."""
    old_groups, old_times = old.keys()
    old_times = old_times.astype(times.dtype) if old.size else times[:0]
    lows, highs = (old_groups.searchsorted(groups, side) for side in ("left", "right"))
    return [
        0,
        *[a + old_times[a:b].searchsorted(t) for a, b, t in zip(lows, highs, times)],
        old.size,
    ]


def _linked(table: PartitionedTable) -> PartitionedTable:
    """Give the table a timeline: the steps in each part, and the bridges from one to another."""
    edges = list(filter(None, table.map(seams.edges_of, table)))
    timeline, continued, continuing = seams.between(edges, table.roles["time"], table.cyclic)
    timelines = table.lazily(seams.link_part, table, continued, continuing)
    return PartitionedTable(table.name, table.inference, table.parts, timeline, timelines)
