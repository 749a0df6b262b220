"""Quantified formulas as the steps of a derivation need them."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import chain, count

from abslogic.deadline import Deadline
from abslogic.formula import Exists, Forall, Formula, Not, Quantifier
from abslogic.formula.nodes import QUANTIFIED, Relation
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import FreeTerms, constants, rename_terms
from abslogic.logic.derivation_facts import opposite
from abslogic.logic.monadic import ANYONE, miniscope


def instance(quantified: Quantifier, value: bool, term: str) -> Formula:
    """Say of one individual the body of a quantified formula, or with False its negation."""
    body = rename_terms(quantified.parts[0], {quantified.variable: term})
    return body if value else opposite(body)


def is_universal(quantified: Quantifier, value: bool) -> bool:
    """Whether it speaks of everyone when it has this truth value."""
    return isinstance(quantified, Forall) == value


def unused_names(stem: str, taken: Container[str]) -> Iterator[str]:
    """Yield the stem with each number from 1, but for the names that are taken."""
    return (name for number in count(1) if (name := f"{stem}{number}") not in taken)


def untangled(formula: Formula, deadline: Deadline) -> Formula:
    """Give an equivalent in which no quantifier reads an outer variable or stands in a count.

    Otherwise each witness could call for another. Most formulas are returned as they are.
    """
    if not formula.traits & QUANTIFIED or not _is_tangled(formula):
        return formula
    taken = set(constants(formula))
    variable = next(chain((v for v in "xyz" if v not in taken), unused_names("x", taken)))

    def readable(node: Formula, parts: list[Formula]) -> Formula:
        if isinstance(node, Forall):
            return Forall(variable, rename_terms(parts[0], {ANYONE: variable}))
        if isinstance(node, Not) and isinstance(parts[0], Forall):
            return Exists(variable, opposite(parts[0].parts[0]))
        return node.with_parts(parts)

    miniscoped = miniscope(formula, deadline)
    return fold(miniscoped, readable, lambda node: None if node.traits & QUANTIFIED else node)


def _is_tangled(formula: Formula) -> bool:
    nodes = [node for node in formula.walk() if node.traits & QUANTIFIED]
    quantifiers = [node for node in nodes if isinstance(node, Quantifier)]
    variables, terms = {node.variable for node in quantifiers}, FreeTerms()
    return any(isinstance(node, Relation) for node in nodes) or any(
        not variables.isdisjoint(terms.of(node)) for node in quantifiers
    )
