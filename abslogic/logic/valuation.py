"""A solver's model, read as a value for each attribute."""

from __future__ import annotations

from datetime import date
from fractions import Fraction
from itertools import count
from math import floor

from abslogic.formula.arithmetic import as_moment, as_number, compare, exact
from abslogic.formula.nodes import IT, TRUE, Atom, Formula, Missing, Not, Predicate, Quantity
from abslogic.formula.relations import Rational
from abslogic.formula.rewrite import literal
from abslogic.formula.values import DATE, TEXT, Value, identity, value_text
from abslogic.logic.orders import Order
from abslogic.logic.smt import ArithmeticSolver
from abslogic.logic.solver import Solver, holds_in
from abslogic.logic.variables import AtomEncoder

# What has a value in a model: a yes/no attribute, an `is missing`, or any other attribute.
Variable = Predicate | Missing | Quantity
ModelValue = bool | Value | Fraction


def variable_of(atom: Atom) -> Variable:
    """Give what an atom reads."""
    return atom if isinstance(atom, (Predicate, Missing)) else Quantity(atom.name, atom.term)


def has_value(variable: Variable, value: ModelValue) -> Formula:
    """Make the formula that says that a variable has a value."""
    if isinstance(value, bool):
        return variable if value else Not(variable)
    if isinstance(value, Fraction):
        return compare([(1, variable)], "=", [(value, TRUE)])
    return literal(variable.name, "=", value, variable.term)


def as_value(number: Rational) -> int | float | Fraction:
    """Give a number as formulas hold it, or as a fraction if no decimal spells it."""
    decimal = as_number(number)
    return Fraction(number) if decimal is None else decimal


class Model(dict[Variable, ModelValue]):
    """A value for each of some attributes."""

    @property
    def literals(self) -> list[Formula]:
        """The values as formulas, such as `age = 25` and `~sick`."""
        return [has_value(variable, value) for variable, value in self.items()]

    def to_dict(self) -> dict[str, ModelValue]:
        """Give the values by each attribute's name, or by its text if it has a term."""
        return {key_of(variable): value for variable, value in self.items()}


def key_of(variable: Variable) -> str:
    """Name a variable in JSON and in tables."""
    return variable.name if variable.term == IT and type(variable) is not Missing else str(variable)


class Valuation:
    """The model that a solver has just found. `model` has its literals."""

    def __init__(self, encoder: AtomEncoder, solver: Solver) -> None:
        self._encoder, self.model = encoder, solver.model()
        self.model += range(-len(self.model) - 1, -encoder.size - 1, -1)  # those in no clause
        self.point = solver.point if isinstance(solver, ArithmeticSolver) else []
        self._others: dict[Rational, str] = {}

    def has(self, literal: int) -> bool:
        """Whether a literal is true."""
        return holds_in(self.model, literal)

    def value(self, variable: Variable, kind: str, has_times: bool = False) -> ModelValue:
        """Give a variable's value. One that nothing constrains gets any value of its `kind`."""
        if not isinstance(variable, Quantity):
            known = self._encoder.atoms.get(variable)
            return known is not None and holds_in(self.model, known)
        order = self._encoder.attributes.get((variable.name, variable.term)) or Order()
        named = order.named_value(self.model)
        if named is not None and not (has_times and type(named) is date):
            return value_text(named) if kind == TEXT else named
        arithmetic = self._encoder.arithmetic
        if arithmetic and order.sum_index is not None:
            number = self.point[arithmetic.sums[order.sum_index][0][0]]
        else:
            number = order.number(self.model) if order.is_ordered or named is None else exact(named)
        if kind == TEXT:
            return self._other(number if order.sum_index is not None else 0)
        if kind == DATE:
            return as_moment(number) if has_times else as_moment(floor(number)).date()
        return as_value(number)

    def is_invented(self, text: str) -> bool:
        """Whether `value` made this text up, to stand for any that no formula mentions."""
        return text in self._others.values()

    def _other(self, number: Rational) -> str:
        """Name a text that no formula mentions. Equal numbers stand for equal texts."""
        if self._encoder.arithmetic and (word := self._encoder.arithmetic.word(number)):
            return word
        if number not in self._others:
            orders = self._encoder.attributes.values()
            taken = {
                *self._others.values(),
                *[identity(v) for o in orders for v in o.values.values()],
            }
            words = (f"other{n if n > 1 else ''}" for n in count(1))
            self._others[number] = next(word for word in words if word not in taken)
        return self._others[number]
