"""Where a numeric or date column is cut."""

from __future__ import annotations

import math
from datetime import date, datetime, time
from typing import Any

from abslogic.formula.values import Value, canonical, identity


def cut_between(low: Any, high: Any, *, strictly: bool = False) -> Value:
    """A value t with low <= t < high that is short to write, and near the middle.

    Between two dates a day apart it is the first, unless it must lie `strictly` between.
    """
    if isinstance(low, date):
        first, last = identity(low), identity(high)
        assert isinstance(first, datetime) and isinstance(last, datetime)
        middle = first + (last - first) / 2
        midnight = datetime.combine(middle.date(), time())
        return canonical(
            midnight if midnight > first or (midnight == first and not strictly) else middle
        )
    gap = high - low
    if not 1e-300 < gap < math.inf:
        return low  # type: ignore[no-any-return]
    middle, coarsest = low + gap / 2, -math.floor(math.log10(gap)) - 1
    for digits in range(coarsest, coarsest + 3):
        rounded = round(middle, digits)
        if abs(rounded - middle) <= gap / 4 and low < rounded < high:
            return canonical(rounded)
    return low  # type: ignore[no-any-return]
