"""Greedy covering: bodies that together cover the positives, and no negative."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.induction.definitions import clashes
from abslogic.induction.literals import Literals
from abslogic.induction.obstacles import Obstacles

Body = list[int]
_BLOCK_CELLS = 2**16  # words times literals that stay in the processor's cache
_REMEMBERED_BYTES = 64 * 2**20


class Covering:
    """Grows bodies by FOIL's information gain, over a pool of literals."""

    def __init__(self, pool: Literals, negatives: Bits, obstacles: Obstacles | None = None) -> None:
        self.pool = pool
        self.negatives = negatives
        self.hopeless: list[tuple[int, int]] = []  # positives, each with a negative that entails it
        self._obstacles = obstacles
        self._heeded: Array | None = None
        self._table = pool.evaluator.table
        self._examined = self._lost = self._table.nothing
        # Bodies share their first literals, and the negatives under those never change.
        self._negatives_under: dict[frozenset[int], Array] = {}

    def heed(self, obstacles: Array) -> None:
        """Say which of the obstacles count. By default all do."""
        self._heeded = obstacles

    def _in_the_way(self) -> Array:
        """For each obstacle that counts, the literals that it entails."""
        if self._obstacles is None:
            return np.zeros((0, len(self.pool.literals)), bool)
        matrix = self._obstacles.matrix
        return matrix if self._heeded is None else matrix[self._heeded]

    def bodies(self, positives: Bits, others: Bits | None = None) -> Iterator[Body]:
        """Bodies, until every positive is covered that can be. It helps to cover `others` too."""
        left = positives & ~self._lost
        while bits.some(left):
            self.pool.evaluator.background.clock.check()
            body, covered, negatives = self._grown(left, others)
            if body is not None:
                body = self.shortened(body)
                left = left & ~self.pool.rows(body)
                yield body
            elif bits.some(negatives) and bits.some(left & ~self._examined):
                # Only at a dead end is it worth asking which positives are lost.
                pairs = clashes(
                    self.pool.evaluator, left & ~self._examined, self.negatives, self.pool.ignored
                )
                self.hopeless += pairs
                self._examined = self._examined | left
                self._lost = self._lost | bits.of(
                    np.array([p for p, _ in pairs], int), self._table.size
                )
                left = left & ~self._lost
            elif not self.pool.separate(row := int(bits.rows(covered, 1)[0]), negatives):
                given_up = bits.of(np.array([row]), self._table.size)  # an obstacle entails it
                self._lost = self._lost | given_up if self._heeded is None else self._lost
                left = left & ~given_up

    def _grown(self, positives: Bits, others: Bits | None) -> tuple[Body | None, Bits, Bits]:
        """A body that covers no negative, or None at a dead end; and the rows still under it."""
        body: Body = []
        negatives, obstacles = self.negatives, self._in_the_way()
        while len(obstacles) or bits.some(negatives):
            best = self._best(body, positives, others, negatives, obstacles)
            if best is None:
                return None, positives, negatives
            body.append(best)
            column = self.pool.matrix[:, best]
            positives, negatives = positives & column, negatives & column
            others = None if others is None else others & column
            obstacles = obstacles[obstacles[:, best]]
        return body, positives, negatives

    def _best(
        self, body: Body, positives: Bits, others: Bits | None, negatives: Bits, obstacles: Array
    ) -> int | None:
        kept, whole = self.counts(positives)
        key = frozenset(body)
        admitted = self._negatives_under.get(key)
        if admitted is None or len(admitted) != len(kept) + 1:
            if len(self._negatives_under) * kept.nbytes > _REMEMBERED_BYTES:
                self._negatives_under.clear()
            admitted = self._negatives_under[key] = np.append(*self.counts(negatives))
        admitted, against = admitted[:-1], admitted[-1] + len(obstacles)
        if len(obstacles):
            admitted = admitted + obstacles.sum(axis=0)
        (useful,) = np.nonzero((kept > 0) & (admitted < against))
        if not len(useful):
            return None
        if others is not None:
            more, all_others = self.counts(others)
            share = whole / max(all_others, whole)  # together they weigh as much as the positives
            kept, whole = kept + share * more, whole + share * all_others
        kept, admitted = kept[useful], admitted[useful]
        gain = kept * np.log(kept / (kept + admitted) * ((whole + against) / whole))
        return int(useful[gain.argmax()])

    def counts(self, rows: Bits) -> tuple[Array, float]:
        """How many of the rows each literal is true of, and how many they are."""
        total, whole = np.zeros(len(self.pool.literals)), 0.0
        for scale, weighted in self._table.rough_planes():
            plane = rows & weighted
            total += scale * _popcounts(self.pool.matrix, plane)
            whole += scale * bits.count(plane)
        return total, whole

    def shortened(self, body: Body) -> Body:
        """The body without the literals that exclude no negative or obstacle by themselves."""
        columns = self.pool.matrix[:, body].T
        later = np.bitwise_and.accumulate([self.negatives & ~self.pool.rows(body), *columns[::-1]])[
            ::-1
        ]
        kept: Body = []
        earlier = self._table.everything
        obstacles = self._in_the_way()
        for position, index in enumerate(body):
            rest = [*kept, *body[position + 1 :]]
            if bits.some(earlier & later[position + 1]) or obstacles[:, rest].all(axis=1).any():
                kept.append(index)
                earlier = earlier & columns[position]
        return kept


def _popcounts(matrix: Array, rows: Bits) -> Array:
    total = np.zeros(matrix.shape[1], np.int64)
    (words,) = np.nonzero(rows)
    step = min(max(_BLOCK_CELLS // max(matrix.shape[1], 1), 1), 1023)
    for start in range(0, len(words), step):
        chosen = words[start : start + step]
        block = matrix[chosen]
        block &= rows[chosen, None]
        total += np.add.reduce(np.bitwise_count(block), axis=0, dtype=np.uint16)
    return total


def irredundant(covers: Sequence[Bits]) -> list[int]:
    """Indices of some of the sets, largest first, with the same union and none to spare."""
    if not covers:
        return []
    order = sorted(range(len(covers)), key=lambda index: -bits.count(covers[index]))
    later = np.zeros_like(covers[0])
    earlier = np.bitwise_or.accumulate([later, *[covers[index] for index in order]])
    kept = []
    for position, index in reversed(list(enumerate(order))):
        if bits.some(covers[index] & ~(earlier[position] | later)):
            kept.append(index)
            later = later | covers[index]
    return kept[::-1]
