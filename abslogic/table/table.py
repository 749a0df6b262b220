"""A table: named columns of equal length, some of which have a role."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from abslogic.errors import Error, listing, printable, suggest
from abslogic.formula import Atom, Comparison
from abslogic.formula.rewrite import negate
from abslogic.formula.values import spell_name, value_text
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.cache import Cache
from abslogic.table.columns import Cell, Column, OrderedColumn, Values
from abslogic.table.timeline import Timeline
from abslogic.table.weights import Weights

_ROUGH_DIGITS = 12

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    """A row as a reader sees it. `number` counts from 1 in the table as it was loaded."""

    number: int
    label: str | None
    cells: dict[str, Cell]

    def __str__(self) -> str:
        return f"row {self.number}" if self.label is None else printable(self.label)

    def to_dict(self) -> dict[str, object]:
        return {"number": self.number, "label": self.label, "cells": self.cells}


class Seam(NamedTuple):
    """Some `rows` as a table. The stretches that start `within` stay in their shard."""

    table: Table
    rows: Array
    within: Bits


@dataclass(frozen=True, eq=False)
class Table:
    """Immutable, so that answers can point into it for as long as they live.

    `roles` maps id, weight, time, sequence and scene to their columns, which are no part of a
    row's description in induction. `examples` maps row numbers to the names of typed examples.

    Code that goes through `each`, `total` and `lazily` also runs on a table in shards, once for
    each. A table in memory is its own one shard.
    """

    is_sharded: ClassVar[bool] = False

    name: str
    columns: Mapping[str, Column] = field(default_factory=dict)
    size: int = 0
    roles: Mapping[str, str] = field(default_factory=dict)
    numbers: Array | None = None
    examples: Mapping[int, str] = field(default_factory=dict)
    cyclic: bool = False
    timeline: Timeline | None = None
    is_part: bool = False  # whether rows were dropped from it
    start: int = 0  # of a shard: the index of its first row in the whole

    def each(self, work: Callable[..., Result], *arguments: Any) -> list[Result]:
        """What the work gives on each shard, where the arguments stand for their parts in it."""
        return [work(*arguments)]

    def total(
        self,
        merge: Callable[[Any, Any], Any],
        work: Callable[..., Result],
        *arguments: Any,
    ) -> Result:
        """`each`, merged in any order."""
        return work(*arguments)

    def lazily(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """A result that stays in the shards, such as a set of rows, to be an argument later."""
        return work(*arguments)

    def seam(self, length: int) -> Seam | None:
        """The rows of the stretches of this length that cross from one shard to another."""
        return None

    def require_room(self, rows: int, columns: Collection[str], purpose: str) -> None:
        """Refuse to bring more cells from the shards than fit in memory."""

    def prepare(self, names: Iterable[str]) -> None:
        """Have these columns at hand. Shards are asked for them all at once."""
        for name in names:
            self.columns[name]

    def whole(self) -> Table:
        """The table in memory."""
        return self

    @cached_property
    def cache(self) -> Cache[Array]:
        return Cache()

    @cached_property
    def everything(self) -> Bits:
        return bits.full(self.size)

    @cached_property
    def nothing(self) -> Bits:
        return bits.empty(self.size)

    @cached_property
    def weights(self) -> Weights | None:
        name = self.roles.get("weight")
        return None if name is None else Weights(name, self.columns[name], self.start)

    @property
    def scale(self) -> int:
        """How many units of weight make one row."""
        return 1 if self.weights is None else self.weights.scale

    @cached_property
    def present(self) -> Bits:
        """The rows that count: all but those of weight 0."""
        if self.weights is None:
            return self.everything
        return np.bitwise_or.reduce([bits.empty(self.size), *self.weights.planes])  # type: ignore[no-any-return]

    def count(self, rows: Bits, within: Bits | None = None) -> int:
        """The weight of the rows (in both sets), in units that `amount` turns into rows."""
        if self.weights is None:
            return bits.count(rows, within)
        return self.weights.count(rows if within is None else rows & within)

    def count_by(self, codes: Array, rows: Array, size: int) -> list[int]:
        """The weight of the rows that have each code."""
        if self.weights is None:
            return np.bincount(codes, minlength=size).tolist()  # type: ignore[no-any-return]
        weights = self.weights.of(rows)
        totals = np.zeros(size, weights.dtype)
        np.add.at(totals, codes, weights)
        return totals.tolist()

    def weight_planes(self) -> Sequence[Bits]:
        return () if self.weights is None else self.weights.planes

    @cached_property
    def rough_planes(self) -> list[tuple[float, Bits]]:
        """Sets of rows with a weight each, that add up to the rows' own nearly enough for a search."""
        if "weight" not in self.roles:
            return [(1.0, self.everything)]
        planes, scale = self.weight_planes(), self.scale
        dropped = max(len(planes) - _ROUGH_DIGITS, 0)
        top = [(2**digit / scale, planes[digit]) for digit in range(dropped, len(planes))]
        # With digits cut off, every row still counts for something.
        return top + [(2**dropped / scale / 2, self.present)] * (dropped > 0 or not top)

    def amount(self, count: int) -> int | float:
        """A count as a number of rows or, where some weights are fractions, as a float."""
        return count if self.scale == 1 or not count else float(Fraction(count, self.scale))

    def weigh(self, rows: Bits) -> int | float:
        return self.amount(self.count(rows))

    def column(self, name: str) -> Column:
        if name not in self.columns:
            spellings = [spell_name(column) for column in self.columns]
            raise Error(
                f"{spell_name(self.name)} has no column {spell_name(name)}",
                hint=suggest(name, spellings, f"it has {listing(spellings) or 'none'}"),
                about=name,
            )
        column = self.columns[name]
        if column.doubt:
            raise type(column.doubt)(column.doubt.message, hint=column.doubt.hint, about=name)
        return column

    def is_open(self, name: str) -> bool:
        """Whether some cell of the column is unknown."""
        return self.columns[name].known is not None

    def unknowns(self, name: str) -> int:
        return self.columns[name].unknowns

    def values(self, name: str) -> Sequence[Any]:
        """A column's values, in order."""
        column = self.columns[name]
        return column.levels()[1] if isinstance(column, OrderedColumn) else column.values  # type: ignore[attr-defined]

    def codes(self, name: str) -> Array:
        """Each cell's index among the `values`, or one past them if it is unknown."""
        return self.cache.fetch(("codes", name), lambda: self.columns[name].levels()[0])

    def histogram(self, name: str, stride: int = 1) -> tuple[Sequence[Any], Array]:
        """Values, and the rows with each. Of numbers or dates, only every so many rows are read."""
        if stride == 1 or not isinstance(self.columns[name], OrderedColumn):
            values = self.values(name)
            return values, self.total(np.add, _occurrences, self, name, len(values))
        sample = np.concatenate(self.each(_sample, self, name, stride))
        distinct, counts = np.unique(sample, return_counts=True)
        return Values(distinct), counts

    def known(self, name: str) -> Bits:
        known = self.columns[name].known
        return self.everything if known is None else known

    def where(self, atom: Atom, positive: bool = True) -> Bits:
        """The rows whose own cell makes the atom true (or false)."""
        found = self.cache.get((atom, positive))
        if found is None:
            if isinstance(atom, Comparison) and atom.operator in ("!=", ">", ">="):
                return self.where(negate(atom), not positive)  # type: ignore[arg-type]
            if positive:
                column = self.columns[atom.name]
                # With no known cell, it fits atoms of any type.
                found = self.nothing if column.unknowns == self.size else column.where(atom)
            else:
                found = self.known(atom.name) ^ self.where(atom)
            self.cache.keep((atom, positive), found)
        return found

    def only(self, row: int) -> Bits:
        return self.lazily(_only, self, row)

    def numbered(self, rows: Array) -> Array:
        return rows + 1 if self.numbers is None else self.numbers[rows]

    def select(self, rows: Bits, name: str) -> Table:
        return self.take(bits.rows(rows), name)

    def take(self, rows: Array, name: str) -> Table:
        columns = {key: column.take(rows) for key, column in self.columns.items()}
        return replace(
            self,
            name=name,
            columns=columns,
            size=len(rows),
            numbers=self.numbered(rows),
            timeline=self.timeline and self.timeline.take(rows),
            is_part=self.is_part or len(rows) < self.size,
        )

    def rows(self, indices: Array, columns: Iterable[str] | None = None) -> list[Row]:
        """The rows at these indices, with all their cells or those of some columns."""
        wanted = self.columns if columns is None else [c for c in columns if c in self.columns]
        cells = {name: self.columns[name].cells(indices) for name in wanted}
        numbers = self.numbered(indices).tolist()
        labels = [self.examples.get(number) for number in numbers]
        if "id" in self.roles:
            ids = self.columns[self.roles["id"]].cells(indices)
            labels = [a if b is None else value_text(b) for a, b in zip(labels, ids)]
        return [
            Row(number, label, {name: column[at] for name, column in cells.items()})
            for at, (number, label) in enumerate(zip(numbers, labels))
        ]


def _only(table: Table, row: int) -> Bits:
    inside = 0 <= row - table.start < table.size
    return bits.of(np.array([row - table.start]), table.size) if inside else table.nothing


def _occurrences(table: Table, name: str, size: int) -> Array:
    return np.bincount(table.codes(name), minlength=size + 1)[:-1]


def _sample(table: Table, name: str, stride: int) -> Array:
    column, chosen = table.columns[name], slice(-table.start % stride, None, stride)
    assert isinstance(column, OrderedColumn)
    return column.data[chosen][column.is_known()[chosen]]
