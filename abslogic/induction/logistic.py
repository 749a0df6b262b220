"""Ridge logistic regression on a few features, which can be added and dropped."""

from __future__ import annotations

import numpy as np

from abslogic.table.bits import Array

RIDGE = 2.0
_TAIL = 2.0  # beyond this the ridge fades, as a Cauchy prior does, so that a sure rule stays sure
_TOLERANCE = 0.02  # of log likelihood, which a further step of Newton's would gain
_TOLERANCE_PER_ROW = 5e-6
_LONGEST_STEP = 2.0  # of any coefficient. A longer one can overshoot without end.
_MOST_STEPS = 30
_JUDGING_SHARE = 0.25  # of the ridge


def sigmoid(scores: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(0.5 * scores)
    return probabilities


def log_likelihood(scores: Array, targets: Array, weights: Array) -> float:
    return float(weights @ (targets * scores - np.logaddexp(0, scores)))


class Logistic:
    """Fits `coefficients @ design + offset` to the log odds of `targets`, which are from 0 to 1.

    The first row of the `design` is the intercept's, which has no ridge. After `fit`, `gradients`
    and `curvatures` are each row's derivatives of the log likelihood, the second without its sign.
    """

    def __init__(self, targets: Array, weights: Array) -> None:
        self.targets, self.weights = targets.astype(np.float32), weights.astype(np.float32)
        self._tolerance = max(_TOLERANCE, _TOLERANCE_PER_ROW * float(weights.sum()))
        self.offset: Array | float = 0.0
        self.design = np.ones((1, len(targets)), np.float32)
        positives = float(weights @ targets)
        self.coefficients = np.log([(positives + 0.5) / (weights.sum() - positives + 0.5)])
        self.fit()

    @property
    def scores(self) -> Array:
        scores: Array = self.coefficients.astype(np.float32) @ self.design
        return scores

    def add(self, feature: Array) -> None:
        self.design = np.concatenate([self.design, feature[None]])
        self.coefficients = np.append(self.coefficients, 0)

    def drop(self, index: int) -> None:
        """Drop a feature, counted from 0 without the intercept. The others take over its part."""
        column = self._inverse[:, index + 1]
        shift = column * self.coefficients[index + 1] / column[index + 1]
        self.coefficients = np.delete(self.coefficients - shift, index + 1)
        self.design = np.delete(self.design, index + 1, axis=0)

    def fit(self) -> None:
        """Take Newton's steps from the present coefficients, until they gain next to nothing."""
        for _ in range(_MOST_STEPS):
            ridges = RIDGE / (1 + (self.coefficients / _TAIL) ** 2)
            ridges[0] = 1e-3
            probabilities = sigmoid(self.scores + self.offset)
            self.gradients = self.weights * (self.targets - probabilities)
            self.curvatures = self.weights * probabilities * (1 - probabilities)
            self._weighted = self.design * self.curvatures
            information, slope = self._weighted @ self.design.T, self.design @ self.gradients
            shrunk = slope - ridges * self.coefficients
            step = np.linalg.solve(information + np.diag(ridges), shrunk)
            if step @ shrunk < 2 * self._tolerance:
                break
            self.coefficients += step / max(np.abs(step).max() / _LONGEST_STEP, 1)
        # Features are judged with little ridge, which would reward splitting one into near copies.
        self._inverse = np.linalg.inv(information + np.diag(_JUDGING_SHARE * ridges))
        self._step = self._inverse @ (slope - _JUDGING_SHARE * ridges * self.coefficients)

    def gains(self, features: Array) -> tuple[Array, Array]:
        """Estimate what adding each feature would gain, and the sign of its coefficient.

        This is Rao's score test, which counts only what the present features cannot express.
        """
        shared = self._weighted @ features.T
        explained = (shared * (self._inverse @ shared)).sum(axis=0)
        curvatures = np.maximum(np.square(features) @ self.curvatures - explained, 0)
        slopes = features @ self.gradients - self._step @ shared
        return slopes**2 / (2 * (curvatures + RIDGE)), np.sign(slopes)

    def losses(self) -> Array:
        """Estimate what dropping each feature would lose, by Wald's test."""
        losses: Array = self.coefficients**2 / (2 * self._inverse.diagonal())
        return losses[1:]
