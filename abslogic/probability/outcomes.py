"""The values of one attribute as outcomes, and the data that have each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial, reduce
from itertools import islice
from operator import or_
from typing import Any, cast

import numpy as np

from abslogic.errors import Error
from abslogic.formula import At, Formula, Predicate, Quantity
from abslogic.formula.rewrite import literal
from abslogic.formula.values import TEXT, YES_NO, identity, is_day, spell_name, value_text
from abslogic.logic.kinds import is_ordering
from abslogic.probability.quantities import distinct_values, is_ordered, ordered_column
from abslogic.probability.query import Query
from abslogic.probability.spaces import Rows
from abslogic.rows.checker import QueryChecker
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.ordered import MOMENT, OrderedColumn, Values

_MOST_BIT_COLUMNS = 48  # past this many values, one pass over the cells is quicker


@dataclass(frozen=True)
class Coding:
    """Reads each datum's outcomes at some times, as indices among `size` values.

    The first `coded` values are read from the column's codes, and the `tested` as formulas.
    `derived` holds the values if K's equations give some of them.
    """

    name: str
    times: Sequence[int | None]
    size: int
    coded: int
    tested: Mapping[int, Any]
    complete: bool
    derived: Array | None = None

    def _codes(self, space: Rows) -> Array:
        if self.derived is None:
            return space.table.codes(self.name)
        column = ordered_column(space.evaluator, self.name)
        codes, known = np.full(column.size, self.coded), column.is_known()
        if known.any():
            codes[known] = self.derived.searchsorted(column.data[known])
        return codes

    def claim(self, value: Any, time: int | None) -> Formula:
        equality = literal(self.name, "=", value)
        return equality if time is None else At(time, equality)

    def counter(self, query: Query) -> Callable[[Bits], list[int]]:
        return partial(self._counts, query)

    def _counts(self, query: Query, data: Bits) -> list[int]:
        """At its one time: the weight of each value, and then that of the rest."""
        (time,), space, table = self.times, query.space, query.space.table
        counts = [0] * self.size
        if self.coded:
            rows = bits.rows(data)
            cells = self._codes(space)[space.ahead(rows, time)]
            counts[: self.coded] = table.count_by(cells, rows, self.coded + 1)[:-1]
        for index, value in self.tested.items():
            counts[index] = table.count(data, space.where(self.claim(value, time)))
        return [*counts, table.count(data) - sum(counts)]

    def at(self, query: Query, data: Array, time: int | None) -> Array:
        """The index of each datum's value, or -1 where it is unknown."""
        space, indices = query.space, np.full(len(data), -1)
        if self.coded:
            cells = self._codes(space)[space.ahead(data, time)].astype(np.intp)
            indices = np.where(cells < self.coded, cells, indices)
        for index, value in self.tested.items():
            indices[bits.at(space.where(self.claim(value, time)), data)] = index
        return indices

    def outcomes(self, query: Query, data: Array) -> Array:
        """For each datum, its value at each time."""
        narrow = np.min_scalar_type(self.size)
        return np.stack([self.at(query, data, time).astype(narrow) for time in self.times], axis=1)

    def known(self, query: Query) -> Bits:
        """The data whose value is known at every time."""
        space = query.space
        if self.complete:
            return space.data
        return bits.meet((self._known(query, time) for time in self.times), space.table.everything)

    def _known(self, query: Query, time: int | None) -> Bits:
        space = query.space
        if not self.coded:
            claims = [self.claim(value, time) for value in self.tested.values()]
            return reduce(or_, map(space.where, claims), space.table.nothing)
        data = bits.rows(space.data)
        return bits.of(data[self.at(query, data, time) >= 0], space.table.size)


class Outcomes:
    """The values, which stay with the answer, and the `coding` that finds them in the rows."""

    def __init__(self, checker: QueryChecker, name: str, times: Sequence[int | None]) -> None:
        self.name = name
        checker.require(name)
        table, background = checker.table, checker.evaluator.background
        column, named = table.schema.get(name), background.values.get(name, {})
        self._digits = column is not None and column.is_numeric
        coded = 0
        self.values: Sequence[Any]
        self._table, derived = table, _derived_values(checker, name)
        if derived is not None:
            self.values, named = Values(derived), {}
            coded = 0 if "scene" in table.roles else len(derived)
        elif column is None or column.unknowns == column.size:
            atoms = background.atoms.get(name, [])
            if column is None and (any(map(is_ordering, atoms)) or Quantity(name) in atoms):
                raise Error(
                    f"{spell_name(name)} is no column, so it has no values to list", about=name
                )
            self.values = [False, True] if Predicate(name) in atoms else list(named.values())
        elif column.kind == YES_NO:
            self.values = column.values
        elif column.kind == TEXT and len(column.values) <= _MOST_BIT_COLUMNS:
            self.values = list(dict.fromkeys([*column.values, *map(value_text, named.values())]))
        else:
            self.values = stored = table.values(name)
            if named and column.unknowns:  # K may settle a cell to a value that no row shows
                seen = set(map(identity, stored))
                if stored and isinstance(stored[0], datetime):  # a whole day is none of them
                    seen |= {key for key, value in named.items() if is_day(value)}
                self.values = [*stored, *[v for key, v in named.items() if key not in seen]]
            if len(self.values) > _MOST_BIT_COLUMNS and "scene" not in table.roles:
                coded = len(stored)
        complete = column is not None and not column.unknowns
        tested = {
            index: value
            for index, value in enumerate(
                self.values if not coded or (named and not complete) else ()
            )
            if not coded or identity(value) in named
        }
        self.coding = Coding(name, times, len(self.values), coded, tested, complete, derived)

    def ordered(self) -> Array | None:
        """Give the values as an array, if they are numbers or dates."""
        values, table, derived = self.values, self._table, self.coding.derived
        if derived is not None:
            return derived
        if isinstance(values, Values):
            if self.name in table.whole_values:
                return table.whole_values[self.name]
            return cast(OrderedColumn, table.columns[self.name]).ranks[1]
        if not values or any(isinstance(value, bool | str) for value in values):
            return None
        return np.array(values, MOMENT if isinstance(values[0], date) else object)

    def samples(self) -> list[Formula]:
        """Formulas that stand for the outcomes when the query is checked."""
        values = list(self.coding.tested.values()) or list(islice(self.values, 1))
        return [self.coding.claim(value, self.coding.times[-1]) for value in values]

    def text(self, index: int) -> str:
        value = self.values[index]
        return value_text(int(value) if self._digits else value)


def _derived_values(checker: QueryChecker, name: str) -> Array | None:
    """List the values of a number or date that a sum in K can fill in, if it has any."""
    evaluator = checker.evaluator
    is_related = name in evaluator.background.vocabulary.related and evaluator.is_open(name)
    if not (is_related or name not in checker.table.schema) or not is_ordered(evaluator, name):
        return None
    values = distinct_values(evaluator, name)
    return values if len(values) else None
