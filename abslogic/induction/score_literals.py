"""The literals of a scorecard: the pool of `graded`, with round cuts and tests for empty cells."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from abslogic.errors import Error
from abslogic.formula import Formula, Missing, Not
from abslogic.formula.rewrite import attributes, conjuncts
from abslogic.formula.rules import Literal
from abslogic.formula.values import YES_NO, spell_name
from abslogic.induction.cuts import round_cuts
from abslogic.induction.literals import Literals
from abslogic.induction.smoothing import Terms
from abslogic.induction.task import described_by
from abslogic.induction.training import TrainingSet
from abslogic.table.bits import Array
from abslogic.table.columns import OrderedColumn

_BANDS = np.linspace(0.04, 0.96, 9)  # a column gets a round cut between each two of these shares
_SHARP_CUTS = 5


class _Pool(Literals):
    """Round cuts follow a steady trend. `sharp` ones, chosen by the classes, find an edge or a tail."""

    def __init__(self, training: TrainingSet) -> None:
        self.sharp: set[Literal] = set()
        cuts = training.cuts(_SHARP_CUTS)
        super().__init__(training.sample, cuts=cuts, limits=training.limits, rarest=2)

    def _offered(self, name: str) -> Iterator[Literal]:
        offered, column = list(super()._offered(name)), self._table.columns[name]
        if isinstance(column, OrderedColumn) and len(self._table.values(name)) > len(_BANDS):
            cuts = round_cuts(np.sort(column.data[column.is_known()]), _BANDS)
            even = [Literal(name, operator, cut) for cut in cuts for operator in ("<=", ">")]
            self.sharp.update(set(offered).difference(even))
            yield from even
        yield from offered


class ScoreLiterals:
    """The tests that a scored rule can make, with the rows of which each is `true` and `possible`.

    Attributes:
        signs: For each, the sign that the points of a rule with it must have, or 0.
        stands_alone: Whether it may be a whole body. `x <= 3` says no more than `x > 3` does.
        searched: How many of them the search may use. The rest are the rules to start from.
    """

    def __init__(self, training: TrainingSet) -> None:
        evaluator, limits = training.sample, training.limits
        self._evaluator, self._table = evaluator, evaluator.table
        self._directions = _directions(training)
        pool = _Pool(training)
        self._sharp = pool.sharp
        signs = list(map(self._sign, pool.literals))
        kept = [index for index, sign in enumerate(signs) if sign is not None]
        self._literals = [pool.literals[index] for index in kept]
        gaps = [
            Missing(n) for n in described_by(evaluator, limits.ignore) if self._table.is_open(n)
        ]
        self._others: list[Formula] = [*gaps, *map(Not, gaps)]
        self.searched = len(kept) + len(self._others)
        self._others += [rule.condition for rule in limits.start]
        self.true = np.vstack([pool.matrix.T[kept], *map(evaluator.where, self._others)])
        self.true = np.ascontiguousarray(self.true)
        self.possible = self._possible()
        self.signs = np.zeros(len(self.true), np.int64)
        self.signs[: len(kept)] = [sign for sign in signs if sign is not None]
        self.signs[self.searched :] = [self._given_sign(rule.condition) for rule in limits.start]
        self.stands_alone = np.ones(len(self.true), bool)
        self.stands_alone[: len(kept)] = [
            literal.operator != "!="
            and (literal.operator == "=" or _direction(literal) > 0)
            and literal.value is not False
            for literal in self._literals
        ]
        self.stands_alone[len(kept) + len(gaps) :] = False

    def test(self, index: int) -> Literal | Formula:
        literals = self._literals
        return literals[index] if index < len(literals) else self._others[index - len(literals)]

    def _possible(self) -> Array:
        """Find the rows of which each test is not false."""
        evaluator, table, possible = self._evaluator, self._table, self.true.copy()
        for index, literal in enumerate(self._literals):
            if literal.column in evaluator.background.names:
                possible[index] = ~evaluator.where(literal.formula, False)
            elif table.is_open(literal.column):
                possible[index] |= ~table.known(literal.column)
        for index, formula in enumerate(self._others, start=len(self._literals)):
            possible[index] = ~evaluator.where(formula, False)
        possible &= table.everything
        return possible

    def _sign(self, literal: Literal) -> int | None:
        """Give the sign that `rising` and `falling` demand, or None if the literal may not be used."""
        if not self._directions:
            return 0
        if literal.column in self._directions:
            return self._directions[literal.column] * _direction(literal) or None
        is_derived = not self._directions.keys().isdisjoint(
            self._evaluator.sources([literal.column])
        )
        return None if is_derived else 0

    def _given_sign(self, condition: Formula) -> int:
        signs = set()
        for part in conjuncts(condition):
            if literal := Literal.of(part):
                signs.add(self._sign(literal))
            elif not self._directions.keys().isdisjoint(self._evaluator.sources(attributes(part))):
                signs.add(0 if all(isinstance(a, Missing) for a in part.atoms()) else None)
        if None in signs or signs >= {1, -1}:
            raise Error(
                f"with rising or falling, no points fit the rule to start from: {condition}"
            )
        return sum(sign or 0 for sign in signs)

    def terms(self) -> Terms:
        """Put each column's cells into bins, at the tests that were not chosen by the classes."""
        bounds: dict[str, list[int]] = {}
        values: dict[str, list[int]] = {}
        for index, literal in enumerate(self._literals):
            if literal.operator in (">", ">=", "=") and literal not in self._sharp:
                (values if literal.operator == "=" else bounds).setdefault(
                    literal.column, []
                ).append(index)
        columns = values | bounds
        size = self._table.size
        codes = np.zeros((len(columns), size), np.uint16)
        for out, (name, indices) in zip(codes, columns.items()):
            true = _unpacked(self.true[indices], size)
            if name in bounds:
                judged = self.true[indices[0]] | ~self.possible[indices[0]]
                out[:] = (true.sum(axis=0, dtype=np.uint16) + 1) * _unpacked(judged, size)
            else:
                out[:] = (true * np.arange(1, len(true) + 1, dtype=np.uint16)[:, None]).max(axis=0)
        sizes = np.array([len(indices) + 1 + (n in bounds) for n, indices in columns.items()], int)
        return Terms(codes, sizes, np.array([name in bounds for name in columns], bool))


def _unpacked(rows: Array, size: int) -> Array:
    return np.unpackbits(rows.view(np.uint8), axis=-1, count=size, bitorder="little")


def _direction(literal: Literal) -> int:
    """1 if a higher cell can only make it true, -1 if only false, and otherwise 0."""
    if isinstance(literal.value, bool):
        return 1 if literal.value else -1
    return {">": 1, "<": -1}.get(literal.operator[0], 0)


def _directions(training: TrainingSet) -> dict[str, int]:
    limits, table = training.limits, training.sample.table
    directions = dict.fromkeys(limits.rising, 1) | dict.fromkeys(limits.falling, -1)
    for name in directions:
        if training.positive is None:
            raise Error(
                f"rising and falling need one score, and there are {len(training.heads)} classes",
                hint=f"learn one of them, as in: induce {training.heads[0]} scored",
                about=name,
            )
        column = table.require(name)
        if not (column.is_ordered or column.kind == YES_NO):
            raise Error(
                f"{spell_name(name)} is text, so the score cannot rise or fall with it",
                hint="rising and falling take numbers, dates and yes/no columns",
                about=name,
            )
    return directions
