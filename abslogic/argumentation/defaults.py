"""Applying a policy to a case, stage by stage."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

from abslogic.argumentation.case import Case
from abslogic.argumentation.policy import Policy, judge
from abslogic.argumentation.staging import Need
from abslogic.formula import IT, Formula
from abslogic.formula.rewrite import conjuncts, constants, rename_terms
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.monadic import Signed
from abslogic.logic.premise import Premise

Fate = Literal["fired", "defeated", "disagreed", "refuted", "unmet"]


class Instance(NamedTuple):
    """An argument, by its position, as it speaks of one individual."""

    position: int
    individual: str


class Outcome(NamedTuple):
    """What became of an instance."""

    stage: int  # from 1
    fate: Fate  # it did not apply if its head was `refuted`, or its body `unmet`
    by: Sequence[Instance] = ()  # those that defeated it, or disagreed with it
    lacks: Sequence[Formula] = ()  # the conjuncts of its body that did not follow


class Trial:
    """The judging of one case, which is done once this is made.

    The arguments apply to `it`, and to the constants of K, of the case and of the `questions`.
    `case` can then be asked about those.

    Attributes:
        stages: The policy's stages, or others if this case showed a further need.
        outcomes: What became of each instance, stage by stage.
        concluded: Each head that was concluded, with an instance that gave it.

    Raises:
        Error: The case contradicts K, or shows a cycle.
    """

    def __init__(
        self,
        policy: Policy,
        knowledge: Knowledge,
        given: Sequence[Premise],
        questions: Sequence[Formula] = (),
        spelling: Callable[[Formula], Formula] = lambda formula: formula,
    ) -> None:
        """`spelling` puts the arguments' formulas in the terms of the case, if that is a row."""
        self.policy, self.questions, self._judge = (
            policy,
            questions,
            cache(partial(judge, policy.framework)),
        )
        formulas = [*[p.formula for p in (*knowledge.ledger.at(), *given)], *questions]
        self.individuals = [IT, *dict.fromkeys(c for f in formulas for c in constants(f))]
        self.heads: dict[Instance, Formula] = {}
        self._bodies: dict[Instance, list[Signed]] = {}  # the ways for each to be false
        for individual in self.individuals:
            knowledge.deadline.check()
            about = cache(lambda f, term=individual: rename_terms(spelling(f), {IT: term}))
            for position, rule in enumerate(policy.rules):
                instance = Instance(position, individual)
                self.heads[instance] = about(rule.head.formula)
                self._bodies[instance] = [(about(c), False) for c in conjuncts(rule.condition)]
        goals = [(f, sign) for f in (*self.heads.values(), *questions) for sign in (True, False)]
        goals += [goal for body in self._bodies.values() for goal in body]
        self.case = Case(knowledge, given, goals)
        self.stages = policy.stages
        self._run()
        needs: set[Need] = set()
        while overlooked := set(self._overlooked()):
            needs |= overlooked
            self.stages = policy.dependencies.stages(needs)
            self.case.restart()
            self._run()

    def _run(self) -> None:
        self.outcomes: dict[Instance, Outcome] = {}
        self.concluded: dict[Formula, Instance] = {}
        defeaters = self.policy.framework.defeaters
        for number, stage in enumerate(self.stages, start=1):
            instances = [Instance(p, individual) for individual in self.individuals for p in stage]
            self.outcomes |= dict.fromkeys(instances, Outcome(number, "fired"))
            fired = self._compatible(self._accepted(self._applicable(instances)))
            self.case.conclude(self.heads[instance] for instance in fired)
            # A head is credited to the exception that restores it, and not to the general rule.
            for instance in sorted(fired, key=lambda i: defeaters[i.position].bit_count()):
                self.concluded.setdefault(self.heads[instance], instance)

    def _drop(
        self,
        instance: Instance,
        fate: Fate,
        by: Sequence[Instance] = (),
        lacks: Sequence[Formula] = (),
    ) -> None:
        self.outcomes[instance] = Outcome(self.outcomes[instance].stage, fate, by, lacks)

    def _left(self, instances: list[Instance]) -> list[Instance]:
        return [instance for instance in instances if self.outcomes[instance].fate == "fired"]

    def _lacking(self, instances: list[Instance]) -> dict[Instance, list[Formula]]:
        """For each instance, the conjuncts of its body that do not follow at present."""
        met = self.case.impossible(goal for i in instances for goal in self._bodies[i])
        return {i: [goal[0] for goal in self._bodies[i] if goal not in met] for i in instances}

    def _applicable(self, instances: list[Instance]) -> list[Instance]:
        for instance, lacks in self._lacking(instances).items():
            if lacks:
                self._drop(instance, "unmet", lacks=lacks)
        heads = {instance: (self.heads[instance], True) for instance in self._left(instances)}
        refuted = self.case.impossible(heads.values())
        for instance, head in heads.items():
            if head in refuted:
                self._drop(instance, "refuted")
        return self._left(instances)

    def _accepted(self, instances: list[Instance]) -> list[Instance]:
        for individual, theirs in _by_individual(instances).items():
            self.case.deadline.check()
            ruling = self._judge(tuple(instance.position for instance in theirs))
            for position, others in (ruling.defeated | ruling.disagreed).items():
                fate: Fate = "defeated" if position in ruling.defeated else "disagreed"
                by = [Instance(other, individual) for other in others]
                self._drop(Instance(position, individual), fate, by)
        return self._left(instances)

    def _compatible(self, instances: list[Instance]) -> list[Instance]:
        """Drop the heads that clash though no two are opposite: in threes, or only in this case."""
        if self.case.are_compatible(self.heads[instance] for instance in instances):
            return instances
        for some in [*_by_individual(instances).values(), instances]:
            givers: dict[Formula, list[Instance]] = defaultdict(list)
            for instance in self._left(some):
                givers[self.heads[instance]].append(instance)
            for head, conflict in self.case.conflicts(list(givers)).items():
                by = [other for rival in conflict if rival is not head for other in givers[rival]]
                for instance in givers[head]:
                    self._drop(instance, "disagreed", by)
        return self._left(instances)

    def _overlooked(self) -> Iterator[Need]:
        """Find the arguments that were judged before the conclusions that make them apply."""
        if not self.concluded:
            return
        unmet = [i for i, outcome in self.outcomes.items() if outcome.fate == "unmet"]
        for instance, lacks in self._lacking(unmet).items():
            head = self.heads[instance]
            if lacks or not self.case.allows((head, False)):
                continue
            # What it would have argued against cannot be what it rests on.
            opponents = self.policy.framework.opponents[instance.position]
            usable = [
                other
                for other, by in self.concluded.items()
                if by.individual != instance.individual or not opponents >> by.position & 1
            ]
            grounds = self._grounds(instance, usable)
            if grounds is not None and self.case.against((head, True), grounds) is None:
                yield from ((instance.position, self.concluded[g].position) for g in grounds)

    def _grounds(self, instance: Instance, heads: Sequence[Formula]) -> list[Formula] | None:
        """Find those of the heads by which its body follows, if it does."""
        grounds = []
        for goal in self._bodies[instance]:
            if (some := self.case.against(goal, heads)) is None:
                return None
            grounds += some
        return grounds

    def support(self, denied: Signed) -> list[Instance] | None:
        """Find the chain of instances whose heads rule out a goal, if the conclusions do."""
        if self.case.allows(denied):
            return None
        heads = self.case.against(denied, list(self.concluded)) or []
        for head in heads:
            instance = self.concluded[head]
            stage = self.outcomes[instance].stage
            earlier = [h for h, by in self.concluded.items() if self.outcomes[by].stage < stage]
            heads += [
                h for h in dict.fromkeys(self._grounds(instance, earlier) or ()) if h not in heads
            ]
        return [instance for head, instance in self.concluded.items() if head in heads]


def _by_individual(instances: list[Instance]) -> dict[str, list[Instance]]:
    grouped = defaultdict(list)
    for instance in instances:
        grouped[instance.individual].append(instance)
    return grouped
