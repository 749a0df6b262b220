"""A theory's verdict on every row of a table, worked out on bit columns."""

from __future__ import annotations

from functools import cached_property, reduce
from operator import and_, invert, or_
from typing import Any, NamedTuple

import numpy as np

from abslogic.argumentation.framework import Framework
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.induction.decision import UNDECIDED, Algebra, DecisionOrder, Verdict
from abslogic.induction.metrics import Groups
from abslogic.induction.row_predictions import RowPredictions
from abslogic.induction.shares import shares
from abslogic.induction.theory import Theory
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.table import Table

_BLOCK_WORDS = 2**12  # whose rows, as bytes, fit in the processor's cache


class RowVerdicts(RowPredictions):
    """Gives each row one of the `verdicts`, whose position there is the row's code."""

    def __init__(
        self,
        theory: Theory,
        evaluator: Evaluator,
        background: BackgroundTheory,
        *,
        with_knowledge: bool = True,
    ) -> None:
        super().__init__(theory, evaluator, with_knowledge=with_knowledge)
        table, hidden, known, bodies = self.table, self._hidden, self._known, self._bodies
        # Finding the attacks among many rules takes long, and most theories never need them.
        order = DecisionOrder(
            theory, Framework(theory.rules, background) if self._clash() else None
        )
        refuted = table.nothing
        if order.denies:
            refuted = reduce(and_, (hidden.where(body, False) for body in bodies), table.everything)
        by_rules = [Verdict(value, "rule", index) for index, value in enumerate(theory.values)]
        otherwise = Verdict(False, "otherwise") if order.denies else order.last
        by_knowledge = [Verdict(value, "knowledge") for value in known]
        self.verdicts = list(dict.fromkeys([UNDECIDED, *by_knowledge, *by_rules, otherwise]))
        self._values = list(dict.fromkeys(verdict.value for verdict in self.verdicts))
        plan = _Plan(order, known, self.verdicts, self._values)
        self._decided = table.lazily(_decide, table, plan, self._settled, self.covered, refuted)

    def _clash(self) -> bool:
        """Whether rules that disagree cover one row."""
        if len(set(self.theory.values)) < 2:
            return False
        claimed: dict[Any, Bits] = {}
        for value, rows in zip(self.theory.values, self.covered):
            claimed[value] = claimed.get(value, self.table.nothing) | rows
        return bits.some(bits.overlap(claimed.values(), self.table.nothing)[1])

    @cached_property
    def by_value(self) -> dict[Any, Bits]:
        """The rows that get each value."""
        return {
            value: self.table.row_set(_having, self._decided, position)
            for position, value in enumerate(self._values)
            if value is not None
        }

    @cached_property
    def unjudged(self) -> Bits:
        """The rows that lack a cell for a rule with another value than they get, and K does not settle."""
        table, hidden = self.table, self._hidden
        rows = table.nothing
        for value, body, covered in zip(self.theory.values, self._bodies, self.covered):
            if hidden.links(body):
                judged = covered | hidden.where(body, False) | self.by_value[value]
                rows = rows | table.everything & ~judged
        return reduce(lambda left, settled: left & ~settled, self._settled, rows)

    def sizes(self) -> list[int]:
        """Count the rows that get each verdict, whatever their weights."""
        return self.table.total(np.add, _sizes, self._decided).tolist()  # type: ignore[no-any-return]

    def codes(self, most: int | None = None) -> Array:
        """Give the code of each row, or of the first `most`."""
        parts = self.table.map(_codes, self.table, self._decided, most)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)[:most]

    def grouped(self, actual: dict[Any, Bits]) -> Groups | None:
        counts = self.table.total(
            np.add, _crossed, self.table, self._decided, list(actual.values())
        )
        used = np.flatnonzero(counts.any(axis=0))
        by_class = [shares(self.theory, self.verdicts[code]) for code in used]
        given = [[row.get(value, 0.0) for value in actual] for row in by_class if row is not None]
        if len(given) < len(used):
            return None
        return Groups(np.reshape(given, (len(used), len(actual))), counts.T[used].astype(float))


class _Plan(NamedTuple):
    """What each part is told. `known` are the values that K may settle."""

    order: DecisionOrder
    known: list[Any]
    verdicts: list[Verdict]
    values: list[Any]


class _Decided(NamedTuple):
    """A bit column for each binary digit of the codes and for each value, and each code's count."""

    planes: Array
    by_value: Array
    sizes: Array


def _decide(
    table: Table, plan: _Plan, settled: list[Bits], covered: list[Bits], refuted: Bits
) -> _Decided:
    algebra = Algebra[Bits](
        lambda sets: reduce(and_, sets), lambda sets: reduce(or_, sets, table.nothing), invert
    )
    codes = {verdict: code for code, verdict in enumerate(plan.verdicts)}
    positions = {value: position for position, value in enumerate(plan.values)}
    left, rows = table.everything.copy(), table.nothing.copy()
    planes = np.zeros(((len(codes) - 1).bit_length(), len(left)), np.uint64)
    by_value = np.zeros((len(positions), len(left)), np.uint64)
    sizes = np.zeros(len(codes), np.int64)
    steps = plan.order.steps(algebra, zip(plan.known, settled), dict(enumerate(covered)), refuted)
    for condition, verdict in (*steps, (table.everything, plan.order.last)):
        np.bitwise_and(condition, left, out=rows)
        left ^= rows
        by_value[positions[verdict.value]] |= rows
        sizes[code := codes[verdict]] += bits.count(rows)
        for digit in range(code.bit_length()):
            if code >> digit & 1:
                planes[digit] |= rows
    return _Decided(planes, by_value, sizes)


def _having(decided: _Decided, position: int) -> Bits:
    return decided.by_value[position]  # type: ignore[no-any-return]


def _sizes(decided: _Decided) -> Array:
    return decided.sizes


def _codes(table: Table, decided: _Decided, most: int | None = None) -> Array:
    size = table.size if most is None else min(table.size, most)
    codes = np.zeros(size, np.min_scalar_type(-len(decided.sizes)))  # signed, as Arrow likes them
    for start in range(0, (size + 63) // 64, _BLOCK_WORDS):
        block = codes[64 * start : 64 * (start + _BLOCK_WORDS)]
        for plane in decided.planes[::-1]:
            block += block
            block += bits.unpack(plane[start : start + _BLOCK_WORDS], len(block)).view(np.int8)
    return codes


def _crossed(table: Table, decided: _Decided, sets: list[Bits]) -> Array:
    codes, size = _codes(table, decided), len(decided.sizes)
    counts = [table.count_by(codes[rows], rows, size) for rows in map(bits.rows, sets)]
    return np.array(counts, object).reshape(len(sets), size)
