"""Small rewrites that every layer shares."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from typing import assert_never

from abslogic.formula.nodes import (
    FALSE,
    IT,
    NAMED,
    QUANTIFIED,
    QUOTED,
    TRUE,
    VALUED,
    And,
    At,
    Atom,
    Comparison,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Predicate,
    Quantifier,
    QuotedComparison,
    Relation,
    Truth,
    Xor,
    as_node,
)
from abslogic.formula.recursion import Recursion, fold, gather, trampoline
from abslogic.formula.values import OPPOSITE, Value


def literal(name: str, operator: str, value: Value | bool, term: str = IT) -> Formula:
    """Make the formula for `name operator value`, in which `c = true` is `c`."""
    if isinstance(value, bool):
        atom = Predicate(name, term)
        return atom if value == (operator == "=") else Not(atom)
    return Comparison(name, operator, value, term)


def as_literal(formula: Formula) -> tuple[str, str, Value | bool] | None:
    """Give `(name, operator, value)` if the formula is a literal on the case at hand."""
    positive = True
    while isinstance(formula, Not):
        formula, positive = formula.parts[0], not positive
    if isinstance(formula, Comparison) and formula.term == IT:
        operator = formula.operator if positive else OPPOSITE[formula.operator]
        return formula.name, operator, formula.value
    if isinstance(formula, Predicate) and formula.term == IT:
        return formula.name, "=", positive
    return None


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    """Split a conjunction. `true` has no conjuncts, and any other formula is its only one."""
    if formula is TRUE:
        return ()
    return formula.parts if isinstance(formula, And) else (formula,)


def negate(formula: Formula) -> Formula:
    """Negate a formula, without a `~` where one can be spared."""
    if isinstance(formula, Not):
        return formula.parts[0]
    if isinstance(formula, Truth):
        return Truth(not formula.value)
    if isinstance(formula, Comparison):
        return Comparison(formula.name, OPPOSITE[formula.operator], formula.value, formula.term)
    return Not(formula)


def conjoin(parts: Iterable[Formula]) -> Formula:
    """Make an `And`, without repeats and with `true` and `false` simplified away."""
    kept = dict.fromkeys(part for part in parts if part is not TRUE)
    return FALSE if FALSE in kept else And(*kept)


def disjoin(parts: Iterable[Formula]) -> Formula:
    """Make an `Or`, without repeats and with `true` and `false` simplified away."""
    kept = dict.fromkeys(part for part in parts if part is not FALSE)
    return TRUE if TRUE in kept else Or(*kept)


def folded(formula: Formula, parts: list[Formula]) -> Formula:
    """Do as `formula.with_parts(parts)`, and simplify away any `true` or `false` among them."""
    node = as_node(formula)
    if (TRUE not in parts and FALSE not in parts) or isinstance(node, At | Truth | Atom | Relation):
        return node.with_parts(parts)
    if isinstance(node, And):
        return conjoin(parts)
    if isinstance(node, Or):
        return disjoin(parts)
    if isinstance(node, Implies):
        return disjoin([negate(parts[0]), parts[1]])
    if isinstance(node, Xor | Iff):
        rest = Xor(*[part for part in parts if not isinstance(part, Truth)])
        flips = parts.count(TRUE) + isinstance(node, Iff)  # a <-> b is ~(a xor b)
        return negate(rest) if flips % 2 else rest
    if isinstance(node, Not):
        return negate(parts[0])
    if isinstance(node, Quantifier):  # no domain is empty
        return parts[0]
    assert_never(node)


def substitute(formula: Formula, replace: Callable[[Formula], Formula | None]) -> Formula:
    """Replace, from the top down, each subformula for which `replace` gives something."""
    return fold(formula, _rebuilt, replace)


def _rebuilt(node: Formula, parts: list[Formula]) -> Formula:
    return node if tuple(parts) == node.parts else folded(node, parts)


def map_atoms(formula: Formula, replace: Callable[[Atom], Formula]) -> Formula:
    """Replace each atom by a formula."""
    return substitute(formula, lambda node: replace(node) if isinstance(node, Atom) else None)


def unquoted(formula: Formula) -> Formula:
    """Drop the record of which values were typed in quotes."""
    return fold(formula, Formula.with_parts, _unquote) if formula.traits & QUOTED else formula


def _unquote(node: Formula) -> Formula | None:
    if isinstance(node, QuotedComparison):
        return Comparison(node.name, node.operator, node.value, node.term)
    return None if node.traits & QUOTED else node


def with_quotes(formula: Formula, words: Container[str]) -> Formula:
    """Put these words in quotes, wherever the formula compares an attribute with one."""

    def quote(node: Formula) -> Formula | None:
        if isinstance(node, Comparison) and isinstance(node.value, str) and node.value in words:
            return QuotedComparison(node.name, node.operator, node.value, node.term)
        return None if node.parts and node.traits & VALUED else node

    return fold(formula, Formula.with_parts, quote)


def rename_terms(formula: Formula, names: Mapping[str, str]) -> Formula:
    """Rename free terms. No new name may be bound inside the formula."""
    if formula.traits & QUANTIFIED:
        return trampoline(_rename_under_quantifiers(formula, names, {}))

    def rename(node: Formula) -> Formula | None:
        if not isinstance(node, Atom):
            return None
        return node.replace(term=names[node.term]) if node.term in names else node

    return substitute(formula, rename)


def _rename_under_quantifiers(
    node: Formula, names: Mapping[str, str], renamed: dict[Formula, Formula]
) -> Recursion[Formula]:
    if not node.traits & QUANTIFIED:
        return rename_terms(node, names)
    if isinstance(node, Quantifier) and node.variable in names:
        free = {old: new for old, new in names.items() if old != node.variable}
        if not free:
            return node
        return node.with_parts([(yield _rename_under_quantifiers(node.parts[0], free, {}))])
    if node not in renamed:
        parts = yield from gather(_rename_under_quantifiers(p, names, renamed) for p in node.parts)
        renamed[node] = _rebuilt(node, parts)
    return renamed[node]


class FreeTerms:
    """Finds the unbound terms of formulas, and remembers them for every subformula."""

    def __init__(self) -> None:
        self._terms: dict[Formula, dict[str, None]] = {}

    def of(self, formula: Formula) -> dict[str, None]:
        """Give the formula's unbound terms, in order of appearance."""
        return self._terms.get(formula) or fold(formula, _free_in_parts, _free_in_atom, self._terms)


def _free_in_atom(node: Formula) -> dict[str, None] | None:
    return {node.term: None} if isinstance(node, Atom) else None


def _free_in_parts(node: Formula, parts: list[dict[str, None]]) -> dict[str, None]:
    terms: dict[str, None] = {}
    for part in parts:
        terms |= part
    if isinstance(node, Quantifier):
        terms.pop(node.variable, None)
    return terms


def constants(formula: Formula) -> list[str]:
    """List the individuals that a formula names, other than `it`."""
    if not formula.traits & NAMED:
        return []
    return [term for term in FreeTerms().of(formula) if term != IT]


def attributes(formula: Formula) -> list[str]:
    """List the attributes that a formula reads, in order of appearance."""
    return list(dict.fromkeys([name for atom in formula.atoms() for name in atom.attributes]))


def propositions(formula: Formula) -> list[Formula]:
    """List the atoms and the relations that lie in no relation, in order of appearance."""
    visited: dict[Formula, bool] = {}
    fold(formula, lambda *_: False, lambda node: isinstance(node, Atom | Relation) or None, visited)
    return [node for node, is_proposition in visited.items() if is_proposition]
