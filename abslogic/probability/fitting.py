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

_STEPS, _BATCH, _RATE = 100, 64, 0.25
_MOST_CELLS, _FEWEST_ROWS, _MOST_ROWS = 2**21, 1000, 40_000  # of the sample on which mus are chosen
_FLOOR_ROWS = 0.3
_FLOOR_DEVIATION, _COST_DEVIATION = 3.0, 0.5  # of their logarithms, in the prior
_FEW_ROWS, _SMALL, _CHANCE = 500, 0.75, 0.05


class Kinds(NamedTuple):
    """The different rows in order, by outcome first. `single` is the weight of one of a kind."""

    codes: Array
    outcomes: Array
    weights: Array
    single: Array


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
    count = float(rows.weights.sum())
    rows = _sample(rows, int(np.clip(_MOST_CELLS // len(ordered), _FEWEST_ROWS, _MOST_ROWS)))
    rows = rows._replace(outcomes=np.unique(rows.outcomes, return_inverse=True)[1])
    observed = float((rows.weights / rows.single).sum())
    scales = []
    for codes, is_ordered in zip(rows.codes.T, ordered):
        deadline.check()
        scales.append(scale_of(codes, is_ordered, rows.outcomes, rows.weights * (observed / count)))
    spreads = np.array([scale.spread for scale in scales])

    def metric_at(logs: Array) -> Metric:
        costs = (np.exp(logs[:-1]) / spreads).astype(np.float32)
        return Metric(scales, costs, float(_FLOOR_ROWS * np.exp(logs[-1]) / observed))

    logs = np.append(np.full(len(scales), np.log(2 / len(scales) ** 0.75)), 0)
    # An outcome that no other row has is impossible at every mu, and so tells nothing.
    totals = np.bincount(rows.outcomes, rows.weights)
    usable = totals[rows.outcomes] > rows.single * (1 + 1e-9)
    if not usable.any():
        return metric_at(logs)
    neighbours = Neighbours(metric_at(logs), *rows[:3])
    places = metric_at(logs).places(rows.codes)
    chances = _chances(rows) * usable
    chances /= chances.sum()
    draws = np.searchsorted(
        chances.cumsum(), (np.arange(_STEPS * _BATCH) + 0.5) / (_STEPS * _BATCH)
    )
    batches = np.random.default_rng(0).permutation(draws).reshape(_STEPS, _BATCH)

    def slope(logs: Array, held: Array) -> Array:
        deadline.check()
        stands_for = rows.weights[held] / rows.weights.sum() / chances[held] / _BATCH
        staying = 1 - rows.single[held] / rows.weights[held]
        likelihood = _slope(metric_at(logs), neighbours, places[held], held, staying, stands_for)
        return likelihood + _prior_slope(logs, observed) / observed

    return metric_at(_ascend(slope, logs, batches))


def _chances(rows: Kinds) -> Array:
    """Favour the rows of a rare outcome, by the square root of how rare it is."""
    return rows.weights / np.sqrt(np.bincount(rows.outcomes, rows.weights))[rows.outcomes]  # type: ignore[no-any-return]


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
    return Kinds(codes, outcomes, weights / chances[drawn], single)


def _slope(
    metric: Metric, rows: Neighbours, places: Array, held: Array, staying: Array, weights: Array
) -> Array:
    """Differentiate the held rows' log-likelihood by the logarithms of the costs and the floor."""
    from abslogic.probability.distances import weighted_misses  # numba is slow to import

    cases, everything = np.arange(len(held)), slice(None)
    masses = rows.masses(metric, places, everything)
    masses[cases, held] *= staying
    floors = metric.floor * rows.totals
    sums, truth = rows.by_outcome(masses, everything) + floors, rows.outcomes[held]
    factors = np.zeros_like(sums) - (weights / sums.sum(axis=1))[:, None]
    factors[cases, truth] += weights / sums[cases, truth]
    misses = weighted_misses(rows.blocks, places, masses, factors.astype(np.float32), rows.outcomes)
    return np.append(-misses * metric.costs, (factors @ floors).sum())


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
    return np.mean(visited[len(visited) // 2 :], axis=0)  # type: ignore[no-any-return]
