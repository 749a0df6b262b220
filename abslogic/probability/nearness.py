"""The weight that a row has for a case, when each column has its own mu."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abslogic.probability.batch import in_chunks
from abslogic.probability.scales import Scale
from abslogic.table.bits import Array
lazy from abslogic.probability.distances import BLOCK, log_nearness

_BLOCKS_AT_ONCE = 32
_CASES_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Metric:
    """A row counts `exp(-sum(cost * misses)) + floor` times, where a cost is log(mu / (1 - mu)).

    The floor brings a case that is far from every row back to the base rate.
    """

    scales: Sequence[Scale]
    costs: Array
    floor: float

    @property
    def mus(self) -> Array:
        return 1 / (1 + np.exp(-self.costs.astype(float)))  # type: ignore[no-any-return]

    @property
    def nbytes(self) -> int:
        return 400 * len(self.scales)

    def places(self, codes: Array) -> Array:
        """Put cases on the scales."""
        places = np.empty(codes.shape, np.float32)
        for column, scale in enumerate(self.scales):
            places[:, column] = scale.places(codes[:, column])
        return places

    def blocks(self, codes: Array) -> Array:
        """Put rows on the scales, in the blocks that the compiled loops take."""
        blocks = np.empty((-(-len(codes) // BLOCK), len(self.scales), BLOCK), np.float32)
        line = np.zeros(len(blocks) * BLOCK, np.float32)
        for column, scale in enumerate(self.scales):
            line[: len(codes)] = scale.places(codes[:, column])
            blocks[:, column] = line.reshape(-1, BLOCK)
        return blocks

    def nearness(self, blocks: Array, places: Array) -> Array:
        """For each case and row, the product of ((1 - mu) / mu) ** misses over the columns."""
        out = np.empty((len(places), len(blocks) * blocks.shape[2]), np.float32)
        log_nearness(blocks, places, self.costs, out)
        return np.exp(out, out=out)

    def row_weights(self, blocks: Array, weights: Array, case: Array) -> Array:
        """Weigh each row for one case, given as codes."""
        nearness = self.nearness(blocks, self.places(case[None]))[0, : len(weights)]
        return weights * (nearness.astype(float) + self.floor)  # type: ignore[no-any-return]


class Neighbours:
    """Rows in order of their outcomes, ready to be summed for many cases."""

    def __init__(self, metric: Metric, codes: Array, outcomes: Array, weights: Array) -> None:
        self.blocks = metric.blocks(codes)
        self.totals = np.bincount(outcomes, weights)
        padding = 0, -len(codes) % self.blocks.shape[2]
        self.outcomes = np.pad(outcomes.astype(np.uint32), padding, "edge")
        # As shares, since any weight that a float holds must fit a float32.
        self.totals, weights = self.totals / weights.sum(), weights / weights.sum()
        self.weights = np.pad(weights.astype(np.float32), padding)

    def masses(self, metric: Metric, places: Array, blocks: slice) -> Array:
        """For each case, the weight of each row in some blocks, without the floor."""
        masses = metric.nearness(self.blocks[blocks], places)
        masses *= self.weights.reshape(len(self.blocks), -1)[blocks].ravel()
        return masses

    def by_outcome(self, masses: Array, blocks: slice) -> Array:
        outcomes = self.outcomes.reshape(len(self.blocks), -1)[blocks].ravel()
        starts = np.append(0, np.flatnonzero(outcomes[1:] != outcomes[:-1]) + 1)
        sums = np.zeros((len(masses), len(self.totals)))
        sums[:, outcomes[starts]] = np.add.reduceat(masses, starts, axis=1)
        return sums

    def shares(self, metric: Metric, cases: Array) -> Array:
        """For each case, given as codes, each outcome's share of the weight."""
        places, totals = metric.places(cases), np.tile(metric.floor * self.totals, (len(cases), 1))

        def work(chunk: slice) -> None:
            for first in range(*chunk.indices(len(cases))[:2], _CASES_AT_ONCE):
                some = slice(first, min(first + _CASES_AT_ONCE, chunk.stop or len(cases)))
                for start in range(0, len(self.blocks), _BLOCKS_AT_ONCE):
                    blocks = slice(start, start + _BLOCKS_AT_ONCE)
                    masses = self.masses(metric, places[some], blocks)
                    totals[some] += self.by_outcome(masses, blocks)

        in_chunks(work, len(cases), self.blocks.size // 4 + 1)
        return totals / totals.sum(axis=1, keepdims=True)
