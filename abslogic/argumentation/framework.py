"""Attacks between rules, and the marking of their dialectical trees.

A rule attacks another if their heads are opposite and its body entails the other's. If the
other attacks it too, that is a block, and otherwise a defeat (Ontañón, Dellunde, Godo and
Plaza, Definitions 6 and 7).

A set of rules is an int, with a bit for each rule's position.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import reduce
from itertools import count
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from abslogic.argumentation.specificity import BackgroundTheory, are_opposite
from abslogic.deadline import Deadline
from abslogic.formula import TRUE, Atom, Formula, Iff, Not, Predicate
from abslogic.formula.rewrite import conjuncts
from abslogic.formula.rules import Literal, Rule
from abslogic.logic.batch import Batch
from abslogic.logic.monadic import skolemize
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import WITNESS

_DESCENTS = 2
_STRIP = 512


def members(rules: int) -> Iterator[int]:
    """Yield the positions in a set of rules, lowest first."""
    while rules:
        lowest = rules & -rules
        yield lowest.bit_length() - 1
        rules ^= lowest


def set_of(positions: Iterable[int]) -> int:
    """Make the set of rules that has these positions."""
    return reduce(or_, (1 << position for position in positions), 0)


class Marks(NamedTuple):
    """A node's mark depends only on its rule, and on whether a block led to it."""

    accepted: int  # undefeated at the root, or after a defeat
    standing: int  # undefeated after a block, which no block may answer

    def undefeated(self, rule: int, after_block: bool) -> bool:
        return bool((self.standing if after_block else self.accepted) >> rule & 1)


class Framework:
    """For each rule, the rules that defeat it and those that block it."""

    def __init__(self, rules: Sequence[Rule], knowledge: BackgroundTheory) -> None:
        self.rules = rules
        self.opponents = opponents([rule.head for rule in rules], knowledge)
        conditions = [rule.condition for rule in rules]
        batch, bodies = _encoded(conditions, knowledge.premises, knowledge.deadline)
        possible, attackers = _entailing(batch, bodies, bodies, self.opponents)
        self.impossible = (1 << len(rules)) - 1 ^ possible  # the rules whose body K rules out
        self.blockers = _mutual(attackers)
        self.defeaters = [every ^ mutual for every, mutual in zip(attackers, self.blockers)]

    def among(self, chosen: Sequence[int]) -> Framework:
        """Restrict the framework to some of its rules."""
        part = copy(self)
        part.rules = [self.rules[index] for index in chosen]
        part.defeaters, part.blockers = (
            [sum((sets[a] >> b & 1) << at for at, b in enumerate(chosen)) for a in chosen]
            for sets in (self.defeaters, self.blockers)
        )
        return part

    def relation(self, attacker: int, target: int) -> str:
        """Say whether one rule `defeats` another, `blocks` it, or does neither (`none`)."""
        if self.defeaters[target] >> attacker & 1:
            return "defeats"
        return "blocks" if self.blockers[target] >> attacker & 1 else "none"

    def children(self, rule: int, after_block: bool) -> Iterator[tuple[int, bool]]:
        """Yield the next steps of an argumentation line, each with whether it is a block."""
        yield from ((child, False) for child in members(self.defeaters[rule]))
        yield from ((child, True) for child in members(0 if after_block else self.blockers[rule]))

    def marks(self, refuted: int = 0) -> Marks:
        """Mark all trees at once, as a fixed point: a node is undefeated if no child of it is.

        `refuted` are rules known to have an undefeated defeater outside the framework.
        """
        accepted = standing = 0
        rejected = fallen = refuted
        # A defeater is more specific and so has fewer attackers, mostly: few passes are needed.
        waiting = sorted(range(len(self.rules)), key=lambda r: self.defeaters[r].bit_count())
        while waiting := [rule for rule in waiting if not (accepted | rejected) >> rule & 1]:
            before = accepted, rejected, standing
            for rule in waiting:
                bit, defeaters, blockers = 1 << rule, self.defeaters[rule], self.blockers[rule]
                if defeaters & accepted:
                    fallen, rejected = fallen | bit, rejected | bit
                elif defeaters & rejected == defeaters:
                    standing |= bit
                    if blockers & standing:
                        rejected |= bit
                    elif blockers & fallen == blockers:
                        accepted |= bit
            if (accepted, rejected, standing) == before:
                raise RuntimeError("rules defeat each other in a circle")
        return Marks(accepted, standing)


def opponents(heads: Sequence[Literal], knowledge: BackgroundTheory) -> list[int]:
    """For each head, the positions of those that are opposite: it and they cannot both hold."""
    positions: dict[Literal, int] = {}
    for index, head in enumerate(heads):
        positions[head] = positions.get(head, 0) | 1 << index
    by_column: dict[str, list[Literal]] = {}
    for head in positions:
        by_column.setdefault(head.column, []).append(head)
    against = {
        head: {other for other in by_column[head.column] if are_opposite(head, other)}
        for head in positions
    }
    linked = [head for head in positions if head.column in knowledge.groups]
    # A fact can make two heads incompatible, or one impossible, which would hide their clash.
    with_and_without = [[], knowledge.facts] if knowledge.facts else [[]]
    for facts in with_and_without if len(linked) > 1 else []:
        premises, everyone = [*knowledge.premises, *facts], (1 << len(linked)) - 1
        batch, cases = _encoded([head.formula for head in linked], premises, knowledge.deadline)
        denials = [[-literal] for (literal,) in cases]
        possible, excluding = _entailing(batch, cases, denials, [everyone] * len(linked))
        for index in members(possible):
            against[linked[index]].update(linked[other] for other in members(excluding[index]))
    rivals = {
        head: reduce(or_, map(positions.__getitem__, others), 0) for head, others in against.items()
    }
    return [rivals[head] for head in heads]


def entailing(
    conditions: Sequence[Formula],
    goals: Sequence[Formula],
    candidates: Sequence[int],
    knowledge: BackgroundTheory,
) -> list[int]:
    """For each goal, those of its candidate conditions that are possible and entail it."""
    if not (wanted := reduce(or_, candidates, 0)):
        return [0] * len(goals)
    conditions = [c if wanted >> index & 1 else TRUE for index, c in enumerate(conditions)]
    batch, encoded = _encoded([*conditions, *goals], knowledge.premises, knowledge.deadline)
    return _entailing(batch, encoded[: len(conditions)], encoded[len(conditions) :], candidates)[1]


def _entailing(
    batch: Batch, cases: list[list[int]], goals: list[list[int]], candidates: Sequence[int]
) -> tuple[int, list[int]]:
    """The cases that are possible, and for each goal those of its candidate cases that entail it.

    Cases and goals are conjunctions of literals. All cases are solved at once. Propagation shows
    most of what each entails, and models most of what it does not, so few pairs reach the solver.
    """
    assumed: dict[int, int] = {}
    for index, case in enumerate(cases):
        for literal in case:
            assumed[literal] = assumed.get(literal, 0) | 1 << index
    outcome = batch.solve((1 << len(cases)) - 1, assumed, _DESCENTS)
    possible, doubts = outcome.satisfiable, {literal: 0 for goal in goals for literal in goal}
    surely = {literal: possible & ~outcome.allowed[-literal] for literal in doubts}
    maybe = {literal: possible & ~outcome.witnessed[-literal] for literal in doubts}

    def for_each_goal(by_literal: dict[int, int]) -> list[int]:
        return [
            reduce(and_, map(by_literal.__getitem__, goal), possible & among)
            for goal, among in zip(goals, candidates)
        ]

    for goal, suspects in zip(goals, for_each_goal(maybe)):
        for literal in goal:
            doubts[literal] |= suspects
    doubts = {literal: open_in & ~surely[literal] for literal, open_in in doubts.items()}
    for literal, where in batch.entailing(cases, doubts).items():
        surely[literal] |= where
    return possible, for_each_goal(surely)


def _encoded(
    conditions: Sequence[Formula], premises: Sequence[Premise], deadline: Deadline
) -> tuple[Batch, list[list[int]]]:
    """Encode the premises as clauses, and each condition as a list of their literals."""
    witnesses = (f"{WITNESS}{number}" for number in count(1))
    formulas = [skolemize(p.miniscoped, True, witnesses.__next__) for p in premises]
    atoms: dict[Formula, tuple[Atom, int]] = {}
    for part in dict.fromkeys(part for condition in conditions for part in conjuncts(condition)):
        inner, sign = (part.parts[0], -1) if isinstance(part, Not) else (part, 1)
        if not isinstance(inner, Atom):  # a name for it makes every body a list of literals
            name = Predicate(f"\0{len(atoms)}")
            formulas.append(Iff(name, inner))
            inner = name
        atoms[part] = inner, sign
    batch = Batch(formulas, deadline, [atom for atom, _ in atoms.values()])
    literals = {part: sign * batch.atoms[atom] for part, (atom, sign) in atoms.items()}
    return batch, [[literals[part] for part in conjuncts(condition)] for condition in conditions]


def _mutual(attackers: Sequence[int]) -> list[int]:
    """Find for each rule the attackers that it attacks too: the bit matrix AND its transpose."""
    width = len(attackers) // 8 + 1
    packed = b"".join(rules.to_bytes(width, "little") for rules in attackers)
    matrix = np.frombuffer(packed, np.uint8).reshape(len(attackers), width)
    mutual = np.zeros_like(matrix)
    for start in range(0, len(attackers), _STRIP):
        targets, octets = np.nonzero(matrix[start : start + _STRIP])
        targets += start
        forward = matrix[targets, octets]
        backward = np.zeros_like(forward)
        for bit in range(8):
            others = np.minimum(8 * octets + bit, len(attackers) - 1)
            backward |= (matrix[others, targets >> 3] >> (targets & 7).astype(np.uint8) & 1) << bit
        mutual[targets, octets] = forward & backward
    return [int.from_bytes(row.tobytes(), "little") for row in mutual]
