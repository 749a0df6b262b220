"""The probability of each class behind a verdict, from the counts that a theory keeps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

from abslogic.formula import Predicate
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.decision import Verdict
from abslogic.induction.theory import ClassCounts, Theory
from abslogic.rows.evaluator import Evaluator

Shares = dict[Any, float]


def with_counts(theory: Theory, evaluator: Evaluator, heads: Sequence[Literal]) -> Theory:
    """Count the classes in the rows that a theory was learned from."""
    is_column = isinstance(theory.target, Predicate) and not isinstance(heads[0].value, bool)
    if is_column and theory.is_binary:  # it has neither a rule nor a default
        return theory
    table, hidden = evaluator.table, evaluator.without(theory.column)
    classes = tuple(head.value for head in heads) if is_column else (True, False)
    members = [evaluator.without(None).where(theory.claim(value)) for value in classes]

    def split(rows: Any) -> tuple[int | float, ...]:
        return tuple(table.amount(table.count(rows, member)) for member in members)

    def counted(rule: Rule) -> Rule:
        is_implied = len(classes) < 3 or not rule.wrong  # by `covers` and `wrong`
        return replace(rule, counts=() if is_implied else split(hidden.where(rule.condition)))

    covered = reduce(or_, (hidden.where(rule.condition) for rule in theory), table.nothing)
    counts = ClassCounts(classes, split(table.everything), split(table.everything & ~covered))
    return replace(theory, rules=tuple(map(counted, theory)), counts=counts)


def rows_behind(theory: Theory, verdict: Verdict) -> Shares | None:
    """Give each class's rows under the deciding rule, or else under no rule, if they were counted."""
    counts = theory.counts
    if verdict.rule is None:
        is_counted = verdict.source != "knowledge"
        return dict(zip(counts.classes, counts.uncovered)) if counts and is_counted else None
    rule = theory.rules[verdict.rule]
    if rule.covers is None:
        return None
    if counts and rule.counts:
        return dict(zip(counts.classes, rule.counts))
    # Nothing says which classes its exceptions have, so they are spread as all rows are.
    others = {value: share for value, share in _prior(theory).items() if value != verdict.value}
    if not (total := sum(others.values())):
        others, total = {None: 1.0}, 1.0
    spread = {value: rule.wrong * share / total for value, share in others.items() if rule.wrong}
    return {verdict.value: rule.covers - rule.wrong, **spread}


def shares(theory: Theory, verdict: Verdict) -> Shares | None:
    """Give each class's probability, or None if the theory lacks the counts.

    The rows behind the verdict are smoothed by one more, which is spread as all rows are.
    """
    if verdict.source == "knowledge":
        return {verdict.value: 1.0}
    if (rows := rows_behind(theory, verdict)) is None:
        return None
    prior, total = _prior(theory), sum(rows.values()) + 1
    return {value: (rows.get(value, 0) + prior.get(value, 0)) / total for value in prior | rows}


def probability(theory: Theory, verdict: Verdict) -> float | None:
    """Give the probability that the verdict's value is right."""
    by_class = None if verdict.value is None else shares(theory, verdict)
    return None if by_class is None else by_class.get(verdict.value, 0.0)


def _prior(theory: Theory) -> Shares:
    """Give the classes' shares of all rows, or equal shares. None is any class that is not named."""
    if theory.counts and (total := sum(theory.counts.rows)):
        return {v: rows / total for v, rows in zip(theory.counts.classes, theory.counts.rows)}
    named = theory.outcomes([] if theory.default is None else [theory.default])
    classes = named if len(named) > 1 else [*named, None]
    return dict.fromkeys(classes, 1 / len(classes))
