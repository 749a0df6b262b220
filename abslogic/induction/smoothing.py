"""A smooth additive model of a class, which a scorecard then imitates.

Rules that are chosen on the labels themselves follow the noise in them. This model has an effect
for every bin of every column, and shrinks them all, so its probabilities are steadier labels. It is
a logistic GAM, fitted by backfitting (Hastie and Tibshirani). Neighbouring bins are tied by a random
walk, and each column's variance is estimated by MacKay's evidence rule.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from abslogic.induction.logistic import log_likelihood, sigmoid
from abslogic.probability.compiling import compiled
from abslogic.table.bits import Array

_ROUNDS, _SWEEPS = 6, 2
_VALUE_VARIANCE = 0.5  # of one value's effect, beside that of a walk over a whole ordered column
_POOLING = 2.0  # degrees of freedom with which a column's variance leans on the mean of all


class Terms(NamedTuple):
    """For each term: every row's bin, the number of bins, and whether those from 1 on are in order.

    Bin 0 has the rows whose cell is unknown or rare.
    """

    codes: Array
    sizes: Array
    are_ordered: Array

    def with_flags(self, flags: Array) -> Terms:
        """Add a term for each row of truth values."""
        return Terms(
            np.concatenate([self.codes, flags.astype(self.codes.dtype)]),
            np.append(self.sizes, np.full(len(flags), 2)),
            np.append(self.are_ordered, np.zeros(len(flags), bool)),
        )


class Smooth(NamedTuple):
    """Each row's log odds, and the log likelihood less the degrees of freedom, as in Akaike's AIC."""

    scores: Array
    likelihood: float


def smoothed(terms: Terms, targets: Array, weights: Array, start: Array | None = None) -> Smooth:
    """Fit the model, on top of the log odds in `start` if there are any."""
    effects = np.zeros((len(terms.sizes), terms.sizes.max(initial=1)))
    variances, rate = np.ones(len(effects)), (weights @ targets + 0.5) / (weights.sum() + 1)
    scores = np.zeros(len(targets)) + (np.log(rate / (1 - rate)) if start is None else start)
    for _ in range(_ROUNDS):
        probabilities = sigmoid(scores)
        errors = targets - probabilities
        # Newton's step overshoots for a row that is far off, so none gets one of more than 4.
        curvatures = np.maximum(probabilities * (1 - probabilities), np.abs(errors) / 4) + 1e-9
        residuals = errors / curvatures
        scores += residuals
        squares, freedoms = _backfit(terms, weights * curvatures, residuals, effects, variances)
        scores -= residuals
        mean = (squares.sum() + 1) / (freedoms.sum() + 1)
        variances = (squares + _POOLING * mean) / (freedoms + _POOLING)
    return Smooth(scores, log_likelihood(scores, targets, weights) - freedoms.sum())


@compiled()
def _backfit(
    terms: Any, weights: Any, residuals: Any, effects: Any, variances: Any
) -> tuple[Any, Any]:
    """Refit each term in turn to what the others leave, changing `residuals` and `effects`.

    Returns each term's sum of squares under its prior, and its degrees of freedom.
    """
    squares, freedoms = np.zeros(len(effects)), np.zeros(len(effects))
    masses = np.zeros(effects.shape)
    for term in range(len(effects)):
        for row in range(len(weights)):
            masses[term, terms.codes[term, row]] += weights[row]
    for _ in range(_SWEEPS):
        for term in range(len(effects)):
            codes, size, old = terms.codes[term], terms.sizes[term], effects[term]
            sums = np.zeros(size)
            for row in range(len(weights)):
                sums[codes[row]] += weights[row] * residuals[row]
            for code in range(size):
                sums[code] += masses[term, code] * old[code]
            level = sums.sum() / masses[term].sum()  # which is the intercept's
            for code in range(size):
                sums[code] -= masses[term, code] * level
            new, squares[term], freedoms[term] = _shrunk(
                sums, masses[term], variances[term], terms.are_ordered[term]
            )
            for code in range(size):
                sums[code], old[code] = new[code] + level - old[code], new[code]
            for row in range(len(weights)):
                residuals[row] -= sums[codes[row]]
    return squares, freedoms


@compiled()
def _shrunk(sums: Any, masses: Any, variance: float, is_ordered: bool) -> tuple[Any, float, float]:
    """Solve for one term's effects, which is a tridiagonal system, by Thomas's algorithm."""
    size = len(sums)
    ridges, ties = (
        np.full(size, 1 / _VALUE_VARIANCE),
        np.zeros(size + 1),
    )  # `ties[b]` is between b - 1 and b
    for code in range(1, size if is_ordered else 0):
        ridges[code], ties[code] = 1e-3, (size - 2) * (code > 1)
    diagonal, down, up = np.empty(size), np.empty(size), np.empty(size)
    effects = sums.copy()
    for code in range(size):
        diagonal[code] = masses[code] + (ridges[code] + ties[code] + ties[code + 1]) / variance
        down[code] = up[code] = diagonal[code]
        if code:
            factor = ties[code] / variance / down[code - 1]
            down[code] -= factor * ties[code] / variance
            effects[code] += factor * effects[code - 1]
    effects[-1] /= down[-1]
    for code in range(size - 2, -1, -1):
        tie = ties[code + 1] / variance
        effects[code] = (effects[code] + tie * effects[code + 1]) / down[code]
        up[code] -= tie * tie / up[code + 1]
    squares = freedom = most = 0.0
    for code in range(size):
        squares += ridges[code] * effects[code] ** 2
        squares += ties[code] * (effects[code] - effects[code - 1]) ** 2
        share = masses[code] / (down[code] + up[code] - diagonal[code])
        freedom, most = freedom + share, most + share * masses[code]
    level = 1.0 if is_ordered else most / masses.sum()  # the intercept's part of the freedom
    return effects, squares, max(freedom - level, 0.0)
