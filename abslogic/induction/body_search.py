"""The compiled search for one good body.

`matrix[word, literal]` has 64 rows of a literal, and each row of a word weighs `scales[word]`.
A body is worth its positives, less `negative_cost` for each negative and `price` for each literal.
A problem is the tuple (positives, negatives, scales, negative_cost, price, longest, halves), whose
last part is `SearchRows.halves`.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from abslogic.probability.compiling import compiled
from abslogic.probability.kernel import popcount


@compiled()
def gather(matrix: Any, rows: Any, places: Any, words: int) -> Any:
    """Return a matrix of so many words, with each of the rows moved to its place."""
    moved = np.zeros((words, matrix.shape[1]), np.uint64)
    for index in range(len(rows)):
        source, target = matrix[rows[index] >> 6], moved[places[index] >> 6]
        down, up = np.uint64(rows[index] & 63), np.uint64(places[index] & 63)
        for literal in range(len(source)):
            target[literal] |= (source[literal] >> down & np.uint64(1)) << up
    return moved


@compiled()
def under(matrix: Any, body: Any) -> Any:
    """Return the rows of which every literal of the body is true."""
    rows = np.full(len(matrix), ~np.uint64(0))
    for word in range(len(rows)):
        for literal in body:
            rows[word] &= matrix[word, literal]
    return rows


@compiled()
def weigh(rows: Any, side: Any, scales: Any) -> float:
    """Return the weight of the rows that are in both sets."""
    total = 0.0
    for word in range(len(rows)):
        total += scales[word] * popcount(rows[word] & side[word])
    return total


@compiled()
def _weigh_each(halves: Any, rows: Any, side: Any, scales: Any, out: Any) -> None:
    """Fill in that weight under each literal. Words with no such row are never read."""
    matrix, columns, is_opposite = halves
    weights, held = np.zeros(matrix.shape[1]), -1
    for word in range(len(rows) + 1):
        if word < len(rows) and not rows[word] & side[word]:
            continue
        if held < 0:
            held = word
            continue
        # Two words of one scale share a pass, and the loops over literals become vector code.
        first, mask, scale = matrix[held], rows[held] & side[held], scales[held]
        is_pair = word < len(rows) and scales[word] == scale
        second, other = (matrix[word], rows[word] & side[word]) if is_pair else (first, mask ^ mask)
        for literal in range(len(weights)):
            count = popcount(first[literal] & mask) + popcount(second[literal] & other)
            weights[literal] += scale * np.int32(count)
        held = -1 if is_pair else word
    total = weigh(rows, side, scales)
    for literal in range(len(out)):
        weight = weights[columns[literal]]
        out[literal] = max(total - weight, 0.0) if is_opposite[literal] else weight


@compiled()
def worth(matrix: Any, body: Any, problem: Any) -> float:
    positives, negatives, scales, negative_cost, price, _, _ = problem
    rows = under(matrix, body)
    p, n = weigh(rows, positives, scales), weigh(rows, negatives, scales)
    return p - negative_cost * n - price * len(body)  # type: ignore[no-any-return]


@compiled()
def grow(matrix: Any, problem: Any, width: int) -> Any:
    """Run a beam search toward pure bodies, and return the best body that it meets."""
    positives, negatives, scales, negative_cost, price, longest, halves = problem
    beam, following = np.zeros((width, longest), np.int64), np.zeros((width, longest), np.int64)
    size, best, best_worth, base = 1, np.zeros(0, np.int64), -np.inf, 1.0
    hits, misses = np.zeros(matrix.shape[1]), np.zeros(matrix.shape[1])
    for depth in range(longest):
        scores, counts = np.full(width, -np.inf), np.zeros((width, 2))
        weakest, cost = 0, price * (depth + 1)
        for member in range(size):
            rows = under(matrix, beam[member, :depth])
            p, rest = weigh(rows, positives, scales), weigh(rows, negatives, scales)
            if p == 0 or p - cost <= best_worth:
                continue
            if width == 1 or not depth:  # greed takes FOIL's gain from the body so far
                base = p / (p + rest)
            _weigh_each(halves, rows, positives, scales, hits)
            _weigh_each(halves, rows, negatives, scales, misses)
            for literal in range(len(hits)):
                p, n = hits[literal], misses[literal]
                if p - cost <= best_worth or p == 0 or n >= rest * (1 - 1e-12) > 0:
                    continue
                if p - cost - negative_cost * n > best_worth:
                    best_worth = p - cost - negative_cost * n
                    best = _with(beam[member, :depth], -1, literal)
                if n == 0 or p - cost - price <= best_worth:
                    continue
                expected = (p + n) * base
                if p * (p - expected) <= scores[weakest] * expected:  # the logarithm is less still
                    continue
                score, repeated = p * np.log(p / expected), False
                for place in range(width):
                    repeated |= counts[place, 0] == p and counts[place, 1] == n
                if score > scores[weakest] and not repeated:
                    scores[weakest], counts[weakest, 0], counts[weakest, 1] = score, p, n
                    for position in range(depth):
                        following[weakest, position] = beam[member, position]
                    following[weakest, depth] = literal
                    for place in range(width):
                        weakest = place if scores[place] < scores[weakest] else weakest
        size = 0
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
    positives, negatives, scales, negative_cost, price, longest, halves = problem
    hits, misses = np.zeros(matrix.shape[1]), np.zeros(matrix.shape[1])
    current = worth(matrix, body, problem)
    while True:
        best, dropped, added = current + 1e-9 * (price + abs(current)), -1, -1
        for skip in range(len(body) if len(body) > 1 else 0):
            value = worth(matrix, _with(body, skip, -1), problem)
            if value > best:
                best, dropped = value, skip
        for skip in range(-1 if len(body) < longest else 0, len(body) if swaps else 0):
            if dropped >= 0 and added < 0:
                break
            rows, cost = under(matrix, _with(body, skip, -1)), price * (len(body) + (skip < 0))
            if weigh(rows, positives, scales) - cost <= best:
                continue
            _weigh_each(halves, rows, positives, scales, hits)
            _weigh_each(halves, rows, negatives, scales, misses)
            for literal in range(len(hits)):
                value = hits[literal] - negative_cost * misses[literal] - cost
                if value > best:
                    best, dropped, added = value, skip, literal
        if dropped < 0 and added < 0:
            return body
        body, current = _with(body, dropped, added), best


@compiled()
def decide(covers: Any, labels: Any, classes: Any, default: int) -> Any:
    """Return the rows whose class is that of the first rule to cover them."""
    right, free = np.zeros(covers.shape[1], np.uint64), np.full(covers.shape[1], ~np.uint64(0))
    for rule in range(len(labels)):
        rows, members = covers[rule], classes[labels[rule]]
        for word in range(len(free)):
            right[word] |= rows[word] & free[word] & members[word]
            free[word] &= ~rows[word]
    for word in range(len(free)):
        right[word] |= free[word] & classes[default, word]
    return right


@compiled()
def add_divided(
    matrix: Any, body: Any, rows: Any, wrong: Any, copies: Any, errors: Any, counts: Any
) -> None:
    """For each literal, add each word's share of the rows under the others, and of the wrong ones."""
    for skip in range(len(body)):
        divided = under(matrix, _with(body, skip, -1))
        total = max(weigh(divided, rows, copies), 1.0)
        for word in range(len(rows)):
            errors[word] += copies[word] * popcount(divided[word] & wrong[word]) / total
            counts[word] += copies[word] * popcount(divided[word] & rows[word]) / total
