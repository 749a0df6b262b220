"""The training rows, rearranged so that the 64 rows of a word share a class and a weight.

Costs and weights then add no work to a count, and a count of one class skips the others' words.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

import numpy as np

from abslogic.induction import body_search
from abslogic.induction.training import SAMPLE, TrainingSet
from abslogic.table import bits
from abslogic.table.bits import Array, Bits

_SMALL_CELLS = 2**20  # rows times literals
_STEPS_PER_DOUBLING, _DOUBLINGS = 4, 30  # weights within one step are searched at their mean


class SearchRows:
    """The rows that have a class, under the literals of `matrix[word, literal]`.

    Attributes:
        matrix: The literals, on the rearranged rows.
        halves: That matrix with one column for a literal and its opposite; and for each literal,
            its column and whether it is the opposite.
        classes: Each class's rows.
        everything: The rows of all classes.
        weights: For each word, what each of its rows adds to a rule's counts.
        copies: For each word, how many rows each of its own stands for.
        stakes: For each word, what it costs to get one such row wrong.
        scales: The product of those two.
        is_small: Whether the rows are few enough to be searched many times over.
    """

    def __init__(self, training: TrainingSet, matrix: Array, costs: Array) -> None:
        rows, weights = np.flatnonzero(training.labels >= 0), training.weights
        sizes = np.bincount(training.labels[rows], weights[rows], len(costs))
        undrawn = _undrawn(training, sizes)
        if training.has_repeats and sizes.sum() <= SAMPLE:
            rows, weights = np.repeat(rows, weights[rows].astype(int)), np.ones(len(weights))
        self.is_small = len(rows) * matrix.shape[1] < _SMALL_CELLS
        if self.is_small:  # so that the folds do not depend on the order of the rows
            rows = rows[np.argsort(_fingerprints(matrix)[rows], kind="stable")]

        labels, weights = training.labels[rows], weights[rows]
        keys = labels * (_STEPS_PER_DOUBLING * _DOUBLINGS + 1) + _steps(weights)
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        counts = np.diff(starts, append=len(rows))
        words = (counts + 63) // 64
        places = np.arange(len(rows)) + np.repeat(64 * (words.cumsum() - words) - starts, counts)
        self._rows, self._places = rows[order], places
        self.matrix = self._moved(matrix)
        self.everything = bits.of(places, 64 * len(self.matrix))
        self.halves = _halved(self.matrix, self.everything)
        self._labels = np.repeat(labels[order[starts]], words)
        self.classes = self.everything * (self._labels == np.arange(len(costs))[:, None])

        means = np.repeat(np.add.reduceat(weights[order], starts) / counts, words)
        self.copies = means if training.has_repeats else np.ones(len(means))
        self.weights = _rounded(undrawn[self._labels] * means)
        self.stakes = _rounded(costs[self._labels] * self.weights / self.copies)
        self.scales = self.copies * self.stakes

    def _moved(self, matrix: Array) -> Array:
        words = int(self._places[-1]) // 64 + 1
        moved: Array = body_search.gather(
            np.ascontiguousarray(matrix), self._rows, self._places, words
        )
        return moved

    def moved(self, sets: Sequence[Bits]) -> list[Bits]:
        """Rearrange sets of the sample's rows."""
        return list(self._moved(np.array(sets).T).T.copy()) if sets else []

    def without(self, held: Bits) -> SearchRows:
        part = copy(self)
        part.everything, part.classes = self.everything & ~held, self.classes & ~held
        return part

    def weigh(self, rows: Bits) -> float:
        """Return what it costs to get these rows wrong."""
        return body_search.weigh(rows, self.everything, self.scales)  # type: ignore[no-any-return]

    def counts(self, rows: Bits) -> Array:
        """Count the rows in each word, whatever their stakes."""
        return np.bitwise_count(rows & self.everything) * self.copies

    def class_shares(self) -> Array:
        """For each word, its share of the rows if every class had as many."""
        counts = self.counts(self.everything)
        shares: Array = counts / np.bincount(self._labels, counts)[self._labels].clip(1)
        shares /= shares.sum()
        return shares


def _halved(matrix: Array, everything: Bits) -> tuple[Array, Array, Array]:
    is_opposite = (matrix[0] & np.uint64(1)).astype(bool)  # so that each is false of the first row
    plain = matrix.T.copy()
    plain[is_opposite] ^= everything
    index: dict[bytes, int] = {}
    columns = np.array([index.setdefault(column.tobytes(), len(index)) for column in plain])
    return plain[np.unique(columns, return_index=True)[1]].T.copy(), columns, is_opposite


def _undrawn(training: TrainingSet, sizes: Array) -> Array:
    """Return how many rows each sampled one stands for, by class. Rare ones are drawn more often."""
    if training.sample.table.size == training.tasks[0].table.size:
        return np.ones(len(sizes))
    undrawn: Array = training.sizes / np.where(sizes > 0, sizes, 1)
    return undrawn


def _rounded(numbers: Array) -> Array:
    """Scale the largest to 1, and make equal those that differ only by rounding errors."""
    return (numbers / numbers.max()).clip(1e-30).astype(np.float32).astype(float)  # type: ignore[no-any-return]


def _steps(weights: Array) -> Array:
    if weights.min() == weights.max():
        return np.zeros(len(weights), int)
    doublings = -np.log2((weights / weights.max()).clip(2.0**-_DOUBLINGS))
    return np.rint(doublings * _STEPS_PER_DOUBLING).astype(int)  # type: ignore[no-any-return]


def _fingerprints(matrix: Array) -> Array:
    """Give each row a number that depends only on which literals are true of it."""
    salts = np.random.default_rng(0).integers(2**31, size=matrix.shape[1])
    cells = np.unpackbits(matrix.T.copy().view(np.uint8), axis=1, bitorder="little")
    return np.einsum("l,lr->r", salts, cells)  # type: ignore[no-any-return]
