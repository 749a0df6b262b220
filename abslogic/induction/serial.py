"""Rows that are near each other, in time or in a scene, and how far their outcomes go together."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from abslogic.table.bits import Array
from abslogic.table.table import Table

_BLOCK_SLACK = 4  # a block is so many times as long as the outcome's memory
_MOST_OUTCOMES = 32  # whose memory is measured


class Blockings:
    """Ever coarser ways to cut the sequences or scenes into blocks, of 1, 2, 4 and more rows."""

    def __init__(self, table: Table) -> None:
        roles, size = table.roles, table.size
        self._are_scenes, self._starts = "scene" in roles, np.zeros(size, int)
        if name := roles.get("scene") or roles.get("sequence"):
            keys = table.columns[name].keys()
            self._starts[1:] = np.where(keys[1:] != keys[:-1], np.arange(1, size), 0)
            self._starts = np.maximum.accumulate(self._starts)
        self._places = np.arange(size) - self._starts
        lengths = [2**power for power in range(int(self._places.max()).bit_length() + 1)]
        firsts = [np.flatnonzero(self._places % length == 0) for length in lengths]
        self._firsts = [each for each in firsts if len(each) > 1]

    def blocks(self, outcomes: Array) -> Array | None:
        """Number the scenes, or stretches that outlast the outcome's memory, if it has any."""
        values = np.unique(outcomes)[:_MOST_OUTCOMES]
        if not (memory := max(_memory(outcomes == value, self._firsts) for value in values)):
            return None
        if self._are_scenes:
            return self._starts
        starts: Array = np.arange(len(outcomes)) - self._places % (_BLOCK_SLACK << memory)
        return starts

    def inflation(self, first: Array, second: Array) -> float:
        """The variance of the product sum of two unrelated series, over that for independent rows.

        This is Bartlett's formula on Haar's scales: it is large only if both vary slowly. Each
        series has the mean 0.
        """
        if not self._firsts:
            return 1.0
        freedoms = -np.diff([len(each) for each in self._firsts], append=1)
        ours, theirs = (self._energies(series) for series in (first, second))
        plain = ours.sum() * theirs.sum() / freedoms.sum()
        return max(float((ours * theirs / freedoms).sum() / plain), 1.0) if plain else 1.0

    def _energies(self, series: Array) -> Array:
        """The sum of squares that is lost from each blocking to the next."""
        starts, ends, levels = self._spans
        running = np.append(0, series.cumsum())
        between = np.add.reduceat(
            np.square(running[ends] - running[starts]) / (ends - starts), levels
        )
        return between - np.append(between[1:], 0)  # type: ignore[no-any-return]

    @cached_property
    def _spans(self) -> tuple[Array, Array, Array]:
        """The starts and ends of the blocks of all blockings, and where each blocking begins."""
        ends = [np.append(each[1:], len(self._places)) for each in self._firsts]
        levels = np.cumsum([0, *map(len, self._firsts[:-1])])
        return np.concatenate(self._firsts), np.concatenate(ends), levels


def _memory(hits: Array, firsts: Sequence[Array]) -> int:
    """The first of some ever coarser blockings beyond which the blocks' sums vary no more."""
    residuals = hits - hits.mean()
    spreads = [np.square(np.add.reduceat(residuals, each)).sum() for each in firsts]
    for fine, spread in enumerate(spreads):
        if all(
            coarse <= spread * (1.1 + 3 * math.sqrt(2 / len(each)) + 4 / len(each))
            for coarse, each in zip(spreads[fine + 1 :], firsts[fine + 1 :])
        ):
            return fine
    return 0
