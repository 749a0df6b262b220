"""`distribution`: the probability of each value of an attribute."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.data.columns import TextColumn, YesNoColumn
from abslogic.data.questions import Examiner
from abslogic.errors import Error
from abslogic.formula import At, Formula, Predicate
from abslogic.formula.nodes import TIMED
from abslogic.formula.rewrite import literal
from abslogic.formula.values import identity, spell_name, value_text
from abslogic.logic.vocabulary import is_ordering
from abslogic.probability.probability import exact_text
from abslogic.probability.query import Inference, Query, prepare
from abslogic.probability.tally import Mu

_MOST_BIT_COLUMNS = 48  # past this many values, one pass over the cells is quicker


class Outcomes:
    """The values of one attribute, and the data that have each."""

    def __init__(self, examiner: Examiner, name: str) -> None:
        self.name = name
        evaluator = examiner.evaluator
        examiner.require(name)
        column = evaluator.table.columns.get(name)
        named = evaluator.background.values.get(name, {})
        self._digits = isinstance(column, YesNoColumn) and column.is_numeric
        self._codes: Array | None = None
        self.values: Sequence[Any]
        if column is None or column.unknowns == column.size:
            atoms = evaluator.background.atoms.get(name, [])
            if column is None and any(map(is_ordering, atoms)):
                raise Error(
                    f"{spell_name(name)} is no column, so it has no values to list", about=name
                )
            self.values = [False, True] if Predicate(name) in atoms else list(named.values())
        elif isinstance(column, YesNoColumn):
            self.values = [False, True]
        elif isinstance(column, TextColumn) and len(column.values) <= _MOST_BIT_COLUMNS:
            self.values = list(dict.fromkeys([*column.values, *map(value_text, named.values())]))
        else:
            self._codes, self.values = column.levels()
            self._own = len(self.values)
            if named and column.unknowns:  # K may settle a cell to a value that no row shows
                seen = set(map(identity, self.values))
                self.values = [*self.values, *[v for key, v in named.items() if key not in seen]]
            if len(self.values) <= _MOST_BIT_COLUMNS or "scene" in evaluator.table.roles:
                self._codes = None
        self._complete = column is not None and not column.unknowns
        self._tested = [
            index
            for index, value in enumerate(self.values if self._codes is None or named else ())
            if self._codes is None or identity(value) in named
        ]

    def _formula(self, index: int, time: int | None) -> Formula:
        equality = literal(self.name, "=", self.values[index])
        return equality if time is None else At(time, equality)

    def samples(self, time: int | None) -> list[Formula]:
        """Formulas that stand for the outcomes when the query is checked."""
        return [self._formula(index, time) for index in self._tested or range(len(self.values))[:1]]

    def text(self, index: int) -> str:
        value = self.values[index]
        return value_text(int(value) if self._digits else value)

    def count(self, query: Query, data: Bits, time: int | None) -> list[int]:
        space, table = query.space, query.space.table
        counts = [0] * len(self.values)
        if self._codes is not None:
            rows = bits.rows(data)
            cells = self._codes[space.ahead(rows, time)]
            counts[: self._own] = table.count_by(cells, rows, self._own + 1)[:-1]
        for index in self._tested:
            counts[index] = table.count(data, space.where(self._formula(index, time)))
        return [*counts, table.count(data) - sum(counts)]

    def of(self, query: Query, data: Array, time: int | None) -> Array:
        """The index of each datum's value, or -1 where it is unknown."""
        found = np.full(len(data), -1)
        if self._codes is not None:
            cells = self._codes[query.space.ahead(data, time)].astype(np.intp)
            found = np.where(cells < self._own, cells, found)
        for index in self._tested:
            found[bits.at(query.space.where(self._formula(index, time)), data)] = index
        return found

    def known(self, query: Query, time: int | None) -> Bits:
        """The data whose value is known."""
        space = query.space
        if self._complete:
            return space.data
        if self._codes is None:
            return reduce(or_, map(space.where, self.samples(time)), space.table.nothing)
        data = bits.rows(space.data)
        return bits.of(data[self.of(query, data, time) >= 0], space.table.size)


@dataclass(frozen=True, repr=False, eq=False)
class Distribution(Inference):
    query = "distribution"
    fields = ("values", "exact", "missed", "skipped", "rows", "unseen")

    outcomes: Outcomes
    time: int | None

    @cached_property
    def exact(self) -> dict[str, Any]:
        """Each value that has weight, as text, with its exact share. Empty where undefined."""
        shares = self.tally.shares(self.asked.mu) or []
        return {
            self.outcomes.text(index): share for index, share in enumerate(shares) if share != 0
        }

    @property
    def values(self) -> dict[str, float | None]:
        return {k: float(v) if isinstance(v, Fraction) else None for k, v in self.exact.items()}

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return super().to_dict(exact={key: exact_text(share) for key, share in self.exact.items()})

    @property
    def subject(self) -> str:
        return spell_name(self.outcomes.name) + ("" if self.time is None else f"@{self.time}")

    def _known(self) -> Bits:
        return self.outcomes.known(self.asked, self.time)

    def _outcome(self, datum: int) -> str:
        (index,) = self.outcomes.of(self.asked, np.array([datum]), self.time)
        return self.outcomes.text(int(index))


def distribution(
    examiner: Examiner, name: str, time: int | None, given: Sequence[Formula], mu: Mu
) -> Distribution:
    if time is None and any(formula.traits & TIMED for formula in given):
        hint = f"mark it too, as in: distribution {spell_name(name)}@2"
        raise Error(
            f"{spell_name(name)} has no time, though the evidence has", hint=hint, about=name
        )
    outcomes = Outcomes(examiner, name)
    query = prepare(examiner, outcomes.samples(time), given, mu, time)
    tally = query.tally(lambda data: outcomes.count(query, data, time))
    return Distribution(query, tally, outcomes, time)
