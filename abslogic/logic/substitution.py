"""Putting a value, or a sum of other attributes, in the place of an attribute."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, datetime
from fractions import Fraction
from typing import Any

from abslogic.formula.arithmetic import compare, exact, linear_form, quantities, signed_summands
from abslogic.formula.nodes import (
    TRUE,
    Atom,
    Comparison,
    Count,
    Day,
    Formula,
    Linear,
    Membership,
    Quantity,
    Relation,
    Truth,
    Whole,
)
from abslogic.formula.recursion import fold
from abslogic.formula.relations import Rational
from abslogic.formula.rewrite import disjoin, folded
from abslogic.formula.values import OPERATORS, Value, boundary, identity
from abslogic.logic.valuation import ModelValue, Variable, variable_of

type Summands = list[tuple[Rational, Formula | date]]
type Replacement = ModelValue | Summands  # a sum must be whole if the attribute is


def with_values(formula: Formula, values: Mapping[Variable, Replacement]) -> Formula:
    """Replace attributes in a formula that has no quantifier and no `distinct`."""

    def leaf(node: Formula) -> Formula | None:
        if (
            isinstance(node, Atom)
            and not isinstance(node, Quantity)
            and variable_of(node) in values
        ):
            return _atom(node, values[variable_of(node)])
        return None if node.parts else node

    def combine(node: Formula, parts: list[Formula]) -> Formula:
        if isinstance(node, Relation):
            return _relation(node.with_parts(parts), values)
        return node if tuple(parts) == node.parts else folded(node, parts)

    return fold(formula, combine, leaf)


def _atom(atom: Atom, value: Replacement) -> Formula:
    if isinstance(atom, Whole):
        return Truth(isinstance(value, list) or exact(value).denominator == 1)  # type: ignore[arg-type]
    if not isinstance(atom, Comparison | Membership):
        return Truth(bool(value))
    if isinstance(value, list):
        return disjoin(
            _relation(compare(value, atom.operator, _summands(v)), {}) for v in atom.values
        )
    return Truth(any(passes(value, atom.operator, other) for other in atom.values))


def passes(value: ModelValue, operator: str, other: Value) -> bool:
    """Compare a value as an atom does. A day is its midnight on the left, and whole on the right."""
    if isinstance(value, str) or isinstance(other, str):
        keys = [key if isinstance(key, Fraction) else identity(key) for key in (value, other)]
        return (keys[0] == keys[1]) == (operator == "=")
    if operator in ("=", "!="):
        return (passes(value, ">=", other) and passes(value, "<=", other)) == (operator == "=")
    cut, is_after = boundary(operator, other)
    is_below = exact(value) < exact(cut) or (is_after and exact(value) == exact(cut))
    return is_below == (operator[0] == "<")


def _summands(value: Any) -> Summands:
    if isinstance(value, list):
        return value
    return [(1, value)] if isinstance(value, date) else [(exact(value), TRUE)]


def _relation(node: Formula, values: Mapping[Variable, Replacement]) -> Formula:
    """Replace a relation's quantities, and settle it if nothing is left open."""
    if not isinstance(node, Linear | Count):
        return node
    known = {q: values[variable_of(q)] for q in quantities(node) if variable_of(q) in values}
    for quantity, value in known.items():
        if isinstance(value, str):  # then it is an equation of two texts
            (other,) = [part for part in node.parts if part is not quantity] or [quantity]
            assert isinstance(other, Quantity)
            return with_values(Comparison(other.name, node.operator, value, other.term), values)
    if known:
        summands: Summands = []
        for weight, operand in signed_summands(node):
            value = known.get(operand, [(1, operand)])  # type: ignore[call-overload]
            value = (
                value.date() if isinstance(operand, Day) and isinstance(value, datetime) else value
            )
            summands += [(weight * factor, part) for factor, part in _summands(value)]
        node = compare(summands, node.operator, [(0, TRUE), (0, TRUE)])
    assert isinstance(node, Linear | Count)
    form = linear_form(node)
    return node if form.weights else Truth(OPERATORS[node.operator](form.constant, 0))
