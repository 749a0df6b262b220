"""A table in parts, as the engine sees it: the schema here, and the rows with the executor."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from math import inf, lcm
from operator import add, attrgetter
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

import numpy as np

from abslogic.errors import LimitError
from abslogic.formula import Atom
from abslogic.formula.values import spell_name
from abslogic.io.pieces import Extended, Picked
from abslogic.io.value_counts import Sample, merged
from abslogic.partitioned import gathering
from abslogic.partitioned.executor import Caches
from abslogic.partitioned.matrix import SpilledMatrix
from abslogic.partitioned.part import Part, PartEvaluator
from abslogic.partitioned.partitioning import Partitioning, PerPart, Work, deferred
from abslogic.partitioned.rows import PartitionedRows
from abslogic.partitioned.schema_inference import SchemaInference
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits, seams
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import Column, TextColumn
from abslogic.table.lazy import LazyColumns
from abslogic.table.ordered import OrderedColumn
from abslogic.table.schema import ColumnSchema, Schema
from abslogic.table.table import Row, Seam, Table
from abslogic.table.timeline import Timeline

_CACHED_SEAMS = 4


class PartitionedTable(Table):
    """A table that has a schema here and its cells in parts. Its sets of rows are `PartitionedRows`.

    Its `timeline` has only the steps from one part to another, and `timelines` has the rest.
    """

    def __init__(
        self,
        name: str,
        inference: SchemaInference,
        parts: Partitioning,
        timeline: Timeline | None = None,
        timelines: PerPart | None = None,
        is_part: bool = False,
    ) -> None:
        self.inference, self.parts, self._timelines = inference, parts, timelines
        self._schema: dict[str, ColumnSchema] = {}
        self.schema = LazyColumns(inference.stored, self._column_schema, self._schema)
        self._evaluators: WeakKeyDictionary[Evaluator, PerPart] = WeakKeyDictionary()
        self._seams: dict[int, Seam] = {}
        super().__init__(
            name,
            LazyColumns(inference.stored, _refuse_cells, {}),
            int(parts.starts[-1]),
            inference.options.roles,
            cyclic=inference.options.cyclic,
            timeline=timeline,
            is_part=is_part,
            part_count=len(parts),
        )
        self._open_parts(scale=1)
        if "weight" in self.roles:
            inference.infer([self.roles["weight"]])
            weights = self.map(attrgetter("weights.scale", "weights.heaviest"), self)
            scales, heaviest = zip(*weights)
            self._open_parts(lcm(*scales))
            self._weight_digits = int(max(heaviest) * self.scale).bit_length()

    def _open_parts(self, scale: int) -> None:
        parts, names, options = self.parts, self.inference.stored, self.inference.options
        arguments = self.name, names, options, scale, Caches, parts.pieces, self._timelines
        self._stored_parts = parts.store(Part, *arguments, each=parts.starts[:-1].tolist())
        self._scale, self._types_sent = scale, 0

    def in_parts(self, argument: Any) -> Any:
        """Replace the tables and evaluators in an argument by those of the part."""
        if isinstance(argument, PartitionedTable):
            return argument._informed_parts({})
        if isinstance(argument, Evaluator):
            return deferred(PartEvaluator.on, self._evaluator(argument), self._informed_parts({}))
        if hasattr(type(argument), "constructor_call"):
            return deferred(*map(self.in_parts, argument.constructor_call()))
        if type(argument) in (list, tuple):
            items = list(map(self.in_parts, argument))
            if any(isinstance(item, PerPart) for item in items):
                return deferred(_as_list, *items)
        return argument

    def _informed_parts(self, values: dict[str, Array]) -> PerPart:
        """Return the parts, once they have these columns' values and every type inferred so far."""
        types = self.inference.types
        if values or len(types) > self._types_sent:
            new = dict(islice(types.items(), self._types_sent, None))
            self._stored_parts = self.parts.store(Part.learn, self._stored_parts, new, values)
            self._types_sent = len(types)
        return self._stored_parts

    def _evaluator(self, evaluator: Evaluator) -> PerPart:
        assert evaluator.table is self
        if evaluator not in self._evaluators:
            background = copy(evaluator.background)
            background.deadline = self.parts.executor.task_deadline
            stored = self.parts.store(PartEvaluator, background, evaluator.hidden)
            self._evaluators[evaluator] = stored
        return self._evaluators[evaluator]

    def map(self, work: Work, *arguments: Any) -> list[Any]:
        return self.parts.map(work, *map(self.in_parts, arguments))

    def total(self, merge: Work, work: Work, *arguments: Any) -> Any:
        return self.parts.map_reduce(merge, work, *map(self.in_parts, arguments))

    def lazily(self, work: Work, *arguments: Any) -> Any:
        return deferred(work, *map(self.in_parts, arguments), cached=True)

    def row_set(self, work: Work, *arguments: Any) -> Any:
        return PartitionedRows(self.parts, self.lazily(work, *arguments))

    def bit_matrix(self, compute: Work, context: Any, recall: Work) -> Any:
        return SpilledMatrix(self.parts, compute, partial(self.in_parts, context), recall)

    def _map_at(self, rows: Array, work: Work, *arguments: Any) -> list[Any]:
        return self.parts.map_at(rows, work, self.in_parts(self), *arguments)

    def prepare(self, names: Iterable[str]) -> None:
        new = [name for name in names if name not in self._schema]
        self.inference.infer(new)
        types = {name: self.inference.types[name] for name in new}
        samples = {name: (kind.sample, kind.unknowns) for name, kind in types.items()}
        if self.is_part and new:  # it has its own extremes and unknown cells
            for name, sample in self.total(merged, gathering.samples, self, new).items():
                samples[name] = gathering.rejoined(sample.columns, types[name]), sample.unknowns
        for name, (column, unknowns) in samples.items():
            self._schema[name] = ColumnSchema(column, self.size, unknowns)

    def schema_at_hand(self) -> Schema:
        return self._schema

    def _column_schema(self, name: str) -> ColumnSchema:
        self.prepare([name])
        return self._schema[name]

    def values(self, name: str) -> Sequence[Any]:
        if self.schema[name].is_ordered and name not in self.whole_values:
            union = partial(gathering.union, name, self.inference.most_values)
            values = union(self.total(union, gathering.distinct, self, name))
            self._informed_parts({name: values})
            self.whole_values[name] = values
        return super().values(name)

    @cached_property
    def everything(self) -> Any:
        return self.row_set(attrgetter("everything"), self)

    @cached_property
    def nothing(self) -> Any:
        return self.row_set(attrgetter("nothing"), self)

    @cached_property
    def present(self) -> Any:
        return self.row_set(attrgetter("present"), self)

    @property
    def scale(self) -> int:
        return self._scale

    def weight_planes(self) -> Sequence[Bits]:
        return [self.row_set(_weight_plane, self, digit) for digit in range(self._weight_digits)]

    def count(self, rows: Bits, within: Bits | None = None) -> Any:
        return self.total(add, Part.count, self, rows, within)

    def known(self, name: str) -> Any:
        self.prepare([name])
        return self.row_set(Part.known, self, name)

    def where(self, atom: Atom, positive: bool = True) -> Any:
        self.prepare([atom.name])
        return self.row_set(Part.where, self, atom, positive)

    def numbered(self, rows: Array) -> Array:
        return self.parts.look_up(rows, Part.numbered, self.in_parts(self))

    def rows(self, indices: Array, columns: Iterable[str] | None = None) -> list[Row]:
        names = list(
            self.columns if columns is None else filter(self.columns.__contains__, columns)
        )
        self.inference.infer([*names, *self.roles.values()])
        distinct, positions = np.unique(indices, return_inverse=True)
        by_part = self._map_at(distinct, partial(Part.rows, columns=names))
        rows = [row for part in by_part for row in part]
        return [rows[position] for position in positions.tolist()]

    def select(self, rows: Bits, name: str) -> Table:
        pieces = self.parts.store(Picked, self.parts.pieces, rows)
        parts = Partitioning(self.parts.executor, self.map(bits.count, rows), pieces)
        timeline, timelines = self.timeline, None
        if timeline is not None:
            ends = timeline.wraps[bits.at(rows, timeline.wraps.ravel()).reshape(-1, 2).all(axis=1)]
            owners = self.parts.starts.searchsorted(ends.ravel(), "right") - 1
            ranks = parts.starts[owners] + self.parts.look_up(ends.ravel(), _ranks, rows)
            timeline = replace(timeline, wraps=ranks.reshape(-1, 2))
            timelines = self.lazily(_cut_timeline, self, rows)
        is_part = self.is_part or bool(parts.starts[-1] < self.size)
        return PartitionedTable(name, self.inference, parts, timeline, timelines, is_part)

    def extended(self, columns: Any, name: str) -> Table:
        pieces = self.parts.store(Extended, self.parts.pieces, columns)
        parts = Partitioning(self.parts.executor, np.diff(self.parts.starts).tolist(), pieces)
        inference = self.inference.with_columns(self.total(merged, _samples, columns))
        return PartitionedTable(
            name, inference, parts, self.timeline, self._timelines, self.is_part
        )

    def require_room(self, rows: int, columns: Collection[str], purpose: str) -> None:
        self.prepare(columns)
        room = self.parts.executor.memory or _physical_memory() / 2
        needed = rows * sum(_bytes_a_cell(self.inference.types[name].sample) for name in columns)
        if needed > room:
            raise LimitError(
                f"{purpose} needs {rows:,} rows of {spell_name(self.name)} in this process, "
                f"which is {needed / 2**30:.3g} GB where there is room for {room / 2**30:.3g}",
                hint="pick some rows with: table NAME from TABLE where F; or allow more memory",
            )

    def gather(self, rows: Array) -> Table:
        described = [name for name in self.columns if name not in self.roles.values()]
        columns, numbers = self._fetch(rows, described), self.numbered(rows)
        return Table(self.name, columns, len(rows), self.roles, numbers, is_part=True)

    def _fetch(self, rows: Array | None, names: list[str]) -> LazyColumns[Column]:
        """Bring some rows, or all, into memory: of these columns now, and of others on demand."""
        fetched: dict[str, Column] = {}

        def fetch(*names: str) -> Any:
            self.inference.infer(names)
            work = gathering.cells
            cells = self.map(work, self, names) if rows is None else self._map_at(rows, work, names)
            for name, columns in zip(names, zip(*cells)):
                fetched[name] = gathering.rejoined(columns, self.inference.types[name])
            return fetched[names[0]] if names else None

        fetch(*names)
        return LazyColumns(self.columns, fetch, fetched)

    def whole(self) -> Table:
        return self._whole

    @cached_property
    def _whole(self) -> Table:
        self.require_room(self.size, self.columns, "this statement")
        is_moved = self.is_part or bool(self.roles.keys() & {"time", "scene"})
        timeline = self.timeline and seams.bridged(
            self.map(attrgetter("timeline"), self), self.timeline, self.timeline.wraps
        )
        return Table(
            self.name,
            dict(self._fetch(None, list(self.columns))),
            self.size,
            self.roles,
            np.concatenate(self.map(gathering.numbers, self)) if is_moved else None,
            cyclic=self.cyclic,
            timeline=timeline,
            is_part=self.is_part,
        )

    def seam(self, length: int) -> Seam | None:
        assert self.timeline is not None
        bridges = self.timeline.wraps
        if length == 1 or not len(bridges):
            return None
        if length not in self._seams:
            rows = seams.around(bridges, length - 1, self.parts.starts)
            timelines, within = zip(*self._map_at(rows, seams.stretches, length))
            table = Table(
                self.name,
                self._fetch(rows, []),
                len(rows),
                self.roles,
                timeline=seams.bridged(timelines, self.timeline, rows.searchsorted(bridges)),
                whole_scale=self.scale,
                whole_values=self.whole_values,
            )
            for old in list(self._seams)[: 1 - _CACHED_SEAMS]:
                del self._seams[old]
            self._seams[length] = Seam(table, rows, bits.pack(np.concatenate(within)))
        return self._seams[length]


def _refuse_cells(name: str) -> NoReturn:
    raise TypeError(f"the cells of {name} are in parts: read them inside Table.map")


def _samples(columns: Mapping[str, Column]) -> dict[str, Sample]:
    return {name: Sample.of(column) for name, column in columns.items()}


def _as_list(*items: Any) -> list[Any]:
    return list(items)


def _weight_plane(part: Part, digit: int) -> Bits:
    planes = part.weight_planes()
    return planes[digit] if digit < len(planes) else part.nothing


def _ranks(rows: Bits, chosen: Array) -> Array:
    return bits.rows(rows).searchsorted(chosen)


def _cut_timeline(part: Part, rows: Bits) -> Timeline:
    assert part.timeline is not None
    return part.timeline.take(bits.rows(rows))


def _physical_memory() -> float:
    """Windows does not tell it this way, and there only a stated budget is kept."""
    return (
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else inf
    )


def _bytes_a_cell(column: Column) -> float:
    if isinstance(column, OrderedColumn):
        return column.data.itemsize
    return len(column.planes) / 8 if isinstance(column, TextColumn) else 1 / 8
