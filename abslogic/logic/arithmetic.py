"""What some variables mean in terms of numbers: bounds on sums of unknowns, and `distinct`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import floor, lcm
from typing import Any, NamedTuple

from abslogic.formula.arithmetic import exact, magnitude
from abslogic.formula.relations import Rational
from abslogic.formula.values import OPERATORS, OPPOSITE, identity
from abslogic.logic.orders import TRUE_LITERAL, Order
from abslogic.logic.solver import holds_in
lazy from abslogic.logic.bound_arrays import BoundArrays

Sum = tuple[tuple[int, int], ...]  # pairs of an unknown and its weight
Point = list[Rational]  # a value for each unknown


class SumBound(NamedTuple):
    """A variable that says that a sum is below a value, or with `inclusive` up to it."""

    variable: int
    sum_index: int
    value: Rational
    inclusive: bool


class Condition(NamedTuple):
    """A comparison of a sum of unknowns with a value. It has no variable."""

    terms: Sequence[tuple[int, Rational]]
    operator: str
    value: Rational

    def holds_at(self, point: Point) -> bool:
        total = sum([weight * point[unknown] for unknown, weight in self.terms])
        return bool(OPERATORS[self.operator](total, self.value))


class DayOf(NamedTuple):
    """An unknown that is another's whole part."""

    instant: int


class Arithmetic:
    """The meanings of variables. Every list only grows.

    Attributes:
        unknowns: For each, the variables of its attribute, the date of which it is the day, or
            the literal that makes it 1 and not 0.
        sums: The sums that have bounds. An attribute is a sum of its own.
        bounds: Those bounds.
        distinct: Pairs of a variable and the unknowns that it says are all different.
    """

    def __init__(self) -> None:
        self.unknowns: list[Order | DayOf | int] = []
        self.sums: list[Sum] = []
        self.bounds: list[SumBound] = []
        self.distinct: list[tuple[int, list[int]]] = []
        self.bound_of: dict[int, SumBound] = {}
        self.magnitude = 1.0  # of the largest bound
        self._codes: dict[str, Fraction] = {}
        self._arrays: Any = None

    def add_literal(self, literal: int) -> int:
        self.unknowns.append(literal)
        return len(self.unknowns) - 1

    def add_day(self, instant: int) -> int:
        self.unknowns.append(DayOf(instant))
        return len(self.unknowns) - 1

    def add_attribute(self, attribute: Order) -> int:
        self.unknowns.append(attribute)
        attribute.sum_index = self.add_sum(((len(self.unknowns) - 1, 1),))
        for (value, inclusive), variable in attribute.below.items():
            self.add_bound(variable, attribute.sum_index, exact(value), inclusive)
        return len(self.unknowns) - 1

    def add_sum(self, terms: Sum) -> int:
        self.sums.append(terms)
        return len(self.sums) - 1

    def add_bound(self, variable: int, sum_index: int, value: Rational, inclusive: bool) -> None:
        self.bounds.append(SumBound(variable, sum_index, value, inclusive))
        self.bound_of[variable] = self.bounds[-1]
        self.magnitude = max(self.magnitude, float(min(magnitude(value), 10**300)))

    def code(self, word: str) -> Fraction:
        """Give the number that stands for a word. No decimal spells it, so no value equals it."""
        return self._codes.setdefault(word, Fraction(3 * len(self._codes) + 1, 3))

    def word(self, code: Rational) -> str | None:
        """Find the word that a number stands for, if it does."""
        return next((word for word, number in self._codes.items() if number == code), None)

    def whole(self, unknown: int) -> int:
        """Give the literal that says that an unknown is a whole number, or 0 if there is none."""
        source = self.unknowns[unknown]
        return source.whole if isinstance(source, Order) else TRUE_LITERAL

    def variables(self) -> list[int]:
        """List the variables that have a meaning."""
        literals = [s if isinstance(s, int) else self.whole(u) for u, s in enumerate(self.unknowns)]
        return [*self.bound_of, *map(abs, filter(None, literals)), *[v for v, _ in self.distinct]]

    def guess(self, model: Sequence[int]) -> Point:
        """Pick values that agree with what a model says of each attribute alone."""
        point: Point = []
        for source in self.unknowns:
            if isinstance(source, int):
                point.append(int(holds_in(model, source)))
            elif isinstance(source, DayOf):
                point.append(floor(point[source.instant]))
            else:
                word = source.named_value(model) if self._codes else None
                is_word = isinstance(word, str) and isinstance(identity(word), str)
                point.append(self.code(str(word)) if is_word else source.number(model))
        return point

    def literals_at(self, point: Point) -> list[int]:
        """Give each variable that has a meaning, negated if it is false at the point."""
        literals = []
        for source, value in zip(self.unknowns, point):
            if isinstance(source, int):
                literals.append(source if value else -source)
            elif isinstance(source, Order) and source.whole:
                literals.append(source.whole if value.denominator == 1 else -source.whole)
        for variable, unknowns in self.distinct:
            differ = len({point[unknown] for unknown in unknowns}) == len(unknowns)
            literals.append(variable if differ else -variable)
        if self._arrays is None:
            self._arrays = BoundArrays()
        scale = lcm(*[value.denominator for value in point])
        scaled = [value.numerator * (scale // value.denominator) for value in point]
        return literals + self._arrays.literals(self.sums, self.bounds, scaled, scale)  # type: ignore[no-any-return]

    def conditions(self, literals: Iterable[int]) -> list[Condition]:
        """Give the meanings of those literals that are bounds."""
        conditions = []
        for literal in literals:
            if bound := self.bound_of.get(abs(literal)):
                operator = "<=" if bound.inclusive else "<"
                operator = operator if literal > 0 else OPPOSITE[operator]
                conditions.append(Condition(self.sums[bound.sum_index], operator, bound.value))
        return conditions
