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
from abslogic.data.columns import YesNoColumn
from abslogic.data.questions import Examiner
from abslogic.errors import Error
from abslogic.formula import At, Formula, Predicate
from abslogic.formula.rewrite import literal
from abslogic.formula.values import identity, spell_name, value_text
from abslogic.logic.vocabulary import is_ordering
from abslogic.probability.probability import exact_text
from abslogic.probability.query import Inference, Query, prepare
from abslogic.probability.tally import Mu

_MOST_BIT_COLUMNS = 48  # past this many values, one pass over the cells is quicker


class Outcomes:
    """The values of one attribute at one time, and the data that have each."""

    def __init__(self, examiner: Examiner, name: str, time: int | None) -> None:
        self.name, self.time = name, time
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
        else:
            self._codes, self.values = column.levels()
            self._own = len(self.values)
            if named and column.unknowns:  # K may settle a cell to a value that no row shows
                seen = set(map(identity, self.values))
                self.values = [*self.values, *[v for key, v in named.items() if key not in seen]]
            if len(self.values) <= _MOST_BIT_COLUMNS:
                self._codes = None
        self.tested = {
            index: self.formula(index)
            for index, value in enumerate(self.values if self._codes is None or named else ())
            if self._codes is None or identity(value) in named
        }

    def formula(self, index: int) -> Formula:
        equality = literal(self.name, "=", self.values[index])
        return equality if self.time is None else At(self.time, equality)

    def text(self, index: int) -> str:
        value = self.values[index]
        return value_text(int(value) if self._digits else value)

    def count(self, query: Query, data: Bits) -> list[int]:
        space, table = query.space, query.space.table
        counts = [0] * len(self.values)
        if self._codes is not None:
            rows = bits.rows(data)
            counts[: self._own] = table.count_by(self._cells(query, rows), rows, self._own + 1)[:-1]
        for index, formula in self.tested.items():
            counts[index] = table.count(data, space.where(formula))
        return [*counts, table.count(data) - sum(counts)]

    def _cells(self, query: Query, data: Array) -> Array:
        assert self._codes is not None
        return self._codes[query.space.ahead(data, self.time)]

    def of(self, query: Query, data: Array) -> Array:
        """The index of each datum's value, or -1 where it is unknown."""
        found = np.full(len(data), -1)
        if self._codes is not None:
            cells = self._cells(query, data)
            found = np.where(cells < self._own, cells, found)
        for index, formula in self.tested.items():
            found[bits.at(query.space.where(formula), data)] = index
        return found


@dataclass(frozen=True, repr=False, eq=False)
class Distribution(Inference):
    query = "distribution"
    fields = ("values", "exact", "missed", "skipped", "rows", "unseen")

    outcomes: Outcomes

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

    def _known(self) -> Bits:
        asked = self.asked
        if self.outcomes.tested and len(self.outcomes.tested) == len(self.outcomes.values):
            return reduce(or_, map(asked.space.where, self.outcomes.tested.values()))
        data = bits.rows(asked.space.data)
        return bits.of(data[self.outcomes.of(asked, data) >= 0], asked.space.table.size)

    def _outcome(self, datum: int) -> str:
        return self.outcomes.text(int(self.outcomes.of(self.asked, np.array([datum]))[0]))


def distribution(
    examiner: Examiner, name: str, time: int | None, given: Sequence[Formula], mu: Mu
) -> Distribution:
    outcomes = Outcomes(examiner, name, time)
    samples = [*outcomes.tested.values()] or ([outcomes.formula(0)] if outcomes.values else [])
    query = prepare(examiner, samples, given, mu)
    return Distribution(query, query.tally(lambda data: outcomes.count(query, data)), outcomes)
