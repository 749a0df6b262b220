"""Random points that meet some conditions, as candidates for a model.

Floats only choose among the candidates. Whoever takes one checks it exactly.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import floor, log10

import numpy as np

from abslogic.formula.arithmetic import reduced
from abslogic.formula.values import OPERATORS
from abslogic.logic.arithmetic import Arithmetic, Condition, Point
from abslogic.logic.orders import Order

_CANDIDATES = 1024
MOST_UNKNOWNS = 500


@lru_cache(maxsize=4)
def _uniform(unknowns: int) -> np.ndarray:
    return np.random.default_rng(0).random((unknowns, _CANDIDATES))


class Candidates:
    """Points that are like `start`, but for the numbers that are not `pinned`, which vary."""

    def __init__(self, arithmetic: Arithmetic, start: Point, pinned: set[int]) -> None:
        self._start, self._scales = start, {}
        lows, spans = [float(value) for value in start], [0.0] * len(start)
        for unknown, source in enumerate(arithmetic.unknowns):
            if unknown not in pinned and isinstance(source, Order) and not source.bounds[False]:
                bounds = source.bounds[True] or [(0, False)]
                low, high = float(bounds[0][0]), float(bounds[-1][0])
                span = high - low or arithmetic.magnitude
                decimals = 0 if source.whole else max(2 - floor(log10(span)), 0)
                self._scales[unknown], lows[unknown], spans[unknown] = 10**decimals, low, span
        self._values = _uniform(len(start)) * np.array(spans)[:, None] + np.array(lows)[:, None]
        self._left = np.ones(_CANDIDATES, bool)

    def require_one(self, conditions: Sequence[Condition]) -> None:
        """Keep the candidates that meet at least one of the conditions."""
        meeting = np.zeros(_CANDIDATES, bool)
        for terms, operator, value in conditions:
            total = sum([float(weight) * self._values[unknown] for unknown, weight in terms])
            meeting |= OPERATORS[operator](total, float(value))
        self._left &= meeting

    def take(self) -> Point | None:
        """Remove a candidate and return it, rounded to a few digits. Give None if none is left."""
        index = int(self._left.argmax())
        if not self._left[index]:
            return None
        self._left[index] = False
        point, values = list(self._start), self._values[:, index].tolist()
        for unknown, scale in self._scales.items():
            whole = round(values[unknown] * scale)
            point[unknown] = whole if scale == 1 else reduced(Fraction(whole, scale))
        return point
