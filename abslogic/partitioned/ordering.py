"""Sorting a table in shards into scenes or sequences, and linking sequences across shards.

Files that are in order stay as they are. Otherwise each shard is sorted, and each new shard takes
one range of keys from every old one, so that no scene and no repeated time is ever split.
"""

from __future__ import annotations

import threading
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from abslogic.partitioned.holder import Life, Site
from abslogic.partitioned.host import Here, Plan
from abslogic.partitioned.pieces import chained
from abslogic.partitioned.shard import Frame, Shard
from abslogic.partitioned.spill import Spill
from abslogic.partitioned.spread import Shards
from abslogic.partitioned.table import ShardedTable
from abslogic.table.arranging import clocks, is_arranged, link, sort_keys, sorting
from abslogic.table.bits import Array
from abslogic.table.spacing import telling_steps, unevenness
from abslogic.table.timeline import Timeline

_SAMPLED_KEYS = 64
_ORDER = ("order",)


def arrange(table: ShardedTable) -> ShardedTable:
    if not is_arranged(table):
        return table
    table.prepare(table.roles.values())
    table = _sorted(table)
    return _linked(table) if "time" in table.roles else table


class _Sorted:
    """A shard's rows in order. A column is sorted once, since every new shard wants a slice of it."""

    def __init__(self, shard: Shard) -> None:
        self.shard, self.size = shard, shard.size
        self._spill, self._lock = Spill(), threading.Lock()

    @cached_property
    def was_in_order(self) -> bool:
        order = sorting(*sort_keys(self.shard))
        if order is not None:
            self._spill.put(_ORDER, pa.array(order))
        return order is None

    def raw(self, name: str) -> Any:
        with self._lock:
            if not self.was_in_order and name not in self._spill:
                self._spill.put(
                    name, _plain(self.shard.piece.raw(name)).take(self._spill.get(_ORDER))
                )
        return self.shard.piece.raw(name) if self.was_in_order else self._spill.get(name)

    def keys(self) -> list[Array]:
        order = slice(None) if self.was_in_order else self._spill.get(_ORDER).to_numpy()
        return [keys[order] for keys in sort_keys(self.shard)]


def _plain(array: Any) -> Any:
    return array.cast(array.type.value_type) if pa.types.is_dictionary(array.type) else array


class _Range:
    """The rows between two cuts of each sorted shard."""

    def __init__(self, site: Site, key: int, low: Array, high: Array) -> None:
        self.size = int((high - low).sum())
        olds = np.flatnonzero(high > low).tolist() or [site.shard]
        self._slices = [(site._replace(shard=old).value(key), low[old], high[old]) for old in olds]

    def raw(self, name: str) -> Any:
        return chained([_plain(old.raw(name)[low:high]) for old, low, high in self._slices])


def _sorted(table: ShardedTable) -> ShardedTable:
    host, count = table.shards.host, len(table.shards)
    olds = Plan(host, Life.KEPT, _Sorted, table)
    outlines = [own for own in table.each(_outline, olds) if len(own[1])]
    if not outlines:
        return table
    groups, times = (np.concatenate([own[side] for own in outlines]) for side in (1, 2))
    order = np.lexsort((times, groups))
    if all(own[0] for own in outlines) and (np.diff(order) == 1).all():
        firsts = np.cumsum([len(own[1]) for own in outlines])[:-1]
        if ((groups[firsts] != groups[firsts - 1]) | (times[firsts] != times[firsts - 1])).all():
            return table
        chosen = np.append(firsts, [len(order) - 1] * (count - 1 - len(firsts))).astype(np.intp)
    else:
        chosen = order[np.arange(1, count) * len(order) // count]
    cuts = np.array(table.each(_cuts, olds, groups[chosen], times[chosen])).T
    shards = Shards(host, np.diff(cuts, axis=0).sum(axis=1))
    shared = Plan(host, Life.SHARED, np.asarray, cuts)
    pieces = Plan(host, Life.KEPT, _resorted, Here, table.frame, olds, olds.key, shared)
    return ShardedTable(table.name, table.survey, shards, pieces)


def _outline(old: _Sorted) -> tuple[bool, Array, Array]:
    """Some of its keys, from the first to the last."""
    groups, times = old.keys()
    chosen = np.linspace(0, old.size - 1, min(old.size, _SAMPLED_KEYS)).astype(np.intp)
    return old.was_in_order, groups[chosen], times[chosen]


def _cuts(old: _Sorted, groups: Array, times: Array) -> list[int]:
    """How many of its rows come before each key."""
    own_groups, own_times = old.keys()
    own_times = own_times.astype(times.dtype) if old.size else times[:0]
    lows, highs = (own_groups.searchsorted(groups, side) for side in ("left", "right"))
    return [
        0,
        *[a + own_times[a:b].searchsorted(t) for a, b, t in zip(lows, highs, times)],
        old.size,
    ]


def _resorted(site: Site, frame: Frame, _: _Sorted, key: int, cuts: Array) -> _Sorted:
    return _Sorted(Shard(site, frame, _Range(site, key, *cuts[site.shard : site.shard + 2])))


class _Edges(NamedTuple):
    """A shard's first and last row, and how far the sequence of each reaches inside it."""

    shard: int
    rows: Array
    groups: Array
    times: Array  # by each clock
    first_ends: int
    last_starts: int
    steps: Array


def _edges(site: Site, shard: Shard) -> _Edges | None:
    groups, times = sort_keys(shard)
    link(shard, groups, times)  # which refuses a repeated time
    if not shard.size:
        return None
    start, ends = shard.start, np.array([0, shard.size - 1])
    reach = groups.searchsorted(groups[0], "right") - 1, groups.searchsorted(groups[-1])
    by_clock = clocks(shard)
    return _Edges(
        site.shard,
        start + ends,
        groups[ends],
        np.stack([own[ends] for own in by_clock], axis=1),
        start + reach[0],
        start + reach[1],
        telling_steps(groups, by_clock),
    )


def _linked(table: ShardedTable) -> ShardedTable:
    edges = [own for own in table.each(_edges, Here, table) if own]
    steps, bridges, before, after = [own.steps for own in edges[:1]], [], set(), set()
    start = None  # of the sequence that is crossing shards
    for one, other in pairwise([*edges, None]):
        assert one is not None
        goes_on = other is not None and one.groups[1] == other.groups[0]
        if start is not None and not (goes_on and one.first_ends == one.rows[1]):
            bridges += [(one.first_ends, start)] * table.cyclic
            start = None
        if other and goes_on:
            start = one.last_starts if start is None else start
            bridges.append((one.rows[1], other.rows[0]))
            steps.append(np.stack([one.times[1], other.times[0]], axis=1)[None])
            after.add(one.shard)
            before.add(other.shard)
        steps += [other.steps] if other else []
    uneven = unevenness(table.roles["time"], np.concatenate(steps)) if steps else ""
    timeline = Timeline(
        0, np.zeros(0, np.uint64), np.array(bridges, np.intp).reshape(-1, 2), uneven
    )
    links = Plan(table.shards.host, Life.KEPT, partial, _link, Here, before, after)
    return ShardedTable(
        table.name, table.survey, table.shards, table.pieces, link=links, timeline=timeline
    )


def _link(site: Site, before: set[int], after: set[int], shard: Shard) -> Timeline:
    """A cyclic sequence that goes on in another shard does not wrap round in this one."""
    timeline = link(shard, *sort_keys(shard))
    first, last = site.shard in before, len(timeline.wraps) - (site.shard in after)
    return replace(timeline, wraps=timeline.wraps[first:last])
