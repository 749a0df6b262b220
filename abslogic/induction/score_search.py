"""Choosing the rules of each class's score: those that are certain, or those that imitate a smooth model."""

from __future__ import annotations

import math

import numpy as np

from abslogic.argumentation.specificity import simplified
from abslogic.formula import And, Formula
from abslogic.formula.rules import Literal
from abslogic.induction.boosting import Body, Boosting, Prices
from abslogic.induction.exact import tidy
from abslogic.induction.logistic import Logistic, log_likelihood, sigmoid
from abslogic.induction.score_literals import ScoreLiterals
from abslogic.induction.smoothing import Smooth, smoothed
from abslogic.induction.training import TrainingSet
from abslogic.table.bits import Array

LITERALS = 22  # in one score, unless `max rules` is given
_LONGEST, _LONGEST_ALLOWED = 3, 12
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


class ScoreSearch:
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
