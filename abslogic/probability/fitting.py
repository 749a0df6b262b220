"""Choosing a mu for each column, by leave-one-out likelihood under a prior."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from abslogic.deadline import Deadline
from abslogic.probability.nearness import Metric, Neighbours
from abslogic.probability.scales import scale_of
from abslogic.table.bits import Array
from abslogic.table.codes import kinds_of
lazy from abslogic.probability.distances import weighted_misses

_STEPS, _BATCH, _RATE = 100, 64, 0.25
_MOST_CELLS, _FEWEST_ROWS, _MOST_ROWS = 2**21, 1000, 40_000  # of the sample on which mus are chosen
_WIDER, _SHARPENING_BATCHES, _FACTORS = 16, 6, (1, 1.4, 2, 2.8, 4, 5.6)
_FLOOR_ROWS, _LEAST_FLOOR = 0.3, 1e-24
_FLOOR_DEVIATION, _COST_DEVIATION = 3.0, 0.5  # of their logarithms, in the prior
_FEW_ROWS, _SMALL, _CHANCE = 500, 0.75, 0.05


class Kinds(NamedTuple):
    """The different rows in order, by outcome first. `single` is the weight of one of a kind."""

    codes: Array
    outcomes: Array
    weights: Array
    single: Array

    @property
    def observed(self) -> float:
        """How many rows these are."""
        return float((self.weights / self.single).sum())

    @property
    def usable(self) -> Array:
        """An outcome that no other row has is impossible at every mu, and so tells nothing."""
        totals = np.bincount(self.outcomes, self.weights)
        return totals[self.outcomes] > self.single * (1 + 1e-9)


def kinds(codes: Array, outcomes: Array, weights: Array) -> Kinds:
    """Merge equal rows, so that neither their order nor how they are counted has any effect.

    Whole weights are counts of rows. With any others, each row is one observation.
    """
    bounds = codes.max(axis=0, initial=0).astype(np.int64) + 2
    columns = ((codes[:, at].astype(np.int64) + 1, int(bound)) for at, bound in enumerate(bounds))
    first, kind = kinds_of(chain([(outcomes, int(outcomes.max()) + 1)], columns))
    if (weights % 1 == 0).all():
        return Kinds(codes[first], outcomes[first], np.bincount(kind, weights), np.ones(len(first)))
    totals = np.bincount(kind, weights / weights.mean())
    return Kinds(codes[first], outcomes[first], totals, totals / np.bincount(kind))


def fit_metric(rows: Kinds, ordered: Sequence[bool], deadline: Deadline) -> Metric:
    """Find the likeliest mus. `ordered` says which columns have bins as their codes."""
    size = int(np.clip(_MOST_CELLS // len(ordered), _FEWEST_ROWS, _MOST_ROWS))
    sample = _sample(rows, size)
    observed, scales = sample.observed, []
    weights = sample.weights * (observed / sample.weights.sum())
    for codes, is_ordered in zip(sample.codes.T, ordered):
        deadline.check()
        scales.append(scale_of(codes, is_ordered, sample.outcomes, weights))
    spreads = np.array([scale.spread for scale in scales])

    def metric_at(logs: Array) -> Metric:
        costs = (np.exp(logs[:-1]) / spreads).astype(np.float32)
        return Metric(scales, costs, float(_FLOOR_ROWS * np.exp(logs[-1]) / observed))

    logs = np.append(np.full(len(scales), np.log(2 / len(scales) ** 0.75)), 0)
    if not sample.usable.any():
        return metric_at(logs)
    likelihood = _Likelihood(sample, metric_at(logs), deadline)

    def slope(logs: Array, held: Array) -> Array:
        return likelihood.slope(metric_at(logs), held) + _prior_slope(logs, observed) / observed

    metric = metric_at(_ascend(slope, logs, likelihood.batches(_STEPS)))
    wider = _WIDER * min(size, _MOST_CELLS // len(ordered))
    if min(len(rows.weights), wider) < 2 * size:
        return metric
    return _sharpened(metric, metric.floor * observed, _sample(rows, wider), deadline)


def _sharpened(metric: Metric, floor_rows: float, rows: Kinds, deadline: Deadline) -> Metric:
    """Raise all costs by one factor while that helps, since more rows allow a narrower view."""
    if not rows.usable.any():
        return metric
    likelihood, best, highest = _Likelihood(rows, metric, deadline), metric, -np.inf
    batches, observed = likelihood.batches(_SHARPENING_BATCHES), rows.observed
    for factor in _FACTORS:
        floor = max(min(floor_rows, floor_rows**factor) / observed, _LEAST_FLOOR)
        tried = Metric(metric.scales, metric.costs * np.float32(factor), floor)
        score = sum(likelihood.value(tried, held) for held in batches)
        if score <= highest:
            break
        best, highest = tried, score
    return best


class _Likelihood:
    """The mean log-likelihood of a row that is left out, as estimated from a batch of rows."""

    def __init__(self, rows: Kinds, metric: Metric, deadline: Deadline) -> None:
        self._rows, self._deadline = rows, deadline
        self._neighbours = Neighbours(metric, rows.codes, rows.outcomes, rows.weights)
        chances = _chances(rows) * rows.usable
        self._chances, self._whole = chances / chances.sum(), rows.weights.sum()

    def batches(self, count: int) -> Array:
        """Draw rows at even intervals of their chances, and shuffle them."""
        draws = self._chances.cumsum().searchsorted(
            (np.arange(count * _BATCH) + 0.5) / (count * _BATCH)
        )
        return np.random.default_rng(0).permutation(draws).reshape(count, _BATCH)

    def _left_out(self, metric: Metric, held: Array) -> tuple[Array, Array, Array, Array]:
        """Give the held rows' places and weights, and the mass of each row and outcome for each."""
        self._deadline.check()
        rows, neighbours, everything = self._rows, self._neighbours, slice(None)
        places = neighbours.blocks.transpose(0, 2, 1)[np.divmod(held, neighbours.blocks.shape[2])]
        weights = rows.weights[held] / self._whole / self._chances[held] / len(held)
        masses = neighbours.masses(metric, places, everything)
        masses[np.arange(len(held)), held] *= 1 - rows.single[held] / rows.weights[held]
        sums = neighbours.by_outcome(masses, everything) + metric.floor * neighbours.totals
        return places, weights, masses, sums

    def value(self, metric: Metric, held: Array) -> float:
        _, weights, _, sums = self._left_out(metric, held)
        right = sums[np.arange(len(held)), self._rows.outcomes[held]]
        return float(weights @ np.log(right / sums.sum(axis=1)))

    def slope(self, metric: Metric, held: Array) -> Array:
        """Differentiate by the logarithms of the costs and the floor."""
        places, weights, masses, sums = self._left_out(metric, held)
        rows, right = self._neighbours, (np.arange(len(held)), self._rows.outcomes[held])
        factors = np.zeros_like(sums) - (weights / sums.sum(axis=1))[:, None]
        factors[right] += weights / sums[right]
        misses = weighted_misses(
            rows.blocks, places, masses, factors.astype(np.float32), rows.outcomes
        )
        return np.append(-misses * metric.costs, metric.floor * (factors @ rows.totals).sum())


def _chances(rows: Kinds) -> Array:
    """Favour the rows of a rare outcome, by the square root of how rare it is."""
    return rows.weights / np.sqrt(np.bincount(rows.outcomes, rows.weights))[rows.outcomes]


def _sample(rows: Kinds, size: int) -> Kinds:
    """Draw about so many kinds, each with the weight of those that it stands for."""
    if len(rows.weights) <= size:
        return rows
    chances = _chances(rows)
    chances = np.minimum(chances * size / chances.sum(), 1)
    drawn = np.random.default_rng(0).random(len(chances)) < chances
    codes, outcomes, weights, single = (part[drawn] for part in rows)
    # A kind that was drawn by chance stands for others, but is evidence of one row only.
    single = np.where(chances[drawn] < 1, weights / chances[drawn], single)
    outcomes = np.unique(outcomes, return_inverse=True)[1]
    return Kinds(codes, outcomes, weights / chances[drawn], single)


def _prior_slope(logs: Array, rows: float) -> Array:
    """Differentiate the logarithm of the prior, which has three terms for the costs.

    They are alike, as far as the rows are too few to tell them apart. Each is small. And each
    must earn more than chance gives it, which grows as the root of the rows; that penalty levels
    off, so as to spare the columns that matter.
    """
    costs = np.exp(logs[:-1])
    alike = (logs[:-1] - logs[:-1].mean()) / (_COST_DEVIATION**2 * (1 + rows / _FEW_ROWS))
    sparse = _CHANCE * np.sqrt(rows) * costs / (1 + costs)
    return -np.append(alike + _SMALL * costs + sparse, logs[-1] / _FLOOR_DEVIATION**2)


def _ascend(slope: Callable[[Array, Array], Array], point: Array, batches: Array) -> Array:
    """Climb by Adam's rule, with ever shorter steps. Return the mean of the second half."""
    mean, square, visited = np.zeros_like(point), np.zeros_like(point), []
    for step, batch in enumerate(batches, start=1):
        gradient = slope(point, batch)
        mean, square = 0.7 * mean + 0.3 * gradient, 0.95 * square + 0.05 * gradient**2
        direction = mean / (1 - 0.7**step) / (np.sqrt(square / (1 - 0.95**step)) + 1e-12)
        point = point + _RATE * min(1, 2.1 - 2 * step / len(batches)) * direction
        visited.append(point)
    return np.mean(visited[len(visited) // 2 :], axis=0)
