"""The compiled loops of the search for subgroups. Rows come as planes, as in `kernel`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from abslogic.induction.kernel import cover, weigh, within
from abslogic.probability.compiling import compiled
from abslogic.probability.kernel import popcount


@compiled()
def surprise(p: float, n: float, positives: float, negatives: float) -> float:
    """Fisher's test: minus the log of the share of all shuffles that put `p` or more in a group.

    The group has `p` of the positives and `n` of the negatives. Counts need not be whole.
    """
    q, m = max(positives - p, 0.0), max(negatives - n, 0.0)
    if p * m <= q * n:
        return 0.0
    log = -math.lgamma(p + n + q + m + 1)
    for margin in p + n, q + m, p + q, n + m:
        log += math.lgamma(margin + 1)
    for cell in p, n, q, m:
        log -= math.lgamma(cell + 1)
    term = tail = 1.0
    while q > 0 and n > 0 and term > 1e-9 * tail:
        term *= q * n / ((p + 1) * (m + 1))
        p, n, q, m, tail = p + 1, n - 1, q - 1, m + 1, tail + term
    return max(-log - math.log(tail), 0.0)


@compiled()
def surprises(counts: Any, whole: Any, sides: Any) -> Any:
    """The `surprise` of each group, in the positives (side 0) or in the negatives (side 1)."""
    result = np.zeros(len(counts))
    for group in range(len(counts)):
        a, b = sides[group], 1 - sides[group]
        result[group] = surprise(counts[group, a], counts[group, b], whole[a], whole[b])
    return result


@compiled()
def tally(matrix: Any, bodies: Any, positives: Any, negatives: Any, scales: Any) -> Any:
    """Weigh the positives and the negatives under each body. A short body ends in -1s."""
    counts = np.zeros((len(bodies), 2))
    for index in range(len(bodies)):
        length = 0
        while length < bodies.shape[1] and bodies[index, length] >= 0:
            length += 1
        rows = matrix[bodies[index, 0]]
        if length > 1:
            rows = cover(matrix, bodies[index, :length], -1)
        counts[index, 0], counts[index, 1] = weigh(rows, positives, negatives, scales)
    return counts


@compiled(inline="always")
def _fit(p: float, n: float) -> float:
    """The log likelihood of some rows at their own rate."""
    return p * math.log(p / (p + n)) + n * math.log(n / (p + n)) if p > 0 and n > 0 else 0.0


@compiled()
def best_additions(matrix: Any, body: Any, costs: Any, planes: Any, whole: Any) -> Any:
    """For each side, the literal that best sets the body's rows apart for its cost, or -1.

    Also returns what each is worth: the log likelihood ratio of the longer body, less that cost.
    """
    positives, negatives, scales = planes
    rows = cover(matrix, body, -1)
    inside, against = within(positives, rows), within(negatives, rows)
    before = weigh(rows, inside, against, scales)
    best, worths, plain = np.full(2, -1), np.full(2, -np.inf), _fit(whole[0], whole[1])
    for literal in range(len(matrix)):
        p, n = weigh(matrix[literal], inside, against, scales)
        side = int(p * whole[1] < n * whole[0])
        moved = p * before[1] - n * before[0]
        if moved == 0 or (moved < 0) != side:
            continue
        worth = _fit(p, n) + _fit(whole[0] - p, whole[1] - n) - plain - costs[literal]
        if worth > worths[side]:
            best[side], worths[side] = literal, worth
    return best, worths


@compiled()
def pair_sizes(matrix: Any) -> Any:
    """How many rows each literal shares with each earlier one, and with itself."""
    sizes = np.zeros((len(matrix), len(matrix)), np.int32)
    for first in range(len(matrix)):
        for second in range(first + 1):
            size = np.uint64(0)
            for word in range(matrix.shape[1]):
                size += popcount(matrix[first, word] & matrix[second, word])
            sizes[first, second] = size
    return sizes


@compiled()
def best_margin(drawn: Any, sizes: Any, costs: Any, bars: Any, memo: Any) -> float:
    """The most by which a literal or a pair passes its bar, if the `drawn` rows are the positives.

    `drawn[word, literal]` has only those rows. `memo[size, p]` keeps each surprise, or is -1.
    """
    rows, positives, best = memo.shape[0] - 1, memo.shape[1] - 1, -np.inf
    shared = np.zeros(len(costs), np.uint64)
    for first in range(len(costs)):
        shared[: first + 1] = 0
        for word in range(len(drawn)):
            for second in range(first + 1):
                shared[second] += popcount(drawn[word, first] & drawn[word, second])
        for second in range(first + 1):
            size, p = sizes[first, second], np.int64(shared[second])
            if memo[size, p] < 0:
                a, b, c, d = float(p), float(size - p), float(positives), float(rows - positives)
                memo[size, p] = max(surprise(a, b, c, d), surprise(b, a, d, c))
            bar = bars[0] if second == first else bars[1] + costs[second]
            best = max(best, memo[size, p] - bar - costs[first])
    return best
