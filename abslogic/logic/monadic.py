"""Quantifier elimination, as far as a SAT solver needs it.

With unary predicates and no equality, quantifiers can be pushed inward until each speaks of its
own variable alone. Each existential then needs one witness, and the universals need only be
instantiated with the witnesses and constants.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import assert_never

from abslogic.deadline import Deadline
from abslogic.errors import Error, LimitError
from abslogic.formula import And, Exists, Forall, Formula, Iff, Implies, Not, Or, Quantifier, Xor
from abslogic.formula.arithmetic import quantities, relations
from abslogic.formula.expansion import spelt_out
from abslogic.formula.nodes import FALSE, QUANTIFIED, RELATED, TRUE, Leaf, Node, Relation, as_node
from abslogic.formula.recursion import Recursion, fold, gather, trampoline
from abslogic.formula.rewrite import (
    FreeTerms,
    conjoin,
    disjoin,
    folded,
    negate,
    rename_terms,
    substitute,
)
from abslogic.logic.limits import check_instances

ANYONE = "\0"  # the one variable of a miniscoped formula; nobody can type it
MAX_CASES = 20_000

Signed = tuple[Formula, bool]  # a formula, or with False its negation


def operands(formula: Formula, positive: bool, conjunctive: bool) -> list[Signed]:
    """Flatten a formula, or its negation, into a conjunction or a disjunction of signed parts."""
    parts = []
    stack = [(formula, positive)]
    while stack:
        node, sign = stack.pop()
        kind = type(node)
        if kind is Not:
            stack.append((node.parts[0], not sign))
        elif kind is (And if sign == conjunctive else Or):
            stack += [(part, sign) for part in reversed(node.parts)]
        elif kind is Implies and sign != conjunctive:
            stack += (node.parts[1], sign), (node.parts[0], not sign)
        else:
            parts.append((node, sign))
    return parts


def signed(formula: Formula, positive: bool) -> Formula:
    return formula if positive else negate(formula)


def miniscope(formula: Formula, deadline: Deadline) -> Formula:
    """Push quantifiers inward, until each is a closed `forall` over ANYONE (miniscoping)."""
    if not formula.traits & QUANTIFIED:
        return formula
    if formula.traits & RELATED:
        formula = _with_monadic_relations(formula, deadline)
    if isinstance(formula, Forall) and not formula.parts[0].traits & QUANTIFIED:  # a rule
        return Forall(ANYONE, rename_terms(formula.parts[0], {formula.variable: ANYONE}))
    return trampoline(_Miniscoper(deadline).rewrite(formula, frozenset()))


def _with_monadic_relations(formula: Formula, deadline: Deadline) -> Formula:
    """Spell out counts of quantified formulas, and refuse arithmetic that is not monadic."""
    terms = FreeTerms()

    def combine(node: Formula, parts: list[Formula]) -> Formula:
        node = folded(node, parts)
        for relation in relations(node) if isinstance(node, Quantifier) else ():
            if node.variable in terms.of(relation) and len(terms.of(relation)) > 1:  # type: ignore[attr-defined]
                raise Error(
                    f"{relation} relates a quantified individual to another, which is undecidable",
                    hint="a comparison that holds a variable speaks of that one individual only",
                    about=quantities(relation)[0].name,
                )
        if not (isinstance(node, Relation) and node.traits & QUANTIFIED):
            return node
        if quantities(node):
            hint = "name that part, as in: know part <-> (...); bracket a yes/no attribute"
            raise Error(f"a quantifier cannot stand in a sum of attributes: {node}", hint=hint)
        return spelt_out(node, {}, deadline)

    both = QUANTIFIED | RELATED
    return fold(formula, combine, lambda node: None if node.traits & both == both else node)


class _Miniscoper:
    """Rewrites from the inside out. `outer` are the variables that are bound further out."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._terms = FreeTerms()
        self._rewritten: dict[tuple[Formula, frozenset[str]], Formula] = {}
        self._closed: dict[tuple[str, Formula, frozenset[str]], Formula] = {}
        self._cases = 0

    def rewrite(self, formula: Formula, outer: frozenset[str]) -> Recursion[Formula]:
        if not formula.traits & QUANTIFIED:
            return formula
        if (formula, outer) not in self._rewritten:
            if isinstance(formula, Quantifier):
                variable, universal = formula.variable, not isinstance(formula, Exists)
                body = yield self.rewrite(formula.parts[0], outer | {variable})
                closed = yield self._forall(variable, signed(body, universal), outer - {variable})
                result = signed(closed, universal)  # exists x: F is ~forall x: ~F
            else:
                parts = yield from gather(self.rewrite(part, outer) for part in formula.parts)
                result = folded(formula, parts)
            self._rewritten[formula, outer] = result
        return self._rewritten[formula, outer]

    def _forall(self, variable: str, body: Formula, outer: frozenset[str]) -> Recursion[Formula]:
        """Miniscope `forall variable: body`, where the body is miniscoped already."""
        terms = self._terms.of(body)
        if variable not in terms:
            return body
        if outer.isdisjoint(terms):
            return Forall(ANYONE, rename_terms(body, {variable: ANYONE}))
        if (variable, body, outer) not in self._closed:
            self._closed[variable, body, outer] = yield self._separate(variable, body, outer)
        return self._closed[variable, body, outer]

    def _separate(self, variable: str, body: Formula, outer: frozenset[str]) -> Recursion[Formula]:
        """Move what speaks of the outer variables out of `forall variable: body`.

        It distributes over `&`, and skips the disjuncts that lack the variable. Failing both, it
        splits on an outer subformula (Shannon expansion).
        """
        parts = [signed(*part) for part in operands(body, True, conjunctive=True)]
        if len(parts) > 1:
            return conjoin((yield from gather(self._forall(variable, p, outer) for p in parts)))
        parts = [signed(*part) for part in operands(body, True, conjunctive=False)]
        inside = [part for part in parts if variable in self._terms.of(part)]
        if len(inside) < len(parts):
            outside = [part for part in parts if variable not in self._terms.of(part)]
            return disjoin([*outside, (yield self._forall(variable, Or(*inside), outer))])

        self._deadline.check()
        self._cases += 1
        if self._cases > MAX_CASES:
            raise LimitError(
                f"untangling these nested quantifiers takes more than {MAX_CASES:,} cases",
                hint="name the parts that speak of one variable: forall x: part(x) <-> ...",
            )
        pivot = next(
            node
            for node in body.walk()
            if variable not in (terms := self._terms.of(node)) and not outer.isdisjoint(terms)
        )
        high, low = yield from gather(
            self._forall(variable, substitute(body, {pivot: value}.get), outer)
            for value in (TRUE, FALSE)
        )
        # The third case is redundant in two-valued logic. It keeps an unknown pivot harmless.
        cases = [pivot, high], [negate(pivot), low], [high, low]
        return disjoin([conjoin(case) for case in cases])


def skolemize(formula: Formula, positive: bool, witness: Callable[[], str]) -> Formula:
    """Replace each existential in a miniscoped formula (or its negation) by a new witness.

    The result is satisfiable just when the original is, and no `forall` in it is negated.
    """
    if positive and isinstance(formula, Forall) and not formula.parts[0].traits & QUANTIFIED:
        return formula
    if not formula.traits & QUANTIFIED:
        return formula if positive else Not(formula)
    done: dict[Signed, Formula] = {}

    def visit(node: Formula, sign: bool) -> Recursion[Formula]:
        if not node.traits & QUANTIFIED:
            return node if sign else Not(node)
        if (node, sign) not in done:
            done[node, sign] = yield from expand(as_node(node), sign)
        return done[node, sign]

    def expand(node: Node, sign: bool) -> Recursion[Formula]:
        if isinstance(node, Not):
            return (yield visit(node.parts[0], not sign))  # type: ignore[no-any-return]
        if isinstance(node, Forall):
            body = yield visit(node.parts[0], sign)
            return Forall(ANYONE, body) if sign else rename_terms(body, {ANYONE: witness()})
        if isinstance(node, Iff | Xor):
            half = len(node.parts) // 2
            left, right = Xor(*node.parts[:half]), Xor(*node.parts[half:])
            same = sign == isinstance(node, Iff)
            return And(
                Or((yield visit(left, False)), (yield visit(right, same))),
                Or((yield visit(left, True)), (yield visit(right, not same))),
            )
        if isinstance(node, And | Or | Implies):
            conjunctive = isinstance(node, And) == sign
            parts = yield from gather(visit(*part) for part in operands(node, sign, conjunctive))
            return And(*parts) if conjunctive else Or(*parts)
        if isinstance(node, Leaf):
            raise TypeError(f"{node} is not miniscoped")
        assert_never(node)

    return trampoline(visit(formula, positive))


def expanded(formulas: list[Formula], domain: list[str]) -> list[Formula]:
    """Replace each universal in skolemized formulas by the conjunction of its instances."""
    universals = [node for node in And(*formulas).walk() if isinstance(node, Forall)]
    check_instances(len(list(And(*[node.parts[0] for node in universals]).walk())), len(domain))
    conjunctions: dict[Formula, Formula] = {}

    def expand(node: Formula) -> Formula | None:
        return conjunctions.get(node) if node.traits & QUANTIFIED else node

    for universal in sorted(universals, key=lambda node: node.depth):  # inner ones first
        instances = [rename_terms(universal.parts[0], {ANYONE: term}) for term in domain]
        conjunctions[universal] = And(*[substitute(instance, expand) for instance in instances])
    return [substitute(formula, expand) for formula in formulas]
