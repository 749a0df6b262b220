"""Tests of single steps, each on a small solver that knows no premise."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor
from typing import Any

from abslogic.deadline import Deadline
from abslogic.formula import And, Comparison, Formula, Membership, Predicate, Quantifier, Whole
from abslogic.formula.nodes import QUANTIFIED, Not, Quantity
from abslogic.formula.rewrite import attributes, substitute
from abslogic.formula.values import DATE, NUMBER, Value, kind_of
from abslogic.logic.derivation_facts import Fact
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.valuation import has_value

MOST_VALUES = 16  # of an attribute whose values are tried one by one


class Oracle:
    """Decides what follows from a formula and some facts. A quantified part counts as an atom."""

    def __init__(self, premises: Sequence[Premise], deadline: Deadline) -> None:
        self._deadline = deadline
        self._domains = dict(p.declaration for p in premises if p.declaration)
        self._reasoners: dict[frozenset[str], Reasoner] = {}
        self._possible: dict[Formula, bool] = {}
        self._stand_ins: dict[Formula, Formula] = {}
        self._values: dict[tuple[Formula, ...], list[Value] | None] = {}

    def _opaque(self, node: Formula) -> Formula | None:
        if isinstance(node, Quantifier):
            return self._stand_ins.setdefault(node, Predicate(f"\0{len(self._stand_ins)}"))
        return None if node.traits & QUANTIFIED else node

    def _reasoner(self, formula: Formula) -> Reasoner:
        """Give a solver for just these attributes, since a solve assigns all its variables."""
        names = frozenset(attributes(formula))
        if names not in self._reasoners:
            reasoner = self._reasoners[names] = Reasoner(self._deadline)
            reasoner.encoder.domains.update(
                {name: self._domains[name] for name in names if name in self._domains}
            )
        return self._reasoners[names]

    def allows(self, formula: Formula, facts: Sequence[Fact]) -> bool:
        """Whether the formula can be true together with the facts."""
        self._deadline.check()
        whole = substitute(And(formula, *[fact.literal for fact in facts]), self._opaque)
        if whole not in self._possible:
            self._possible[whole] = self._reasoner(whole).possible(whole)
        return self._possible[whole]

    def verdict(self, question: Formula, formula: Formula, facts: Sequence[Fact]) -> bool | None:
        """Give the truth value that a formula and the facts force on a question, if any."""
        if not self.allows(And(formula, Not(question)), facts):
            return True
        return None if self.allows(And(formula, question), facts) else False

    def ruling_out(self, formula: Formula, facts: Sequence[Fact]) -> list[Fact]:
        """Shrink facts that rule a formula out to those of a minimal set of steps, early if it can."""
        kept = sorted(facts, key=lambda fact: fact.inference.serial)
        for step in dict.fromkeys(fact.inference.cited for fact in reversed(kept)):
            rest = [fact for fact in kept if fact.inference.cited is not step]
            if not self.allows(formula, rest):
                kept = rest
        return kept

    def values(self, facts: Sequence[Fact]) -> list[Value] | None:
        """List the values that the facts about one attribute leave it, if they are few."""
        key = tuple(fact.literal for fact in facts)
        if key not in self._values:
            candidates = _candidates(key)
            if candidates and len(facts) > 1:
                atom = facts[0].proposition.atoms()[0]
                tests = {v: Comparison(atom.name, "=", v, atom.term) for v in candidates}
                candidates = [v for v, test in tests.items() if self.allows(test, facts)]
            self._values[key] = candidates
        return self._values[key]

    def numbers(
        self, quantity: Quantity, formula: Formula, facts: Sequence[Fact]
    ) -> list[Value] | None:
        """List the numbers that a formula and facts leave an attribute, if they are few."""
        whole = And(formula, *[fact.literal for fact in facts])
        reasoner = self._reasoner(whole)
        numbers: list[Any] = []
        while reasoner.possible(whole):
            number = reasoner.valuation(reasoner.denial(Not(whole))).value(quantity, NUMBER)
            if isinstance(number, Fraction) or len(numbers) == MOST_VALUES:
                return None
            numbers.append(number)
            whole = And(whole, Not(has_value(quantity, number)))
        return sorted(numbers)


def _candidates(literals: Sequence[Formula]) -> list[Value] | None:
    """List a few values among which these literals put their attribute, or give None."""
    lists = [
        literal.values
        for literal in literals
        if isinstance(literal, Membership | Comparison) and literal.operator == "="
    ]
    if lists:
        values = min(lists, key=len)
        is_few = len(values) <= MOST_VALUES and DATE not in map(kind_of, values)  # a day is a span
        return list(values) if is_few else None
    bounds = [
        (literal.operator[0], literal.value)
        for literal in literals
        if isinstance(literal, Comparison) and isinstance(literal.value, int | float)
    ]
    lows = [ceil(value) for side, value in bounds if side == ">"]
    highs = [floor(value) for side, value in bounds if side == "<"]
    is_whole = any(isinstance(literal, Whole) for literal in literals)
    if is_whole and lows and highs and min(highs) - max(lows) < MOST_VALUES:
        return list(range(max(lows), min(highs) + 1))
    return None
