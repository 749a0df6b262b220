"""A scorecard's points for every row of a table."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np

from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.induction.metrics import Groups
from abslogic.induction.row_predictions import RowPredictions
from abslogic.induction.scorecard import Scorecard
from abslogic.induction.theory import Theory
from abslogic.induction.verdicts import RowVerdicts
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.table import Table

_BLOCK_WORDS = 2**10  # whose rows' scores stay in the processor's cache


class RowScores(RowPredictions):
    """`covered` has the rows of which each rule is true, and `open` those that cannot judge it."""

    theory: Scorecard

    def __init__(
        self, theory: Scorecard, evaluator: Evaluator, *, with_knowledge: bool = True
    ) -> None:
        super().__init__(theory, evaluator, with_knowledge=with_knowledge)
        table, hidden = self.table, self._hidden
        self.open = [
            table.everything & ~(true | hidden.where(body, False))
            if hidden.links(body)
            else table.nothing
            for body, true in zip(self._bodies, self.covered)
        ]
        self.outcomes = list(dict.fromkeys([*theory.classes, *self._known]))
        self._scores = table.lazily(_scores, table, theory, self.covered, self.open)
        positions = [self.outcomes.index(value) for value in self._known]
        self._labels = table.lazily(_labels, theory, self._scores, positions, self._settled)

    @cached_property
    def settled(self) -> Bits:
        """The rows whose value K gives."""
        return reduce(or_, self._settled, self.table.nothing)

    @cached_property
    def by_value(self) -> dict[Any, Bits]:
        return {
            value: self.table.row_set(_having, self._labels, label)
            for label, value in enumerate(self.outcomes)
        }

    @cached_property
    def unjudged(self) -> Bits:
        """The rows in which some rule counts at its expected points."""
        rows: Bits = reduce(or_, self.open, self.table.nothing) & ~self.settled
        return rows

    def scores(self) -> Array:
        """Give each row's score for each class, in hundredths of a point."""
        return np.concatenate(self.table.map(np.asarray, self._scores))

    def labels(self) -> Array:
        """Give the position of each row's value among the `outcomes`."""
        return np.concatenate(self.table.map(np.asarray, self._labels))

    def probabilities(self) -> Array:
        """Give each row's probability of each of the `outcomes`."""
        return np.concatenate(self.table.map(_probabilities, *self._arguments))

    @property
    def _arguments(self) -> tuple[Any, ...]:
        return self._scores, self._labels, self.settled, len(self.outcomes)

    def grouped(self, actual: dict[Any, Bits]) -> Groups | None:
        parts = self.table.map(_grouped, self.table, list(actual.values()), *self._arguments)
        given, weights = map(np.concatenate, zip(*parts))
        padded = np.pad(given, [(0, 0), (0, 1)])  # for a value that the theory never gives
        columns = [self.outcomes.index(v) if v in self.outcomes else -1 for v in actual]
        return Groups(padded[:, columns], weights)

    def states(self) -> Array:
        """Give for each rule and row 0 if it is false, 1 if it is true and 2 if it is open."""
        return np.hstack(self.table.map(_states, self.table, self.covered, self.open))


def _scores(
    table: Table, theory: Scorecard, covered: Sequence[Bits], unjudged: Sequence[Bits]
) -> Array:
    terms = [
        (label, np.int32(cents), rows)
        for rule, label, *sets in zip(theory.rules, theory.labels, covered, unjudged)
        for cents, rows in zip(rule.cents, sets)
        if bits.some(rows)
    ]
    is_small = sum(abs(int(cents)) for _, cents, _ in terms) < 2**30
    scores = np.empty((len(theory.classes), table.size), np.int32 if is_small else np.int64)
    scores[:] = theory.start[:, None]
    for start in range(0, len(table.nothing), _BLOCK_WORDS):
        block = scores[:, 64 * start : 64 * (start + _BLOCK_WORDS)]
        for label, cents, rows in terms:
            block[label] += cents * bits.unpack(rows[start : start + _BLOCK_WORDS], block.shape[1])
    return scores.T


def _labels(theory: Scorecard, scores: Array, positions: list[int], settled: list[Bits]) -> Array:
    labels: Array = theory.choose(scores)
    for position, rows in zip(positions, settled):
        labels[bits.rows(rows)] = position
    return labels


def _having(labels: Array, label: int) -> Bits:
    return bits.pack(labels == label)


def _probabilities(scores: Array, labels: Array, settled: Bits, outcomes: int) -> Array:
    given = Scorecard.probabilities(scores)
    if bits.some(settled) or outcomes > scores.shape[1]:
        given, rows = np.pad(given, [(0, 0), (0, outcomes - scores.shape[1])]), bits.rows(settled)
        given[rows] = labels[rows, None] == np.arange(outcomes)
    return given


def _grouped(table: Table, actual: list[Bits], *arguments: Any) -> tuple[Array, Array]:
    """Merge the rows with the same probabilities, where two outcomes make those few."""
    given = _probabilities(*arguments)
    codes = np.arange(len(given))
    if given.shape[1] == 2:
        _, firsts, codes = np.unique(given[:, 0], return_index=True, return_inverse=True)
        given = given[firsts]
    weights = [table.count_by(codes[rows], rows, len(given)) for rows in map(bits.rows, actual)]
    return given, np.array(weights, float).reshape(len(actual), len(given)).T


def _states(table: Table, covered: Sequence[Bits], unjudged: Sequence[Bits]) -> Array:
    states = np.zeros((len(covered), table.size), np.int8)
    for out, true, unknown in zip(states, covered, unjudged):
        out += bits.unpack(true, table.size)
        out[bits.rows(unknown)] = 2
    return states


def predict_rows(
    theory: Theory,
    evaluator: Evaluator,
    background: BackgroundTheory,
    *,
    with_knowledge: bool = True,
) -> RowScores | RowVerdicts:
    """Apply a theory of either kind to every row."""
    if isinstance(theory, Scorecard):
        return RowScores(theory, evaluator, with_knowledge=with_knowledge)
    return RowVerdicts(theory, evaluator, background, with_knowledge=with_knowledge)
