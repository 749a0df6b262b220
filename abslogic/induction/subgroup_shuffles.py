"""A permutation test of the whole search over literals and pairs, after Westfall and Young."""

from __future__ import annotations

import numpy as np

from abslogic.deadline import Deadline
from abslogic.induction.subgroup_kernel import best_margin, pair_sizes
from abslogic.induction.subgroup_literals import Selectors
from abslogic.table import bits
from abslogic.table.bits import Array

_SHUFFLES, _TOLERATED = 199, 3  # a level of (3 + 1) / (199 + 1), or 2%
_MOST_WORK = 2**24


def relief(
    selectors: Selectors, rows: int, rarer: int, bars: Array, margin: float, deadline: Deadline
) -> float:
    """By how much the `bars` for one literal and for two may be lowered, or 0.

    They are set as if no two bodies shared their luck, which neighbouring cuts do. The shuffles
    stop once they show that the best real `margin` would not pass.
    """
    matrix = selectors.matrix
    if max(rows * rarer, len(matrix) ** 2 * (rarer // 64 + 1)) > _MOST_WORK:
        return 0.0
    sizes, memo = pair_sizes(matrix), np.full((rows + 1, rarer + 1), -1, np.float32)
    truths = np.array([bits.unpack(column, rows) for column in matrix])
    cells, chance = np.zeros((len(matrix), -(-rarer // 64) * 64), bool), np.random.default_rng(0)
    margins: list[float] = []
    for _ in range(_SHUFFLES):
        deadline.check()
        cells[:, :rarer] = truths[:, chance.choice(rows, rarer, replace=False)]
        drawn = np.ascontiguousarray(np.packbits(cells, axis=1).view(np.uint64).T)
        margins.append(best_margin(drawn, sizes, selectors.costs, bars, memo) + 1e-3)  # for ties
        if sum(other >= margin for other in margins) > _TOLERATED:
            return 0.0
    return -sorted(margins)[-1 - _TOLERATED]
