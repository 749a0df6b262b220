"""The atoms: each reads one attribute of one individual."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self

from abslogic.errors import Error
from abslogic.formula.base import IT, NAMED, QUOTED, VALUED, AttributeTest
from abslogic.formula.values import OPERATORS, Value, canonical


class Predicate(AttributeTest):
    """An atom that says that a yes/no attribute holds.

    Args:
        name: The attribute.
        term: The individual, by default the case at hand.

    Example:
        >>> Predicate("bird"), Predicate("bird", "tweety")
        (bird, bird(tweety))
    """

    __slots__ = ()
    _labels = ("name", "term")

    def __new__(cls, name: str, term: str = IT) -> Self:
        return cls._make((name, term), (), 0 if term == IT else NAMED)


class Comparison(AttributeTest):
    """An atom that compares an attribute with a value.

    Args:
        name: The attribute.
        operator: One of `=`, `!=`, `<`, `<=`, `>` and `>=`.
        value: Text, a finite number or a date.
        term: The individual, by default the case at hand.

    Raises:
        Error: The operator or the value is none of those.

    Example:
        >>> atom = Comparison("age", ">", 30.0)
        >>> atom, atom.values
        (age > 30, (30,))
    """

    __slots__ = ("operator", "value")
    _labels = ("name", "operator", "value", "term")
    operator: str
    value: Value

    def __new__(cls, name: str, operator: str, value: Value, term: str = IT) -> Self:
        if operator not in OPERATORS:
            raise Error(f"{operator!r} is no comparison", hint=f"use {' '.join(OPERATORS)}")
        traits = VALUED if term == IT else VALUED | NAMED
        return cls._make((name, operator, canonical(value), term), (), traits)

    @property
    def values(self) -> tuple[Value, ...]:
        """The value in a tuple, as a `Membership` has its values."""
        return (self.value,)


class QuotedComparison(Comparison):
    """A comparison with a word that was typed in quotes, which say that the word is no attribute.

    It lives only in what is stated and shown. `rewrite.unquoted` gives the plain comparison.

    Example:
        >>> QuotedComparison("billing", "=", "shipping")
        billing = "shipping"
    """

    __slots__ = ()

    def __new__(cls, name: str, operator: str, value: str, term: str = IT) -> Self:
        traits = VALUED | QUOTED if term == IT else VALUED | QUOTED | NAMED
        return cls._make((name, operator, value, term), (), traits)


class Membership(AttributeTest):
    """An atom that says that an attribute has one of some values.

    Args:
        name: The attribute.
        values: Texts, finite numbers or dates. Repeats are dropped.
        term: The individual, by default the case at hand.

    Raises:
        Error: There are no values, or one is none of those.

    Example:
        >>> Membership("colour", ["red", "blue"])
        colour in {red, blue}
    """

    __slots__ = ("values",)
    _labels = ("name", "values", "term")
    values: tuple[Value, ...]
    operator = "="  # the test that one of the values must pass

    def __new__(cls, name: str, values: Iterable[Value], term: str = IT) -> Self:
        distinct = tuple(dict.fromkeys(map(canonical, values)))
        if not distinct:
            raise Error(f"the set of values for {name} is empty")
        return cls._make((name, distinct, term), (), VALUED if term == IT else VALUED | NAMED)


class Missing(AttributeTest):
    """An atom that says that a row's cell is empty. To logic alone it is a plain atom.

    Args:
        name: The attribute.
        term: The individual, by default the case at hand.

    Example:
        >>> Missing("income")
        income is missing
    """

    __slots__ = ()
    _labels = ("name", "term")

    def __new__(cls, name: str, term: str = IT) -> Self:
        return cls._make((name, term), (), 0 if term == IT else NAMED)


class Whole(AttributeTest):
    """An atom that says that an attribute is a whole number.

    Args:
        name: The attribute.
        term: The individual, by default the case at hand.

    Example:
        >>> Whole("age")
        age is whole
    """

    __slots__ = ()
    _labels = ("name", "term")

    def __new__(cls, name: str, term: str = IT) -> Self:
        return cls._make((name, term), (), VALUED if term == IT else VALUED | NAMED)


class Quantity(AttributeTest):
    """The value of an attribute, as an operand of `Linear` or `Distinct`. It is no formula alone.

    Args:
        name: The attribute.
        term: The individual, by default the case at hand.

    Example:
        >>> Quantity("age", "ann")
        age(ann)
    """

    __slots__ = ()
    _labels = ("name", "term")

    def __new__(cls, name: str, term: str = IT) -> Self:
        return cls._make((name, term), (), VALUED if term == IT else VALUED | NAMED)


class Day(Quantity):
    """A date without its time of day. Only the engine makes one, once it knows the types."""

    __slots__ = ()
