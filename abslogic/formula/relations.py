"""The nodes that relate several attributes or formulas: arithmetic, counting and `distinct`."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from fractions import Fraction
from typing import NamedTuple, Self

from abslogic.errors import Error
from abslogic.formula.base import RELATED, Formula
from abslogic.formula.values import OPERATORS

Rational = int | Fraction


class Summand(NamedTuple):
    """One term of a sum.

    Attributes:
        weight: Its factor.
        operand: A `Quantity`, a date, or a formula, which counts as 1 or 0. A plain number is a
            multiple of `TRUE`.
    """

    weight: Rational
    operand: Formula | date


class Linear(Formula):
    """A comparison of two sums. Make one with `abslogic.formula.compare`.

    Its `parts` are the operands that are no dates.

    Attributes:
        operator: One of `=`, `!=`, `<`, `<=`, `>` and `>=`.

    Example:
        >>> from abslogic import parse
        >>> rule = parse("income + 2 * partner <= 30000")
        >>> rule.operator, [summand.weight for summand in rule.sides[0]]
        ('<=', [1, 2])
    """

    __slots__ = _labels = ("layout", "operator", "split")
    layout: tuple[tuple[Rational, date | None], ...]  # a weight, and a date or else the next part
    operator: str
    split: int  # how many of those are on the left

    def __new__(
        cls,
        layout: tuple[tuple[Rational, date | None], ...],
        operator: str,
        split: int,
        *parts: Formula,
    ) -> Self:
        if operator not in OPERATORS:
            raise Error(f"{operator!r} is no comparison", hint=f"use {' '.join(OPERATORS)}")
        return cls._make((layout, operator, split), parts, RELATED)

    @property
    def sides(self) -> tuple[list[Summand], list[Summand]]:
        """The summands on the left, and those on the right."""
        parts: Iterator[Formula] = iter(self.parts)
        summands = [Summand(weight, day or next(parts)) for weight, day in self.layout]
        return summands[: self.split], summands[self.split :]


class Count(Formula):
    """A bound on how many of some formulas are true.

    Args:
        operator: `<=` for "at most", `>=` for "at least" or `=` for "exactly".
        bound: A whole number from 0.
        *parts: The formulas. One that is listed twice counts twice.

    Raises:
        Error: The operator or the bound is none of those, or there are no formulas.

    Example:
        >>> from abslogic import parse
        >>> Count("<=", 1, parse("a"), parse("b & c"))
        at most 1 of {a, b & c}
    """

    __slots__ = ("bound", "operator")
    _labels = ("operator", "bound")
    operator: str
    bound: int

    def __new__(cls, operator: str, bound: int, *parts: Formula) -> Self:
        if operator not in COUNTING_WORDS:
            raise Error(f"{operator!r} bounds no count", hint="use <=, >= or =")
        if type(bound) is not int or bound < 0:
            raise Error(f"a count is a whole number from 0, not {bound}", about=bound)
        if not parts:
            raise Error("there are no formulas to count")
        return cls._make((operator, bound), parts, RELATED)


COUNTING_WORDS = {"<=": "at most", ">=": "at least", "=": "exactly"}


class Distinct(Formula):
    """Says that no two of some attributes have the same value.

    Args:
        *parts: A `Quantity` for each attribute.

    Raises:
        Error: There is none.

    Example:
        >>> from abslogic.formula import Quantity
        >>> Distinct(Quantity("a"), Quantity("b"))
        distinct {a, b}
    """

    __slots__ = ()

    def __new__(cls, *parts: Formula) -> Self:
        if not parts:
            raise Error("there are no attributes to tell apart")
        return cls._make((), parts, RELATED)
