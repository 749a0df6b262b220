"""Sequential covering: grow bodies until they cover the positives, and no negative."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import and_, or_

import numpy as np

from abslogic.induction.literals import Literals
from abslogic.induction.obstacles import Obstacles
from abslogic.induction.subsumption import Clashes, clashes
from abslogic.table import bits
from abslogic.table.bits import Array, Bits

Body = list[int]
_AFRESH = 30  # a body is grown afresh from where this many like the last would cover what is left
_REMEMBERED_BYTES = 64 * 2**20


class Covering:
    """Grows bodies by FOIL's information gain, over a pool of literals."""

    def __init__(self, pool: Literals, negatives: Bits, obstacles: Obstacles | None = None) -> None:
        self.pool = pool
        self.negatives = negatives
        self.hopeless = Clashes.of(pool.evaluator.table)  # positives that a negative entails
        self._obstacles = obstacles
        self._avoided: Array | None = None
        self._table = pool.evaluator.table
        self._examined = self._uncoverable = self._table.nothing
        self._sharpened_at: dict[frozenset[int], int] = {}
        # Bodies share their first literals, and the negatives under those never change.
        self._negatives_under: dict[frozenset[int], Array] = {}

    def avoid_only(self, obstacles: Array) -> None:
        """Say, by a mask, which obstacles must not entail a body. By default none may."""
        self._avoided = obstacles

    def _entailed_by_obstacles(self) -> Array:
        """For each obstacle that counts, the literals that it entails."""
        if self._obstacles is None:
            return np.zeros((0, len(self.pool.literals)), bool)
        matrix = self._obstacles.matrix
        return matrix if self._avoided is None else matrix[self._avoided]

    def bodies(self, positives: Bits, others: Bits | None = None) -> Iterator[Body]:
        """Yield bodies until every positive is covered that can be.

        A body that also covers `others` is preferred.
        """
        left, start = positives & ~self._uncoverable, list[int]()
        while bits.some(left):
            self.pool.evaluator.background.deadline.check()
            body, covered, negatives = self._grown(start, left, others)
            start = []
            if body is not None:
                short = self.shortened(body)
                gained = left & self.pool.rows(short)
                left = left & ~gained
                start = self._backtracked(body, left, bits.count(gained))
                yield short
            elif self.pool.separate(row := int(bits.rows(covered, 1)[0]), negatives):
                continue
            elif bits.some(negatives) and bits.some(left & ~self._examined):
                # Only at a true dead end is it worth asking which positives are lost.
                evaluator, ignored = self.pool.evaluator, self.pool.ignored
                clashing = clashes(evaluator, left & ~self._examined, self.negatives, ignored)
                self.hopeless = Clashes.of(self._table, [self.hopeless, clashing])
                self._examined, self._uncoverable = (
                    self._examined | left,
                    self._uncoverable | clashing.rows,
                )
                left = left & ~self._uncoverable
            else:
                given_up = self._table.only(row)  # an obstacle entails it
                if self._avoided is None:
                    self._uncoverable = self._uncoverable | given_up
                left = left & ~given_up

    def _backtracked(self, body: Body, left: Bits, gained: int) -> Body:
        """Choose the literals of a body with which the next one starts.

        Starting afresh gives the best bodies. But where each gains a tiny share of the positives, it
        makes nearly the same first choices again and again, so those stay, as in a decision tree.
        """
        for length, index in enumerate(body):
            is_few = bits.count(left) <= _AFRESH * gained
            if is_few or not bits.some(left := left & self.pool.column(index)):
                return body[:length]
        return []

    def _grown(
        self, start: Body, positives: Bits, others: Bits | None
    ) -> tuple[Body | None, Bits, Bits]:
        """A body that covers no negative, or None at a dead end; and the rows still under it."""
        body, under, obstacles = list(start), self.pool.rows(start), self._entailed_by_obstacles()
        positives, negatives = positives & under, self.negatives & under
        others = None if others is None else others & under
        obstacles = obstacles[obstacles[:, body].all(axis=1)]
        while len(obstacles) or bits.some(negatives):
            best = self._best(body, positives, others, negatives, obstacles)
            if best is not None and self._sharpened([*body, best], positives, negatives):
                obstacles = (wider := self._entailed_by_obstacles())[wider[:, body].all(axis=1)]
                best = self._best(body, positives, others, negatives, obstacles)
            if best is None:
                return None, positives, negatives
            self.pool.refuse_memorising(best)
            body.append(best)
            column = self.pool.column(best)
            positives, negatives = positives & column, negatives & column
            others = None if others is None else others & column
            obstacles = obstacles[obstacles[:, best]]
        return body, positives, negatives

    def _sharpened(self, body: Body, positives: Bits, negatives: Bits) -> bool:
        """Add finer thresholds near the last literal's, and say whether any was added.

        Many bodies begin alike, so one is tried again only once its positives have halved.
        """
        if not self.pool.is_coarse(body[-1]):
            return False
        key, size = frozenset(body), bits.count(positives)
        if 2 * size > self._sharpened_at.get(key, math.inf):
            return False
        self._sharpened_at[key] = size
        return self.pool.sharpen(body[-1], positives, negatives)

    def _best(
        self, body: Body, positives: Bits, others: Bits | None, negatives: Bits, obstacles: Array
    ) -> int | None:
        """Return the literal with the highest gain, or None if no literal helps."""
        kept, whole = self.pool.counts(positives)
        key = frozenset(body)
        admitted = self._negatives_under.get(key)
        if admitted is None or len(admitted) != len(kept) + 1:
            if len(self._negatives_under) * kept.nbytes > _REMEMBERED_BYTES:
                self._negatives_under.clear()
            admitted = self._negatives_under[key] = np.append(*self.pool.counts(negatives))
        admitted, against = admitted[:-1], admitted[-1] + len(obstacles)
        if len(obstacles):
            admitted = admitted + obstacles.sum(axis=0)
        (useful,) = np.nonzero((kept > 0) & (admitted < against))
        if not len(useful):
            return None
        if others is not None:
            more, all_others = self.pool.counts(others)
            share = whole / max(all_others, whole)  # together they weigh as much as the positives
            kept, whole = kept + share * more, whole + share * all_others
        return int(useful[foil_gain(kept[useful], admitted[useful], whole, against).argmax()])

    def shortened(self, body: Body) -> Body:
        """The body without the literals that exclude no negative or obstacle by themselves."""
        columns = [self.pool.column(index) for index in body]
        excluded = self.negatives & ~bits.meet(columns, self._table.everything)
        later = list(accumulate(columns[::-1], and_, initial=excluded))[::-1]
        kept: Body = []
        earlier = self._table.everything
        obstacles = self._entailed_by_obstacles()
        for position, index in enumerate(body):
            rest = [*kept, *body[position + 1 :]]
            if bits.some(earlier & later[position + 1]) or obstacles[:, rest].all(axis=1).any():
                kept.append(index)
                earlier = earlier & columns[position]
        return kept


def foil_gain(kept: Array, admitted: Array, positives: float, negatives: float) -> Array:
    """Return FOIL's gain for literals that keep so many positives and admit so many negatives."""
    return kept * np.log(kept / (kept + admitted) * ((positives + negatives) / (positives or 1)))  # type: ignore[no-any-return]


def irredundant(covers: Sequence[Bits]) -> list[int]:
    """Indices of some of the sets, largest first, with the same union and none to spare."""
    if not covers:
        return []
    order = sorted(range(len(covers)), key=lambda index: -bits.count(covers[index]))
    later = covers[0] ^ covers[0]
    earlier = list(accumulate((covers[index] for index in order), or_, initial=later))
    kept = []
    for position, index in reversed(list(enumerate(order))):
        if bits.some(covers[index] & ~(earlier[position] | later)):
            kept.append(index)
            later = later | covers[index]
    return kept[::-1]
