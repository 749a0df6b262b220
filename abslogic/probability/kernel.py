"""The compiled loop that weighs every row against many cases.

A case misses a row in the bits where they differ and the case's mask is set, and in the wide
columns whose codes differ. Rows come transposed in blocks, so that the compiler works across rows.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba.extending import intrinsic

from abslogic.probability.compiling import compiled

BLOCK = 256
_TILE = 32  # cases that visit a block together, while it is in the processor's cache
_FEW_OUTCOMES = 12
_FAR = 2**40


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@compiled(inline="always")
def _misses(words: Any, codes: Any, case: Any, mask: Any, wanted: Any, out: Any) -> None:
    """Count into `out` the cells of a case that each row of a block misses, four words at a time."""
    whole = len(case) - len(case) % 4
    out[:] = 0
    for w in range(0, whole, 4):
        a, b, c, d = case[w], case[w + 1], case[w + 2], case[w + 3]
        e, f, g, h = mask[w], mask[w + 1], mask[w + 2], mask[w + 3]
        for row in range(BLOCK):
            out[row] += np.int64(
                popcount((words[w, row] ^ a) & e)
                + popcount((words[w + 1, row] ^ b) & f)
                + popcount((words[w + 2, row] ^ c) & g)
                + popcount((words[w + 3, row] ^ d) & h)
            )
    for w in range(whole, len(case)):
        a, e = case[w], mask[w]
        for row in range(BLOCK):
            out[row] += np.int64(popcount((words[w, row] ^ a) & e))
    for column in range(len(wanted)):
        code = wanted[column]
        if code >= 0:
            for row in range(BLOCK):
                out[row] += codes[column, row] != code


@compiled()
def misses(words: Any, codes: Any, case: Any, mask: Any, wanted: Any) -> Any:
    """How much of one case each row misses."""
    counts = np.empty((len(words), BLOCK), np.int64)
    for block in range(len(words)):
        _misses(words[block], codes[block], case, mask, wanted, counts[block])
    return counts.ravel()


@compiled()
def tallies(rows: Any, cases: Any, counts: Any) -> None:
    """Add to `counts[case, misses, whether the outcomes agree]` the weight of each other row."""
    words, codes, outcomes, weights = rows
    bits, masks, wanted, positions = cases
    out = np.empty(BLOCK, np.int64)
    for block in range(len(words)):
        start = block * BLOCK
        for case in range(len(bits)):
            _misses(words[block], codes[block], bits[case], masks[case], wanted[case], out)
            tally, itself = counts[case], positions[case]
            for row in range(start, min(start + BLOCK, len(weights))):
                if row != itself:
                    agrees = np.int64(outcomes[row] == outcomes[itself])
                    tally[out[row - start], agrees] += weights[row]


@compiled(fastmath={"reassoc"})
def _add_all(
    missed: Any,
    best: Any,
    decay: Any,
    weights: Any,
    outcomes: Any,
    start: Any,
    shares: Any,
    totals: Any,
) -> None:
    """Add the decayed weight of each row of a block to the total of its outcome."""
    size, beyond = len(missed), np.uint64(len(decay) - 1)
    for row in range(size):
        shares[row] = weights[row] * decay[min(np.uint64(missed[row] - best), beyond)]
    for column in range(len(outcomes)):
        row_outcomes = outcomes[column][start : start + size]
        if len(totals) > _FEW_OUTCOMES:
            for row in range(size):
                totals[row_outcomes[row]] += shares[row]
            continue
        for outcome in range(len(totals)):  # a pass for each, since such a pass is vectorised
            total = 0.0
            for row in range(size):
                total += shares[row] if row_outcomes[row] == outcome else 0.0
            totals[outcome] += total


@compiled()
def weigh(rows: Any, cases: Any, decay: Any, totals: Any, least: Any) -> None:
    """Add to `totals[case, outcome]` each row's weight times `decay[its misses - the least]`.

    Rows and cases are sorted by how many bits they have set. That difference bounds the misses,
    so the search starts among rows like the case, and passes over blocks that are out of reach.
    """
    words, codes, fewest, most, outcomes, weights = rows
    bits, masks, wanted, low, high = cases
    reach, blocks = len(decay) - 2, len(words)  # the last weight is 0
    out, shares = np.empty(BLOCK, np.int64), np.empty(BLOCK)
    least[:] = _FAR
    for first in range(0, len(bits), _TILE):
        last = min(first + _TILE, len(bits))
        home = min(np.searchsorted(most, low[(first + last) // 2]), blocks - 1)
        for step in range(2 * blocks):
            block = home - (step + 1) // 2 if step % 2 else home + step // 2
            if block < 0 or block >= blocks:
                continue
            start = block * BLOCK
            size = min(BLOCK, len(weights) - start)
            for case in range(first, last):
                best = least[case]
                if max(low[case] - most[block], fewest[block] - high[case]) > best + reach:
                    continue
                _misses(words[block], codes[block], bits[case], masks[case], wanted[case], out)
                if size < BLOCK:
                    out[size:] = 2 * _FAR
                nearest = best + reach + 1
                for row in range(BLOCK):
                    nearest = min(nearest, out[row])
                if nearest > best + reach:
                    continue
                if nearest < best:
                    scale = decay[best - nearest] if best - nearest <= reach else 0.0
                    for outcome in range(totals.shape[1]):
                        totals[case, outcome] *= scale
                    least[case] = best = nearest
                if reach:
                    _add_all(
                        out[:size],
                        best,
                        decay,
                        weights[start:],
                        outcomes,
                        start,
                        shares,
                        totals[case],
                    )
                    continue
                for row in range(size):
                    if out[row] == best:
                        for column in range(len(outcomes)):
                            totals[case, outcomes[column, start + row]] += weights[start + row]
