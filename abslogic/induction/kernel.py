"""Compiled counting on bit columns, and the cutting of numeric columns.

`matrix[l]` is the bit column of literal l. Rows come as planes, `rows[k]` weighing `scales[k]`.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from abslogic.probability.compiling import compiled
from abslogic.probability.kernel import popcount


@compiled(inline="always")
def weigh(column: Any, positives: Any, negatives: Any, scales: Any) -> tuple[float, float]:
    """Return the weights of the positives and of the negatives in a bit column."""
    p = n = 0.0
    for plane in range(len(scales)):
        a = b = np.uint64(0)
        for word in range(len(column)):
            a += popcount(column[word] & positives[plane, word])
            b += popcount(column[word] & negatives[plane, word])
        p, n = p + scales[plane] * a, n + scales[plane] * b
    return p, n


@compiled()
def cover(matrix: Any, body: Any, skip: int) -> Any:
    """The rows under the body, without its literal at position `skip`."""
    rows = np.full(matrix.shape[1], ~np.uint64(0))
    for position in range(len(body)):
        if position != skip:
            column = matrix[body[position]]
            for word in range(len(rows)):
                rows[word] &= column[word]
    return rows


@compiled()
def within(planes: Any, rows: Any) -> Any:
    inside = planes.copy()
    for plane in range(len(planes)):
        for word in range(len(rows)):
            inside[plane, word] &= rows[word]
    return inside


@compiled()
def _entropy(counts: Any) -> float:
    total = whole = 0.0
    for count in counts:
        if count > 0:
            total, whole = total - count * np.log(count), whole + count
    return total + whole * np.log(whole) if whole else 0.0


@compiled()
def cuts(ranks: Any, labels: Any, size: int, classes: int, most: int, weights: Any = None) -> Any:
    """Cut a numeric column, each time where the entropy of the classes falls most."""
    below = np.zeros((size + 2, classes))
    for row in range(len(ranks)):
        below[ranks[row] + 1, labels[row]] += 1.0 if weights is None else weights[row]
    for rank in range(size):
        for label in range(classes):
            below[rank + 1, label] += below[rank, label]
    total = below[size].sum()
    spans, gains = np.zeros((most + 2, 3), np.int64), np.zeros(most + 2)
    spans[0, 1], count, changed = size, 1, 0
    left, right = np.zeros(classes), np.zeros(classes)
    while True:
        for span in (changed, count - 1):
            low, high = spans[span, 0], spans[span, 1]
            for label in range(classes):
                left[label] = below[high, label] - below[low, label]
            whole, gains[span], rows = _entropy(left), 0.0, left.sum()
            for middle in range(low + 1, high, (high - low) // 256 + 1):
                for label in range(classes):
                    left[label] = below[middle, label] - below[low, label]
                    right[label] = below[high, label] - below[middle, label]
                # Where nothing tells the classes apart, an even split still serves in a conjunction.
                share = left.sum() / rows if rows else 0.0
                gain = (
                    whole
                    - _entropy(left)
                    - _entropy(right)
                    + 12 * share * (1 - share) * (whole > 0)
                )
                # A thin slice between two cuts must gain what it takes to name both its ends.
                inner = min(share if low else np.inf, 1 - share if high < size else np.inf)
                if inner * rows < total / (4 * most) and gain < 2 * np.log(total):
                    continue
                if gain > gains[span]:
                    gains[span], spans[span, 2] = gain, middle
        changed = int(gains.argmax())
        if count > most or gains[changed] <= 0:
            return spans[1:count, 0] - 1
        spans[count, 0], spans[count, 1] = spans[changed, 2], spans[changed, 1]
        spans[changed, 1] = spans[changed, 2]
        count += 1
