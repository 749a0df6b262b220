"""The compiled loops over the distances from cases to rows, where each column has its own cost.

Rows come as `[block, column, row]`, so that the compiler works across rows.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from abslogic.probability.compiling import compiled
from abslogic.probability.scales import APART, NOWHERE

BLOCK = 128
_FURTHEST = 60  # beyond it, a weight times a slope is too small for a float32
_ANY_ORDER = {"reassoc", "contract", "nnan", "nsz"}


@compiled(inline="always")
def _misses(place: Any, wanted: Any) -> Any:
    gap = abs(place - wanted)
    return gap if gap < np.float32(APART) else np.float32(1)


@compiled(fastmath={"contract", "nnan", "nsz"})
def log_nearness(rows: Any, cases: Any, costs: Any, out: Any) -> None:
    """Set `out[case, row]` to minus the cost of what the row misses of the case's known cells."""
    for block in range(len(rows)):
        places = rows[block]
        for case in range(len(cases)):
            total = out[case, block * BLOCK : (block + 1) * BLOCK]
            for row in range(BLOCK):
                total[row] = 0
            for column in range(len(costs)):
                wanted, cost = cases[case, column], costs[column]
                if wanted != NOWHERE:
                    for row in range(BLOCK):
                        total[row] -= cost * _misses(places[column, row], wanted)
            for row in range(BLOCK):
                total[row] = max(total[row], np.float32(-_FURTHEST))


@compiled(fastmath=_ANY_ORDER)
def weighted_misses(rows: Any, cases: Any, masses: Any, factors: Any, outcomes: Any) -> Any:
    """For each column, sum the misses times `masses[case, row] * factors[case, row's outcome]`."""
    totals = np.zeros(rows.shape[1])
    lanes, pulls = np.empty(rows.shape[1:], np.float32), np.empty(BLOCK, np.float32)
    lanes[:] = 0
    for block in range(len(rows)):
        places, start = rows[block], block * BLOCK
        labels = outcomes[start : start + BLOCK]
        for case in range(len(cases)):
            mass, factor = masses[case, start : start + BLOCK], factors[case]
            if labels[0] == labels[-1]:  # rows are sorted by outcome
                for row in range(BLOCK):
                    pulls[row] = mass[row] * factor[labels[0]]
            else:
                for row in range(BLOCK):
                    pulls[row] = mass[row] * factor[labels[row]]
            for column in range(len(totals)):
                wanted = cases[case, column]
                if wanted != NOWHERE:
                    for row in range(BLOCK):
                        lanes[column, row] += pulls[row] * _misses(places[column, row], wanted)
    for column in range(len(totals)):
        for row in range(BLOCK):
            totals[column] += lanes[column, row]
    return totals
