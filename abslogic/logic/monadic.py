"""Quantifier elimination, as far as a SAT solver needs it.

With unary predicates and no equality, quantifiers can be pushed inward until each speaks of its
own variable alone. Each existential then needs one witness, and the universals need only be
instantiated with the witnesses and constants.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from abslogic.deadline import Deadline
from abslogic.errors import LimitError
from abslogic.formula import And, Exists, Forall, Formula, Iff, Implies, Not, Or, Quantifier, Xor
from abslogic.formula.nodes import FALSE, QUANTIFIED, TRUE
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


def operands(formula: Formula, positive: bool, conjunctive: bool) -> list[tuple[Formula, bool]]:
    """The formula, or its negation, as a flat conjunction or disjunction of signed parts."""
    found = []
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
            found.append((node, sign))
    return found


def signed(formula: Formula, positive: bool) -> Formula:
    return formula if positive else negate(formula)


def miniscope(formula: Formula, deadline: Deadline) -> Formula:
    """An equivalent formula whose quantified parts are closed, each a `forall` over ANYONE."""
    if not formula.traits & QUANTIFIED:
        return formula
    if isinstance(formula, Forall) and not formula.parts[0].traits & QUANTIFIED:  # a rule
        return Forall(ANYONE, rename_terms(formula.parts[0], {formula.variable: ANYONE}))
    return _Miniscoper(deadline).rewrite(formula, frozenset())


class _Miniscoper:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._terms = FreeTerms()
        self._rewritten: dict[tuple[Formula, frozenset[str]], Formula] = {}
        self._closed: dict[tuple[str, Formula, frozenset[str]], Formula] = {}
        self._cases = 0

    def rewrite(self, formula: Formula, outer: frozenset[str]) -> Formula:
        if not formula.traits & QUANTIFIED:
            return formula
        if (formula, outer) not in self._rewritten:
            if isinstance(formula, Quantifier):
                variable, universal = formula.variable, not isinstance(formula, Exists)
                body = signed(self.rewrite(formula.parts[0], outer | {variable}), universal)
                result = signed(self._forall(variable, body, outer - {variable}), universal)
            else:
                result = folded(formula, [self.rewrite(part, outer) for part in formula.parts])
            self._rewritten[formula, outer] = result
        return self._rewritten[formula, outer]

    def _forall(self, variable: str, body: Formula, outer: frozenset[str]) -> Formula:
        terms = self._terms.of(body)
        if variable not in terms:
            return body
        if outer.isdisjoint(terms):
            return Forall(ANYONE, rename_terms(body, {variable: ANYONE}))
        if (variable, body, outer) not in self._closed:
            self._closed[variable, body, outer] = self._separate(variable, body, outer)
        return self._closed[variable, body, outer]

    def _separate(self, variable: str, body: Formula, outer: frozenset[str]) -> Formula:
        """`forall variable: body`, with what speaks of the outer variables moved out of it."""
        parts = [signed(*part) for part in operands(body, True, conjunctive=True)]
        if len(parts) > 1:
            return conjoin([self._forall(variable, part, outer) for part in parts])
        parts = [signed(*part) for part in operands(body, True, conjunctive=False)]
        inside = [part for part in parts if variable in self._terms.of(part)]
        if len(inside) < len(parts):
            outside = [part for part in parts if variable not in self._terms.of(part)]
            return disjoin([*outside, self._forall(variable, Or(*inside), outer)])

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
        high, low = [
            self._forall(variable, substitute(body, {pivot: value}.get), outer)
            for value in (TRUE, FALSE)
        ]
        # The third case is redundant in two-valued logic. It keeps an unknown pivot harmless.
        cases = [pivot, high], [negate(pivot), low], [high, low]
        return disjoin([conjoin(case) for case in cases])


def skolemize(formula: Formula, positive: bool, witness: Callable[[], str]) -> Formula:
    """A miniscoped formula (or its negation) with a new witness in place of each existential.

    The result is satisfiable just when the original is, and no `forall` in it is negated.
    """
    if positive and isinstance(formula, Forall) and not formula.parts[0].traits & QUANTIFIED:
        return formula
    done: dict[tuple[Formula, bool], Formula] = {}

    def visit(node: Formula, sign: bool) -> Formula:
        if not node.traits & QUANTIFIED:
            return node if sign else Not(node)
        if (node, sign) not in done:
            done[node, sign] = expand(node, sign)
        return done[node, sign]

    def expand(node: Formula, sign: bool) -> Formula:
        first = node.parts[0]
        if isinstance(node, Not):
            return visit(first, not sign)
        if isinstance(node, Forall):
            body = visit(first, sign)
            return Forall(ANYONE, body) if sign else rename_terms(body, {ANYONE: witness()})
        if isinstance(node, Iff | Xor):
            half = len(node.parts) // 2
            left, right = Xor(*node.parts[:half]), Xor(*node.parts[half:])
            same = sign == isinstance(node, Iff)
            return And(
                Or(visit(left, False), visit(right, same)),
                Or(visit(left, True), visit(right, not same)),
            )
        conjunctive = isinstance(node, And) == sign
        parts = [visit(*part) for part in operands(node, sign, conjunctive)]
        return And(*parts) if conjunctive else Or(*parts)

    return visit(formula, positive)


def expanded(formulas: list[Formula], domain: list[str]) -> list[Formula]:
    """Skolemized formulas with each universal as the conjunction of its instances."""
    bodies = [node.parts[0] for node in And(*formulas).walk() if isinstance(node, Forall)]
    check_instances(len(list(And(*bodies).walk())), len(domain))

    @cache
    def instances(node: Formula) -> Formula | None:
        if not isinstance(node, Forall):
            return None if node.traits & QUANTIFIED else node
        copies = [rename_terms(node.parts[0], {ANYONE: term}) for term in domain]
        return And(*[substitute(copy, instances) for copy in copies])

    return [substitute(formula, instances) for formula in formulas]
