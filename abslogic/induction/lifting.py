"""The derivable rules as arguments, without listing them.

Derivable rules never attack each other. Of those that cover a row, the row's own description has
the fewest attackers, so it can stand for them all. The exception is a description that a stated
argument blocks: then slightly more general rules can fare better, and they are tried too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from abslogic.argumentation.framework import Framework
from abslogic.argumentation.specificity import BackgroundTheory, Span, simplified
from abslogic.argumentation.status import Argument
from abslogic.formula import And
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.definitions import covers, derivable
from abslogic.induction.literals import Literals
from abslogic.induction.subsumption import clashes
from abslogic.induction.task import Task
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits


def with_derivable(
    stated: Sequence[Argument], evaluator: Evaluator
) -> tuple[list[Argument], Framework]:
    """Return the arguments and enough derivable rules to give each the mark that all would give."""
    background = evaluator.background
    read = partial(background.read, table=evaluator.table)
    arguments = [argument._replace(rule=argument.rule.rewritten(read)) for argument in stated]
    background.vocabulary.check(And(*[argument.rule.formula for argument in arguments]))
    knowledge = BackgroundTheory(background.premises, background.deadline)
    extended, rows = list(arguments), dict[Rule, int]()
    pools: dict[str, Literals] = {}

    def pool(column: str) -> Literals:
        return pools.get(column) or pools.setdefault(column, Literals(evaluator.without(column)))

    def offer(row: int, body: list[Literal], head: Literal) -> None:
        rule = Rule.joining(simplified(body), head)
        if rule not in rows and derivable(evaluator, rule).holds:
            rows[rule] = row
            (named,) = evaluator.table.rows(np.array([row]), ())
            extended.append(Argument(str(named), rule))

    counterexamples = [_counterexamples(evaluator, argument.rule) for argument in arguments]
    batch, weakened = 1, set()
    while True:
        framework, before = Framework([a.rule for a in extended], knowledge), len(extended)
        standing, tried = framework.marks().standing, False
        for index, (_, rule) in enumerate(extended[:before]):
            if index < len(arguments) and standing >> index & 1:
                for row in islice(counterexamples[index], batch):
                    offer(row, pool(rule.head.column).true_of(row), rule.head.opposite())
                    tried = True
            elif index >= len(arguments) and framework.blockers[index] and rule not in weakened:
                weakened.add(rule)
                for body in _weaker(rule, pool(rule.head.column).true_of(rows[rule])):
                    offer(rows[rule], body, rule.head)
        if len(extended) == before and not tried:
            return extended, framework
        batch *= 4


def _counterexamples(evaluator: Evaluator, rule: Rule) -> Iterator[int]:
    """Yield the rows that satisfy the rule's body and contradict its head."""
    if rule.head.column in evaluator.table.schema or rule.head.column in evaluator.background.names:
        task = Task.of(evaluator, rule.head)
        covered = covers(evaluator, rule).covered & task.negatives
        first = bits.rows(covered, 2).tolist()
        yield from first  # which nearly always settle it
        hopeless = clashes(task.evaluator, covered, task.positives).rows
        yield from (row for row in bits.rows(covered & ~hopeless).tolist() if row not in first)


def _weaker(rule: Rule, true: list[Literal]) -> Iterator[list[Literal]]:
    """The rule's body with one literal dropped, or replaced by the weaker ones that are `true`."""
    body = [part for part in rule.body if isinstance(part, Literal)]
    for dropped in body:
        span = Span([dropped])
        weaker = [part for part in true if part.column == dropped.column and span.entails(part)]
        yield [part for part in (*body, *weaker) if part != dropped]
