"""The compiled search for the bodies along which a logistic loss falls fastest.

The rows' gradients and curvatures are rounded to a few bit planes, so that a literal is weighed by
counting bits, as in `kernel`. That only draws up a shortlist, which is then judged exactly.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from abslogic.induction.kernel import cover, weigh, within
from abslogic.probability.compiling import compiled
from abslogic.probability.kernel import popcount

_PLANES = 5  # in two's complement, so the last one counts against


@compiled()
def _sliced(values: Any, words: int) -> tuple[Any, float]:
    """Round to bit planes, and return them with their unit. Each error goes to the next row."""
    largest = 1e-300
    for value in values:
        largest = max(largest, abs(value))
    steps = (2 ** (_PLANES - 1) - 2) / largest
    planes, total, before = np.zeros((_PLANES, words), np.uint64), 0.5, 0
    levels = np.zeros(64 * words, np.int64)
    for row in range(len(values)):
        total += values[row] * steps
        rounded = math.floor(total)
        levels[row], before = rounded - before, rounded
    for word in range(words):
        for plane in range(_PLANES):
            packed = 0
            for bit in range(64):
                packed |= (levels[64 * word + bit] >> plane & 1) << bit
            planes[plane, word] = packed
    return planes, 1 / steps


@compiled()
def shortlist(
    matrix: Any, traits: Any, gradients: Any, curvatures: Any, ridge: float, shape: Any, width: int
) -> Any:
    """Run a beam search by Newton's gain, and return the best bodies of each length.

    `traits` has, for each literal, whether it may stand alone, the sign (or 0 for either) that
    the points of a rule with it must have, and an earlier literal that is true of just the other
    rows (or -1). `shape` is the longest body, and how many bodies of each
    length to return. A body is a row of the result, filled up with -1.
    """
    (stands_alone, signs, complements), (longest, kept) = traits, shape
    slopes, slope_unit = _sliced(gradients, matrix.shape[1])
    bends, bend_unit = _sliced(curvatures, matrix.shape[1])
    scales, whole = np.empty(_PLANES), curvatures.sum() + 1e-9
    for plane in range(_PLANES):
        scales[plane] = 2.0**plane * (-1 if plane == _PLANES - 1 else 1)
    bodies = np.full((longest + 1, kept, longest), -1, np.int64)
    gains, sums = np.zeros((longest + 1, kept)), np.zeros((longest + 1, kept, 2))
    singles, single_gains = np.full((kept, longest), -1, np.int64), np.zeros(kept)
    weighed = np.empty((len(matrix), 2))
    gains[0, 0] = 1
    for length in range(longest):
        for _ in range(width):
            member = gains[length].argmax()
            if gains[length, member] <= 0:
                break
            gains[length, member], body, sign = 0, bodies[length, member], 0
            for position in range(length):
                sign = sign or signs[body[position]]
            rows = cover(matrix, body[:length], -1)
            inner_slopes, inner_bends = within(slopes, rows), within(bends, rows)
            best, best_sums, least = gains[length + 1], sums[length + 1], 0.0
            all_slopes, all_bends = weigh(rows, inner_slopes, inner_bends, scales)
            for literal in range(len(matrix)):
                other = complements[literal]
                if other < 0:
                    g, h = weigh(matrix[literal], inner_slopes, inner_bends, scales)
                else:
                    g = all_slopes - weighed[other, 0]
                    h = all_bends - weighed[other, 1]
                weighed[literal, 0], weighed[literal, 1] = g, h
                wanted, curvature = sign or signs[literal], h * bend_unit
                if sign * signs[literal] < 0 or g * wanted < 0:
                    continue
                # The base takes up the body's mean, which leaves less curvature.
                gain = (g * slope_unit) ** 2 / (curvature * max(1 - curvature / whole, 0) + ridge)
                if not length and stands_alone[literal] and gain > single_gains.min():
                    place = int(single_gains.argmin())
                    single_gains[place], singles[place, 0] = gain, literal
                if gain <= least or (g == sums[length, member, 0] and h == sums[length, member, 1]):
                    continue
                weakest, is_repeat = int(best.argmin()), False
                for place in range(kept):
                    is_repeat |= best_sums[place, 0] == g and best_sums[place, 1] == h
                if gain > best[weakest] and not is_repeat:
                    best[weakest], best_sums[weakest, 0], best_sums[weakest, 1] = gain, g, h
                    for position in range(length):
                        bodies[length + 1, weakest, position] = body[position]
                    bodies[length + 1, weakest, length] = literal
                    least = best.min()
    for place in range(kept):
        bodies[1, place, 0] = singles[place, 0]
    return bodies.reshape(-1, longest)


@compiled()
def features(true: Any, possible: Any, bodies: Any, size: int) -> Any:
    """Give each body's value in each row: 1, 0, or where it is unknown its share of true rows."""
    out = np.empty(64 * true.shape[1], np.float32)
    result = np.empty((len(bodies), size), np.float32)
    for index in range(len(bodies)):
        length = 0
        while length < bodies.shape[1] and bodies[index, length] >= 0:
            length += 1
        holds = cover(true, bodies[index, :length], -1)
        may_hold = cover(possible, bodies[index, :length], -1)
        covered = unknown = 0
        for word in range(len(holds)):
            covered += popcount(holds[word])
            unknown += popcount(may_hold[word] & ~holds[word])
        share = np.float32(covered / max(size - unknown, 1))
        for word in range(len(holds)):
            sure, perhaps = np.int64(holds[word]), np.int64(may_hold[word])
            for bit in range(64):
                otherwise = share if perhaps >> bit & 1 else np.float32(0)
                out[64 * word + bit] = np.float32(1) if sure >> bit & 1 else otherwise
        for row in range(size):
            result[index, row] = out[row]
    return result
