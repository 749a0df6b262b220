"""The mean, quantiles and bins of weighted numbers or dates."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from abslogic.formula.values import canonical
from abslogic.probability.bins import Bins, comparable, even_bins
from abslogic.probability.planes import whole_numbers
from abslogic.table.bits import Array
from abslogic.table.ordered import DAY, MOMENT, Values

_TAIL = Fraction(1, 100)  # so much weight at each end may lie outside the even bins


class Spread:
    """Different values, each with a whole weight. Some value has weight.

    `places` are the indices of those that have, in the order of the values.
    """

    def __init__(self, values: Array, weights: Sequence[int]) -> None:
        weighed = whole_numbers(weights)
        places = np.flatnonzero(weighed)
        self.places = places[np.argsort(values[places], kind="stable")]
        self._array, self._weights = values[self.places], weighed[self.places]
        self._cumulative = np.cumsum(self._weights)
        self.total = int(self._cumulative[-1])
        self._values = Values(values)

    def __len__(self) -> int:
        return len(self.places)

    def value(self, rank: int) -> Any:
        return self._values[self.places[rank]]

    def quantile(self, share: Fraction) -> Any:
        """Give the least value at or below which at least this share of the weight lies."""
        return self.value(int(self._cumulative.searchsorted(ceil(share * self.total))))

    @cached_property
    def mean(self) -> Any:
        """A number, or a date to the nearest second. Of dates with no time, it is the nearest day."""
        array, weights = self._array, self._weights
        if array.dtype == object:
            mean = Fraction(sum(Fraction(v) * int(w) for v, w in zip(array, weights)), self.total)
            return float(mean) if abs(mean) < 2**53 else round(mean)
        shares = (weights / self.total).astype(float)
        if array.dtype.kind != "M":
            # The last digits are rounding, which would make the mean of 0.1 and 0.2 look odd.
            return float(f"{np.sum(array * shares):.15g}")
        unit = "M8[s]" if isinstance(self.value(0), datetime) else DAY
        steps = array.astype(MOMENT).astype(unit).view(np.int64)
        return canonical(np.array(round(np.sum(steps * shares)), unit).item())

    def bins(self, most: int) -> Bins:
        """Choose even bins that leave out only the far tails."""
        low, high = self.quantile(_TAIL), self.quantile(1 - _TAIL)
        if low == high:
            low, high = self.value(0), self.value(-1)
        if self._array.dtype.kind == "M":
            is_whole = not isinstance(low, datetime)
        else:
            is_whole = bool((self._array % 1 == 0).all())
        return even_bins(low, high, most, is_whole=is_whole)

    def cuts(self, bins: Bins) -> list[int]:
        """Give the rank at which each bin starts, and then the number of values."""
        edges = [comparable(edge, self._array) for edge in bins.edges]
        return [0, *[int(np.count_nonzero(self._array < edge)) for edge in edges], len(self)]

    def share(self, start: int, stop: int) -> Fraction:
        """Give the share of the values from one rank up to another."""
        return Fraction(int(self._weights[start:stop].sum()), self.total)
