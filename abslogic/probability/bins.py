"""Round bins for numbers and dates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np

from abslogic.formula.arithmetic import exact
from abslogic.formula.values import value_text

FEW_VALUES = 12  # up to this many need no bins
_FINEST_DIGIT = 10**14  # a float has no room for a finer step

# A unit of numpy's, and how many of it make a round step.
_CLOCK_STEPS = [(unit, n) for unit in "sm" for n in (1, 5, 15, 30)] + [("h", n) for n in (1, 3, 6)]
_CALENDAR_STEPS = [("D", 1), ("D", 2), ("D", 7), ("D", 14), ("M", 1), ("M", 3), ("M", 6)] + [
    ("Y", digit * 10**power) for power in range(4) for digit in (1, 2, 5)
]
_ORIGINS = {"Y": -1970, "D": 4}  # the year 0, and a Monday


@dataclass(frozen=True)
class Bins:
    """Ranges that each hold their lower edge. Bin 0 is below the first edge, and the last has no end.

    `is_whole` says that the values are whole numbers, or dates with no time of day.
    """

    edges: Sequence[Any]
    is_whole: bool

    def __len__(self) -> int:
        return len(self.edges) + 1

    def __getitem__(self, index: int) -> str:
        """Spell a bin: `< 20`, `20 to 29` if whole and else `20 to <30`, or `>= 90`."""
        low, high = self.ends(index)
        if low is None or high is None:
            return f"< {edge_text(high)}" if low is None else f">= {edge_text(low)}"
        if isinstance(low, date) and (period := _period(low, high)):
            return period
        if not self.is_whole:
            return f"{edge_text(low)} to <{edge_text(high)}"
        last = high - (timedelta(days=1) if isinstance(high, date) else 1)
        return edge_text(low) if last == low else f"{edge_text(low)} to {edge_text(last)}"

    def ends(self, index: int) -> tuple[Any, Any]:
        """Give a bin's two edges, with None for an open end."""
        edges = self.edges
        return edges[index - 1] if index else None, edges[index] if index < len(edges) else None


def edge_text(edge: Any) -> str:
    if isinstance(edge, datetime):
        return edge.isoformat(timespec="seconds" if edge.second else "minutes")
    is_huge = isinstance(edge, int) and abs(edge) > 10**40
    return f"{Decimal(edge).normalize():g}" if is_huge else value_text(edge)


def _period(low: date, high: date) -> str:
    """Name the calendar year, month or day that runs from one edge to the next, if one does."""
    if isinstance(low, datetime):
        return ""
    months = 12 * (high.year - low.year) + high.month - low.month
    if low.day == high.day == 1 and (months == 1 or (months == 12 and low.month == 1)):
        return low.isoformat()[: 7 if months == 1 else 4]
    return low.isoformat() if (high - low).days == 1 else ""


def even_bins(low: Any, high: Any, most: int, *, is_whole: bool) -> Bins:
    """Cover a range with at most so many bins, of the narrowest round width that does."""
    if isinstance(low, date):
        return Bins(_date_edges(low, high, most, is_whole), is_whole)
    low, high = Fraction(exact(low)), Fraction(exact(high))
    finest = max((high - low) / most, max(abs(low), abs(high)) / _FINEST_DIGIT) or Fraction(1)
    steps = _round_numbers(max((high - low) / most, Fraction(1)) if is_whole else finest)
    step = next(step for step in steps if high // step - low // step < most)
    edges = [_number(n * step) for n in range(low // step, high // step + 2)]
    return Bins(edges, is_whole)


def balanced_bins(ordered: Sequence[Any], most: int, *, is_whole: bool) -> Bins:
    """Cut sorted numbers near their quantiles, at 1, 2 or 5 times a power of ten."""
    quantiles = (Fraction(exact(ordered[len(ordered) * n // most])) for n in range(1, most))
    edges = {next(_round_numbers(abs(q))) * (1 if q > 0 else -1) if q else q for q in quantiles}
    return Bins([_number(edge) for edge in sorted(edges)], is_whole)


def _round_numbers(start: Fraction) -> Iterator[Fraction]:
    """Yield 1, 2 and 5 times each power of ten, from the last that is not above the start."""
    first = (Decimal(start.numerator) / start.denominator).adjusted()
    for power in count(first):
        for digit, following in (1, 2), (2, 5), (5, 10):
            if following * Fraction(10) ** power > start:
                yield digit * Fraction(10) ** power


def _number(edge: Fraction) -> int | float:
    return int(edge) if edge.denominator == 1 else float(edge)


def _date_edges(low: date, high: date, most: int, is_whole: bool) -> list[date]:
    for unit, size in _CALENDAR_STEPS if is_whole else _CLOCK_STEPS + _CALENDAR_STEPS:
        origin = _ORIGINS.get(unit, 0)
        first, last = (
            (int(np.datetime64(end).astype(f"M8[{unit}]").astype(np.int64)) - origin) // size
            for end in (low, high)
        )
        if last - first < most:
            break
    moments = (np.array(origin + n * size, f"M8[{unit}]").item() for n in range(first, last + 2))
    return [edge for edge in moments if isinstance(edge, date)]  # years run from 1 to 9999


def comparable(edge: Any, cells: Any) -> Any:
    """Convert an edge for comparing with an array of cells."""
    if isinstance(edge, date):
        return np.datetime64(edge, "us")
    if cells.dtype.kind == "f":
        with suppress(OverflowError):
            return float(edge)
        return np.inf if edge > 0 else -np.inf
    return edge
