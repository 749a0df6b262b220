"""The order in which arguments are judged.

Arguments with opposite heads form a group, which is judged at once. A body *needs* a head that it
names, or that makes it true under K, and a cycle of needs is refused. In an ordinary policy almost
any head *may help* any body in some case, so those links order the groups only where they form no
cycle. If a case does use one that was left out, `defaults` makes it a need.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from abslogic.argumentation.framework import Framework, entailing, members, set_of
from abslogic.argumentation.influence import Influence, occurrences, reached
from abslogic.argumentation.specificity import BackgroundTheory, Span
from abslogic.errors import Error, listing
from abslogic.formula import And, Atom, Comparison, Formula, Membership, Predicate, Quantity
from abslogic.formula.rewrite import conjuncts
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import spell_name

Need = tuple[int, int]  # an argument, and one whose head its body needs


class Dependencies:
    """For each argument, the set of those that it needs, and of those that may help it."""

    def __init__(
        self, labels: Sequence[str], framework: Framework, knowledge: BackgroundTheory
    ) -> None:
        self._labels, self._opponents = labels, framework.opponents
        self._deadline, rules = knowledge.deadline, framework.rules
        self._groups: list[int] = []
        self._group_of: dict[int, int] = {}
        for position in range(len(rules)):
            if position not in self._group_of:
                group = reached(self._opponents, 1 << position)
                self._group_of |= dict.fromkeys(members(group), len(self._groups))
                self._groups.append(group)
        alike: dict[Literal, int] = defaultdict(int)
        for position, rule in enumerate(rules):
            alike[rule.head] |= 1 << position
        # A body that rests on its own head adds nothing. Nor does one that rests on an opposite
        # head, which refutes its own: K may say that whatever flies is a bird.
        outside = [
            ~(alike[rule.head] | self._groups[self._group_of[position]])
            for position, rule in enumerate(rules)
        ]
        influence = Influence(rules, knowledge)
        self._helpers = [
            [helpers & others for helpers, others in zip(influence.helpers(edges), outside)]
            for edges in (influence.forward, influence.any_way)
        ]
        named = [heads & ~alike[rule.head] for heads, rule in zip(_named(rules, alike), rules)]
        # A link that is in no cycle is kept anyway, so the solver need not say if it is a need.
        links = self._between_groups([a | b for a, b in zip(self._helpers[-1], named)])
        cyclic = [self._union(groups) for groups in self._closing_cycles(links, links)]
        doubtful = [
            helpers & ~named[position] & cyclic[self._group_of[position]]
            for position, helpers in enumerate(self._helpers[-1])
        ]
        self._needs = [a | b for a, b in zip(named, _triggering(rules, doubtful, knowledge))]

    def stages(self, further: Iterable[Need] = ()) -> list[list[int]]:
        """Put each argument in the earliest stage that its group can have.

        Raises:
            Error: The needs, with the `further` ones, form a cycle.
        """
        needs = list(self._needs)
        for position, needed in further:
            needs[position] |= 1 << needed
        earlier = self._between_groups(needs)
        for group, cyclic in enumerate(self._closing_cycles(earlier, earlier)):
            if cyclic:
                raise self._cycle(needs, group, next(members(cyclic)))
        for helpers in self._helpers:
            wanted = self._between_groups(helpers)
            # First drop the links that go against the order so far, which spares some others.
            for tried in [0] * len(wanted), wanted:
                edges = [kept | new for kept, new in zip(earlier, tried)]
                for group, cyclic in enumerate(self._closing_cycles(edges, wanted)):
                    wanted[group] &= ~cyclic
            earlier = [kept | new for kept, new in zip(earlier, wanted)]
        stages, waiting = [], (1 << len(earlier)) - 1
        while waiting:
            ready = set_of(group for group in members(waiting) if not earlier[group] & waiting)
            stages.append(list(members(self._union(ready))))
            waiting ^= ready
        return stages

    def _union(self, groups: int) -> int:
        return reduce(or_, (self._groups[group] for group in members(groups)), 0)

    def _between_groups(self, links: Sequence[int]) -> list[int]:
        joined = (reduce(or_, (links[p] for p in members(group))) for group in self._groups)
        return [set_of({self._group_of[p] for p in members(linked)}) for linked in joined]

    def _closing_cycles(self, edges: Sequence[int], links: Sequence[int]) -> list[int]:
        """For each group, those of its links from whose end the edges lead back to it."""
        ends = {}
        for end in members(reduce(or_, links, 0)):
            self._deadline.check()
            ends[end] = reached(edges, 1 << end)
        return [
            set_of(end for end in members(linked) if ends[end] >> group & 1)
            for group, linked in enumerate(links)
        ]

    def _cycle(self, needs: Sequence[int], group: int, other: int) -> Error:
        """Name a shortest cycle through a need of one group for another."""
        start, second = next(
            (position, needed)
            for position in members(self._groups[group])
            for needed in members(needs[position] & self._groups[other])
        )
        paths, queue = {second: [start, second]}, [second]
        for last in queue:
            for following in members(needs[last] | self._opponents[last]):
                if following not in paths:
                    paths[following] = [*paths[last], following]
                    queue.append(following)
        path = paths[start]
        names = [spell_name(self._labels[position]) for position in path]
        steps = [
            f"the body of {names[at]} depends on the head of {names[at + 1]}"
            if needs[path[at]] >> path[at + 1] & 1
            else f"{names[at]} and {names[at + 1]} have opposite heads"
            for at in range(len(path) - 1)
        ]
        return Error(
            f"the arguments form a cycle: {listing(steps, 20)}",
            hint="an argument is judged after those that it depends on, and with its opponents; "
            "forget one of these, or give it another body",
        )


def _named(rules: Sequence[Rule], heads: dict[Literal, int]) -> list[int]:
    """For each rule, the rules whose head its body asks for, K aside."""
    by_column: dict[str, list[Literal]] = defaultdict(list)
    for head in heads:
        by_column[head.column].append(head)
    givers: dict[tuple[Formula, bool], int] = {}

    def giving(node: Formula, sign: bool) -> int:
        if isinstance(node, Atom) and (node, sign) not in givers:
            suitable = (heads[h] for h in by_column[node.name] if _gives(h, node, sign))
            givers[node, sign] = reduce(or_, suitable, 0)
        return givers.get((node, sign), 0)

    return [reduce(or_, (giving(*o) for o in occurrences(rule.condition))) for rule in rules]


def _gives(head: Literal, atom: Atom, sign: bool) -> bool:
    """Whether a head makes an atom on its attribute true (or false), or feeds it to a sum."""
    if isinstance(atom, Predicate):
        return head.value is sign
    if not isinstance(atom, Comparison | Membership):
        return isinstance(atom, Quantity)
    span, tests = Span([head]), [Literal(atom.name, atom.operator, value) for value in atom.values]
    return any(map(span.entails, tests)) if sign else all(span.entails(t.opposite()) for t in tests)


def _triggering(
    rules: Sequence[Rule], candidates: Sequence[int], knowledge: BackgroundTheory
) -> list[int]:
    """For each rule, the candidates whose body entails its body with their head, and not without."""
    bodies = [rule.condition for rule in rules]
    fired = [And(*conjuncts(rule.condition), rule.head.formula) for rule in rules]
    with_head = entailing(fired, bodies, candidates, knowledge)
    without = entailing(bodies, bodies, with_head, knowledge)
    return [some & ~others for some, others in zip(with_head, without)]
