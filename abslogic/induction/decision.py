"""The order in which a theory decides, as a decision list over any Boolean algebra.

One case uses truth values, a table uses sets of rows, and the exports and the search for changes
to a case use formulas.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from operator import not_
from typing import Any, Literal, NamedTuple

from abslogic.argumentation.framework import Framework, members, set_of
from abslogic.induction.theory import Theory


class Algebra[Condition](NamedTuple):
    """How conditions are combined."""

    all_of: Callable[[Iterable[Condition]], Condition]
    any_of: Callable[[Iterable[Condition]], Condition]
    negation: Callable[[Condition], Condition]


TRUTH_VALUES = Algebra[bool](all, any, not_)


class Verdict(NamedTuple):
    """A value and what gave it. `rule` is the deciding rule's position in its theory."""

    value: Any
    source: Literal["knowledge", "rule", "otherwise", "undecided"]
    rule: int | None = None

    def text(self, theory: Theory) -> str | None:
        """Name the source, as a scored table does. Different values never share a name."""
        if self.rule is not None:
            return theory.rules[self.rule].text
        lead = "known" if self.source == "knowledge" else "otherwise"
        return None if self.value is None else f"{lead} {theory.claim(self.value)}"


UNDECIDED = Verdict(None, "undecided")


class DecisionOrder:
    """K first, then the accepted rules by rank, then the default.

    The `framework` has the attacks among the rules. It can be left out if no rules that disagree
    cover one case.
    """

    def __init__(self, theory: Theory, framework: Framework | None = None) -> None:
        rules = theory.rules
        self.values = theory.values
        self.ranks = [(-rule.confidence, -(rule.covers or 0)) for rule in rules]
        self.last = UNDECIDED if theory.default is None else Verdict(theory.default, "otherwise")
        self.denies = theory.default is None and theory.is_binary  # where every body is false
        self._precedence = {value: theory.precedence(value) for value in set(self.values)}
        self._defeaters = framework.defeaters if framework else [0] * len(rules)
        self._blockers = framework.blockers if framework else [0] * len(rules)
        # Where each value has one head, whatever beats a rule's defeater agrees with the rule. So
        # a rule falls just if an unrivalled one defeats it, and conditions have a fixed depth.
        self._is_shallow = len({rule.head for rule in rules}) == len(self._precedence)

    def steps[Condition](
        self,
        algebra: Algebra[Condition],
        settled: Iterable[tuple[Any, Condition]],
        covers: Mapping[int, Condition],
        refuted: Condition,
    ) -> Iterator[tuple[Condition, Verdict]]:
        """Yield conditions, of which the first that holds gives its verdict, or else `last` does.

        Args:
            algebra: How to combine conditions.
            settled: Some values, each with the condition for K to settle it.
            covers: The condition for each rule to cover the case. One that cannot may be left out.
            refuted: The condition for every body to be false. It is read only if `denies`.
        """
        yield from ((condition, Verdict(value, "knowledge")) for value, condition in settled)
        rounds = [self.accepted(algebra, covers)]
        if any(self._blockers[index] for index in covers):  # then it can be that none is accepted
            rounds.append(covers)
        ranked = sorted(covers, key=lambda i: (self.ranks[i], self._precedence[self.values[i]], i))
        for candidates in rounds:
            for _, group in groupby(ranked, self.ranks.__getitem__):
                equals = list(group)
                sides = [list(side) for _, side in groupby(equals, self.values.__getitem__)]
                if self.last.value is None and len(sides) > 1:
                    claims = [algebra.any_of([candidates[i] for i in side]) for side in sides]
                    yield _two_of(algebra, claims), UNDECIDED
                yield from ((candidates[i], Verdict(self.values[i], "rule", i)) for i in equals)
        if self.denies:
            yield refuted, Verdict(False, "otherwise")

    def accepted[Condition](
        self, algebra: Algebra[Condition], covers: Mapping[int, Condition]
    ) -> Mapping[int, Condition]:
        """Give each rule's condition for being accepted among the rules that cover the case."""
        present, defeaters, blockers = set_of(covers), self._defeaters, self._blockers

        def unless(start: Condition, rivals: int, wins: Callable[[int], Condition]) -> Condition:
            if not rivals & present:
                return start
            beaten = algebra.any_of([wins(rival) for rival in members(rivals & present)])
            return algebra.all_of([start, algebra.negation(beaten)])

        def unblocked(index: int) -> Condition:
            return algebra.any_of([]) if blockers[index] & present else covers[index]

        @cache
        def unrivalled(index: int) -> Condition:
            return unless(unblocked(index), defeaters[index], unblocked)

        @cache
        def standing(index: int) -> Condition:
            winner = unrivalled if self._is_shallow else accepted
            return unless(covers[index], defeaters[index], winner)

        @cache
        def accepted(index: int) -> Condition:
            return unless(standing(index), blockers[index], standing)

        # A defeater has fewer defeaters, so in this order the recursion stays shallow.
        return {i: accepted(i) for i in sorted(covers, key=lambda i: defeaters[i].bit_count())}

    def decide(self, settled: Sequence[Any], covering: Iterable[int], refuted: bool) -> Verdict:
        """Give the verdict on one case, from the values that K settles and the rules that cover it."""
        known = [(value, True) for value in settled]
        steps = self.steps(TRUTH_VALUES, known, dict.fromkeys(covering, True), refuted)
        return next((verdict for holds, verdict in steps if holds), self.last)


def _two_of[Condition](algebra: Algebra[Condition], conditions: Sequence[Condition]) -> Condition:
    """Give the condition for at least two of them to hold."""
    if len(conditions) < 2:
        return algebra.any_of([])
    halves = conditions[: len(conditions) // 2], conditions[len(conditions) // 2 :]
    one_in_each = algebra.all_of([algebra.any_of(half) for half in halves])
    return algebra.any_of([*[_two_of(algebra, half) for half in halves], one_in_each])
