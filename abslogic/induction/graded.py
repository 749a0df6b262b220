"""Graded theories: short rules that may cover negatives, each with its confidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from abslogic.argumentation.specificity import simplified
from abslogic.errors import Error
from abslogic.formula import Formula, Predicate
from abslogic.formula.rules import Literal, Rule
from abslogic.induction import kernel
from abslogic.induction.exact import Induction, stated_target, tidy
from abslogic.induction.limits import Limits
from abslogic.induction.literals import Literals
from abslogic.induction.staged_search import Draft, StagedRuleSearch
from abslogic.induction.subsumption import Clashes
from abslogic.induction.task import Task
from abslogic.induction.theory import Theory
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array

SAMPLE = 150_000  # rows on which bodies are searched; they are counted on all
_SAMPLED_PER_CLASS = 500
_CUTS = 16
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
    lone = len(heads) == 1 and (not isinstance(target, Predicate) or heads[0].value is True)
    choices = [*heads, heads[0].opposite()] if lone else list(heads)
    for rule in limits.start:
        if rule.head not in heads:
            raise Error(f"a rule to start from must conclude the target: {rule}")
    tasks = [Task.of(evaluator, head) for head in choices]
    pool, draft = _search(_sampled(tasks), choices, limits, 1 if lone else None, own_values)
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


def _sampled(tasks: Sequence[Task]) -> Evaluator:
    evaluator = tasks[0].evaluator
    table = evaluator.table
    if table.size <= SAMPLE:
        return evaluator.on_rows(np.arange(table.size))
    chance = np.random.default_rng(0)

    def drawn(size: int, most: int) -> Array:
        return chance.choice(size, min(size, most), replace=False)

    rare = [
        bits.nth(t.positives, drawn(bits.count(t.positives), _SAMPLED_PER_CLASS)) for t in tasks
    ]
    rows = np.unique(np.concatenate([drawn(table.size, SAMPLE), *rare]))
    return evaluator.on_rows(rows)


def _search(
    evaluator: Evaluator,
    heads: Sequence[Literal],
    limits: Limits,
    default: int | None,
    own_values: bool,
) -> tuple[Literals, Draft]:
    table = evaluator.table
    classes = [Task.of(evaluator, head).positives for head in heads]
    labels = np.full(table.size, -1, np.int64)
    for label, rows in enumerate(classes):
        labels[bits.unpack(rows, table.size)] = label
    known = np.flatnonzero(labels >= 0)

    def cuts(ranks: Array, size: int) -> Array:
        return np.sort(
            kernel.cuts(ranks[known].astype(np.int64), labels[known], size, len(heads), _CUTS)
        )

    pool = Literals(evaluator, cuts=cuts, limits=limits, rarest=2, own_values=own_values)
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
    return pool, search.best(by_size if default is None else [default])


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
