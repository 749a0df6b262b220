"""All bounds on sums, judged at one point at once and exactly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from abslogic.logic.arithmetic import Sum, SumBound

_LARGEST = 2**62


class BoundArrays:
    """A copy of growing lists of sums and bounds, as arrays of whole numbers."""

    def __init__(self) -> None:
        self._terms = np.zeros((2, 0), np.int64)  # unknowns and weights, one sum after another
        self._starts = np.zeros(0, np.int64)
        self._bounds = np.zeros((5, 0), np.int64)
        self._heaviest = self._largest = 1  # of the sums' weights, and of the bounds' numbers

    def literals(
        self, sums: Sequence[Sum], bounds: Sequence[SumBound], point: list[int], scale: int
    ) -> list[int]:
        """Give each bound's variable, negated if it is false at `point` divided by `scale`."""
        self._catch_up(sums, bounds)
        if not bounds:
            return []
        size = self._largest * max(self._heaviest * max(map(abs, point)), scale)
        kind: Any = np.int64 if size < _LARGEST else object  # Python's integers cannot overflow
        unknowns, weights = self._terms
        variables, indices, numerators, denominators, inclusive = self._bounds
        products = np.array(point, kind)[unknowns.astype(np.intp, copy=False)] * weights
        totals = np.add.reduceat(products, self._starts)[indices.astype(np.intp, copy=False)]
        below = totals * denominators < numerators.astype(kind, copy=False) * scale + inclusive
        return np.where(below, variables, -variables).tolist()  # type: ignore[no-any-return]

    def _catch_up(self, sums: Sequence[Sum], bounds: Sequence[SumBound]) -> None:
        if new_sums := sums[len(self._starts) :]:
            starts = np.cumsum([self._terms.shape[1], *map(len, new_sums[:-1])])
            self._heaviest = max(self._heaviest, *[sum(abs(w) for _, w in s) for s in new_sums])
            terms = _appended(self._terms, [t for s in new_sums for t in s], self._heaviest)
            self._terms, self._starts = terms, np.append(self._starts, starts)
        if new_bounds := bounds[self._bounds.shape[1] :]:
            rows = [(v, s, b.numerator, b.denominator, i) for v, s, b, i in new_bounds]
            self._largest = max(self._largest, *[max(abs(row[2]), row[3]) for row in rows])
            self._bounds = _appended(self._bounds, rows, self._largest)


def _appended(columns: np.ndarray, rows: Sequence[tuple[int, ...]], largest: int) -> np.ndarray:
    return np.hstack([columns, np.array(rows, np.int64 if largest < _LARGEST else object).T])
