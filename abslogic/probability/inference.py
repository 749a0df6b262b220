"""An answer that rests on a tally, and the data behind it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice, takewhile
from operator import add
from typing import Any, NamedTuple, Protocol

import numpy as np

from abslogic.answer import Answer
from abslogic.formula import FALSE, And, Comparison, Formula
from abslogic.formula.rewrite import attributes
from abslogic.logic.knowledge import premises_of
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import minimal_reason
from abslogic.probability.intervals import wilson
from abslogic.probability.query import Query
from abslogic.probability.shares import Group
from abslogic.probability.tally import Mu, Tally, is_sharp
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.table import Row


class Reader(Protocol):
    """Reads the outcomes of data."""

    def known(self, query: Query) -> Bits: ...

    def outcomes(self, query: Query, data: Array) -> Array: ...


@dataclass(frozen=True)
class Datum:
    """One row, scene or stretch of time that an answer rests on.

    Attributes:
        rows: Its rows.
        weight: How many data it counts as.
        share: Its part of the posterior.
        outcome: Whether the formula is true of it, or the value that it has.
        misses: The evidence that is not true of it.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> datum = engine.prob("wet", given=["rain"]).posterior()[0]
        >>> datum.share, datum.outcome
        (Fraction(1, 3), True)
    """

    rows: tuple[Row, ...]
    weight: int | float
    share: Fraction
    outcome: str | bool
    misses: tuple[Formula, ...]

    def to_dict(self) -> dict[str, object]:
        share = float(self.share)
        return {"rows": self.rows, "share": share, "outcome": self.outcome, "misses": self.misses}


@dataclass(frozen=True, repr=False, eq=False)
class Inference(Answer):
    """What the answers to `prob`, `distribution` and `path` share.

    Each rests on a tally: the data, counted by outcome and by how much of the evidence they miss.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> answer = engine.prob("wet", given=["rain"])
        >>> answer.rows, answer.missed, answer.skipped
        (3, 0, 0)
    """

    views = "probability"
    asked: Query
    tally: Tally
    reader: Reader

    @property
    def missed(self) -> int | None:
        """The least evidence that any datum misses."""
        return self.tally.missed

    @cached_property
    def rows(self) -> int | float:
        """How many data the answer rests on."""
        levels = self.tally.levels(self.asked.mu)
        return self.asked.space.table.amount(sum(sum(self.tally.counts[v][:-1]) for v in levels))

    @property
    def skipped(self) -> int | float:
        """How many data were left out because their outcome is unknown, and would have counted."""
        return self.asked.space.table.amount(self.tally.unknown(self.asked.mu))

    @cached_property
    def size(self) -> int:
        """How many data the answer rests on, whatever their weights."""
        space, levels = self.asked.space, set(self.tally.levels(self.asked.mu))
        if "weight" not in space.table.roles or not levels:
            return int(self.rows)
        with space.evaluator.background.deadline:
            return self.asked.total(add, _size, self.reader, levels)

    @cached_property
    def contradiction(self) -> list[str]:
        """A least set of the evidence, and of K's formulas, that no datum could ever satisfy."""
        if self.missed == 0:
            return []
        background = self.asked.space.evaluator.background
        with background.deadline as deadline:
            parts = {self.asked.space.untimed(part): part for part in self.asked.evidence}
            given = premises_of(parts, deadline)
            for known in [], background.premises:  # the evidence alone is the plainer cause
                reasoner = Reasoner(deadline, known)
                if not reasoner.possible(And(*parts)):
                    reason = minimal_reason(reasoner, given, FALSE, False)
                    return [str(parts[p.formula] if p in given else p) for p in reason]
        return []

    @property
    def unseen(self) -> tuple[Comparison, ...]:
        """Values in the query that no row has."""
        return self.asked.unseen

    @property
    def mus(self) -> dict[str, float] | None:
        """With `mu auto`, the mu of each column or formula in the evidence."""
        return self.tally.weighing and self.tally.weighing.mus

    def to_dict(self, **given: Any) -> dict[str, Any]:
        fields = super().to_dict(**given)
        return fields | {"mus": self.mus} if self.mus else fields

    @property
    def _numeric_mu(self) -> Mu:
        return "limit" if self.asked.mu == "symbolic" else self.asked.mu

    def _counts(self, part: int) -> tuple[int, int] | None:
        """Pair a count with that of all the data, if every datum counts a whole number of times."""
        is_counted = is_sharp(self.asked.mu) and isinstance(self.rows, int)
        return (part, int(self.rows)) if is_counted else None

    def _interval(self, counts: tuple[int, int] | None) -> tuple[float, float] | None:
        return None if counts is None or self.asked.space.overlaps else wilson(*counts)

    @cached_property
    def _levels(self) -> list[Sequence[int]]:
        return [self.tally.counts[v] for v in self.tally.levels(self.asked.mu)]

    def _group(self, values: dict[str, Any], share: Any, outcomes: Sequence[int]) -> Group:
        """Describe the share of some of the tally's outcomes together."""
        weight = sum(sum(map(level.__getitem__, outcomes)) for level in self._levels)
        counts, rows = self._counts(weight), self.asked.space.table.amount(weight)
        return Group(values, share, rows, self._interval(counts), counts)

    def _outcome_text(self, outcome: Any) -> str | bool:
        raise NotImplementedError

    def posterior(self, most: int | None = None) -> list[Datum]:
        """List the data that the answer rests on.

        Args:
            most: How many to list at most. By default all.

        Returns:
            The data, those that miss the least evidence first, or with `mu auto` the weightiest.

        Raises:
            OutOfTime: Finding them takes longer than the engine's time limit.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
            >>> [str(datum.rows[0]) for datum in engine.prob("wet", given=["rain"]).posterior(2)]
            ['row 1', 'row 2']
        """
        asked = self.asked
        space, table = asked.space, asked.space.table
        names = [name for f in (*asked.evidence, *asked.outcomes) for name in attributes(f)]
        columns = [*table.roles.values(), *space.evaluator.sources(names)]
        if not self.tally.levels(self._numeric_mu):
            return []
        with space.evaluator.background.deadline:
            supporting, shares = self._supporting(most)
            rows = iter(
                table.rows(
                    np.array([row for datum in supporting for row in datum.rows], int), columns
                )
            )
        return [
            Datum(
                tuple(islice(rows, len(datum.rows))),
                table.amount(datum.weight),
                share,
                self._outcome_text(datum.outcome),
                tuple(asked.evidence[index] for index in datum.missing),
            )
            for datum, share in zip(supporting, shares)
        ]

    def _supporting(self, most: int | None) -> tuple[list[_Support], list[Fraction]]:
        """Find the first data, and the share of each."""
        tally, mu = self.tally, self._numeric_mu
        if weighing := tally.weighing:
            data, masses = weighing.data[weighing.is_known], weighing.weights[weighing.is_known]
            order, whole = np.argsort(-masses, kind="stable")[:most], int(masses.sum())
            shares = [Fraction(int(mass), whole) for mass in masses[order]]
            return _supports(self.asked, self.reader, data[order], self.asked.evidence), shares
        weights = tally.weights(mu)
        whole = sum(weight * sum(tally.counts[v][:-1]) for v, weight in weights.items())
        first = self.asked.total(add, _first_supporting, self.reader, set(weights), most)
        first = sorted(first)[:most]
        return first, [Fraction(weights[datum.misses] * datum.weight, whole) for datum in first]


class _Support(NamedTuple):
    """A `Datum` as one part of the table finds it: by row numbers and positions in the evidence."""

    misses: int
    rows: list[int]
    weight: int
    outcome: Any
    missing: list[int]


def _size(query: Query, reader: Reader, levels: Collection[int]) -> int:
    known, groups = reader.known(query), takewhile(lambda g: g[0] <= max(levels), query.groups())
    return sum(bits.count(data, known) for misses, data in groups if misses in levels)


def _first_supporting(
    query: Query, reader: Reader, levels: Collection[int], most: int | None
) -> list[_Support]:
    """Return the first data whose number of misses is among the `levels`."""
    known = reader.known(query)
    supporting: list[_Support] = []
    for misses, data in query.groups():
        if misses in levels:
            chosen = bits.rows(data & known, None if most is None else most - len(supporting))
            supporting += _supports(query, reader, chosen, query.evidence if misses else ())
        if len(supporting) == most or misses >= max(levels):
            break
    return supporting


def _supports(
    query: Query, reader: Reader, data: Array, evidence: Sequence[Formula]
) -> list[_Support]:
    """Describe some data, and which of this evidence each misses."""
    space, table, supports = query.space, query.space.table, []
    hits = [bits.at(space.where(piece), data) for piece in evidence]
    weights = [1] * len(data) if table.weights is None else table.weights.of(data).tolist()
    for at, outcome in enumerate(reader.outcomes(query, data).tolist()):
        rows = space.placed(space.members(int(data[at]))).tolist()
        missing = [index for index, hit in enumerate(hits) if not hit[at]]
        supports.append(_Support(len(missing), rows, weights[at], outcome, missing))
    return supports
