"""A variable for each atom, with the axioms of values, of order and of whole numbers."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm
from typing import assert_never

from abslogic.deadline import Deadline
from abslogic.errors import Error
from abslogic.formula.arithmetic import exact, linear_form, reduced
from abslogic.formula.nodes import (
    FALSE,
    TRUE,
    Atom,
    Comparison,
    Day,
    Formula,
    Linear,
    Membership,
    Missing,
    Predicate,
    Quantity,
    Whole,
)
from abslogic.formula.relations import Rational
from abslogic.formula.values import MIRRORED, OPERATORS, OPPOSITE, Value, boundary, identity
from abslogic.logic.arithmetic import Arithmetic, Condition, Sum
from abslogic.logic.limits import check_size
from abslogic.logic.orders import TRUE_LITERAL, Bound, Interval, Order


class AtomEncoder:
    """Gives atoms their literals. The axioms allow just the truth values that some values give.

    Attributes:
        atoms: The literal of each atom met so far, and of negated atoms.
        definitions: Clauses that define helper variables and relate the values of an attribute.
            The list only grows, and constrains no atom beyond that.
        size: The highest variable.
        attributes: The variables of each attribute of each individual, but for yes/no ones.
        arithmetic: What clauses cannot say of the attributes that are related, once some are.
    """

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.size = TRUE_LITERAL
        self.definitions: list[list[int]] = [[TRUE_LITERAL]]
        self.atoms: dict[Formula, int] = {TRUE: TRUE_LITERAL, FALSE: -TRUE_LITERAL}
        self.attributes: dict[tuple[str, str], Order] = {}
        self.arithmetic: Arithmetic | None = None
        self._sums: dict[Sum, Order] = {}
        self._unknowns: dict[Formula | int, int] = {}
        self._numbers: dict[tuple[str, str], int] = {}  # the same, for the attributes among them

    def fresh(self) -> int:
        """Make a new variable."""
        self.size += 1
        if not self.size % 4096:
            self.deadline.check()
            check_size(self.size + len(self.definitions))
        return self.size

    def orders(self) -> list[list[int]]:
        """For each ordered attribute, the variables for "is below this bound", lowest first."""
        return [
            [attribute.below[bound] for bound in bounds]
            for attribute in self.attributes.values()
            for bounds in attribute.bounds.values()
            if bounds
        ]

    def _atom(self, atom: Atom) -> int:
        """Give an atom a literal, with the axioms that relate it to others on its attribute."""
        if isinstance(atom, (Predicate, Missing)):
            return self.fresh()
        attribute = self._attribute(atom)
        if isinstance(atom, Comparison):
            if atom.operator in ("=", "!="):
                variable = self._equals(attribute, atom, atom.value)
            else:
                variable = self._below(attribute, atom, atom.value, atom.operator in ("<=", ">"))
            return variable if atom.operator in ("=", "<", "<=") else -variable
        if isinstance(atom, Membership):
            options = [self._equals(attribute, atom, value) for value in atom.values]
            member = self.fresh()
            self.definitions += [[-member, *options], *[[member, -option] for option in options]]
            return member
        if isinstance(atom, Whole):
            return self._whole(attribute, atom)
        if isinstance(atom, Quantity):
            raise Error(f"{atom} is an operand of a sum, and no formula", hint="use Predicate")
        assert_never(atom)

    def _attribute(self, atom: Atom) -> Order:
        key = atom.name, atom.term
        return self.attributes.get(key) or self.attributes.setdefault(key, Order())

    def _equals(self, attribute: Order, atom: Atom, value: Value) -> int:
        """Give the variable for `attribute = value`. A ladder encoding allows at most one value."""
        key = identity(value), isinstance(value, datetime)  # a day is not its own midnight
        if key not in attribute.equals:
            equal = self.fresh()
            self.atoms[Comparison(atom.name, "=", value, atom.term)] = equal
            if isinstance(value, datetime):
                # An instant lies in its day, and the order keeps it apart from other instants.
                self.definitions.append([-equal, self._equals(attribute, atom, value.date())])
                self._order(attribute, atom)
            else:
                # A ladder says "at most one value" in linear size, and can grow a rung at a time.
                earlier, attribute.any_value = attribute.any_value, self.fresh()
                later = attribute.any_value
                self.definitions += [-earlier, -equal], [-earlier, later], [-equal, later]
                self.definitions.append([-later, earlier, equal])
            attribute.equals[key], attribute.values[equal] = equal, value
            if attribute.is_ordered:
                self._place(attribute, atom, equal)
                self._code(attribute, equal)
        return attribute.equals[key]

    def _order(self, attribute: Order, atom: Atom) -> None:
        """Start an attribute's order encoding, which equalities alone do not need."""
        if not attribute.is_ordered:
            attribute.is_ordered = True
            for equal in attribute.values:
                self._place(attribute, atom, equal)

    def _place(self, attribute: Order, atom: Atom, equal: int) -> None:
        """Tie an equality to the order encoding."""
        value = attribute.values[equal]
        if isinstance(value, str):
            key = identity(value)
            if isinstance(key, str):
                return
            value = key.date() if isinstance(key, datetime) else key
        under, up_to = [self._below(attribute, atom, value, after) for after in (False, True)]
        self.definitions += [-equal, -under], [-equal, up_to], [equal, under, -up_to]

    def _below(self, attribute: Order, atom: Atom, value: Value, inclusive: bool) -> int:
        """Give the variable for `attribute < value`, or `<=`, in the order encoding."""
        self._order(attribute, atom)
        operator = "<=" if inclusive else "<"
        bound = boundary(operator, value)
        if bound not in attribute.below:
            below = self._bound(attribute, bound)
            self.atoms[Comparison(atom.name, operator, value, atom.term)] = below
        return attribute.below[bound]

    def _bound(self, order: Order, bound: Bound) -> int:
        """Give the variable for being below a bound, which implies being below the next."""
        if bound not in order.below:
            below = order.below[bound] = self.fresh()
            # The order is dense, so any assignment that respects the chain has a value.
            bounds = order.bounds[not isinstance(bound[0], datetime)]
            index = bisect(bounds, bound)
            if index:
                self.definitions.append([-order.below[bounds[index - 1]], below])
            if index < len(bounds):
                self.definitions.append([-below, order.below[bounds[index]]])
            bounds.insert(index, bound)
            if order.whole:
                self._gaps(order, bounds[max(index - 1, 0) : index + 2])
            if self.arithmetic and order.sum_index is not None:
                self.arithmetic.add_bound(below, order.sum_index, exact(bound[0]), bound[1])
        return order.below[bound]

    def _whole(self, attribute: Order, atom: Atom) -> int:
        """Give the variable for being a whole number."""
        self._order(attribute, atom)
        attribute.whole = self.fresh()
        self._gaps(attribute, attribute.bounds[True])
        return attribute.whole

    def _gaps(self, order: Order, bounds: list[Bound]) -> None:
        """Say which stretches between these bounds have no whole number, or nothing else."""
        for low, high in pairwise(bounds):
            stretch, outside = Interval.between(low, high), [order.below[low], -order.below[high]]
            if not stretch.has_whole():
                self.definitions.append([-order.whole, *outside])
            elif stretch.is_point:
                self.definitions.append([order.whole, *outside])

    def condition(self, formula: Formula, positive: bool) -> Condition | None:
        """Read a comparison of numbers that are related already. Any other formula gives None."""
        terms: list[tuple[int | None, Rational]]
        if isinstance(formula, Comparison) and isinstance(formula.value, int | float):
            terms = [(self._numbers.get((formula.name, formula.term)), 1)]
            value = exact(formula.value)
        elif isinstance(formula, Linear):
            weights, constant = linear_form(formula)
            terms, value = [(self._unknowns.get(part), w) for part, w in weights.items()], -constant
        else:
            return None
        if not terms or any(unknown is None for unknown, _ in terms):
            return None
        return Condition(terms, formula.operator if positive else OPPOSITE[formula.operator], value)  # type: ignore[arg-type]

    def unknown(self, operand: Quantity | int) -> int:
        """Number an attribute, or a literal that counts as 1 or 0, as an unknown of the arithmetic."""
        if operand in self._unknowns:
            return self._unknowns[operand]
        if self.arithmetic is None:
            self.arithmetic = Arithmetic()
            self.definitions.append([TRUE_LITERAL])  # so that solvers see that something is new
        if isinstance(operand, int):
            index = self.arithmetic.add_literal(operand)
        elif isinstance(operand, Day):
            instant = self.unknown(Quantity(operand.name, operand.term))
            index = self.arithmetic.add_day(instant)
            since_midnight = [(instant, 1), (index, -1)]
            self.definitions.append([self._compared(since_midnight, ">=", 0)])
            self.definitions.append([self._compared(since_midnight, "<", 1)])
        else:
            attribute = self._attribute(operand)
            self._order(attribute, operand)
            index = self._numbers[operand.name, operand.term] = self.arithmetic.add_attribute(
                attribute
            )
            for equal in attribute.values:
                self._code(attribute, equal)
        self._unknowns[operand] = index
        return index

    def _code(self, attribute: Order, equal: int) -> None:
        """Let a number stand for a word, if the attribute is related to others."""
        word = identity(attribute.values[equal])
        if self.arithmetic and attribute.sum_index is not None and isinstance(word, str):
            weights = self.arithmetic.sums[attribute.sum_index]
            has_code = self._compared(weights, "=", self.arithmetic.code(word))
            self.definitions += [-equal, has_code], [equal, -has_code]

    def _all_different(self, unknowns: list[int]) -> int:
        assert self.arithmetic is not None
        self.arithmetic.distinct.append((self.fresh(), unknowns))
        return self.size

    def _compared(
        self, weights: Iterable[tuple[int, Rational]], operator: str, value: Rational
    ) -> int:
        """Give the literal for comparing a sum of unknowns. Multiples of a sum share one order."""
        assert self.arithmetic is not None
        merged: dict[int, Rational] = {}
        for unknown, weight in weights:  # two formulas can have one literal
            merged[unknown] = merged.get(unknown, 0) + weight
        if not (terms := sorted(term for term in merged.items() if term[1])):
            return TRUE_LITERAL if OPERATORS[operator](0, value) else -TRUE_LITERAL
        scale = Fraction(
            lcm(*[w.denominator for _, w in terms]), gcd(*[w.numerator for _, w in terms])
        )
        if terms[0][1] < 0:
            scale, operator = -scale, MIRRORED[operator]
        key, value = tuple([(u, int(w * scale)) for u, w in terms]), reduced(value * scale)
        if key not in self._sums:
            self._sums[key] = Order()
            self._sums[key].sum_index = self.arithmetic.add_sum(key)
        order = self._sums[key]
        if operator not in ("=", "!="):
            below = self._bound(order, (value, operator in ("<=", ">")))
            return below if operator[0] == "<" else -below
        if value not in order.equals:
            under, up_to = self._bound(order, (value, False)), self._bound(order, (value, True))
            equal = order.equals[value] = self.fresh()
            self.definitions += [-equal, -under], [-equal, up_to], [equal, under, -up_to]
        return order.equals[value] if operator == "=" else -order.equals[value]
