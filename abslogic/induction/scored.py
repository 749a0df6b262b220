"""Learning a scorecard: a few rules that add whole points, with a calibrated probability."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abslogic.argumentation.specificity import simplified
from abslogic.errors import DataError, Error
from abslogic.formula import And, Formula
from abslogic.formula.rewrite import attributes
from abslogic.formula.rules import Literal
from abslogic.induction.boosting import Body, Boosting, Prices
from abslogic.induction.exact import stated_target, tidy
from abslogic.induction.limits import Limits
from abslogic.induction.logistic import Logistic, log_likelihood, sigmoid
from abslogic.induction.score_literals import ScoreLiterals
from abslogic.induction.scorecard import DOUBLING, Scorecard, ScoredInduction, ScoredRule
from abslogic.induction.smoothing import Smooth, smoothed
from abslogic.induction.subsumption import Clashes
from abslogic.induction.task import Task
from abslogic.induction.training import TrainingSet
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Array

LITERALS = 22  # in one score, unless `max rules` is given
_LONGEST, _LONGEST_ALLOWED = 3, 12
_SCORED_ROWS = 600_000  # rows times classes, since each class is searched on them all
_FEW_ROWS = 128
_OVERSHOOT = 1.5  # so many times as many rules are drafted as are kept
# Prices of a rule's first and further literals, in logarithms of the number of literals.
_CERTAIN = Prices(2.0, 1.5)  # a rule that chance does not explain
_LIKELY = Prices(0.3, 1.5)  # so that main effects are not taken for an interaction
_IMITATING = Prices(0.0, 0.4)
_LEAST_SHARE = 0.0005  # of the entropy, which a literal must explain however many rows there are
_LEAST_GAIN = 0.15  # of log likelihood, which is what binds in a few hundred rows or fewer
_CLEAR_GAIN = 2.0  # of log likelihood, beyond the degrees of freedom
_OVERWHELMING = 10  # times their price, which no luck in choosing rules gains
_SMOOTH_SHARE = 0.6  # of each label, which the smooth model gives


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
    learner = _Learner(training)
    scores = [learner.score(label) for label in scoring]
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
                _counted(learner.condition(body), worth, training.tasks[label])
                for body, worth in zip(score.bodies, points)
                if worth or body in learner.given[label]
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


class _Learner:
    """Chooses the rules for each class against the rest."""

    def __init__(self, training: TrainingSet) -> None:
        self._training, self._limits = training, training.limits
        self._literals = ScoreLiterals(training)
        self._terms, self._weights = self._literals.terms(), _row_weights(training)
        self._unit = math.log(self._literals.searched + 2)
        self.given: list[list[Body]] = [[] for _ in training.heads]
        for index, rule in enumerate(self._limits.start, start=self._literals.searched):
            self.given[training.heads.index(rule.head)].append((index,))
        shares = np.bincount(training.labels.clip(0), self._weights) / self._weights.sum()
        entropy = -sum(share * math.log(share) for share in shares if share)
        self._least_gain = max(_LEAST_SHARE * entropy * self._weights.sum(), _LEAST_GAIN)

    def score(self, label: int) -> Boosting:
        """Take the rules that are certain if they say all there is, and else imitate a smooth model."""
        members, weights = (self._training.labels == label).astype(float), self._weights
        certain = self._boosted(label, members, _CERTAIN)
        smooth = smoothed(self._terms, members, weights)
        if self._says_all(certain, members, smooth):
            return self._shortened(certain)
        self._run(certain, _LIKELY)
        if joint := [i for i, body in enumerate(certain.bodies, start=1) if len(body) > 1]:
            terms = self._terms.with_flags(certain.model.design[joint] == 1)
            smooth = smoothed(terms, members, weights)
        targets = _SMOOTH_SHARE * sigmoid(smooth.scores) + (1 - _SMOOTH_SHARE) * members
        return self._shortened(self._boosted(label, targets, _IMITATING))

    def _says_all(self, certain: Boosting, members: Array, smooth: Smooth) -> bool:
        """Whether the rules leave nothing to find, and are no lucky cuts through a trend."""
        scores, weights = certain.model.scores, self._weights
        likelihood = log_likelihood(scores, members, weights)
        gain = likelihood - log_likelihood(Logistic(members, weights).scores, members, weights)
        price = _CERTAIN.first * self._unit * certain.size
        if likelihood - price < smooth.likelihood and gain <= _OVERWHELMING * price + _CLEAR_GAIN:
            return False
        rest = smoothed(self._terms, members, weights, scores)
        return rest.likelihood <= likelihood + _CLEAR_GAIN

    def _boosted(self, label: int, targets: Array, prices: Prices) -> Boosting:
        score = Boosting(self._literals, Logistic(targets, self._weights), self.given[label])
        self._run(score, prices)
        return score

    def _run(self, score: Boosting, prices: Prices) -> None:
        limits = self._limits
        score.run(
            Prices(*[price * self._unit + self._least_gain for price in prices]),
            min(limits.literals or _LONGEST, _LONGEST_ALLOWED),
            math.ceil(_OVERSHOOT * max(limits.rules or 0, LITERALS)),
            self._training.sample.background.deadline,
        )

    def _shortened(self, score: Boosting) -> Boosting:
        while self._limits.rules is None and score.size > LITERALS:
            lengths = [len(body) for body in score.bodies]
            score.drop(int((score.losses() / lengths).argmin()))
        return score

    def condition(self, body: Body) -> Formula:
        tests = list(map(self._literals.test, body))
        literals = tidy(simplified(test for test in tests if isinstance(test, Literal)))
        others = [test for test in tests if not isinstance(test, Literal)]
        return And(*[literal.formula for literal in literals], *others)


def _row_weights(training: TrainingSet) -> Array:
    """Weigh the sampled rows so that each class has the share that it has in the whole table."""
    labels, whole = training.labels, training.sizes
    weights = training.weights * (labels >= 0)
    sampled = np.bincount(labels.clip(0), weights, len(whole))
    # Fractions are no counts of rows, so they are worth Kish's effective sample size.
    rows = sampled.sum() if training.has_repeats else sampled.sum() ** 2 / (weights @ weights)
    factors = whole / whole.sum() * rows / np.where(sampled, sampled, 1)
    scaled: Array = weights * factors[labels]
    return scaled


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
