"""A table: named columns of equal length, some of which have a role."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.data.columns import Cell, Column
from abslogic.data.timeline import Timeline
from abslogic.data.weights import Weights
from abslogic.errors import Error, listing, suggest
from abslogic.formula import Atom, Comparison
from abslogic.formula.rewrite import negate
from abslogic.formula.values import spell_name, value_text

_ROUGH_DIGITS = 12


@dataclass(frozen=True)
class Row:
    """A row as a reader sees it. `number` counts from 1 in the table as it was loaded."""

    number: int
    label: str | None
    cells: dict[str, Cell]

    def __str__(self) -> str:
        return f"row {self.number}" if self.label is None else self.label

    def to_dict(self) -> dict[str, object]:
        return {"number": self.number, "label": self.label, "cells": self.cells}


@dataclass(frozen=True, eq=False)
class Table:
    """Immutable, so that answers can point into it for as long as they live.

    `roles` maps id, weight, time, sequence and scene to their columns, which are no part of a
    row's description in induction. `examples` maps row numbers to the names of typed examples.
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

    @cached_property
    def cache(self) -> bits.Cache:
        return bits.Cache()

    @cached_property
    def everything(self) -> Bits:
        return bits.full(self.size)

    @cached_property
    def nothing(self) -> Bits:
        return bits.empty(self.size)

    @cached_property
    def scene_starts(self) -> Array:
        codes = self.columns[self.roles["scene"]].levels()[0]
        return np.flatnonzero(np.append(True, codes[1:] != codes[:-1])[: self.size])

    @cached_property
    def weights(self) -> Weights | None:
        name = self.roles.get("weight")
        return None if name is None else Weights(name, self.columns[name])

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

    def rough_planes(self) -> list[tuple[float, Bits]]:
        """Sets of rows with a weight each, that add up to the rows' own nearly enough for a search."""
        if self.weights is None:
            return [(1.0, self.everything)]
        planes, scale = self.weights.planes, self.weights.scale
        dropped = max(len(planes) - _ROUGH_DIGITS, 0)
        top = [(2**digit / scale, planes[digit]) for digit in range(dropped, len(planes))]
        # With digits cut off, every row still counts for something.
        return top + [(2**dropped / scale / 2, self.present)] * (dropped > 0 or not top)

    def amount(self, count: int) -> int | float:
        return count if self.weights is None else self.weights.amount(count)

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

    def known(self, name: str) -> Bits:
        known = self.columns[name].known
        return self.everything if known is None else known

    def where(self, atom: Atom, positive: bool = True) -> Bits:
        """The rows whose own cell makes the atom true (or false)."""
        found = self.cache.get((atom, positive))
        if found is None:
            if isinstance(atom, Comparison) and atom.operator in ("!=", ">", ">="):
                return self.where(negate(atom), not positive)  # type: ignore[arg-type]
            column = self.columns[atom.name]
            if positive and column.unknowns == self.size:  # then it fits atoms of any type
                found = bits.empty(self.size)
            elif positive:
                found = column.where(atom)
            else:
                found = self.known(atom.name) ^ self.where(atom)
            self.cache.keep((atom, positive), found)
        return found

    def take(self, rows: Array, name: str) -> Table:
        columns = {key: column.take(rows) for key, column in self.columns.items()}
        numbers = rows + 1 if self.numbers is None else self.numbers[rows]
        return replace(
            self,
            name=name,
            columns=columns,
            size=len(rows),
            numbers=numbers,
            timeline=self.timeline and self.timeline.take(rows),
            is_part=self.is_part or len(rows) < self.size,
        )

    def rows(self, indices: Array, columns: Iterable[str] | None = None) -> list[Row]:
        """The rows at these indices, with all their cells or those of some columns."""
        wanted = self.columns if columns is None else [c for c in columns if c in self.columns]
        cells = {name: self.columns[name].cells(indices) for name in wanted}
        numbers = (indices + 1 if self.numbers is None else self.numbers[indices]).tolist()
        labels = [self.examples.get(number) for number in numbers]
        if "id" in self.roles:
            ids = self.columns[self.roles["id"]].cells(indices)
            labels = [a if b is None else value_text(b) for a, b in zip(labels, ids)]
        return [
            Row(number, label, {name: column[at] for name, column in cells.items()})
            for at, (number, label) in enumerate(zip(numbers, labels))
        ]
