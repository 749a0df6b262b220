"""Small rewrites that every layer shares."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping

from abslogic.formula.nodes import (
    FALSE,
    IT,
    NAMED,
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
    Truth,
    Xor,
)
from abslogic.formula.values import OPPOSITE, Value


def literal(name: str, operator: str, value: Value | bool, term: str = IT) -> Formula:
    """The formula for `name operator value`, in which `c = true` is `c`."""
    if isinstance(value, bool):
        atom = Predicate(name, term)
        return atom if value == (operator == "=") else Not(atom)
    return Comparison(name, operator, value, term)


def as_literal(formula: Formula) -> tuple[str, str, Value | bool] | None:
    """`(name, operator, value)` if the formula is a literal on the case at hand."""
    if isinstance(formula, Not):
        inner = as_literal(formula.parts[0])
        if inner is None:
            return None
        name, operator, value = inner
        return (
            (name, "=", not value) if isinstance(value, bool) else (name, OPPOSITE[operator], value)
        )
    if isinstance(formula, Comparison) and formula.term == IT:
        return formula.name, formula.operator, formula.value
    if isinstance(formula, Predicate) and formula.term == IT:
        return formula.name, "=", True
    return None


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    if formula is TRUE:
        return ()
    return formula.parts if isinstance(formula, And) else (formula,)


def negate(formula: Formula) -> Formula:
    """The negation, without a `~` where one can be spared."""
    if isinstance(formula, Not):
        return formula.parts[0]
    if isinstance(formula, Truth):
        return Truth(not formula.value)
    if isinstance(formula, Comparison):
        return Comparison(formula.name, OPPOSITE[formula.operator], formula.value, formula.term)
    return Not(formula)


def conjoin(parts: Iterable[Formula]) -> Formula:
    """`And`, with constants and repeats folded away."""
    kept = dict.fromkeys(part for part in parts if part is not TRUE)
    return FALSE if FALSE in kept else And(*kept)


def disjoin(parts: Iterable[Formula]) -> Formula:
    """`Or`, with constants and repeats folded away."""
    kept = dict.fromkeys(part for part in parts if part is not FALSE)
    return TRUE if TRUE in kept else Or(*kept)


def folded(formula: Formula, parts: list[Formula]) -> Formula:
    """`formula.with_parts(parts)`, with the constants among them folded away."""
    if (TRUE not in parts and FALSE not in parts) or isinstance(formula, At):
        return formula.with_parts(parts)
    if isinstance(formula, And):
        return conjoin(parts)
    if isinstance(formula, Or):
        return disjoin(parts)
    if isinstance(formula, Implies):
        return disjoin([negate(parts[0]), parts[1]])
    if isinstance(formula, Xor | Iff):
        rest = Xor(*[part for part in parts if not isinstance(part, Truth)])
        return negate(rest) if (parts.count(TRUE) + isinstance(formula, Iff)) % 2 else rest
    return negate(parts[0]) if isinstance(formula, Not) else parts[0]


def substitute(formula: Formula, replace: Callable[[Formula], Formula | None]) -> Formula:
    """Replace, from the top down, each subformula for which `replace` gives something."""
    return _substitute(formula, replace, {})


def _substitute(
    node: Formula, replace: Callable[[Formula], Formula | None], done: dict[Formula, Formula]
) -> Formula:
    result = done.get(node)
    if result is None:
        result = replace(node)
        if result is None:
            parts = [_substitute(part, replace, done) for part in node.parts]
            result = node if tuple(parts) == node.parts else folded(node, parts)
        done[node] = result
    return result


def map_atoms(formula: Formula, replace: Callable[[Atom], Formula]) -> Formula:
    return substitute(formula, lambda node: replace(node) if isinstance(node, Atom) else None)


def unquoted(formula: Formula) -> Formula:
    """The formula without the record of which values were typed in quotes."""
    if not formula.traits & QUOTED:
        return formula
    if isinstance(formula, QuotedComparison):
        return Comparison(formula.name, formula.operator, formula.value, formula.term)
    return formula.with_parts([unquoted(part) for part in formula.parts])


def with_quotes(formula: Formula, words: Container[str]) -> Formula:
    """The formula with these words in quotes, wherever it compares an attribute with one."""
    if not formula.traits & VALUED:
        return formula
    if (
        isinstance(formula, Comparison)
        and isinstance(formula.value, str)
        and formula.value in words
    ):
        return QuotedComparison(formula.name, formula.operator, formula.value, formula.term)
    if not formula.parts:
        return formula
    return formula.with_parts([with_quotes(part, words) for part in formula.parts])


def rename_terms(formula: Formula, names: Mapping[str, str]) -> Formula:
    """Rename free terms. No new name may be bound inside the formula."""

    def replace(node: Formula) -> Formula | None:
        if isinstance(node, Atom):
            return node.replace(term=names[node.term]) if node.term in names else node
        if isinstance(node, Quantifier) and node.variable in names:
            rest = {old: new for old, new in names.items() if old != node.variable}
            return node.with_parts([rename_terms(node.parts[0], rest)]) if rest else node
        return None

    return substitute(formula, replace)


class FreeTerms(dict[Formula, dict[str, None]]):
    """The unbound terms of each formula asked for, in order of appearance."""

    def __missing__(self, formula: Formula) -> dict[str, None]:
        terms = {formula.term: None} if isinstance(formula, Atom) else {}
        for part in formula.parts:
            terms |= self.of(part)
        if isinstance(formula, Quantifier):
            terms.pop(formula.variable, None)
        self[formula] = terms
        return terms

    def of(self, formula: Formula) -> dict[str, None]:
        # A plain call: `self[formula]` would recurse through C.
        return self[formula] if formula in self else self.__missing__(formula)


def constants(formula: Formula) -> list[str]:
    """The individuals that the formula names, `it` aside."""
    if not formula.traits & NAMED:
        return []
    return [term for term in FreeTerms().of(formula) if term != IT]


def attributes(formula: Formula) -> list[str]:
    return list(dict.fromkeys([atom.name for atom in formula.atoms()]))
