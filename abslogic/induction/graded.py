"""Graded theories: short rules that may cover negatives, each with its confidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from abslogic.argumentation.specificity import simplified
from abslogic.formula import Formula
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.exact import Induction, stated_target, tidy
from abslogic.induction.limits import Limits
from abslogic.induction.literals import Literals
from abslogic.induction.staged_search import Draft, StagedRuleSearch
from abslogic.induction.subsumption import Clashes
from abslogic.induction.task import Task
from abslogic.induction.theory import Theory
from abslogic.induction.training import TrainingSet
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits

_LONGEST = 24


def induce_graded(
    evaluator: Evaluator,
    target: Formula,
    heads: Sequence[Literal],
    limits: Limits,
    *,
    own_values: bool = True,
) -> Induction:
    """With one head, its rules conclude that. With several, the class that needs no rules is chosen."""
    training = TrainingSet(evaluator, target, heads, limits)
    lone, choices, tasks = training.is_literal, training.heads, training.tasks
    pool = training.literals(own_values=own_values)
    draft = _search(training, pool)
    drafted = [
        Rule.joining(tidy(simplified(pool.literals[index] for index in body)), choices[label])
        for label, bodies in draft.rules.items()
        for body, _ in bodies
    ]
    by_head = {task.head: task for task in tasks}
    given = [counted(rule, by_head[rule.head]) for rule in limits.start]
    learnt = [counted(rule, by_head[rule.head]) for rule in drafted]
    rules = given + _within_limits(learnt, given, by_head, limits)
    rules.sort(key=lambda rule: (choices.index(rule.head), -(rule.covers or 0)))

    table, hidden = evaluator.table, tasks[0].evaluator
    claimed = reduce(or_, (hidden.where(rule.condition) for rule in rules), table.nothing)
    rest = [table.count(task.positives & ~claimed) for task in tasks]
    default = rest.index(max(rest)) if max(rest) > rest[draft.default] else draft.default
    theory = Theory(
        stated_target(target, heads), tuple(rules), not default if lone else choices[default].value
    )
    left = reduce(
        or_, (t.positives for label, t in enumerate(tasks) if label != default), table.nothing
    )
    return Induction(theory, evaluator, Clashes.of(table), left & ~claimed)


def counted(rule: Rule, task: Task) -> Rule:
    rows, weigh = task.evaluator.where(rule.condition), task.table.weigh
    return replace(
        rule,
        covers=weigh(rows & (task.positives | task.negatives)),
        wrong=weigh(rows & task.negatives),
    )


def _search(training: TrainingSet, pool: Literals) -> Draft:
    evaluator, heads, limits = training.sample, training.heads, training.limits
    table, classes = evaluator.table, training.classes
    fixed = [
        reduce(
            or_,
            (evaluator.where(r.condition) for r in limits.start if r.head == head),
            table.nothing,
        )
        for head in heads
    ]
    planes = table.rough_planes
    matrix = np.ascontiguousarray(pool.matrix.T)
    search = StagedRuleSearch(
        matrix, classes, fixed, planes, limits.literals or _LONGEST, evaluator.background.deadline
    )
    by_size = sorted(range(len(heads)), key=lambda label: -search.weigh(classes[label]))
    by_size.sort(key=lambda label: bits.some(fixed[label]))
    return search.best([1] if training.is_literal else by_size)


def _within_limits(
    rules: list[Rule], given: list[Rule], tasks: dict[Literal, Task], limits: Limits
) -> list[Rule]:
    """The confident rules; and if those are too many, each time the one that adds most."""
    rules = [rule for rule in rules if rule.confidence >= limits.confidence and rule.covers]
    if limits.rules is None or len(rules) + len(given) <= limits.rules:
        return rules
    task = next(iter(tasks.values()))
    table, where = task.table, task.evaluator.where
    rows = {rule: where(rule.condition) for rule in (*given, *rules)}
    free, kept = ~reduce(or_, map(rows.__getitem__, given), table.nothing), list[Rule]()

    def gain(rule: Rule) -> int:
        task, new = tasks[rule.head], rows[rule] & free
        return table.count(new, task.positives) - table.count(new, task.negatives)

    while len(kept) + len(given) < limits.rules:
        kept.append(max((rule for rule in rules if rule not in kept), key=gain))
        free = free & ~rows[kept[-1]]
    return kept
