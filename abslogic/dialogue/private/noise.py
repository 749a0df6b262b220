"""The noise and its accounting, which are OpenDP's."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from opendp import combinators, domains, measurements, measures, metrics, mod, transformations

from abslogic.dialogue.private.queries import DELTA
from abslogic.table.bits import Array

# OpenDP asks for these before it takes a transformation whose sensitivity the caller vouches for.
mod.enable_features("contrib", "honest-but-curious")

_VECTORS = domains.vector_domain(domains.atom_domain(T="i64"))
_ROWS = _VECTORS, metrics.symmetric_distance()
_SUMS = _VECTORS, metrics.l2_distance(T=float)
_MARGIN = 1 + 1e-9  # so that shares which add up to 1 pass, though OpenDP rounds each one up


@lru_cache(maxsize=256)
def rho_for(epsilon: float) -> float:
    """Find the largest rho for which rho-zCDP implies (epsilon, `DELTA`)-privacy."""

    def gaussian(scale: float) -> Any:
        return measurements.make_gaussian(*_SUMS, scale)

    def is_enough(scale: float) -> bool:
        approximate = combinators.make_zCDP_to_approxDP(gaussian(scale))
        return bool(combinators.make_fix_delta(approximate, DELTA).map(1.0)[0] <= epsilon)

    return float(gaussian(mod.binary_search(is_enough, (0.01, 1e6))).map(1.0))


def scale_for(sensitivity: float, share: float, epsilon: float) -> float:
    """Give the standard deviation of the noise that spends this share of a dialogue's budget."""
    return _MARGIN * sensitivity / math.sqrt(2 * share * rho_for(epsilon))


class Accountant:
    """Answers queries on some rows with discrete Gaussian noise, until one epsilon is spent."""

    def __init__(self, rows: int, epsilon: float) -> None:
        self._epsilon = epsilon
        divergence = measures.zero_concentrated_divergence()
        odometer = combinators.make_fully_adaptive_composition(*_ROWS, divergence)
        self._filter = combinators.make_privacy_filter(odometer, 1, rho_for(epsilon))(
            np.arange(rows)
        )

    def release(
        self, sums: Callable[[Array], Array], sensitivity: float, share: float
    ) -> list[int] | None:
        """Add noise to the `sums` of the rows, or give None if that would spend too much."""
        summing = transformations.make_user_transformation(
            *_ROWS, *_SUMS, lambda rows: sums(np.array(rows, int)), lambda rows: rows * sensitivity
        )
        noisy = summing >> measurements.then_gaussian(scale_for(sensitivity, share, self._epsilon))
        if self._filter.privacy_loss(1) + noisy.map(1) > rho_for(self._epsilon):
            return None  # as the filter would, but that also refuses every later query
        return list(self._filter(noisy))
