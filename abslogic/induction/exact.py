"""Definition 5: an inductive theory, with no redundant rule and no redundant literal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abslogic.answer import Answer
from abslogic.data import bits
from abslogic.data.evaluator import Evaluator
from abslogic.formula import Formula
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.covering import Body, Covering, irredundant
from abslogic.induction.literals import Literals
from abslogic.induction.task import Task
from abslogic.induction.theory import Theory


@dataclass(frozen=True, repr=False, eq=False)
class Induction(Answer):
    """`pairs` holds each uncovered positive with a negative that entails its description."""

    query = "induce"
    fields = ("rules", "uncovered")

    theory: Theory
    evaluator: Evaluator
    pairs: list[tuple[int, int]]

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.theory.rules

    @property
    def uncovered(self) -> int | float:
        table = self.evaluator.table
        return table.weigh(bits.of(np.array([row for row, _ in self.pairs], int), table.size))


def induce(evaluator: Evaluator, target: Formula, heads: Sequence[Literal]) -> Induction:
    pool = Literals(evaluator.without(heads[0].column))
    rules: list[Rule] = []
    pairs: list[tuple[int, int]] = []
    for head in heads:
        task = Task.of(evaluator, head)
        bodies, hopeless = Covering(pool, task.negatives).cover(task.positives)
        rules += as_rules(task, pool, bodies)
        pairs += hopeless
    return Induction(Theory(target, tuple(rules)), evaluator, sorted(pairs))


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
    """The literals on each column together, a lower bound before an upper one."""
    columns = list(dict.fromkeys(literal.column for literal in body))
    return sorted(body, key=lambda part: (columns.index(part.column), part.operator[0] != ">"))
