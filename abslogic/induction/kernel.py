"""The compiled search for one good body.

`matrix[l]` is the bit column of literal l. Rows come as planes, `rows[k]` weighing `scales[k]`.
A body is worth its positives, less `negative_cost` for each negative and `price` for each literal.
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
def worth(matrix: Any, body: Any, skip: int, problem: Any) -> float:
    positives, negatives, scales, negative_cost, price, _ = problem
    p, n = weigh(cover(matrix, body, skip), positives, negatives, scales)
    return p - negative_cost * n - price * (len(body) - (skip >= 0))  # type: ignore[no-any-return]


@compiled()
def within(planes: Any, rows: Any) -> Any:
    inside = planes.copy()
    for plane in range(len(planes)):
        for word in range(len(rows)):
            inside[plane, word] &= rows[word]
    return inside


@compiled()
def grow(matrix: Any, problem: Any, width: int) -> Any:
    """Run a beam search toward pure bodies, and return the best body that it meets."""
    positives, negatives, scales, negative_cost, price, longest = problem
    beam, following = np.zeros((width, longest), np.int64), np.zeros((width, longest), np.int64)
    size, best, best_worth = 1, np.zeros(0, np.int64), -np.inf
    everything = cover(matrix, best, -1)
    p, n = weigh(everything, positives, negatives, scales)
    base = (p + 0.5) / (p + n + 1)
    useful = np.ones(len(matrix), np.bool_)
    for depth in range(longest):
        scores, counts = np.full(width, -np.inf), np.zeros((width, 2))
        alive = np.zeros(len(matrix), np.bool_)
        for member in range(size):
            rows = cover(matrix, beam[member, :depth], -1)
            inside, against = within(positives, rows), within(negatives, rows)
            _, rest = weigh(everything, inside, against, scales)
            if width == 1:  # FOIL's gain, from the body so far
                p, n = weigh(everything, inside, against, scales)
                base = p / (p + n + 1e-9)
            for literal in range(len(matrix)):
                if not useful[literal]:
                    continue
                p, n = weigh(matrix[literal], inside, against, scales)
                ceiling = p - price * (depth + 1)
                if p == 0 or ceiling <= best_worth:
                    continue
                alive[literal] = True
                if n == rest:
                    continue
                if ceiling - negative_cost * n > best_worth:
                    best_worth, best = ceiling - negative_cost * n, beam[member, : depth + 1].copy()
                    best[depth] = literal
                if n == 0 or ceiling - price <= best_worth:
                    continue
                ratio, weakest = p / (p + n) / base, 0
                for place in range(width):
                    weakest = place if scores[place] < scores[weakest] else weakest
                if p * (ratio - 1) <= scores[weakest]:  # the logarithm is less still
                    continue
                score, repeated = p * np.log(ratio), False
                for place in range(width):
                    repeated |= counts[place, 0] == p and counts[place, 1] == n
                if score > scores[weakest] and not repeated:
                    scores[weakest], counts[weakest, 0], counts[weakest, 1] = score, p, n
                    for position in range(depth):
                        following[weakest, position] = beam[member, position]
                    following[weakest, depth] = literal
        size, useful = 0, alive
        for place in range(width):
            if scores[place] > -np.inf:
                for position in range(depth + 1):
                    beam[size, position] = following[place, position]
                size += 1
        if not size:
            break
    return best


@compiled()
def _with(body: Any, skip: int, literal: int) -> Any:
    """Return the body without position `skip` and with `literal`. For either, -1 is none."""
    changed, size = np.empty(len(body) + 1, np.int64), 0
    for position in range(len(body)):
        if position != skip:
            changed[size] = body[position]
            size += 1
    changed[size] = literal
    return changed[: size + (literal >= 0)]


@compiled()
def climb(matrix: Any, body: Any, problem: Any, swaps: bool) -> Any:
    """Drop, add or (with `swaps`) exchange one literal at a time, while that raises the worth."""
    positives, negatives, scales, negative_cost, price, longest = problem
    current = worth(matrix, body, -1, problem)
    while True:
        best, dropped, added = current + 1e-9, -1, -1
        for skip in range(len(body) if len(body) > 1 else 0):
            value = worth(matrix, body, skip, problem)
            if value > best:
                best, dropped = value, skip
        for skip in range(-1 if len(body) < longest else 0, len(body) if swaps else 0):
            if dropped >= 0 and added < 0:
                break
            rows = cover(matrix, body, skip)
            inside, against = within(positives, rows), within(negatives, rows)
            cost = price * (len(body) + (skip < 0))
            for literal in range(len(matrix)):
                p, n = weigh(matrix[literal], inside, against, scales)
                if p - negative_cost * n - cost > best:
                    best, dropped, added = p - negative_cost * n - cost, skip, literal
        if dropped < 0 and added < 0:
            return body
        body, current = _with(body, dropped, added), best


@compiled()
def _entropy(counts: Any) -> float:
    total = whole = 0.0
    for count in counts:
        if count > 0:
            total, whole = total - count * np.log(count), whole + count
    return total + whole * np.log(whole) if whole else 0.0


@compiled()
def cuts(ranks: Any, labels: Any, size: int, classes: int, most: int) -> Any:
    """Cut a numeric column, each time where the entropy of the classes falls most."""
    below = np.zeros((size + 2, classes))
    for row in range(len(ranks)):
        below[ranks[row] + 1, labels[row]] += 1
    for rank in range(size):
        for label in range(classes):
            below[rank + 1, label] += below[rank, label]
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
                if gain > gains[span]:
                    gains[span], spans[span, 2] = gain, middle
        changed = int(gains.argmax())
        if count > most or gains[changed] <= 0:
            return spans[1:count, 0] - 1
        spans[count, 0], spans[count, 1] = spans[changed, 2], spans[changed, 1]
        spans[changed, 1] = spans[changed, 2]
        count += 1
