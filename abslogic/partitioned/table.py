"""A table in shards, as the engine sees it: types and values here, and the rows elsewhere."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from math import inf, lcm
from operator import add, attrgetter
from typing import Any, TypeVar

import numpy as np

from abslogic.errors import LimitError
from abslogic.formula import Atom
from abslogic.formula.values import spell_name
from abslogic.partitioned import gathering
from abslogic.partitioned.holder import Life
from abslogic.partitioned.host import Here, Plan, constant
from abslogic.partitioned.pieces import Picked
from abslogic.partitioned.schema_inference import SchemaInference
from abslogic.partitioned.shard import Frame, Gathered, Shard
from abslogic.partitioned.spread import Shards, Spread
from abslogic.partitioned.value_counts import merged
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import Column, OrderedColumn, TextColumn, Values
from abslogic.table.lazy import LazyColumns
from abslogic.table.table import Row, Seam, Table
from abslogic.table.timeline import Timeline

Result = TypeVar("Result")
_SEAMS = 4  # that are remembered


class ShardedTable(Table):
    """Its `columns` are legends, and its sets of rows are `Spread`.

    Its timeline has only the `wraps` that lead from one shard to another.
    """

    is_sharded = True
    plan: Plan
    shards: Shards
    survey: SchemaInference
    pieces: Plan
    frame: Frame
    _link: Plan | None
    _legends: dict[str, Column]
    _unknowns: dict[str, int]
    _values: dict[str, tuple[Array, Plan]]
    _seams: dict[int, Seam]

    def __init__(
        self,
        name: str,
        survey: SchemaInference,
        shards: Shards,
        pieces: Plan,
        *,
        link: Plan | None = None,
        timeline: Timeline | None = None,
        is_part: bool = False,
    ) -> None:
        host, options, legends = shards.host, survey.options, dict[str, Column]()
        vars(self).update(name=name, size=int(shards.starts[-1]), roles=options.roles, examples={})
        vars(self).update(cyclic=options.cyclic, timeline=timeline, is_part=is_part)
        vars(self).update(survey=survey, shards=shards, pieces=pieces, _link=link)
        vars(self).update(_legends=legends, _unknowns={}, _values={}, _seams={})
        vars(self).update(columns=LazyColumns(survey.stored, self._legend, legends))
        self._open(
            Frame(name, survey.stored, options, shards.starts, 1, survey.label, next(host.numbers))
        )
        if "weight" in self.roles:
            survey.cover([self.roles["weight"]])
            scales, heaviest = zip(
                *self.each(attrgetter("weights.scale", "weights.heaviest"), self)
            )
            self._open(self.frame._replace(scale=lcm(*scales)))
            vars(self)["_digits"] = int(max(heaviest) * self.scale).bit_length()

    def _open(self, frame: Frame) -> None:
        host = self.shards.host
        shared = Plan(host, Life.SHARED, constant, frame)
        plan = Plan(host, Life.KEPT, Shard, Here, shared, self.pieces, self._link)
        vars(self).update(frame=frame, plan=plan)

    def each(self, work: Callable[..., Result], *arguments: Any) -> list[Result]:
        return self.shards.each(work, *arguments)

    def total(
        self, merge: Callable[[Any, Any], Any], work: Callable[..., Result], *arguments: Any
    ) -> Any:
        return self.shards.total(merge, work, *arguments)

    def lazily(self, work: Callable[..., Result], *arguments: Any) -> Any:
        return Spread(self.shards, work, *arguments)

    def spilled(self, work: Callable[..., Array], *arguments: Any) -> Any:
        """As `lazily`, for an array that is too large to keep and too costly to make again."""
        return Plan(self.shards.host, Life.SPILLED, work, *arguments)

    def prepare(self, names: Iterable[str]) -> None:
        new = [name for name in names if name not in self._legends]
        self.survey.cover(new)
        typings = {name: self.survey.typings[name] for name in new}
        found = {name: (typing.legend, typing.unknowns) for name, typing in typings.items()}
        if self.is_part and new:  # the extremes and unknown cells are its own
            for name, own in self.total(merged, gathering.samples, self, new).items():
                found[name] = gathering.rejoined(own.columns, typings[name]), own.unknowns
        for name, (legend, unknowns) in found.items():
            self._unknowns[name], self._legends[name] = unknowns, legend

    def _legend(self, name: str) -> Column:
        self.prepare([name])
        return self._legends[name]

    def unknowns(self, name: str) -> int:
        self.prepare([name])
        return self._unknowns[name]

    def values(self, name: str) -> Sequence[Any]:
        if not isinstance(self.columns[name], OrderedColumn):
            return super().values(name)
        if name not in self._values:
            union = partial(gathering.union, name, self.survey.most)
            values = union(self.total(union, gathering.distinct, self, name))
            label = self.frame.label, name
            self._values[name] = (
                values,
                Plan(self.shards.host, Life.SHARED, constant, values, label=label),
            )
        return Values(self._values[name][0])

    @cached_property
    def everything(self) -> Any:
        return self.lazily(attrgetter("everything"), self)

    @cached_property
    def nothing(self) -> Any:
        return self.lazily(attrgetter("nothing"), self)

    @cached_property
    def present(self) -> Any:
        return self.lazily(attrgetter("present"), self)

    @property
    def scale(self) -> int:
        return self.frame.scale

    def weight_planes(self) -> Sequence[Bits]:
        return [self.lazily(_weight_plane, self, digit) for digit in range(vars(self)["_digits"])]

    def count(self, rows: Bits, within: Bits | None = None) -> Any:
        return self.total(add, Shard.count, self, rows, within)

    def known(self, name: str) -> Any:
        self.prepare([name])
        return self.lazily(Shard.known, self, name)

    def where(self, atom: Atom, positive: bool = True) -> Any:
        self.prepare([atom.name])
        return self.lazily(Shard.where, self, atom, positive)

    def numbered(self, rows: Array) -> Array:
        return self.shards.cells(rows, Shard.numbered, self)

    def rows(self, indices: Array, columns: Iterable[str] | None = None) -> list[Row]:
        wanted = [
            name for name in (self.columns if columns is None else columns) if name in self.columns
        ]
        self.survey.cover([*wanted, *self.roles.values()])
        distinct, back = np.unique(indices, return_inverse=True)
        parts = self.shards.at(distinct, partial(Shard.rows, columns=wanted), self)
        rows = [row for part in parts for row in part]
        return [rows[index] for index in back.tolist()]

    def select(self, rows: Bits, name: str) -> Table:
        host, timeline, link = self.shards.host, self.timeline, None
        shards = Shards(host, self.each(bits.count, rows))
        pieces = Plan(host, Life.KEPT, Picked, self.pieces, rows)
        if timeline is not None:
            wraps = timeline.wraps[bits.at(rows, timeline.wraps.ravel()).reshape(-1, 2).all(axis=1)]
            owners = self.shards.starts.searchsorted(wraps.ravel(), "right") - 1
            ranks = shards.starts[owners] + self.shards.cells(wraps.ravel(), _ranks, rows)
            timeline = replace(timeline, wraps=ranks.reshape(-1, 2))
            link = Plan(host, Life.KEPT, partial, _cut_timeline, self, rows)
        is_part = self.is_part or shards.starts[-1] < self.size
        return ShardedTable(
            name, self.survey, shards, pieces, link=link, timeline=timeline, is_part=bool(is_part)
        )

    def require_room(self, rows: int, columns: Collection[str], purpose: str) -> None:
        self.prepare(columns)
        room = self.shards.host.memory or _physical_memory() / 2
        needed = rows * sum(_bytes_a_cell(self.columns[name]) for name in columns)
        if needed > room:
            raise LimitError(
                f"{purpose} needs {rows:,} rows of {spell_name(self.name)} in this process, "
                f"which is {needed / 2**30:.3g} GB where there is room for {room / 2**30:.3g}",
                hint="pick some rows with: table NAME from TABLE where F; or allow more memory",
            )

    def take(self, rows: Array, name: str) -> Table:
        """Rows that are in order, in memory and with no timeline."""
        columns = self._fetched(
            rows, [key for key in self.columns if key not in self.roles.values()]
        )
        return Table(name, columns, len(rows), self.roles, self.numbered(rows), is_part=True)

    def _fetched(self, rows: Array | None, names: list[str]) -> LazyColumns:
        """Those columns are fetched now, and any other when it is asked for."""
        fetched: dict[str, Column] = {}

        def fetch(*names: str) -> Column | None:
            self.survey.cover(names)
            work = gathering.cells, self, names
            parts = self.each(*work) if rows is None else self.shards.at(rows, *work)
            for name, own in zip(names, zip(*parts)):
                fetched[name] = gathering.rejoined(own, self.survey.typings[name])
            return fetched[names[0]] if names else None

        fetch(*names)
        return LazyColumns(self.columns, fetch, fetched)  # type: ignore[arg-type]

    def whole(self) -> Table:
        return self._whole

    @cached_property
    def _whole(self) -> Table:
        self.require_room(self.size, self.columns, "this statement")
        fetched = self._fetched(None, list(self.columns))
        is_moved = self.is_part or bool(self.roles.keys() & {"time", "scene"})
        numbers = np.concatenate(self.each(gathering.numbers, self)) if is_moved else None
        timeline = self.timeline and gathering.bridged(
            self.each(attrgetter("timeline"), self), self.timeline, self.timeline.wraps
        )
        return Table(
            self.name,
            dict(fetched),
            self.size,
            self.roles,
            numbers,
            {},
            self.cyclic,
            timeline,
            self.is_part,
        )

    def seam(self, length: int) -> Seam | None:
        assert self.timeline is not None
        bridges = self.timeline.wraps
        if length == 1 or not len(bridges):
            return None
        if length not in self._seams:
            rows = gathering.around(bridges, length - 1, self.shards.starts)
            timelines, within = zip(*self.shards.at(rows, gathering.stretches, self, length))
            timeline = gathering.bridged(timelines, self.timeline, rows.searchsorted(bridges))
            table = Table(self.name, self._fetched(rows, []), len(rows), timeline=timeline)
            part = Gathered(self.frame, lambda label: self._values[label[1]][0], table)  # type: ignore[index]
            for old in list(self._seams)[: 1 - _SEAMS]:
                del self._seams[old]
            self._seams[length] = Seam(part, rows, bits.pack(np.concatenate(within)))
        return self._seams[length]


def _weight_plane(shard: Shard, digit: int) -> Bits:
    planes = shard.weight_planes()
    return planes[digit] if digit < len(planes) else shard.nothing


def _ranks(rows: Bits, chosen: Array) -> Array:
    return bits.rows(rows).searchsorted(chosen)


def _cut_timeline(whole: Shard, rows: Bits, _: Shard) -> Timeline:
    assert whole.timeline is not None
    return whole.timeline.take(bits.rows(rows))


def _physical_memory() -> float:
    """Windows does not tell it this way, and there only a stated budget is kept."""
    return (
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else inf
    )


def _bytes_a_cell(column: Column) -> float:
    if isinstance(column, OrderedColumn):
        return column.data.itemsize
    return len(column.planes) / 8 if isinstance(column, TextColumn) else 1 / 8
