"""Exact numbers, and comparisons of sums: building them, and their normal form."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, cast

from abslogic.formula.nodes import (
    FALSE,
    RELATED,
    TRUE,
    And,
    At,
    Comparison,
    Count,
    Distinct,
    Formula,
    Linear,
    Quantity,
    Relation,
    Truth,
)
from abslogic.formula.relations import Rational, Summand
from abslogic.formula.values import MIRRORED, OPERATORS, Value, canonical, identity

MICROSECONDS_A_DAY = 86_400_000_000
_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)


def exact(value: float | Fraction | date) -> Rational:
    """Give the number that a value stands for: 0.1 is 1/10, and a date is its days since 1970."""
    if isinstance(value, int):
        return value
    if isinstance(value, date):
        microseconds = (cast(datetime, identity(value)) - _EPOCH) // _MICROSECOND
        return reduced(Fraction(microseconds, MICROSECONDS_A_DAY))
    return reduced(value if isinstance(value, Fraction) else Fraction(str(value)))


def reduced(number: Rational) -> Rational:
    """Make a whole fraction an int, which is much quicker to compute with."""
    return number.numerator if number.denominator == 1 else number


def magnitude(number: Rational) -> Rational:
    """`abs`, whose result mypy cannot type for a union."""
    return -number if number < 0 else number


def as_number(number: Rational) -> int | float | None:
    """Undo `exact` for a number. Give None for one that no decimal spells, such as 1/3."""
    if number.denominator == 1:
        return number.numerator
    try:
        return float(number) if exact(float(number)) == number else None
    except OverflowError:
        return None


def as_moment(days: Rational) -> datetime:
    """Undo `exact` for a date, to the microsecond and within the calendar's years."""
    days = min(max(days, exact(datetime.min)), exact(datetime.max))
    return _EPOCH + round(days * MICROSECONDS_A_DAY) * _MICROSECOND


def compare(
    left: Iterable[tuple[Rational | float, Formula | date]],
    operator: str,
    right: Iterable[tuple[Rational | float, Formula | date]],
) -> Formula:
    """Make the formula that compares two sums.

    Args:
        left: Pairs of a weight and an operand: a `Quantity`, a date, or a formula, which counts as
            1 or 0. A plain number is a multiple of `TRUE`.
        operator: One of `=`, `!=`, `<`, `<=`, `>` and `>=`.
        right: Likewise.

    Returns:
        A `Linear`, or a `Comparison` where that says the same.

    Raises:
        Error: The operator is none of those.

    Example:
        >>> compare([(1, Quantity("a")), (0.5, Quantity("b"))], "<=", [(10, TRUE)])
        a + 0.5 * b <= 10
    """
    sides = [
        [Summand(exact(weight), operand) for weight, operand in side] or [Summand(0, TRUE)]
        for side in (left, right)
    ]
    summands = [*sides[0], *sides[1]]
    layout = tuple([(w, None if isinstance(o, Formula) else o) for w, o in summands])
    parts = [operand for _, operand in summands if isinstance(operand, Formula)]
    node = Linear(layout, operator, len(sides[0]), *parts)
    if not parts:
        return Truth(OPERATORS[operator](linear_form(node).constant, 0))
    if len(summands) == 2:
        for index, sign in enumerate([operator, MIRRORED[operator]]):
            (weight, subject), value = summands[index], _value(summands[1 - index])
            if weight == 1 and isinstance(subject, Quantity) and value is not None:
                return Comparison(subject.name, sign, value, subject.term)
    return node


def _value(summand: Summand) -> Value | None:
    weight, operand = summand
    if isinstance(operand, date):
        return canonical(operand) if weight == 1 else None
    return as_number(weight) if operand is TRUE else None


class LinearForm(NamedTuple):
    """A sum in which each operand occurs once, with a weight that is not 0."""

    weights: dict[Formula, Rational]
    constant: Rational

    @classmethod
    def of(cls, summands: Iterable[tuple[Rational, Formula | date]]) -> LinearForm:
        weights: dict[Formula, Rational] = {}
        constant: Rational = 0
        for weight, operand in summands:
            if isinstance(operand, date):
                constant += weight * exact(operand)
            elif operand is TRUE:
                constant += weight
            elif operand is not FALSE:
                weights[operand] = weights.get(operand, 0) + weight
        return cls({o: reduced(w) for o, w in weights.items() if w}, reduced(constant))

    @property
    def quantities(self) -> list[Quantity]:
        """The operands that are no formulas."""
        return [operand for operand in self.weights if isinstance(operand, Quantity)]

    def summands(self, factor: Rational = 1) -> list[tuple[Rational, Formula]]:
        """Give the sum, times a factor, as `compare` takes it."""
        pairs = [*self.weights.items(), (TRUE, self.constant)]
        return [(factor * weight, operand) for operand, weight in pairs if weight]

    def comparing(self, operator: str) -> Formula:
        """Make the formula that compares the sum with 0."""
        weighted = [(weight, operand) for operand, weight in self.weights.items()]
        return compare(weighted, operator, [(-self.constant, TRUE)])


def signed_summands(node: Linear | Count) -> list[tuple[Rational, Formula | date]]:
    """Move everything to the left, so that the node compares this sum with 0."""
    if isinstance(node, Count):
        return [*[(1, part) for part in node.parts], (-node.bound, TRUE)]
    left, right = node.sides
    return [*left, *[(-weight, operand) for weight, operand in right]]


@lru_cache(maxsize=4096)
def linear_form(node: Linear | Count) -> LinearForm:
    """Give the sum that the node compares with 0, by its `operator`."""
    return LinearForm.of(signed_summands(node))


def pairwise_unequal(node: Distinct) -> Formula:
    """Write `distinct` as a conjunction with a `!=` for each pair."""
    return And(*[compare([(1, a)], "!=", [(1, b)]) for a, b in combinations(node.parts, 2)])


def quantity_of(operand: object) -> Quantity | None:
    """Give the attribute that an operand reads, with or without a time. A formula gives None."""
    operand = operand.parts[0] if isinstance(operand, At) else operand
    return operand if isinstance(operand, Quantity) else None


def quantities(node: Formula) -> list[Quantity]:
    """List the attributes whose values a relation reads. A pure count has none."""
    return [quantity for part in node.parts if (quantity := quantity_of(part)) is not None]


def relations(formula: Formula) -> Sequence[Relation]:
    """List the relations in a formula that read the values of attributes."""
    if not formula.traits & RELATED:
        return ()
    return [node for node in formula.walk() if isinstance(node, Relation) and quantities(node)]


def is_equation(node: Relation) -> bool:
    """Whether it only says that attributes are equal or differ, which it can say of any type."""
    if not isinstance(node, Linear):
        return isinstance(node, Distinct) and len(quantities(node)) == len(node.parts)
    is_pair = node.layout == ((1, None), (1, None)) and len(quantities(node)) == 2
    return is_pair and node.operator in ("=", "!=")
