"""Definition 5: an inductive theory, with no redundant rule and no redundant literal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from typing import ClassVar

import numpy as np

from abslogic.answer import Answer
from abslogic.argumentation import framework
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.argumentation.status import Status
from abslogic.formula import And, Formula, Iff, Predicate
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.covering import Body, Covering, irredundant
from abslogic.induction.limits import Limits
from abslogic.induction.literals import Literals
from abslogic.induction.no_rules import NoRules
from abslogic.induction.obstacles import Obstacles
from abslogic.induction.subsumption import Clashes
from abslogic.induction.task import Task
from abslogic.induction.theory import Theory
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Bits


@dataclass(frozen=True, repr=False, eq=False)
class Induction(Answer):
    """The answer to `induce`.

    Attributes:
        theory: What was learned.
        rules: The theory's rules.
        default: The theory's value where no rule applies, or None.
        uncovered: The number, or weight, of the positive rows that no rule covers.
        left: Those rows, as a set.
        hopeless: The positives whose description a negative's entails. No exact rule covers them.
        no_rules: If a graded theory has no rules, why, and what to try.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False], "wet": [True, False]})
        >>> answer = engine.induce("wet")
        >>> str(answer.rules[0]), answer.uncovered
        ('rain -> wet', 0)
    """

    views = "induction"
    query = "induce"
    fields: ClassVar[tuple[str, ...]] = ("rules", "uncovered", "default")

    theory: Theory
    evaluator: Evaluator
    hopeless: Clashes
    left: Bits
    no_rules: NoRules | None = field(default=None, kw_only=True)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.theory.rules

    @property
    def default(self) -> object:
        return self.theory.default

    @property
    def uncovered(self) -> int | float:
        return self.evaluator.table.weigh(self.left)


def induce(
    evaluator: Evaluator,
    target: Formula,
    heads: Sequence[Literal],
    limits: Limits,
    respected: Status | None = None,
) -> Induction:
    """Learn rules for each head. Given `respected` arguments, use only accepted rules (Definition 8)."""
    pool = Literals(evaluator.without(heads[0].column), limits=limits)
    rules: list[Rule] = []
    hopeless = []
    left = evaluator.table.nothing
    for head in heads:
        task = Task.of(evaluator, head)
        if respected is None:
            covering = Covering(pool, task.negatives)
            bodies = list(covering.bodies(task.positives))
        else:
            covering, bodies = _accepted_bodies(task, pool, respected)
        rules += as_rules(task, pool, bodies)
        hopeless.append(covering.hopeless)
        left = left | reduce(and_, (~pool.rows(body) for body in bodies), task.positives)
    return Induction(
        Theory(stated_target(target, heads), tuple(rules)),
        evaluator,
        Clashes.of(evaluator.table, hopeless),
        left,
    )


def stated_target(target: Formula, heads: Sequence[Literal]) -> Formula:
    """Return a bare column as it is, and a literal as the table spells it."""
    return target if isinstance(target, Predicate) else heads[0].formula


def _accepted_bodies(task: Task, pool: Literals, status: Status) -> tuple[Covering, list[Body]]:
    """Find bodies whose rules are accepted against the stated arguments.

    First it looks for bodies that no standing opponent entails. For the positives that remain, it
    is enough that no accepted opponent entails the body, and that none is equivalent to it.
    """
    knowledge = BackgroundTheory(
        task.evaluator.background.premises, task.evaluator.background.deadline
    )
    obstacles = Obstacles(pool, knowledge)
    rules = status.framework.rules
    against = framework.opponents([*[rule.head for rule in rules], task.head], knowledge)[-1]
    opponents = list(framework.members(status.marks.standing & against))
    for index in opponents:
        obstacles.add(rules[index].condition)
    covering = Covering(pool, task.negatives, obstacles)
    covering.avoid_only(np.ones(len(opponents), bool))
    bodies = list(covering.bodies(task.positives))
    covering.avoid_only(np.array([status.marks.accepted >> index & 1 for index in opponents], bool))
    for body in covering.bodies(reduce(and_, (~pool.rows(b) for b in bodies), task.positives)):
        condition = And(*[pool.literals[index].formula for index in body])
        if all(knowledge.allows(Iff(condition, rules[i].condition), False) for i in opponents):
            bodies.append(body)
    return covering, bodies


def as_rules(task: Task, pool: Literals, bodies: Sequence[Body]) -> list[Rule]:
    """Rules for the bodies that are needed, those that cover most first."""
    covered = [pool.rows(body) & task.positives for body in bodies]
    return [
        Rule.joining(
            tidy([pool.literals[index] for index in bodies[kept]]),
            task.head,
            covers=task.table.weigh(covered[kept]),
        )
        for kept in irredundant(covered)
    ]


def tidy(body: Sequence[Literal]) -> list[Literal]:
    """Sort the literals so that each column's are together, a lower bound before an upper one."""
    columns = list(dict.fromkeys(literal.column for literal in body))
    return sorted(body, key=lambda part: (columns.index(part.column), part.operator[0] != ">"))
