"""Formulas as text that parses back to the same formula."""

from __future__ import annotations

from typing import assert_never

from abslogic.formula import nodes
from abslogic.formula.nodes import IT, Atom, Comparison, Formula, Membership, Or, as_node
from abslogic.formula.recursion import Recursion, trampoline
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
    return not formula.parts and bool(formula.traits & nodes.VALUED)


def _atom(atom: Atom, bound: frozenset[str]) -> str:
    text = spell_name(atom.name)
    if atom.term == IT:
        text += "(it)" if bound else ""
    elif atom.term not in bound and looks_like_variable(atom.term):
        text += f"({quote(atom.term, '`')})"
    else:
        text += f"({spell_name(atom.term)})"
    if isinstance(atom, nodes.Predicate):
        return text
    if isinstance(atom, nodes.QuotedComparison):
        return f"{text} {atom.operator} {quote(str(atom.value))}"
    if isinstance(atom, Comparison):
        return f"{text} {atom.operator} {spell_value(atom.value)}"
    if isinstance(atom, Membership):
        return f"{text} in {{{', '.join(map(spell_value, atom.values))}}}"
    assert_never(atom)
