"""Counts, and arithmetic over finitely many values, written with the connectives alone.

A sum is split in two: it reaches a threshold if the first part reaches some amount and the second
the rest. Splitting off one summand gives a decision diagram, and halving a generalized totalizer
(Joshi, Martins and Manquinho, 2015). Equal subformulas are one node, which keeps the result small.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from math import lcm
from types import MappingProxyType

from abslogic.deadline import Deadline
from abslogic.errors import LimitError
from abslogic.formula.arithmetic import (
    exact,
    is_equation,
    linear_form,
    pairwise_unequal,
    quantities,
)
from abslogic.formula.declarations import Domain
from abslogic.formula.nodes import (
    FALSE,
    RELATED,
    TRUE,
    Comparison,
    Count,
    Day,
    Distinct,
    Formula,
    Not,
    Quantity,
    Relation,
    Truth,
)
from abslogic.formula.recursion import fold
from abslogic.formula.relations import Rational
from abslogic.formula.rewrite import conjoin, disjoin, folded, negate
from abslogic.formula.values import OPERATORS, YES_NO, Value, identity, is_day

MAX_STEPS = 300_000
_LONGEST_CHAIN = 60  # summands; each nests the result by two levels

Domains = Mapping[str, Sequence[Value]]  # an attribute's values, in order if they are numbers
Levels = list[tuple[int, Formula]]  # rising amounts, each with the formula for reaching it


class _TooLarge(Exception):
    """The expansion takes more steps than it may."""


def finite_domains(domains: Mapping[str, Domain], most: int) -> Domains:
    """List the values of each domain that has no more than `most`, but for yes/no."""
    return {
        name: domain.members()
        for name, domain in domains.items()
        if domain.kind != YES_NO and (domain.size or most + 1) <= most
    }


def expand(node: Relation, domains: Domains, most: int = MAX_STEPS) -> Formula | None:
    """Rewrite a relation, for attributes that keep to their domains. Its parts stay as they are.

    The result is None if an attribute has no domain, or if it takes more than `most` steps. That
    of `distinct` still has counts in it.

    Example:
        >>> from abslogic import parse
        >>> expand(parse("at least 2 of {a, b, c}"), {})
        b & c | a & (c | b)
    """
    read = quantities(node)
    if not _are_finite(read, domains):
        return None
    if is_equation(node):
        return _equation(node, read, domains, most)
    if isinstance(node, Distinct):
        return pairwise_unequal(node)
    form = linear_form(node)
    options = [_options(operand, weight, domains) for operand, weight in form.weights.items()]
    if not options:
        return Truth(OPERATORS[node.operator](form.constant, 0))
    amounts = [form.constant, *[amount for levels in options for amount, _ in levels]]
    scale = lcm(*[amount.denominator for amount in amounts])
    total = _Total([[(int(a * scale), f) for a, f in levels] for levels in options], most)
    threshold = int(-form.constant * scale)
    try:
        if node.operator in ("=", "!="):
            equal = conjoin([total.reaches(threshold), negate(total.reaches(threshold + 1))])
            return equal if node.operator == "=" else negate(equal)
        reached = total.reaches(threshold + (node.operator in (">", "<=")))
    except _TooLarge:
        return None
    return reached if node.operator[0] == ">" else negate(reached)


def without_relations(
    formula: Formula,
    deadline: Deadline,
    domains: Domains = MappingProxyType({}),
    *,
    counts: bool = True,
) -> Formula:
    """Expand each relation in a formula. Those on attributes that have no domain stay.

    Without `counts`, so do those that only count formulas.
    """

    def combine(node: Formula, parts: list[Formula]) -> Formula:
        node = folded(node, parts)
        if not isinstance(node, Relation) or not _are_finite(quantities(node), domains):
            return node
        if not counts and not quantities(node):
            return node
        expanded = spelt_out(node, domains, deadline)
        return (
            without_relations(expanded, deadline, domains, counts=counts)
            if isinstance(node, Distinct)
            else expanded
        )

    return fold(formula, combine, lambda node: None if node.traits & RELATED else node)


def spelt_out(node: Relation, domains: Domains, deadline: Deadline) -> Formula:
    """Do as `expand` for a relation whose attributes have domains, and refuse one that is too large."""
    deadline.check()
    if (expanded := expand(node, domains)) is None:
        raise LimitError(
            f"this takes more than {MAX_STEPS:,} steps to spell out: {str(node)[:200]}",
            hint="entails and satisfiable take it as it is, if it counts no quantified formula",
        )
    return expanded


def _are_finite(read: list[Quantity], domains: Domains) -> bool:
    """Whether each has a domain. A day is one value only where dates are compared by day."""
    return all(
        quantity.name in domains
        and all(is_day(value) == isinstance(quantity, Day) for value in domains[quantity.name])
        for quantity in read
    )


def _equation(node: Relation, read: list[Quantity], domains: Domains, most: int) -> Formula | None:
    """Say for each value which attributes have it. That propagates better than bounds do."""
    if sum(len(domains[quantity.name]) for quantity in read) > most:
        return None
    takers: dict[object, list[Formula]] = {}
    for quantity in read:
        for value in domains[quantity.name]:
            has_it = Comparison(quantity.name, "=", value, quantity.term)
            takers.setdefault(identity(value), []).append(has_it)
    if not isinstance(node, Distinct):
        equal = disjoin(conjoin(pair) for pair in takers.values() if len(pair) == 2)
        return equal if node.operator == "=" else negate(equal)
    if len(takers) < len(read):
        return FALSE
    # With no value to spare each one is taken, which a solver is slow to find out by itself.
    taken = [disjoin(atoms) for atoms in takers.values()] if len(takers) == len(read) else []
    return conjoin([*taken, *[Count("<=", 1, *atoms) for atoms in takers.values() if atoms[1:]]])


def _options(
    operand: Formula, weight: Rational, domains: Domains
) -> list[tuple[Rational, Formula]]:
    """List the amounts that one summand can have, from the least, with the formula for each."""
    if not isinstance(operand, Quantity):
        return [(0, TRUE), (weight, operand)] if weight > 0 else [(weight, TRUE), (0, Not(operand))]
    values = domains[operand.name] if weight > 0 else domains[operand.name][::-1]
    operator = ">=" if weight > 0 else "<="
    return [
        (
            Fraction(weight * exact(value)),  # type: ignore[arg-type]
            Comparison(operand.name, operator, value, operand.term) if rank else TRUE,
        )
        for rank, value in enumerate(values)
    ]


class _Total:
    """Builds the formulas that say that stretches of the summands reach some threshold."""

    def __init__(self, summands: list[Levels], most: int) -> None:
        self._summands, self._steps_left = summands, most
        self._least = [0, *accumulate(levels[0][0] for levels in summands)]
        self._most = [0, *accumulate(levels[-1][0] for levels in summands)]
        self._amounts: dict[tuple[int, int], list[int]] = {}
        self._built: dict[tuple[int, int, int], Formula] = {}

    def reaches(self, threshold: int, start: int = 0, end: int | None = None) -> Formula:
        end = len(self._summands) if end is None else end
        if threshold <= self._least[end] - self._least[start]:
            return TRUE
        if threshold > self._most[end] - self._most[start]:
            return FALSE
        if end - start == 1:
            return self._summands[start][bisect_left(self._possible(start, end), threshold)][1]
        if (threshold, start, end) not in self._built:
            middle = start + 1 if len(self._summands) <= _LONGEST_CHAIN else (start + end) // 2
            amounts, ways = self._possible(start, middle), []
            least_needed = threshold - self._most[end] + self._most[middle]
            for amount in amounts[bisect_left(amounts, least_needed) :]:
                self._spend(1)
                rest = self.reaches(threshold - amount, middle, end)
                ways.append(conjoin([self.reaches(amount, start, middle), rest]))
                if rest is TRUE:  # larger amounts add nothing
                    break
            self._built[threshold, start, end] = disjoin(ways)
        return self._built[threshold, start, end]

    def _possible(self, start: int, end: int) -> list[int]:
        """List the amounts that a stretch can add up to, in order."""
        if (start, end) not in self._amounts:
            if end - start == 1:
                amounts = {amount for amount, _ in self._summands[start]}
            else:
                middle = (start + end) // 2
                left, right = self._possible(start, middle), self._possible(middle, end)
                self._spend(len(left) * len(right) // 50)  # an addition is that much quicker
                amounts = {a + b for a in left for b in right}
            self._amounts[start, end] = sorted(amounts)
        return self._amounts[start, end]

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise _TooLarge
