"""What a party says on its turn: by the default protocol, or by the paper's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from operator import or_

import numpy as np

from abslogic.argumentation.framework import Framework, members
from abslogic.argumentation.specificity import BackgroundTheory, simplified
from abslogic.dialogue.messages import ATTACK, PROPOSAL, VETO, Message
from abslogic.formula import Formula
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.covering import Covering, irredundant
from abslogic.induction.exact import tidy
from abslogic.induction.literals import Literals
from abslogic.induction.obstacles import Obstacles
from abslogic.induction.task import Task
from abslogic.table import bits
from abslogic.table.bits import Bits

_GENTLE_ATTACKS = 2  # after this many, each attack is twice as specific as the last


class Strategy:
    """How one party plays for one concept. It keeps its `theory`, the proposals that it stands by.

    The bodies of the rules that were sent against the concept are its obstacles: it proposes no rule
    that one of them would attack.
    """

    def __init__(self, name: str, task: Task, knowledge: BackgroundTheory, support: int) -> None:
        self.name, self.task, self.knowledge, self.support = name, task, knowledge, support
        self.theory: list[Rule] = []
        self._pool = Literals(task.evaluator, own_values=support <= 1)
        self._obstacles = Obstacles(self._pool, knowledge)
        self._covering = Covering(self._pool, task.negatives, self._obstacles)
        self._random = np.random.default_rng(0)
        self._covered: dict[Formula, Bits] = {}

    def speak(self, log: Sequence[Message]) -> list[Message]:
        raise NotImplementedError

    def may_send(self, rule: Rule) -> bool:
        """Tell whether the rule covers enough of the party's rows to be disclosed."""
        return self.support <= 1 or (rule.covers or 0) >= self.support

    def covered(self, rule: Rule) -> Bits:
        """Find the party's rows that a rule covers."""
        if rule.condition not in self._covered:
            rows = self.task.evaluator.where(rule.condition)
            self._covered[rule.condition] = rows & self.task.table.present
        return self._covered[rule.condition]

    def _rule(self, body: list[Literal], head: Literal) -> Rule:
        """Make a rule, with the count of the party's rows under it."""
        rule = Rule.joining(body, head)
        return Rule(rule.condition, head, self.task.table.weigh(self.covered(rule)))

    def _cover(self, positives: Bits, most: int | None = None) -> list[Rule]:
        """Learn rules for the positives by sequential covering, clear of negatives and obstacles."""
        # A rule for the last few positives generalises better if it fits the others too. With no
        # negatives to check it against, that would only make it bolder.
        others = self.task.positives if bits.some(self.task.negatives) else None
        bodies = list(islice(self._covering.bodies(positives, others), most))
        kept = irredundant([self._pool.rows(body) & positives for body in bodies])
        literals = self._pool.literals
        return [self._rule(tidy([literals[i] for i in bodies[k]]), self.task.head) for k in kept]

    def _closure(self, rule: Rule, rows: Bits, *, tight: bool = False) -> Rule:
        """Build the most specific rule against `rule` that covers these of the rows under it.

        Its bounds are cut points, unless it is `tight` around the rows' own values.
        """
        counts, whole = self._pool.counts(rows)
        shared = [self._pool.literals[index] for index in np.flatnonzero(counts == whole)]
        if tight:
            shared += self._pool.extremes(rows)
        body = [part for part in rule.body if isinstance(part, Literal)]
        return self._rule(simplified([*body, *shared]), rule.head.opposite())

    def _narrowings(self, rows: Bits) -> Iterator[Bits]:
        """Yield ever smaller groups of the rows, each sharing one more literal than the last."""
        while True:
            yield rows
            counts, whole = self._pool.counts(rows)
            counts[counts == whole] = 0
            if not counts.any():
                yield bits.of(bits.rows(rows, 1), self.task.table.size)
                return
            # A random choice spreads the attacks out, and so halves how many are needed.
            choices = np.flatnonzero(counts >= min(max(self.support, 2), counts.max()))
            rows = rows & self._pool.column(int(self._random.choice(choices)))

    def union(self, rules: Sequence[Rule]) -> Bits:
        """Find the party's rows that any of the rules covers."""
        return reduce(or_, map(self.covered, rules), self.task.table.nothing)

    def _counterexamples(self, rule: Rule) -> Bits:
        against = self.task.negatives if rule.head == self.task.head else self.task.positives
        return self.covered(rule) & against

    def _is_refuted(self, rule: Rule) -> bool:
        return bits.some(self._counterexamples(rule))


class Cooperative(Strategy):
    """The default protocol: a proposal falls once anyone attacks it, as that shows a negative."""

    def __init__(self, name: str, task: Task, knowledge: BackgroundTheory, support: int) -> None:
        super().__init__(name, task, knowledge, support)
        self._heard = 0
        self._standing: dict[int, Message] = {}
        self._abandoned = task.table.nothing
        self._attacks = 0
        self._self_imposed: list[int] = []  # obstacles that steer its search, but were never sent
        self._latest: list[Rule] = []
        # The most rules that it proposes in a turn. With no negatives it first only listens.
        self._quota = None if bits.some(task.negatives) else 0

    def speak(self, log: Sequence[Message]) -> list[Message]:
        fresh = list(enumerate(log[self._heard :], self._heard))
        self._heard = len(log)
        for number, message in fresh:
            if message.kind == PROPOSAL:
                self._standing[number] = message
            elif message.sender != self.name:
                self._learn(message, log)
        self._drop_attacked()
        said = []
        for number, message in fresh:
            if number in self._standing and self._is_refuted(message.rule):
                said.append(self._objection(number, message.rule))
                self._learn(said[-1], log)
                self._drop_attacked()
        self.theory = [m.rule for m in self._standing.values() if m.sender == self.name]
        return said + [Message(self.name, PROPOSAL, rule) for rule in self._proposals()]

    def _learn(self, objection: Message, log: Sequence[Message]) -> None:
        """Withdraw the proposal that was objected to, and avoid its like from now on."""
        assert objection.against is not None
        self._standing.pop(objection.against, None)
        self._obstacles.add(objection.rule.condition)
        if objection.kind == VETO and log[objection.against].sender == self.name:
            # A veto tells nothing, so another rule for the very same rows would be a blind guess.
            rows = self.covered(objection.rule) & self.task.positives
            self._self_imposed.append(
                self._obstacles.add(self._closure(objection.rule, rows).condition)
            )

    def _drop_attacked(self) -> None:
        """Withdraw each standing proposal that an earlier attack also hits."""
        for number, message in list(self._standing.items()):
            body = self._pool.add(part for part in message.rule.body if isinstance(part, Literal))
            if np.delete(self._obstacles.attack(body), self._self_imposed).any():
                del self._standing[number]

    def _objection(self, number: int, rule: Rule) -> Message:
        """Answer a proposal that covers negatives: with an attack, or a veto if none has support."""
        weigh, rows = self.task.table.weigh, self.covered(rule)
        group = rows & self.task.negatives
        self._attacks += 1
        wanted = weigh(group) / 2 ** min(max(self._attacks - _GENTLE_ATTACKS, 0), 60)
        for smaller in self._narrowings(group):
            if weigh(smaller) < max(self.support, 2) or weigh(group) <= wanted:
                break
            group = smaller
        tight = self.support <= 1 and self._attacks > _GENTLE_ATTACKS
        for attack in (self._closure(rule, chosen, tight=tight) for chosen in (group, rows)):
            if self.may_send(attack):
                return Message(self.name, ATTACK, attack, number)
        return Message(self.name, VETO, Rule(rule.condition, rule.head), number)

    def _proposals(self) -> list[Rule]:
        """Propose rules for uncovered positives, up to twice as many as survived the last turn."""
        if self._latest:
            survivors = len(set(self._latest) & set(self.theory))
            self._quota = max(1, 2 * survivors)
        elif self._quota == 0:
            self._quota = 1
            return []
        standing = self.union([message.rule for message in self._standing.values()])
        self._latest = []
        while not self._latest:
            uncovered = self.task.positives & ~(standing | self._abandoned)
            rules = self._cover(uncovered, self._quota)
            rare = [rule for rule in rules if not self.may_send(rule)]
            self._abandoned = self._abandoned | self.union(rare)
            self._latest = [rule for rule in rules if rule not in rare]
            if not rare:
                break
        return self._latest


class Paper(Strategy):
    """The induction paper's section 3.3, but only strict defeaters count, and they do so at once.

    A party's framework holds all that was sent and all that its rows derive. The derivable part
    is never listed: a sent rule has an undefeated defeater there just if it covers a counterexample.
    """

    def __init__(self, name: str, task: Task, knowledge: BackgroundTheory, support: int) -> None:
        super().__init__(name, task, knowledge, support)
        self._positions: dict[int, int] = {}  # of each opposing message among the obstacles

    def speak(self, log: Sequence[Message]) -> list[Message]:
        rules = [message.rule for message in log]
        refuted = [number for number, rule in enumerate(rules) if self._is_refuted(rule)]
        framework = Framework(rules, self.knowledge)
        marks = framework.marks(sum(1 << number for number in refuted))
        standing = [rules[number] for number in members(marks.standing)]
        said: dict[Rule, Message] = {}
        for number in refuted:
            if not framework.defeaters[number] & marks.accepted:
                attack = self._defeater(rules[number], standing)
                if attack is not None and attack not in rules:
                    said.setdefault(attack, Message(self.name, ATTACK, attack, number))

        accepted = {rules[number] for number in members(marks.accepted)}
        self.theory = [rule for rule in self.theory if rule in accepted]
        for number, rule in enumerate(rules):
            if rule.head != self.task.head and number not in self._positions:
                self._positions[number] = self._obstacles.add(rule.condition)
        self._covering.avoid_only(
            np.array([marks.standing >> n & 1 for n in self._positions], bool)
        )
        new = self._cover(self.task.positives & ~self.union(self.theory))
        self.theory += new
        for rule in new:
            if rule not in rules:
                said.setdefault(rule, Message(self.name, PROPOSAL, rule))
        return list(said.values())

    def _defeater(self, rule: Rule, standing: list[Rule]) -> Rule | None:
        """Find a derivable rule that is strictly more specific, and that nothing standing attacks."""
        allows, rows = self.knowledge.allows, self._counterexamples(rule)
        rivals = [other.condition for other in standing if other.head == rule.head]
        singles = (bits.of(row[None], self.task.table.size) for row in bits.rows(rows))
        for group in chain(self._narrowings(rows), singles):
            attack = self._closure(rule, group, tight=True)
            if not self._is_refuted(attack) and all(
                allows(other >> attack.condition, False) for other in (rule.condition, *rivals)
            ):
                return attack
        return None
