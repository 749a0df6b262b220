"""The literals of a scorecard: the pool of `graded`, with round cuts and tests for empty cells."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from abslogic.errors import Error
from abslogic.formula import Formula, Membership, Missing, Not, Value
from abslogic.formula.rewrite import attributes, conjuncts
from abslogic.formula.rules import Literal
from abslogic.formula.values import TEXT, YES_NO, spell_name
from abslogic.induction.cuts import round_cuts
from abslogic.induction.literals import Literals
from abslogic.induction.smoothing import Terms
from abslogic.induction.task import described_by
from abslogic.induction.training import TrainingSet
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Array
from abslogic.table.ordered import OrderedColumn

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
        complements: For each, an earlier one that is true of just the other rows, or -1.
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
        described = described_by(evaluator, limits.ignore)
        gaps = [Missing(name) for name in described if self._table.is_open(name)]
        orders = _declared_orders(evaluator)
        # Tests of single values cannot keep a direction, so a declared order is cut as numbers are.
        steps = [
            (name, orders[name], cut)
            for name in described
            if name in orders and name in self._directions
            for cut in range(1, len(orders[name]))
        ]
        upper = {_among(name, order[cut:]): self._directions[name] for name, order, cut in steps}
        lower = {_among(name, order[:cut]): -self._directions[name] for name, order, cut in steps}
        self._steps = upper | lower  # each such test, with the sign that its points must have
        # The column of each test in `upper`, by the test's index.
        self._stepped = {
            index: name for index, (name, _, _) in enumerate(steps, start=len(kept) + len(gaps))
        }
        self._others: list[Formula] = [*gaps, *upper, *map(Not, gaps), *lower]
        self.searched = len(kept) + len(self._others)
        self._others += [rule.condition for rule in limits.start]
        self.true = np.vstack([pool.matrix.T[kept], *map(evaluator.where, self._others)])
        self.true = np.ascontiguousarray(self.true)
        self.possible = self._possible()
        self.complements = _complements(self.true, self._table.everything)
        self.signs = np.zeros(len(self.true), np.int64)
        self.signs[: len(kept)] = [sign for sign in signs if sign is not None]
        if self._directions:
            self.signs[len(kept) :] = list(map(self._given_sign, self._others))
        self.stands_alone = np.ones(len(self.true), bool)
        self.stands_alone[: len(kept)] = [
            literal.operator != "!="
            and (literal.operator == "=" or _direction(literal) > 0)
            and literal.value is not False
            for literal in self._literals
        ]
        self.stands_alone[len(kept) + len(gaps) + len(upper) :] = False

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
        signs = set[int | None]()
        for part in conjuncts(condition):
            if part in self._steps:
                signs.add(self._steps[part])
            elif literal := Literal.of(part):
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
        for index, name in self._stepped.items():
            bounds.setdefault(name, []).append(index)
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


def _complements(true: Array, everything: Array) -> Array:
    firsts: dict[bytes, int] = {}
    complements = []
    for index, (rows, others) in enumerate(zip(true, true ^ everything)):
        complements.append(firsts.get(others.tobytes(), -1))
        firsts.setdefault(rows.tobytes(), index)
    return np.array(complements, np.int64)


def _unpacked(rows: Array, size: int) -> Array:
    return np.unpackbits(rows.view(np.uint8), axis=-1, count=size, bitorder="little")


def _direction(literal: Literal) -> int:
    """1 if a higher cell can only make it true, -1 if only false, and otherwise 0."""
    if isinstance(literal.value, bool):
        return 1 if literal.value else -1
    return {">": 1, "<": -1}.get(literal.operator[0], 0)


def _declared_orders(evaluator: Evaluator) -> dict[str, Sequence[Value]]:
    """Give the values, from low to high, of each text that is declared with an order."""
    declarations = filter(None, (premise.declaration for premise in evaluator.background.premises))
    return {
        name: domain.values
        for name, domain in declarations
        if domain.is_ordered and domain.kind == TEXT
    }


def _among(name: str, values: Sequence[Value]) -> Formula:
    return (
        Membership(name, tuple(values)) if len(values) > 1 else Literal(name, "=", *values).formula
    )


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
        has_order = column.is_ordered or name in _declared_orders(training.sample)
        if not (has_order or column.kind == YES_NO):
            raise Error(
                f"{spell_name(name)} is text, so the score cannot rise or fall with it",
                hint=f"give its values an order, as in: declare {spell_name(name)}: {{low < high}}",
                about=name,
            )
    return directions
