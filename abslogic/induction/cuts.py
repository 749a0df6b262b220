"""Where a numeric or date column is cut."""

from __future__ import annotations

import math
from datetime import date, datetime, timedelta
from typing import Any

from abslogic.formula.values import Value, canonical, identity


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
