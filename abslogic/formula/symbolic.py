"""Conversion to and from sympy. Expressions are built from nodes, never from text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, assert_never

lazy import sympy

from abslogic.errors import Error, LimitError
from abslogic.formula import nodes
from abslogic.formula.nodes import Formula
from abslogic.formula.recursion import Recursion, fold, gather, trampoline
from abslogic.formula.rewrite import disjoin
from abslogic.formula.values import MIRRORED
lazy from abslogic.formula.opaque import FormulaSymbol

_CONNECTIVES = {
    nodes.Not: "Not",
    nodes.And: "And",
    nodes.Or: "Or",
    nodes.Xor: "Xor",
    nodes.Implies: "Implies",
    nodes.Iff: "Equivalent",
}
_RELATIONS = {"==": "=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


def to_sympy(formula: Formula, symbols: Mapping[Formula, Any] | None = None) -> Any:
    """Convert a formula to a sympy expression.

    `rain` becomes `Symbol("rain")`. What sympy has no node for (a comparison, an atom on a named
    individual, a quantified or timed part) becomes a symbol that `from_sympy` turns back.

    Args:
        formula: The formula.
        symbols: Expressions to use for some subformulas, in place of the usual ones.

    Returns:
        A sympy Boolean expression.

    Raises:
        LimitError: The formula nests too deeply for sympy, which recurses.

    Example:
        >>> from abslogic import parse
        >>> to_sympy(parse("rain -> wet"))
        Implies(rain, wet)
    """

    def convert_leaf(formula: Formula) -> Any:
        node = nodes.as_node(formula)
        if isinstance(node, nodes.Truth):
            return sympy.true if node.value else sympy.false
        if isinstance(node, nodes.Predicate) and node.term == nodes.IT:
            return sympy.Symbol(node.name)
        if isinstance(node, nodes.Leaf):
            return FormulaSymbol(node)
        if isinstance(
            node, nodes.Not | nodes.And | nodes.Or | nodes.Xor | nodes.Implies | nodes.Iff
        ):
            return None
        assert_never(node)

    def connect(node: Formula, parts: list[Any]) -> Any:
        return getattr(sympy, _CONNECTIVES[type(node)])(*parts)

    with refusing_deep_nesting():
        return fold(formula, connect, convert_leaf, dict(symbols or {}))


def from_sympy(expression: Any, symbols: Mapping[Any, Formula] | None = None) -> Formula:
    """Convert a sympy Boolean expression to a formula.

    Args:
        expression: The expression. It may compare symbols with numbers.
        symbols: The formulas that some symbols stand for. Any other is the atom of its name.

    Returns:
        The formula.

    Raises:
        Error: The expression is not Boolean, or compares anything but a symbol with a number.
        LimitError: It nests too deeply.

    Example:
        >>> import sympy
        >>> rain, age = sympy.symbols("rain age")
        >>> from_sympy(rain >> (age > 30))
        rain -> age > 30
    """
    connectives = {getattr(sympy, name): node for node, name in _CONNECTIVES.items()}

    def visit(node: Any) -> Recursion[Formula]:
        if node is sympy.true or node is sympy.false or isinstance(node, bool):
            return nodes.Truth(bool(node))
        if isinstance(node, sympy.Symbol):
            formula = (symbols or {}).get(node, getattr(node, "formula", None))
            return nodes.Predicate(node.name) if formula is None else formula
        if isinstance(node, sympy.Rel):
            return _comparison(node)
        if not isinstance(node, sympy.logic.boolalg.BooleanFunction):
            raise Error(f"{node!r} is not a sympy formula")
        parts = yield from gather(map(visit, node.args))
        if isinstance(node, sympy.Equivalent):  # all equal, which no chain of <-> says
            return nodes.And(*[nodes.Iff(left, right) for left, right in pairwise(parts)])
        if isinstance(node, sympy.ITE):
            return disjoin([parts[0] & parts[1], ~parts[0] & parts[2]])
        if type(node) not in connectives:
            return (yield visit(node.to_nnf()))  # type: ignore[no-any-return]
        return connectives[type(node)](*parts)  # type: ignore[no-any-return]

    with refusing_deep_nesting():
        return trampoline(visit(expression))


@contextmanager
def refusing_deep_nesting() -> Iterator[None]:
    """Put this around calls into sympy, which recurses into an expression even to build it."""
    try:
        yield
    except RecursionError:
        raise LimitError("this formula nests too deeply for sympy") from None


def _comparison(relation: Any) -> Formula:
    left, right, operator = relation.lhs, relation.rhs, _RELATIONS[relation.rel_op]
    if right.is_Symbol:
        left, right, operator = right, left, MIRRORED[operator]
    if not (left.is_Symbol and right.is_Number):
        raise Error(f"{relation} does not compare a symbol with a number")
    return nodes.Comparison(left.name, operator, int(right) if right.is_Integer else float(right))
