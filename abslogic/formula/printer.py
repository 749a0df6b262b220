"""Formulas as text that parses back to the same formula."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import assert_never

from abslogic.formula import nodes
from abslogic.formula.arithmetic import as_number, magnitude, quantity_of
from abslogic.formula.nodes import IT, Atom, Comparison, Formula, Membership, Or, as_node
from abslogic.formula.recursion import Recursion, gather, trampoline
from abslogic.formula.relations import COUNTING_WORDS, Rational, Summand
from abslogic.formula.values import looks_like_variable, quote, spell_name, spell_value, value_text

# How tightly each connective binds. A quantifier reaches right, so as an operand it is bracketed.
_IFF, _IMPLIES, _OR, _AND, _NOT, _TIME = range(1, 7)


@nodes.as_text.register(Formula)
def spell(formula: Formula) -> str:
    """Write a formula with as few brackets as it needs."""
    if isinstance(formula, Atom):
        return _atom(formula, frozenset())
    return trampoline(_spell(formula, 0, frozenset()))


def spell_outcome(formula: Formula) -> str:
    """Write the first formula of a `prob`, where a `|` on top would read as "given"."""
    if type(formula) is not Or:
        return spell(formula)
    return " or ".join([trampoline(_spell(part, _OR + 1, frozenset())) for part in formula.parts])


def _spell(formula: Formula, place: int, bound: frozenset[str]) -> Recursion[str]:
    """Write a formula, in brackets if it binds more loosely than its `place` asks."""
    node = as_node(formula)
    if isinstance(node, Atom):
        return _atom(node, bound)
    if isinstance(node, nodes.Truth):
        return value_text(node.value)
    if isinstance(node, nodes.Relation):
        return (yield from _relation(node, bound))
    if isinstance(node, nodes.Quantifier):
        bound |= {node.variable}
    level, inner, later, joint, prefix, suffix = _layout(node)
    texts = []
    for part in node.parts:  # most are atoms, which are quicker without the trampoline
        texts.append(
            _atom(part, bound) if isinstance(part, Atom) else (yield _spell(part, inner, bound))
        )
        inner = later
    text = prefix + joint.join(texts) + suffix
    return f"({text})" if level < place else text


def _layout(
    node: nodes.Connective | nodes.Forall | nodes.Exists | nodes.At,
) -> tuple[int, int, int, str, str, str]:
    """Say how a node is written.

    Returns:
        Its own level; the levels that its first part and its later parts need to go without
        brackets; and the texts between, before and after its parts.
    """
    if isinstance(node, nodes.Not):
        start, end = ("~(", ")") if _is_valued(node.parts[0]) else ("~", "")
        return _NOT, _NOT, _NOT, "", start, end
    if isinstance(node, nodes.And):
        return _AND, _AND + 1, _AND + 1, " & ", "", ""
    if isinstance(node, nodes.Implies):
        return _IMPLIES, _IMPLIES + 1, _IMPLIES, " -> ", "", ""
    if isinstance(node, Or):
        return _OR, _OR + 1, _OR + 1, " | ", "", ""
    if isinstance(node, nodes.Xor):
        return _OR, _OR + 1, _OR + 1, " xor ", "", ""
    if isinstance(node, nodes.Iff):
        return _IFF, _IFF, _IFF + 1, " <-> ", "", ""
    if isinstance(node, nodes.Quantifier):
        word = "forall" if isinstance(node, nodes.Forall) else "exists"
        return 0, 0, 0, "", f"{word} {spell_name(node.variable)}: ", ""
    if isinstance(node, nodes.At):
        gap = " " if _is_valued(node.parts[0]) else ""
        return _TIME, _TIME + 1, _TIME + 1, "", "", f"{gap}@{node.time}"
    assert_never(node)


def _is_valued(formula: Formula) -> bool:
    """Whether it binds like an atom but has several words, so that a `~` or `@` needs room."""
    return isinstance(formula, Atom | nodes.Relation) and not isinstance(
        formula, nodes.Predicate | nodes.Quantity
    )


def _relation(node: nodes.Relation, bound: frozenset[str]) -> Recursion[str]:
    if not isinstance(node, nodes.Linear):
        listed = ", ".join((yield from gather(_spell(part, 0, bound) for part in node.parts)))
        if isinstance(node, nodes.Distinct):
            return f"distinct {{{listed}}}"
        return f"{COUNTING_WORDS[node.operator]} {node.bound} of {{{listed}}}"
    left, right = yield from gather(_sum(side, bound) for side in node.sides)
    if node.layout == ((1, None), (1, None)):
        one, other = node.parts
        if isinstance(one, nodes.Quantity) and isinstance(other, nodes.Quantity):
            # Here a bare name would be read as a value.
            is_like_value = node.operator in ("=", "!=") or one.term != IT
            right += "(it)" * (is_like_value and other.term == IT and not bound)
    return f"{left} {node.operator} {right}"


def spell_sum(summands: Sequence[Summand]) -> str:
    """Write a sum, such as one side of a comparison."""
    return trampoline(_sum(summands, frozenset()))


def _sum(summands: Sequence[Summand], bound: frozenset[str]) -> Recursion[str]:
    text = ""
    for weight, operand in summands:
        if isinstance(operand, date):
            term = value_text(operand)
        elif operand is nodes.TRUE:
            term = spell_number(magnitude(weight))
        else:
            term = yield _spell(operand, 0, bound)
            term = f"({term})" if quantity_of(operand) is None else term
        if operand is not nodes.TRUE and abs(weight) != 1:
            term = f"{spell_number(magnitude(weight))} * {term}"
        if text:
            text += f" {'-' if weight < 0 else '+'} {term}"
        else:
            text = "-" * (weight < 0) + " " * (weight == -1 and isinstance(operand, date)) + term
    return text


def spell_number(number: Rational) -> str:
    """Write an exact number as a decimal, or else as a fraction."""
    decimal = as_number(number)
    return str(number if decimal is None else decimal)


def _atom(atom: Atom, bound: frozenset[str]) -> str:
    text = spell_name(atom.name)
    if atom.term == IT:
        text += "(it)" if bound else ""
    elif atom.term not in bound and looks_like_variable(atom.term):
        text += f"({quote(atom.term, '`')})"
    else:
        text += f"({spell_name(atom.term)})"
    if isinstance(atom, nodes.Predicate | nodes.Quantity):
        return text
    if isinstance(atom, nodes.Missing | nodes.Whole):
        return f"{text} is {'missing' if isinstance(atom, nodes.Missing) else 'whole'}"
    if isinstance(atom, Comparison) and _needs_quotes(atom):
        return f"{text} {atom.operator} {quote(str(atom.value))}"
    if isinstance(atom, Comparison):
        return f"{text} {atom.operator} {spell_value(atom.value)}"
    if isinstance(atom, Membership):
        return f"{text} in {{{', '.join(map(spell_value, atom.values))}}}"
    assert_never(atom)


def _needs_quotes(atom: Comparison) -> bool:
    """A bare word after `<` would be read as an attribute, unless the left side has a term."""
    if isinstance(atom, nodes.QuotedComparison):
        return True
    return atom.operator not in ("=", "!=") and isinstance(atom.value, str) and atom.term == IT
