"""What can be asked of a private party, and the exact sums to which it then adds noise."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from abslogic.table.bits import Array

DELTA = 1e-6
UNIT = 1024  # the length of the longest vector that a row adds to a cell, which has whole entries
SPREAD = 0.4  # of the residuals' sizes, beside the residuals


class Offer(NamedTuple):
    """What a private party says of itself. None of it comes from its rows.

    Attributes:
        target: Its target, as text.
        declarations: Those that it goes by.
        left: The epsilon that is left of its budget, or None if it keeps none.
    """

    target: str
    declarations: Sequence[str]
    left: float | None


class Query(NamedTuple):
    """A request for a histogram over each of some columns.

    With no `base`, a cell counts its rows in each class. With one, `base` and `effects` are a model,
    and a cell adds up its rows' residuals for each class, and then those residuals' sizes.

    Attributes:
        share: The part of the dialogue's budget to spend on it.
        cells: For each column, the cell into which each of its bins goes.
        base: The log odds of each class.
        effects: For some columns, what each bin adds to each of those.
        clip: The length to which longer residuals are cut.
    """

    share: float
    cells: Mapping[str, Sequence[int]]
    base: Sequence[float] = ()
    effects: Mapping[str, Sequence[Sequence[float]]] = {}
    clip: float = 1.0

    def sensitivity(self) -> float:
        """Bound the length by which one row changes the sums. It is in one cell of each column."""
        return (UNIT + 1) * math.sqrt(len(self.cells))

    def size(self, classes: int) -> int:
        """Count the numbers in the answer."""
        return (
            sum(max(cells) + 1 for cells in self.cells.values()) * classes * (2 if self.base else 1)
        )


class PrivatePeer(Protocol):
    """All that a private dialogue can ask of a party, in this order."""

    name: str

    def offer(self) -> Offer: ...

    def reserve(self, epsilon: float) -> None:
        """Spend this much on one dialogue."""

    def measure(self, query: Query) -> list[int]:
        """Give `exact_sums`, with noise."""


def exact_sums(query: Query, bins: Mapping[str, Array], labels: Array, classes: int) -> Array:
    """Work out a query's histograms, one after the other. Each row's part depends on that row alone."""
    vectors = (labels == np.arange(classes)[:, None]).astype(float)
    if query.base:
        scores = np.zeros(vectors.shape) + np.array(query.base)[:, None]
        for name, effects in query.effects.items():
            scores += np.array(effects, float).T.take(bins[name], axis=1)
        odds = np.exp(scores - scores.max(axis=0))
        residuals = (vectors - odds / odds.sum(axis=0)) / query.clip
        vectors = np.concatenate([residuals, SPREAD * np.abs(residuals)]) / math.hypot(1, SPREAD)
    # The guarantee rests on these two lines, which hold whatever the caller sent.
    vectors = np.nan_to_num(vectors, posinf=0, neginf=0).clip(-1e6, 1e6)
    vectors = np.trunc(vectors * (UNIT / np.maximum(np.linalg.norm(vectors, axis=0), 1)))
    histograms = []
    for name, cells in query.cells.items():
        places = np.array(cells).take(bins[name])
        histograms.append(np.array([np.bincount(places, row, max(cells) + 1) for row in vectors]).T)
    return np.array(np.concatenate([histogram.ravel() for histogram in histograms]), np.int64)
