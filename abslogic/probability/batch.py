"""`distribution` for many cases at once, each giving a value for some of the same columns."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from abslogic.deadline import Deadline
from abslogic.table.bits import PROCESSORS, Array
lazy from abslogic.probability import kernel
lazy from abslogic.probability.kernel import BLOCK

UNKNOWN, UNSEEN = -1, -2  # codes beside a column's own, which count from 0

_WIDEST = 32  # a column with more values is compared by its codes, not with a bit for each
_WORK_PER_CALL = 2**27  # row words; short calls keep the threads even, and Ctrl-C prompt
_SMALLEST_WEIGHT = 1e-290


class Weighing(NamedTuple):
    totals: Array  # for each case and outcome, its weight up to a factor of the case's own
    missed: Array  # for each case, the least evidence that a row misses


class Memory:
    """A table's cells, packed as bits so that the kernel can take Hamming distances to cases.

    `codes` has a row for each datum, and in it the index of each cell's value, or `UNKNOWN`. Rows are
    sorted by their number of set bits, which lets the kernel skip those far from a case.
    """

    def __init__(self, codes: Array, weights: Array) -> None:

        levels = codes.max(axis=0, initial=0).astype(np.intp) + 1
        # Two values and no unknown cell need just one bit. Other columns get a bit for each value.
        plain = (levels <= 2) & (codes.min(axis=0, initial=0) >= 0)
        self._wide = np.flatnonzero(levels > _WIDEST)
        widths = np.where(plain, 1, levels * (levels <= _WIDEST))
        self._column = np.repeat(np.arange(len(levels)), widths)
        self._plain = plain[self._column]
        offsets = np.arange(len(self._column)) - np.repeat(widths.cumsum() - widths, widths)
        self._value = (offsets + self._plain).astype(codes.dtype)
        self._levels = np.where(plain, 2, levels)
        self._all_plain = bool(plain.all())

        words = self._packed(self._spread(codes) == self._value)
        ones = _ones(words)
        self.order = np.argsort(ones, kind="stable")
        self._position = np.argsort(self.order)
        padded = np.pad(self.order, (0, -len(codes) % BLOCK), "edge").reshape(-1, BLOCK)
        self._words = np.ascontiguousarray(words[padded].transpose(0, 2, 1))
        wide = codes[:, self._wide].astype(np.int32)
        self._codes = np.ascontiguousarray(wide[padded].transpose(0, 2, 1))
        self._fewest, self._most = ones[padded[:, 0]], ones[padded[:, -1]]
        self._weights = weights[self.order].astype(np.float64)

    def _spread(self, codes: Array) -> Array:
        """Repeat each column's codes once for each bit that the column has."""
        return codes if self._all_plain else codes[:, self._column]

    @staticmethod
    def _packed(flags: Array) -> Array:
        octets = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
        octets[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
        return octets.view(np.uint64)

    def _cases(self, codes: Array) -> tuple[Array, Array, Array, Array]:
        """Pack cases as bits, masks and codes of wide columns. Last, count the values no row has."""
        unseen = np.zeros(len(codes), np.int64)
        if codes.min(initial=0) == UNSEEN or (codes.max(axis=0, initial=0) >= self._levels).any():
            strange = (codes == UNSEEN) | (codes >= self._levels)
            codes, unseen = np.where(strange, UNKNOWN, codes), strange.sum(axis=1)
        spread = self._spread(codes)
        flags = spread == self._value
        mask = spread >= 0 if self._all_plain else np.where(self._plain, spread >= 0, flags)
        wanted = np.ascontiguousarray(codes[:, self._wide], np.int32)
        return self._packed(flags), self._packed(mask), wanted, unseen

    def misses(self, case: Array) -> Array:
        """For each row, how many of one case's known cells it does not have."""
        bits, masks, wanted, unseen = self._cases(case[None])
        counts: Array = kernel.misses(self._words, self._codes, bits[0], masks[0], wanted[0])
        return counts[self._position] + unseen

    def arranged(self, outcomes: Array) -> Array:
        """Each row's outcomes (one or more), in the form that `weigh` takes."""
        return np.ascontiguousarray(outcomes.reshape(len(outcomes), -1)[self.order].T, np.int32)

    def weigh(self, codes: Array, outcomes: Array, size: int, mu: float) -> Weighing:
        """Sum the rows' weights by outcome, for each case. `mu` 1 stands for the limit."""
        bits, masks, wanted, unseen = self._cases(codes)
        low = _ones(bits)
        high = low + len(self._column) - _ones(masks)
        order = np.argsort(low, kind="stable")
        cases = [part[order] for part in (bits, masks, wanted, low, high)]
        rows = self._words, self._codes, self._fewest, self._most, outcomes, self._weights
        totals, least = np.zeros((len(codes), size)), np.zeros(len(codes), np.int64)
        steps = decay(mu, len(self._levels))

        def work(chunk: slice) -> None:
            kernel.weigh(rows, tuple(c[chunk] for c in cases), steps, totals[chunk], least[chunk])

        cost = self._words.size + self._codes.size + outcomes.size * (mu < 1) * 8 + 1
        in_chunks(work, len(codes), cost)
        back = np.argsort(order)
        return Weighing(totals[back], least[back] + unseen)

    def tallies(self, codes: Array, outcomes: Array, held: Array, deadline: Deadline) -> Array:
        """For each held row, the weight of the others by misses, and by whether they share its outcome."""
        cases = [*self._cases(codes[held])[:3], self._position[held]]
        rows = self._words, self._codes, outcomes[self.order].astype(np.int32), self._weights
        counts = np.zeros((len(held), len(self._levels) + 1, 2))

        def work(chunk: slice) -> None:
            deadline.check()
            kernel.tallies(rows, tuple(c[chunk] for c in cases), counts[chunk])

        in_chunks(work, len(held), self._words.size + self._codes.size + 8 * len(outcomes))
        return counts


def in_chunks(work: Callable[[slice], None], cases: int, cost: int) -> None:
    step = max(32, _WORK_PER_CALL // cost // 32 * 32)
    if cases <= step:
        work(slice(None))
        return
    pool = ThreadPoolExecutor(PROCESSORS)
    try:
        list(pool.map(work, [slice(start, start + step) for start in range(0, cases, step)]))
    finally:
        pool.shutdown(cancel_futures=True)


def _ones(words: Array) -> Array:
    return np.bitwise_count(words).sum(axis=1, dtype=np.int64)


def decay(mu: float, evidence: int) -> Array:
    """Return a row's weight after 0, 1, 2, ... misses, until it is too small for a float; then 0."""
    ratio = (1 - mu) / mu
    reach = evidence if ratio else 0
    if 0 < ratio < 1:
        reach = min(reach, int(math.log(_SMALLEST_WEIGHT) / math.log(ratio)))
    return np.append(ratio ** np.arange(reach + 1), 0.0)
