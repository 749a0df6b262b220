"""The variables for one attribute or sum, and the values that a model of them allows."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction
from itertools import count
from math import ceil, floor
from typing import Any, NamedTuple

from abslogic.formula.arithmetic import exact, reduced
from abslogic.formula.relations import Rational
from abslogic.formula.values import Value, identity
from abslogic.logic.solver import holds_in

TRUE_LITERAL = 1
Bound = tuple[Any, bool]  # the cut before a value, or with True after it
_PARTS_OF_A_DAY = (1, 24, 24 * 60, 24 * 60 * 60)


class Interval(NamedTuple):
    """The numbers between two bounds, of which either may be None."""

    low: tuple[Rational, bool] | None
    high: tuple[Rational, bool] | None

    @classmethod
    def between(cls, low: Bound | None, high: Bound | None) -> Interval:
        return cls(low and (exact(low[0]), low[1]), high and (exact(high[0]), high[1]))

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.high is not None and self.low[0] == self.high[0]

    def multiples(self, parts: int = 1) -> tuple[int | None, int | None]:
        """Give the least and the greatest k for which k / parts is in it, if they exist."""
        least = greatest = None
        if self.low:
            least = floor(self.low[0] * parts) + 1 if self.low[1] else ceil(self.low[0] * parts)
        if self.high:
            greatest = (
                floor(self.high[0] * parts) if self.high[1] else ceil(self.high[0] * parts) - 1
            )
        return least, greatest

    def has_whole(self) -> bool:
        least, greatest = self.multiples()
        return least is None or greatest is None or least <= greatest

    def simplest(self, *, fractional: bool = False, is_date: bool = False) -> Rational:
        """Pick a value that is easy to read: the roundest, and of those the nearest to 0."""
        if self.low and self.is_point:
            return self.low[0]
        for digits in count(int(fractional)):
            parts = 10**digits
            if is_date:
                parts = _PARTS_OF_A_DAY[min(digits, 3)] * 10 ** max(digits - 3, 0)
            least, greatest = self.multiples(parts)
            # 1970 is no natural date, so there an end is better.
            start = next((end for end in (least, greatest) if is_date and end is not None), 0)
            start = start if least is None else max(start, least)
            start = start if greatest is None else min(start, greatest)
            for k in start, start + 1, start - 1:
                inside = (least is None or k >= least) and (greatest is None or k <= greatest)
                if inside and not (fractional and k % parts == 0):
                    return k if parts == 1 else reduced(Fraction(k, parts))
        raise AssertionError("the count is endless")


class Order:
    """The variables for one attribute of one individual, or for one sum of attributes.

    Attributes:
        equals: The variable for "has this value", by the value's identity.
        values: The value for each of those variables.
        any_value: The literal for "has one of those values".
        bounds: The bounds in order, apart for dates (False) and numbers (True).
        below: The variable for "is below this bound".
        whole: The variable for "is a whole number", or 0.
        is_ordered: Whether each value has its place among the bounds.
        sum_index: Its number among the sums of an `Arithmetic`, if it takes part in one.
    """

    def __init__(self) -> None:
        self.equals: dict[Any, int] = {}
        self.values: dict[int, Value] = {}
        self.any_value = -TRUE_LITERAL
        self.bounds: dict[bool, list[Bound]] = {False: [], True: []}
        self.below: dict[Bound, int] = {}
        self.whole = 0
        self.is_ordered = False
        self.sum_index: int | None = None

    def named_value(self, model: Sequence[int]) -> Value | None:
        """Find the value that a model gives it, if an equality names one. An instant comes first."""
        if not holds_in(model, self.any_value) and not self.bounds[False]:
            return None
        values = [value for equal, value in self.values.items() if holds_in(model, equal)]
        return max(values, key=lambda value: isinstance(value, datetime), default=None)

    def interval(self, model: Sequence[int]) -> Interval:
        """Find the stretch between two neighbouring bounds in which a model puts it."""
        bounds, below = self.bounds[True] or self.bounds[False], self.below
        index = bisect_left(bounds, True, key=lambda bound: holds_in(model, below[bound]))
        return Interval.between(
            bounds[index - 1] if index else None, bounds[index] if index < len(bounds) else None
        )

    def number(self, model: Sequence[int]) -> Rational:
        """Pick a number, or a date as its days, that fits a model in which it has no named text."""
        if self.is_ordered:
            fractional = bool(self.whole) and not holds_in(model, self.whole)
            return self.interval(model).simplest(
                fractional=fractional, is_date=bool(self.bounds[False])
            )
        keys: list[Any] = [
            key for key in map(identity, self.values.values()) if not isinstance(key, str)
        ]
        return floor(max(map(exact, keys), default=-1)) + 1  # none of the named values
