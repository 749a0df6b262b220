"""A table: named columns of equal length, some of which have a role."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from abslogic.errors import Error, listing, printable, suggest
from abslogic.formula import Atom, Comparison, Formula, Missing
from abslogic.formula.rewrite import negate
from abslogic.formula.values import spell_name, value_text
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.cache import Cache
from abslogic.table.columns import Cell, Column
from abslogic.table.lazy import LazyColumns
from abslogic.table.matrix import BitMatrix
from abslogic.table.ordered import OrderedColumn, Values
from abslogic.table.schema import ColumnSchema, Schema
from abslogic.table.timeline import Timeline
from abslogic.table.weights import Weights

_ROUGH_DIGITS = 12
_NEGATED = ("!=", ">", ">=")  # these are cached as their opposites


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
    """Some `rows` as a table. The stretches that start `within` stay in their part."""

    table: Table
    rows: Array
    within: Bits


@dataclass(frozen=True, eq=False)
class Table:
    """Immutable, so that answers can point into it for as long as they live.

    `roles` maps id, weight, time, sequence and scene to their columns, which are no part of a
    row's description in induction. `examples` maps row numbers to the names of typed examples.

    A table may be in parts, and code that is to work on any table keeps to three things:

    - The `schema`, for names, types, values and extremes. `columns` have the cells, and so can be
      read only in memory or inside a part.
    - Sets of rows, such as `everything` and `where`, with `&`, `|`, `^`, `~` and the functions
      `count`, `some`, `rows`, `nth` and `at` of `bits`. `~` also sets the spare bits after the
      last row, so a complement is `everything & ~rows`. A set may be cached: never change one
      in place, as `&=` does.
    - `map`, `total`, `lazily` and `row_set`, which run a function on each part. Each table,
      evaluator or set of rows among the arguments is replaced by the part's own, which has
      cells. An object that holds one of those needs a method `constructor_call()`, which returns
      its class and then its arguments. Each part then builds its own copy.

    A table in memory is its own one part.
    """

    name: str
    columns: Mapping[str, Column] = field(default_factory=dict)
    size: int = 0
    roles: Mapping[str, str] = field(default_factory=dict)
    numbers: Array | None = None
    examples: Mapping[int, str] = field(default_factory=dict)
    cyclic: bool = False
    timeline: Timeline | None = None
    is_part: bool = False  # whether rows were dropped from it
    part_count: int = 1
    # A part counts as the whole table does, so that the counts of all parts add up.
    start: int = 0  # the index of its first row in the whole
    whole_scale: int = 1
    whole_values: dict[str, Array] = field(default_factory=dict)  # of numbers and dates, sorted

    @cached_property
    def schema(self) -> Schema:
        columns = self.columns
        return LazyColumns(columns, lambda name: ColumnSchema.of(columns[name]), {})

    def schema_at_hand(self) -> Schema:
        """Return the schema of those columns that need no reading."""
        names = self.columns.at_hand if isinstance(self.columns, LazyColumns) else self.columns
        return {name: self.schema[name] for name in names}

    def map[Result](self, work: Callable[..., Result], *arguments: Any) -> list[Result]:
        """Run the work on each part, and return the results in order."""
        return [work(*arguments)]

    def total[Result](
        self, merge: Callable[[Any, Any], Any], work: Callable[..., Result], *arguments: Any
    ) -> Result:
        """Map and reduce: run the work on each part, and merge the results in any order."""
        return work(*arguments)

    def lazily[Result](self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Leave each result in its part. All that can be done with it is to pass it to more work."""
        return work(*arguments)

    def row_set(self, work: Callable[..., Bits], *arguments: Any) -> Bits:
        """Make a set of rows from the bits that the work gives for each part."""
        return work(*arguments)

    def bit_matrix(
        self, compute: Callable[..., Sequence[Bits]], context: Any, recall: Callable[[Any], Bits]
    ) -> BitMatrix:
        """Start an empty matrix. One that is kept on disk gets single columns from `recall(item)`."""
        return BitMatrix(len(self.nothing), compute, context)

    def seam(self, length: int) -> Seam | None:
        """Bring together the rows of the stretches of this length that cross between parts."""
        return None

    def require_room(self, rows: int, columns: Collection[str], purpose: str) -> None:
        """Refuse to bring more cells from the parts than fit in memory."""

    def prepare(self, names: Iterable[str]) -> None:
        """Infer the schema of these columns now, with one pass over the parts for all."""
        for name in names:
            self.schema[name]

    def whole(self) -> Table:
        """Return the table in memory, if there is room for it."""
        return self

    def gather(self, rows: Array) -> Table:
        """Bring some rows into memory. They are given in order, and may lose their timeline."""
        return self if len(rows) == self.size else self.take(rows, self.name)

    @cached_property
    def cache(self) -> Cache[Array]:
        return Cache()

    @cached_property
    def cell_cache(self) -> Cache[Any]:
        """The cache for arrays with a byte or more for each row."""
        return self.cache

    @cached_property
    def everything(self) -> Bits:
        return bits.full(self.size)

    @cached_property
    def nothing(self) -> Bits:
        return bits.empty(self.size)

    @cached_property
    def weights(self) -> Weights | None:
        return self.read_weights() if "weight" in self.roles else None

    def read_weights(self) -> Weights:
        name = self.roles["weight"]
        return Weights(name, self.columns[name], self.start, self.whole_scale)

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
        """Weigh the rows (that are in both sets), in units that `amount` turns into rows."""
        if self.weights is None:
            return bits.count(rows, within)
        return self.weights.count(rows if within is None else rows & within)

    def count_by(self, codes: Array, rows: Array, size: int) -> list[int]:
        """Add up the weight of the rows that have each code."""
        if self.weights is None:
            return np.bincount(codes, minlength=size).tolist()
        weights = self.weights.of(rows)
        totals = np.zeros(size, weights.dtype)
        np.add.at(totals, codes, weights)
        return totals.tolist()

    def weight_planes(self) -> Sequence[Bits]:
        """Return the rows that have each binary digit of the weight, the lowest first."""
        return () if self.weights is None else self.weights.planes

    @cached_property
    def rough_planes(self) -> list[tuple[float, Bits]]:
        """The weights to 12 binary digits, for searches: each digit's value, and its rows."""
        if "weight" not in self.roles:
            return [(1.0, self.everything)]
        planes, scale = self.weight_planes(), self.scale
        dropped = max(len(planes) - _ROUGH_DIGITS, 0)
        top = [(2**digit / scale, planes[digit]) for digit in range(dropped, len(planes))]
        # With digits cut off, every row still counts for something.
        return top + [(2**dropped / scale / 2, self.present)] * (dropped > 0 or not top)

    def amount(self, count: int) -> int | float:
        """Turn a count into a number of rows, which is a float if some weights are fractions."""
        return count if self.scale == 1 or not count else float(Fraction(count, self.scale))

    def weigh(self, rows: Bits) -> int | float:
        return self.amount(self.count(rows))

    def require(self, name: str) -> ColumnSchema:
        """Look up a column's schema for a statement. One that is missing or in doubt is an error."""
        if name not in self.columns:
            spellings = [spell_name(column) for column in self.columns]
            raise Error(
                f"{spell_name(self.name)} has no column {spell_name(name)}",
                hint=suggest(name, spellings, f"it has {listing(spellings) or 'none'}"),
                about=name,
            )
        column = self.schema[name]
        if column.doubt:
            raise type(column.doubt)(column.doubt.message, hint=column.doubt.hint, about=name)
        return column

    def column(self, name: str) -> Column:
        """Look up a column's cells, with the errors of `require`."""
        self.require(name)
        return self.columns[name]

    def is_open(self, name: str) -> bool:
        """Whether some cell of the column is unknown."""
        return bool(self.schema[name].unknowns)

    def has_times(self, name: str) -> bool:
        """Whether some cell of a column of dates has a time of day."""
        self.prepare([name])
        return self.total(or_, _has_times, self, name)

    def values(self, name: str) -> Sequence[Any]:
        """List a column's different values, in order."""
        if name in self.whole_values:
            return Values(self.whole_values[name])
        column = self.schema[name]
        return self.columns[name].levels()[1] if column.is_ordered else column.values

    def codes(self, name: str) -> Array:
        """Give each cell its index among the `values`, or one past them if it is unknown."""
        return self.cell_cache.fetch(("codes", name), lambda: self._encode(name))  # type: ignore[no-any-return]

    def _encode(self, name: str) -> Array:
        column, values = self.columns[name], self.whole_values.get(name)
        if values is None or not isinstance(column, OrderedColumn):
            return column.levels()[0]
        codes = values.searchsorted(column.data).astype(np.min_scalar_type(len(values)))
        return codes if column.known is None else np.where(column.is_known(), codes, len(values))

    def histogram(self, name: str, stride: int = 1) -> tuple[Sequence[Any], Array]:
        """Count the rows with each value. Of numbers or dates, only every `stride`-th is read."""
        if stride == 1 or not self.schema[name].is_ordered:
            values = self.values(name)
            return values, self.total(np.add, _occurrences, self, name, len(values))
        sample = np.concatenate(self.map(_sample, self, name, stride))
        distinct, counts = np.unique(sample, return_counts=True)
        return Values(distinct), counts

    def known(self, name: str) -> Bits:
        known = self.columns[name].known
        return self.everything if known is None else known

    def where(self, atom: Atom, positive: bool = True) -> Bits:
        """Find the rows whose cell makes the atom true (or false), without K."""
        rows = self.cache.get((atom, positive))
        if rows is None:
            if isinstance(atom, Comparison) and atom.operator in _NEGATED:
                return self.where(negate(atom), not positive)  # type: ignore[arg-type]
            if isinstance(atom, Missing):
                known = self.known(atom.name)
                rows = self.everything ^ known if positive else known
            elif positive and self.cache.get((atom, False)) is None:
                column = self.columns[atom.name]
                # With no known cell, it fits atoms of any type.
                rows = self.nothing if column.unknowns == self.size else column.where(atom)
            else:
                rows = self.known(atom.name) ^ self.where(atom, not positive)
            self.cache.keep((atom, positive), rows)
        return rows

    def compare_together(self, atoms: Iterable[Atom]) -> None:
        """Cache what `where` gives for the atoms that compare numbers or dates, a column at a time."""
        by_name: dict[str, dict[Comparison, None]] = {}
        room = self.cache.budget // (2 * self.nothing.nbytes + 1)  # their opposites need some too
        for atom in atoms:
            if room and isinstance(atom, Comparison) and self.cache.get(_key(atom)) is None:
                column = self.columns.get(atom.name)
                if isinstance(column, OrderedColumn) and column.unknowns < self.size:
                    by_name.setdefault(atom.name, {})[atom] = None
                    room -= 1
        for name, tests in by_name.items():
            ordered: Any = self.columns[name]
            sets = ordered.compare_each([(test.operator, test.value) for test in tests])
            for test, rows in zip(tests, sets):
                self.cache.keep(_key(test), rows)

    def only(self, row: int) -> Bits:
        """Make the set that has this one row."""
        return self.row_set(_only, self, row)

    def numbered(self, rows: Array) -> Array:
        """Turn indices into the numbers that the rows had when they were loaded, from 1."""
        return rows + 1 if self.numbers is None else self.numbers[rows]

    def select(self, rows: Bits, name: str) -> Table:
        """Make a table of a set of rows. It is in parts if this one is."""
        return self.take(bits.rows(rows), name)

    def extended(self, columns: Mapping[str, Column], name: str) -> Table:
        """Make a table with more columns, or with others in their place. They come from `lazily`."""
        return replace(self, name=name, columns={**self.columns, **columns})

    def take(self, rows: Array, name: str) -> Table:
        """Copy the rows at these indices, of a table in memory."""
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
        """Read the rows at these indices, with all their cells or those of some columns."""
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


def _key(test: Comparison) -> tuple[Formula, bool]:
    """Give the key under which `where` caches the rows that pass a test."""
    return (negate(test), False) if test.operator in _NEGATED else (test, True)


def _has_times(table: Table, name: str) -> bool:
    column = table.columns[name]
    return isinstance(column, OrderedColumn) and column.has_times


def _only(table: Table, row: int) -> Bits:
    inside = 0 <= row - table.start < table.size
    return bits.of(np.array([row - table.start]), table.size) if inside else table.nothing


def _occurrences(table: Table, name: str, size: int) -> Array:
    return np.bincount(table.codes(name), minlength=size + 1)[:-1]


def _sample(table: Table, name: str, stride: int) -> Array:
    column, chosen = table.columns[name], slice(-table.start % stride, None, stride)
    assert isinstance(column, OrderedColumn)
    return column.data[chosen][column.is_known()[chosen]]
