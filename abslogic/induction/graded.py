"""Graded theories: short rules that may cover negatives, each with its confidence."""

from __future__ import annotations

import math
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
from abslogic.induction.no_rules import NoRules
from abslogic.induction.search_rows import SearchRows
from abslogic.induction.staged_search import USUAL, StagedRuleSearch
from abslogic.induction.subsumption import Clashes
from abslogic.induction.task import Task
from abslogic.induction.theory import Theory
from abslogic.induction.training import TrainingSet
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array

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
    choices, tasks = training.heads, training.tasks
    pool, default = training.literals(own_values=own_values), _class_without_rules(training)
    given = [counted(rule, tasks[choices.index(rule.head)]) for rule in limits.start]
    costs = _search_costs(training, default)
    learnt = _search(training, pool, default, costs)
    rules = given + _within_limits(learnt, given, training, costs)
    rules.sort(key=lambda rule: (choices.index(rule.head), -(rule.covers or 0)))

    table, hidden = evaluator.table, tasks[0].evaluator
    claimed = reduce(or_, (hidden.where(rule.condition) for rule in rules), table.nothing)
    no_rules = None if rules else _why_no_rules(training, pool, default, learnt)
    rest = training.costs * [table.weigh(task.positives & ~claimed) for task in tasks]
    if rest.max() > rest[default] and not math.isclose(rest.max(), rest[default]):
        default = int(rest.argmax())
    value = not default if training.is_literal else choices[default].value
    theory = Theory(stated_target(target, heads), tuple(rules), value)
    left = reduce(
        or_, (t.positives for label, t in enumerate(tasks) if label != default), table.nothing
    )
    return Induction(theory, evaluator, Clashes.of(table), left & ~claimed, no_rules=no_rules)


def counted(rule: Rule, task: Task) -> Rule:
    rows, weigh = task.evaluator.where(rule.condition), task.table.weigh
    return replace(
        rule,
        covers=weigh(rows & (task.positives | task.negatives)),
        wrong=weigh(rows & task.negatives),
    )


def _class_without_rules(training: TrainingSet) -> int:
    """Of two, the one that is not positive. Else the costliest to miss that has no given rule."""
    started = {rule.head for rule in training.limits.start}
    if training.positive is not None:
        other, is_chosen = 1 - training.positive, training.is_literal or training.limits.positive
        return other if is_chosen or started != {training.heads[other]} else training.positive
    stakes = training.costs * training.sizes
    return min(range(len(stakes)), key=lambda k: (training.heads[k] in started, -stakes[k]))


def _search_costs(training: TrainingSet, default: int) -> Array:
    """Return the stated costs, or else those at which a rule of the least confidence breaks even."""
    costs, sizes, confidence = training.costs, training.sizes, training.limits.confidence
    if not 0 < confidence < 0.5 or costs.min() < costs.max():
        return costs
    # A rule that is no more confident than the whole table says nothing.
    implied = (sizes[default] / np.where(sizes > 0, sizes, np.inf)).clip(1, 1 / confidence - 1)
    return implied  # type: ignore[no-any-return]


def _search(
    training: TrainingSet, pool: Literals, default: int, costs: Array, *, quick: bool = False
) -> list[Rule]:
    """Search the sample, and count the rules on the whole table."""
    sample, heads, limits = training.sample, training.heads, training.limits
    if not pool.literals or sum(map(bits.some, training.classes)) < 2:
        return []
    rows = SearchRows(training, pool.matrix, costs)
    under = rows.moved([sample.where(rule.condition) for rule in limits.start])
    given = [(heads.index(rule.head), covered) for rule, covered in zip(limits.start, under)]
    longest = int(limits.literals or _LONGEST)
    deadline = sample.background.deadline
    search = StagedRuleSearch(rows, default, given, longest, deadline, confidence=limits.confidence)
    drafts = (search.learn(USUAL) or []) if quick else search.best()
    # Where costs favour one class nearly everywhere, any broad body seems to gain.
    if costs.min() < costs.max() and not given and not search.beats_every_constant(drafts):
        return []
    rules = []
    for draft in drafts:
        body = tidy(simplified(pool.literals[index] for index in draft.body))
        rules.append(counted(Rule.joining(body, heads[draft.label]), training.tasks[draft.label]))
    if len(heads) == 2:  # what gained in a sample may lose on all the rows
        break_even = costs[default] / costs.sum()
        return [rule for rule in rules if rule.confidence >= break_even]
    return rules


def _stands_out(rule: Rule, training: TrainingSet, literals: int) -> bool:
    """Whether the class is commoner under the rule than under the best of so many random bodies."""
    share = training.sizes[training.heads.index(rule.head)] / training.sizes.sum()
    rows = (rule.covers or 0) / training.unit
    lift = (rule.confidence - share) * math.sqrt(rows / (share * (1 - share)))
    return bool(lift > math.sqrt(2 * len(rule.body) * math.log(literals)))


def _why_no_rules(
    training: TrainingSet, pool: Literals, default: int, learnt: Sequence[Rule]
) -> NoRules:
    """Find the cause. If it may be the costs, search again with both classes weighing the same."""
    sizes, least = training.sizes, training.limits.confidence
    if np.count_nonzero(sizes) < 2:
        return NoRules("the rows do not have two classes to tell apart")
    if not pool.literals:
        return NoRules("there is no column that a rule may test")
    reason = "no rule gains more over the default than chance would"
    if not learnt and training.positive is not None:
        positive = 1 - default
        ratio = float(f"{sizes[default] / sizes[positive]:.2g}")
        costs = np.where(np.arange(2) == positive, ratio, 1.0)
        learnt = _search(training, pool, default, costs, quick=True)
        learnt = [rule for rule in learnt if _stands_out(rule, training, len(pool.literals))]
        if learnt and not least and positive == training.positive:
            share = f"{100 * sizes[positive] / sizes.sum():.3g}%"
            reason += f" at this cost, and {training.heads[positive]} holds in {share} of the rows"
            widest = max(learnt, key=lambda rule: rule.covers or 0)
            return NoRules(reason, widest, int(ratio) if ratio >= 10 else ratio, is_weak=True)
    surest = max(learnt, key=lambda rule: rule.confidence, default=None)
    if surest and surest.confidence < least:
        lower = math.floor(surest.confidence * 100) / 100 or surest.confidence
        return NoRules(f"no rule was found with a confidence of {least}", surest, confidence=lower)
    return NoRules(reason, is_weak=True)


def _within_limits(
    rules: list[Rule], given: list[Rule], training: TrainingSet, costs: Array
) -> list[Rule]:
    """The confident rules; and if those are too many, each time the one that adds most."""
    limits, tasks = training.limits, training.tasks
    rules = [rule for rule in rules if rule.confidence >= limits.confidence and rule.covers]
    if limits.rules is None or len(rules) + len(given) <= limits.rules:
        return rules
    table, where = tasks[0].table, tasks[0].evaluator.where
    rows = {rule: where(rule.condition) for rule in (*given, *rules)}
    free, kept = ~reduce(or_, map(rows.__getitem__, given), table.nothing), list[Rule]()

    def gain(rule: Rule) -> float:
        new = rows[rule] & free
        stakes = costs * [table.weigh(new & task.positives) for task in tasks]
        return float(2 * stakes[training.heads.index(rule.head)] - stakes.sum())

    while len(kept) + len(given) < limits.rules:
        kept.append(max((rule for rule in rules if rule not in kept), key=gain))
        free = free & ~rows[kept[-1]]
    return kept
