"""`mu auto`: the weight of each datum, under the mus that best predict the query's outcome."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from abslogic.probability.query import Query
from abslogic.probability.tally import Tally
from abslogic.table import bits
from abslogic.table.bits import Array
lazy from abslogic.probability import cells
lazy from abslogic.probability.inference import Reader

_WHOLE = 2.0**52  # weights are whole numbers that add up to about this, so floats sum them exactly


class Weighing(NamedTuple):
    """The mu of each column, and the `weights` that they give the `data`."""

    mus: dict[str, float]
    data: Array
    weights: Array
    is_known: Array  # whether each datum's outcome is

    def masses(self, indices: Array, size: int) -> Array:
        """Add up the weights by an index for each datum."""
        return np.bincount(indices, self.weights, size).astype(np.int64)


def weighed(
    query: Query,
    tally: Tally,
    reader: Reader,
    index: Callable[[Array], Array],
    values: Array | None = None,
) -> Tally:
    """Give a tally its `masses`, if mu is auto.

    `index` turns what the reader reads into outcomes of the tally. `values` are those outcomes if
    they are numbers or dates.
    """
    if query.mu != "auto" or tally.missed is None:
        return tally

    space, data = query.space, bits.rows(query.space.data)
    known, weights = bits.at(reader.known(query), data), cells.weights_of(space, data)
    size = len(tally.counts[tally.missed])
    outcomes = np.full(len(data), size - 1)
    read = reader.outcomes(query, data[known])
    outcomes[known] = index(read)
    evidence = cells.read_pieces(space, data, query.evidence, weights * known)
    # Classes are in the order of their values, as in `calibrate`, so that both choose the same mus.
    classes = read if read.dtype == bool else outcomes[known]
    classes = cells.Cells("", classes.astype(np.intp), values).as_outcomes(weights[known])
    codes = evidence.codes[known]
    metric = cells.metric_for(space, codes, evidence.ordered, classes, weights[known])
    # K can make a piece true of a datum whose cell is unknown.
    codes = np.where(evidence.holds, evidence.case.astype(codes.dtype), evidence.codes)
    weights = metric.row_weights(metric.blocks(codes), weights, evidence.case)
    whole = np.ceil(weights / weights.sum() * _WHOLE)
    weighing = Weighing(dict(zip(evidence.names, metric.mus.tolist())), data, whole, known)
    return replace(tally, masses=weighing.masses(outcomes, size).tolist(), weighing=weighing)
