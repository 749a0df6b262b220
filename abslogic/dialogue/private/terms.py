"""One column's part in a model that is fitted from noisy histograms."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from abslogic.dialogue.private.schema import Axis
from abslogic.table.bits import Array

_MOST_TESTS = 14
_EMPTY = 1.5  # standard deviations of the noise, under which a count is taken for 0
_WORTHWHILE = 2.0  # a test's squared signal over the variance of its noise
_UNSEEN_CONTRAST = 0.1  # between the classes' shares, which other columns may hide
_VARIANCE = 1.0  # of a test's log odds, before any rows are seen


class Term:
    """The `tests` of an axis that are in use, by position, and the log odds that each adds to each score.

    Attributes:
        counts: The estimated rows of each class in each bin. A cell's are all in its first bin.
        points: For each test and score, the log odds.
    """

    def __init__(self, axis: Axis, most_cells: int, scores: int) -> None:
        """Begin with at most about so many cells. Those of an ordered axis are equally wide."""
        self.axis = axis
        stride = -(-len(axis.tests) // most_cells) if axis.is_ordered else 1
        self.tests = list(range(0, len(axis.tests), stride))
        self.counts, self.points = np.zeros((axis.size, 0)), np.zeros((0, scores))
        self._information = np.zeros((scores, 0, 0))  # what the measurements say of the points
        self._masses = np.zeros((axis.size, scores))  # the curvature of the likelihood in each bin

    def _truths(self) -> Array:
        bins, places = np.arange(self.axis.size)[:, None], np.array(self.tests, int) + 1
        truths: Array = bins > places if self.axis.is_ordered else bins == places
        return truths

    @property
    def cells(self) -> Array:
        """Number the bins alike where no test tells them apart. Unknown cells stay by themselves."""
        truths = self._truths()
        passed = (
            truths.sum(axis=1)
            if self.axis.is_ordered
            else truths @ (1 + np.arange(len(self.tests)))
        )
        cells: Array = np.unique(np.append(-1, passed[1:]), return_inverse=True)[1]
        return cells

    @property
    def _first_bins(self) -> Array:
        return np.unique(self.cells, return_index=True)[1]

    @property
    def design(self) -> Array:
        """Each test's value in each bin. For an unknown cell it is the test's share of the rows."""
        design, rows = self._truths().astype(float), self.counts.sum(axis=1)[1:] + 1e-9
        design[0] = rows @ design[1:] / rows.sum()
        return design

    def choose_tests(self, counts: Array, noise: float) -> None:
        """Take each cell's noisy counts, and keep the tests that can show through such noise."""
        self.counts = np.zeros((self.axis.size, counts.shape[1]))
        self.counts[self._first_bins] = np.where(counts > _EMPTY * noise, counts, 0)
        known = self.counts[1:]
        if self.axis.is_ordered:
            self.tests = _cuts(known, self.tests, noise)
        else:
            worths = _worth(known, known.sum(axis=0) - known, noise)
            best = np.argsort(-worths, kind="stable")[: min(_MOST_TESTS, len(known) - 1)]
            self.tests = sorted(best[worths[best] > _WORTHWHILE].tolist())
        size, scores = len(self.tests), self.points.shape[1]
        self.points, self._information = np.zeros((size, scores)), np.zeros((scores, size, size))

    def strength(self, shares: Array, noise: float) -> float:
        """Give Pearson's statistic against the classes' shares, with small cells played down."""
        rows = self.counts.sum(axis=1, keepdims=True)
        return float(((self.counts - rows * shares) ** 2 / (rows + 10 * noise)).sum())

    def update(self, slopes: Array, sizes: Array, noise: float) -> Array:
        """Take a step from the cells' sums of residuals and of their sizes. Returns the bases' step.

        A cell's own step makes its residuals above and below 0 equal. The points follow those steps
        as a Kalman filter would, by how precise each is beside all that was measured before.
        """
        sizes = np.maximum(sizes, np.abs(slopes) + noise)
        steps, masses = np.log((sizes + slopes) / (sizes - slopes)), sizes / 2
        precisions = masses**2 / (noise**2 + masses)
        self._masses[:] = 0
        self._masses[self._first_bins] = masses
        design = np.pad(self.design[self._first_bins], [(0, 0), (1, 0)], constant_values=1)
        prior = np.diag([1e-3, *[1 / self._variance] * len(self.tests)])
        changes = np.zeros((len(design.T), len(self._information)))
        for score, earlier in enumerate(self._information):
            weighted = design.T * precisions[:, score]
            new, pull = weighted @ design, prior @ np.append(0, self.points[:, score])
            total = np.pad(earlier, (1, 0)) + new + prior
            changes[:, score] = np.linalg.solve(total, weighted @ steps[:, score] - pull)
            earlier += new[1:, 1:] - np.outer(new[0, 1:], new[0, 1:]) / new[0, 0]
        self.points += changes[1:]
        return np.array(changes[0])

    @property
    def _variance(self) -> float:
        return _VARIANCE * (6 / (3 + len(self.tests)) if self.axis.is_ordered else 1)

    def _spread(self) -> tuple[Array, Array]:
        """For each score, the tests' means and the inverse of their curvature around those."""
        design, masses = self.design, self._masses.T
        means = masses @ design / masses.sum(axis=1, keepdims=True)
        centred = design - means[:, None]
        curvatures = centred.transpose(0, 2, 1) * masses[:, None] @ centred
        return means, np.linalg.inv(curvatures + np.eye(len(self.tests)))

    def losses(self) -> Array:
        """Estimate the log likelihood that dropping each test would lose."""
        variances = self._spread()[1].diagonal(axis1=1, axis2=2)
        return np.array((self.points**2 / (2 * variances.T)).sum(axis=1))

    def evidence(self) -> Array:
        """Give for each test its largest squared points over their variance under the noise."""
        precisions = self._information.diagonal(axis1=1, axis2=2).T
        return np.array((self.points**2 * precisions).max(axis=1))

    def drop(self, index: int) -> Array:
        """Drop a test, whose part the others and the bases take over. Returns the bases' step."""
        means, inverses = self._spread()
        shifts = inverses[:, index] * (self.points[index] / inverses[:, index, index])[:, None]
        self.points = np.delete(self.points - shifts.T, index, axis=0)
        self._information = np.delete(np.delete(self._information, index, axis=1), index, axis=2)
        del self.tests[index]
        return np.array((means * shifts).sum(axis=1))


def _worth(left: Array, right: Array, noise: float) -> Array:
    """Give the squared signal to noise of each split, from the class counts on its two sides."""
    a, b = (side.sum(axis=1, keepdims=True) + 1e-9 for side in (left, right))
    size, shares = (a * b / (a + b))[:, 0], (left + right) / (a + b)
    contrast = np.square(left / a - right / b).sum(axis=1) + _UNSEEN_CONTRAST**2
    return np.array(size**2 * contrast / (noise**2 + size * (shares * (1 - shares)).sum(axis=1)))


def _cuts(counts: Array, allowed: list[int], noise: float) -> list[int]:
    """Split ordered bins again and again, each time at the allowed test that is worth most."""
    below, ends = np.pad(counts.cumsum(axis=0), [(1, 0), (0, 0)]), [0, len(counts)]
    while len(ends) < _MOST_TESTS + 2:
        worths = np.zeros(len(counts) - 1)
        for low, high in pairwise(ends):
            inner = below[low + 1 : high]
            worths[low : high - 1] = _worth(inner - below[low], below[high] - inner, noise)
        best = max(allowed, key=worths.__getitem__)
        if worths[best] <= _WORTHWHILE:
            break
        ends = sorted([*ends, best + 1])
    return [end - 1 for end in ends[1:-1]]
