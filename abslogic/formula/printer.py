"""Formulas as text that parses back to the same formula."""

from __future__ import annotations

from abslogic.formula import nodes
from abslogic.formula.nodes import (
    IT,
    And,
    At,
    Atom,
    Comparison,
    Forall,
    Formula,
    Iff,
    Implies,
    Membership,
    Not,
    Or,
    Quantifier,
    Truth,
    Xor,
)
from abslogic.formula.values import looks_like_variable, quote, spell_name, spell_value, value_text

# How tightly each connective binds. A quantifier reaches right, so as an operand it is bracketed.
_IFF, _IMPLIES, _OR, _AND, _NOT, _TIME = range(1, 7)
_CHAINS = {And: (" & ", _AND), Or: (" | ", _OR), Xor: (" xor ", _OR)}


@nodes.as_text.register(Formula)
def spell(formula: Formula) -> str:
    return _spell(formula, 0, frozenset())


def spell_outcome(formula: Formula) -> str:
    """The spelling for the first part of a `prob`, where a `|` would read as "given"."""
    if type(formula) is not Or:
        return spell(formula)
    return " or ".join([_spell(part, _OR + 1, frozenset()) for part in formula.parts])


def _spell(formula: Formula, context: int, bound: frozenset[str]) -> str:
    if isinstance(formula, Atom):
        return _atom(formula, bound)
    if isinstance(formula, Truth):
        return value_text(formula.value)
    first = formula.parts[0]
    if isinstance(formula, Not):
        inner = _spell(first, _NOT, bound)
        level, text = _NOT, f"~({inner})" if _is_valued(first) else f"~{inner}"
    elif isinstance(formula, At):
        gap = " " if _is_valued(first) else ""
        level, text = _TIME, f"{_spell(first, _TIME + 1, bound)}{gap}@{formula.time}"
    elif isinstance(formula, Quantifier):
        word = "forall" if isinstance(formula, Forall) else "exists"
        body = _spell(first, 0, bound | {formula.variable})
        level, text = 0, f"{word} {spell_name(formula.variable)}: {body}"
    elif isinstance(formula, Implies):
        head = _spell(formula.parts[1], _IMPLIES, bound)
        level, text = _IMPLIES, f"{_spell(first, _IMPLIES + 1, bound)} -> {head}"
    elif isinstance(formula, Iff):
        right = _spell(formula.parts[1], _IFF + 1, bound)
        level, text = _IFF, f"{_spell(first, _IFF, bound)} <-> {right}"
    else:
        joint, level = _CHAINS[type(formula)]
        text = joint.join([_spell(part, level + 1, bound) for part in formula.parts])
    return f"({text})" if level < context else text


def _is_valued(formula: Formula) -> bool:
    return isinstance(formula, Comparison | Membership)


def _atom(atom: Atom, bound: frozenset[str]) -> str:
    text = spell_name(atom.name)
    if atom.term == IT:
        text += "(it)" if bound else ""
    elif atom.term not in bound and looks_like_variable(atom.term):
        text += f"({quote(atom.term, '`')})"
    else:
        text += f"({spell_name(atom.term)})"
    if isinstance(atom, nodes.QuotedComparison):
        return f"{text} {atom.operator} {quote(str(atom.value))}"
    if isinstance(atom, Comparison):
        return f"{text} {atom.operator} {spell_value(atom.value)}"
    if isinstance(atom, Membership):
        return f"{text} in {{{', '.join(map(spell_value, atom.values))}}}"
    return text
