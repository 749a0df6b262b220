"""Where a numeric or date column is cut."""

from __future__ import annotations

import math
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np

from abslogic.formula.values import Value, canonical, identity
from abslogic.table.bits import Array
from abslogic.table.ordered import Values


def cut_between(low: Any, high: Any, *, strictly: bool = False) -> Value:
    """A value t that is short to write and near the middle, with `<= t` true of low, not of high.

    With `strictly`, t is not `low` itself where that can be avoided.
    """
    if isinstance(low, date):
        first, last = identity(low), identity(high)
        assert isinstance(first, datetime) and isinstance(last, datetime)
        middle = first + (last - first) / 2
        if first.date() == last.date():
            return middle
        day = min(middle.date(), last.date() - timedelta(days=1))
        return middle if strictly and identity(day) == first else day
    gap = high - low
    if not 1e-300 < gap < math.inf:
        return low  # type: ignore[no-any-return]
    middle, coarsest = low + gap / 2, -math.floor(math.log10(gap)) - 1
    for digits in range(coarsest, coarsest + 3):
        rounded = round(middle, digits)
        if abs(rounded - middle) <= gap / 4 and low < rounded < high:
            return canonical(rounded)
    return low  # type: ignore[no-any-return]


def round_cuts(cells: Array, bands: Array) -> list[Value]:
    """Cut sorted cells at a round value between each two of some shares of them."""
    # A value that fills bands, as 0 does among amounts, must leave some for the others.
    middle = cells[len(cells) // 2]
    others = cells[cells != middle]
    edges = cells[(bands * len(cells)).astype(int)]
    if 2 * len(others) < len(cells):
        edges = np.append(edges, others[(bands[::3] * len(others)).astype(int)])
    ends = list(Values(np.unique(edges)))
    common = Values(np.array([middle]))[0] if 2 * len(others) < len(cells) else None
    return [low if low == common else _roundest(low, high) for low, high in pairwise(ends)]


def _roundest(low: Any, high: Any) -> Value:
    """The roundest value from `low` to just under `high`."""
    if not isinstance(low, date) and 1e-300 < high - low < 1e300:
        coarsest = -math.floor(math.log10(high - low)) - 1
        for digits in coarsest, coarsest + 1:
            for halves in 1, 2:
                cut = round((low + high) / 2 * halves, digits) / halves
                if low <= cut < high:
                    return canonical(round(cut, digits + 1))
    return cut_between(low, high)
