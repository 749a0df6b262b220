"""Learning a scorecard: a few rules that add whole points, with a calibrated probability."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abslogic.errors import DataError, Error
from abslogic.formula import Formula
from abslogic.formula.rewrite import attributes
from abslogic.formula.rules import Literal
from abslogic.induction.boosting import Boosting
from abslogic.induction.exact import stated_target
from abslogic.induction.limits import Limits
from abslogic.induction.logistic import Logistic
from abslogic.induction.score_search import ScoreSearch
from abslogic.induction.scorecard import DOUBLING, Scorecard, ScoredInduction, ScoredRule
from abslogic.induction.subsumption import Clashes
from abslogic.induction.task import Task
from abslogic.induction.training import TrainingSet
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Array

_SCORED_ROWS = 600_000  # rows times classes, since each class is searched on them all
_FEW_ROWS = 128


def induce_scored(
    evaluator: Evaluator, target: Formula, heads: Sequence[Literal], limits: Limits
) -> ScoredInduction:
    """Learn one score for two classes, and with more a score for each."""
    most = _SCORED_ROWS // max(len(heads), 1)
    training = TrainingSet(_in_standard_form(evaluator), target, heads, limits, most)
    if len(training.heads) < 2 or not (training.labels >= 0).any():
        raise DataError(
            "a score tells classes apart, and the rows have only one class", about="scored"
        )
    positive = training.positive
    order = range(len(training.heads)) if positive is None else (positive, 1 - positive)
    scoring = order if positive is None else order[:1]
    cutoffs = _cutoffs(training)
    search = ScoreSearch(training)
    scores = [search.score(label) for label in scoring]
    _keep_best(scores, limits.rules)
    if positive is None:
        _fit_together(scores, training.labels)
    rules: list[ScoredRule] = []
    bases = []
    for label, score in zip(scoring, scores):
        base, points = _whole_points(score.model)
        bases.append(base)
        rules += _in_reading_order(
            [
                _counted(search.condition(body), worth, training.tasks[label])
                for body, worth in zip(score.bodies, points)
                if worth or body in search.given[label]
            ]
        )
    classes = () if training.is_literal else [training.heads[label].value for label in order]
    card = Scorecard.starting(stated_target(target, heads), classes, bases, cutoffs)
    table = evaluator.table
    return ScoredInduction(
        replace(card, rules=tuple(rules)),
        evaluator,
        Clashes.of(table),
        table.nothing,
        has_one_class=np.count_nonzero(training.sizes) == 1,
    )


def _in_standard_form(evaluator: Evaluator) -> Evaluator:
    """Sort a few rows, and write their repeats out. Many rules tie there, and neither should decide."""
    table = evaluator.table
    if table.scale != 1 or max(table.size, table.count(table.everything)) > _FEW_ROWS:
        return evaluator
    table = table.whole()
    roles = {role: name for role, name in table.roles.items() if role != "weight"}
    columns = {n: c for n, c in table.columns.items() if n != table.roles.get("weight")}
    rows = np.lexsort([table.codes(name) for name in columns])
    rows = rows if table.weights is None else rows.repeat(table.weights.of(rows))
    plain = replace(table, columns=columns, roles=roles).take(rows, table.name)
    return Evaluator(plain, evaluator.background, evaluator.hidden)


def _cutoffs(training: TrainingSet) -> list[int]:
    """Turn the costs of errors, and the least confidence, into points."""
    confidence, bonuses = training.limits.confidence, DOUBLING * np.log2(training.costs)
    if training.positive is None:
        if confidence:
            raise Error(
                f"min confidence is for one score, and there are {len(bonuses)} classes",
                hint=f"learn one of them, as in: induce {training.heads[0]} scored",
                about="confidence",
            )
        return [round(bonuses.min() - bonus) for bonus in bonuses]
    by_cost = math.ceil(round(bonuses[1 - training.positive] - bonuses[training.positive], 9))
    if not confidence:
        return [by_cost]
    if confidence == 1:
        raise Error("no score gives a probability of 1", hint="ask for 0.99", about="confidence")
    by_confidence = math.ceil(round(DOUBLING * math.log2(confidence / (1 - confidence)), 9))
    return [max(by_confidence, by_cost) if by_cost else by_confidence]


def _keep_best(scores: Sequence[Boosting], most: int | None) -> None:
    """Drop the rule that is missed least, of any class, until there are few enough."""
    while most is not None and sum(len(score.bodies) for score in scores) > most:
        weakest = min(scores, key=lambda score: score.losses().min(initial=np.inf))
        weakest.drop(int(weakest.losses().argmin()))


def _fit_together(scores: Sequence[Boosting], labels: Array) -> None:
    """Refit the points as one multinomial regression, by one class at a time given the others."""
    models = [score.model for score in scores]
    odds = np.exp([model.scores.clip(-50, 50) for model in models], dtype=float)
    for label, model in enumerate(models):
        model.targets = (labels == label).astype(np.float32)
    for _ in range(3):
        for label, model in enumerate(models):
            others = odds[:label].sum(axis=0) + odds[label + 1 :].sum(axis=0)
            model.offset = -np.log(others).astype(np.float32)
            model.fit()
            odds[label] = np.exp(model.scores.clip(-50, 50), dtype=float)


def _whole_points(model: Logistic) -> tuple[int, list[int]]:
    """Round the points, and let the base make up for what that changes on average."""
    exact = model.coefficients * DOUBLING / math.log(2)
    points = np.rint(exact)
    shares = model.design @ model.curvatures / max(model.curvatures.sum(), 1e-30)
    return round(exact[0] + (exact - points)[1:] @ shares[1:]), points[1:].astype(int).tolist()


def _counted(condition: Formula, points: int, task: Task) -> ScoredRule:
    where, weigh = task.evaluator.where, task.table.weigh
    labelled, rows = task.positives | task.negatives, where(condition)
    covers, wrong = weigh(rows & labelled), weigh(rows & task.negatives)
    judged = covers + weigh(where(condition, False) & labelled)
    expected = round(points * covers / judged, 2) if judged else 0
    return ScoredRule(condition, task.head, covers, wrong, points=points, expected=expected)


def _in_reading_order(rules: list[ScoredRule]) -> list[ScoredRule]:
    """Keep the rules on the same columns together and by their bounds, the weightiest group first."""
    groups: dict[tuple[str, ...], list[ScoredRule]] = {}
    for rule in rules:
        groups.setdefault(tuple(attributes(rule.condition)), []).append(rule)
    ranked = sorted(groups.values(), key=lambda group: -sum(abs(rule.points) for rule in group))
    return [rule for group in ranked for rule in sorted(group, key=lambda r: -(r.covers or 0))]
