"""Greedy covering: bodies that together cover the positives, and no negative."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.induction.definitions import clashes
from abslogic.induction.literals import Literals

Body = list[int]
_BLOCK_CELLS = 2**16  # words times literals that stay in the processor's cache
_REMEMBERED_BYTES = 64 * 2**20
_WEIGHT_DIGITS = 12


class Covering:
    """Grows bodies by FOIL's information gain, over a pool of literals."""

    def __init__(self, pool: Literals, negatives: Bits) -> None:
        self.pool = pool
        self.negatives = negatives
        self._table = pool.evaluator.table
        # Bodies share their first literals, and the negatives under those never change.
        self._negatives_under: dict[frozenset[int], Array] = {}

    def cover(self, positives: Bits) -> tuple[list[Body], list[tuple[int, int]]]:
        """Bodies, and each positive that none can cover with a negative that entails it."""
        bodies: list[Body] = []
        hopeless: list[tuple[int, int]] | None = None
        left = positives
        while bits.some(left):
            self.pool.evaluator.background.clock.check()
            body = self.grow(left, refine=hopeless is not None)
            if body is None:  # only now is it worth asking which positives are lost
                hopeless = clashes(self.pool.evaluator, left, self.negatives)
                left = left & ~bits.of(
                    np.array([row for row, _ in hopeless], int), self._table.size
                )
            else:
                bodies.append(self.shortened(body))
                left = left & ~self.pool.rows(bodies[-1])
        return bodies, hopeless or []

    def grow(self, positives: Bits, *, refine: bool) -> Body | None:
        """A body that covers some of the positives and no negative. None at a dead end."""
        body: Body = []
        negatives = self.negatives
        while bits.some(negatives):
            best = self._best(body, positives, negatives)
            if best is None:
                if not refine:
                    return None
                if not self.pool.separate(int(bits.rows(positives, 1)[0]), negatives):
                    raise RuntimeError("a positive that no negative entails cannot be separated")
                continue
            body.append(best)
            column = self.pool.matrix[:, best]
            positives, negatives = positives & column, negatives & column
        return body

    def _best(self, body: Body, positives: Bits, negatives: Bits) -> int | None:
        kept, whole = self.counts(positives)
        key = frozenset(body)
        admitted = self._negatives_under.get(key)
        if admitted is None or len(admitted) != len(kept) + 1:
            if len(self._negatives_under) * kept.nbytes > _REMEMBERED_BYTES:
                self._negatives_under.clear()
            admitted = self._negatives_under[key] = np.append(*self.counts(negatives))
        admitted, against = admitted[:-1], admitted[-1]
        (useful,) = np.nonzero((kept > 0) & (admitted < against))
        if not len(useful):
            return None
        kept, admitted = kept[useful], admitted[useful]
        gain = kept * np.log(kept / (kept + admitted) * ((whole + against) / whole))
        return int(useful[gain.argmax()])

    def counts(self, rows: Bits) -> tuple[Array, float]:
        """How many of the rows each literal is true of, and how many they are.

        Weights steer the search only roughly, in up to `_WEIGHT_DIGITS` binary digits.
        """
        total, whole = np.zeros(len(self.pool.literals)), 0.0
        for scale, plane in self._planes(rows):
            total += scale * _popcounts(self.pool.matrix, plane)
            whole += scale * bits.count(plane)
        return total, whole

    def _planes(self, rows: Bits) -> list[tuple[float, Bits]]:
        weights = self._table.weights
        if weights is None:
            return [(1.0, rows)]
        planes = weights.planes
        top = [(2.0**digit, rows & plane) for digit, plane in enumerate(planes[-_WEIGHT_DIGITS:])]
        # With digits cut off, every row still counts for something.
        return top + [(0.5, rows)] * (len(planes) > _WEIGHT_DIGITS)

    def shortened(self, body: Body) -> Body:
        """The body without the literals that no negative needs."""
        columns = self.pool.matrix[:, body].T
        later = np.bitwise_and.accumulate([self.negatives, *columns[::-1]])[::-1]
        kept: Body = []
        earlier = self._table.everything
        for position, index in enumerate(body):
            if bits.some(earlier & later[position + 1]):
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
