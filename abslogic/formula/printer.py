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
    """The spelling for the first part of a `prob`, where a `|` would read as "given"."""
    if type(formula) is not Or:
        return spell(formula)
    return " or ".join([trampoline(_spell(part, _OR + 1, frozenset())) for part in formula.parts])


def _spell(formula: Formula, context: int, bound: frozenset[str]) -> Recursion[str]:
    """Write a formula, in brackets if it binds more loosely than its `context` asks."""
    node = as_node(formula)
    if isinstance(node, Atom):
        return _atom(node, bound)
    if isinstance(node, nodes.Truth):
        return value_text(node.value)
    first = node.parts[0]
    match node:
        case nodes.And():
            level, text = _AND, " & ".join((yield from _operands(node, _AND + 1, bound)))
        case nodes.Or() | nodes.Xor():
            joint = " | " if isinstance(node, Or) else " xor "
            level, text = _OR, joint.join((yield from _operands(node, _OR + 1, bound)))
        case nodes.Implies():
            body = yield _spell(first, _IMPLIES + 1, bound)
            head = yield _spell(node.parts[1], _IMPLIES, bound)
            level, text = _IMPLIES, f"{body} -> {head}"
        case nodes.Not():
            body = yield _spell(first, _NOT, bound)
            level, text = _NOT, f"~({body})" if _is_valued(first) else f"~{body}"
        case nodes.Iff():
            left = yield _spell(first, _IFF, bound)
            right = yield _spell(node.parts[1], _IFF + 1, bound)
            level, text = _IFF, f"{left} <-> {right}"
        case nodes.Forall() | nodes.Exists():
            word = "forall" if isinstance(node, nodes.Forall) else "exists"
            body = yield _spell(first, 0, bound | {node.variable})
            level, text = 0, f"{word} {spell_name(node.variable)}: {body}"
        case nodes.At():
            body = yield _spell(first, _TIME + 1, bound)
            gap = " " if _is_valued(first) else ""
            level, text = _TIME, f"{body}{gap}@{node.time}"
        case _:
            assert_never(node)
    return f"({text})" if level < context else text


def _operands(chain: Formula, context: int, bound: frozenset[str]) -> Recursion[list[str]]:
    """Write the parts of a chain. Most are atoms, which are quicker without the trampoline."""
    texts = []
    for part in chain.parts:
        texts.append(
            _atom(part, bound) if isinstance(part, Atom) else (yield _spell(part, context, bound))
        )
    return texts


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
