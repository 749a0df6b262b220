"""How far apart two cells of a column are, in misses."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from abslogic.probability.batch import UNKNOWN
from abslogic.table.bits import Array

BINS = 64
APART = 1024.0  # places this far apart, or further, differ by exactly one miss
NOWHERE = UNKNOWN * 2 * APART  # the place of an unknown cell

_LEAST_SPREAD = 0.2  # keeps a column that nearly always has one value from getting a huge mu
_BANDWIDTH = 0.3  # as a share of the rows, before it shrinks by their fifth root
_PSEUDO_ROWS = 20
_RANK_SHARE = 3.0


def bin_ends(mass: Array, bins: int) -> Array:
    """Cut values into bins of equal weight, given the weight up to each. List where bins end."""
    if len(mass) <= bins:
        return np.arange(len(mass) - 1)
    ends = np.searchsorted(mass, np.arange(1, bins) / bins * mass[-1])
    return np.unique(ends.clip(max=len(mass) - 2))


class Scale(NamedTuple):
    """Puts a column's codes on a line.

    Attributes:
        steps: The place of each bin, or None if the values have no order.
        spread: How far apart two rows usually are, which sets the size of mu's prior.
    """

    steps: Array | None
    spread: float

    def places(self, codes: Array) -> Array:
        apart = codes.astype(np.float32) * np.float32(2 * APART)
        if self.steps is None:
            return apart
        return np.where(codes < 0, apart, self.steps.take(codes, mode="clip"))


def scale_of(codes: Array, is_ordered: bool, outcomes: Array, weights: Array) -> Scale:
    """Space a column's bins so that two rows are one miss apart on average."""
    known = codes >= 0
    codes, outcomes, weights = codes[known].astype(np.intp), outcomes[known], weights[known]
    shares = np.bincount(codes, weights) / (weights.sum() or 1)
    if not is_ordered or np.count_nonzero(shares) <= 2:
        return Scale(None, max(1.5 * (1 - float(shares @ shares)), _LEAST_SPREAD))
    size = int(outcomes.max()) + 1
    counts = np.bincount(codes * size + outcomes, weights, len(shares) * size)
    steps = _steps(counts.reshape(-1, size), shares.cumsum() - shares / 2)
    below = shares.cumsum()[:-1]
    mean_distance = 2 * np.diff(steps) @ (below * (1 - below))
    return Scale((steps / max(mean_distance, _LEAST_SPREAD * steps[-1])).astype(np.float32), 1.0)


def _steps(counts: Array, ranks: Array) -> Array:
    """Make the step from a bin to the next as long as the outcome's distribution changes there.

    That is the Hellinger distance of their smoothed counts. The fewer the rows, the more the
    steps follow the bins' ranks instead.
    """
    rows = counts.sum()
    window = np.exp(-0.5 * ((ranks[:, None] - ranks) / (_BANDWIDTH * rows**-0.2)) ** 2)
    smooth = window @ counts + _PSEUDO_ROWS * counts.sum(axis=0) / rows
    roots = np.sqrt(smooth / smooth.sum(axis=1, keepdims=True))
    changes = np.linalg.norm(np.diff(roots, axis=0), axis=1)
    return np.append(0, np.cumsum(changes + np.diff(ranks) * _RANK_SHARE / np.sqrt(rows)))
