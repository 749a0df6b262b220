"""Attributes and pieces of evidence as columns of codes, with a code for each datum."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from abslogic.formula import At, Comparison, Formula, Not, Predicate
from abslogic.probability.batch import UNKNOWN, UNSEEN
from abslogic.probability.bins import comparable
from abslogic.probability.fitting import fit_metric, kinds
from abslogic.probability.nearness import Metric
from abslogic.probability.quantities import is_ordered, ordered_column
from abslogic.probability.scales import BINS, bin_ends
from abslogic.probability.scenes import Scenes
from abslogic.probability.spaces import Rows
from abslogic.table import bits
from abslogic.table.bits import Array

_OUTCOME_BINS, _ROWS_FOR_A_VALUE = 8, 4


class Cells(NamedTuple):
    """Each datum's index among the values, or `UNKNOWN`. Numbers and dates have `values`."""

    name: str
    codes: Array
    values: Array | None = None

    def bins(self, weights: Array, most: int = BINS) -> Array:
        """Give each value its bin, and after them `UNKNOWN`. Only data with weight shape the bins."""
        assert self.values is not None
        mass = np.bincount(self.codes + 1, weights, len(self.values) + 1)[1:]
        seen = np.flatnonzero(mass)
        ends = seen[bin_ends(mass[seen].cumsum(), most)]
        return np.append(ends.searchsorted(np.arange(len(mass))), UNKNOWN).astype(np.int8)

    def binned(self, weights: Array) -> Array:
        return self.codes if self.values is None else self.bins(weights)[self.codes]

    def as_outcomes(self, weights: Array) -> Array:
        """Give the classes to predict: the values, or a few bins of them if there are many."""
        rows = max(len(weights), weights.sum())
        if self.values is None or len(self.values) <= min(BINS, rows / _ROWS_FOR_A_VALUE):
            return self.codes
        return self.bins(weights, _OUTCOME_BINS)[self.codes]


def title(name: str, time: int | None) -> str:
    return name if time is None else f"{name}@{time}"


def cells_of(space: Rows, data: Array, name: str, time: int | None) -> Cells:
    """Read an attribute at a time, with the cells that K settles filled in."""
    evaluator, values = space.evaluator, None
    if is_ordered(evaluator, name):
        codes, values = ordered_column(evaluator, name).ranks
        size = len(values)
    else:
        codes, size = evaluator.completed(name), len(space.table.schema[name].values)
    codes = codes[space.ahead(data, time)].astype(np.min_scalar_type(-size - 2))
    codes[codes == size] = UNKNOWN
    return Cells(title(name, time), codes, values)


def weights_of(space: Rows, data: Array) -> Array:
    table = space.table
    if table.weights is None:
        return np.ones(len(data))
    return (table.weights.of(data) / table.weights.scale).astype(float)


class Evidence(NamedTuple):
    """The data's codes in a column for each piece of evidence, and the codes of the `case`."""

    names: list[str]
    ordered: list[bool]
    codes: Array
    case: Array
    holds: Array  # for each datum and piece


def read_pieces(space: Rows, data: Array, pieces: Sequence[Formula], weights: Array) -> Evidence:
    """A piece that gives a column a value is about that column. Any other is a yes/no column."""
    columns: dict[str, tuple[bool, Array, int, Array]] = {}
    for piece in dict.fromkeys(pieces):
        space.evaluator.background.deadline.check()
        holds, stated = bits.at(space.where(piece), data), _stated(space, piece)
        if stated is None or title(*stated[:2]) in columns:
            is_known = holds | bits.at(space.where(piece, False), data)
            codes = np.where(is_known, holds, UNKNOWN).astype(np.int8)
            columns[f"({piece})" if str(piece) in columns else str(piece)] = False, codes, 1, holds
            continue
        cells = cells_of(space, data, *stated[:2])
        if cells.values is None:
            case = int(cells.codes[holds].max(initial=UNKNOWN))
            columns[cells.name] = False, cells.codes, UNSEEN if case < 0 else case, holds
        else:
            bins = cells.bins(weights)
            case = int(bins[_nearest(cells.values, stated[2])]) if len(cells.values) else UNSEEN
            columns[cells.name] = True, bins[cells.codes], case, holds
    ordered, *arrays = zip(*columns.values())
    return Evidence([*columns], [*ordered], *(np.array(array).T for array in arrays))


def _stated(space: Rows, piece: Formula) -> tuple[str, int | None, Any] | None:
    """Give the attribute, the time and the value in a piece such as `room = 3 @1` or `~wet`."""
    time = None
    value: Any = True
    while isinstance(piece, At | Not):
        time, value = (piece.time, value) if isinstance(piece, At) else (time, not value)
        piece = piece.parts[0]
    if isinstance(piece, Comparison) and piece.operator == "=" and value:
        value = piece.value
    elif not isinstance(piece, Predicate):
        return None
    has_cells = space.evaluator.has_cells(piece.name) or is_ordered(space.evaluator, piece.name)
    return (piece.name, time, value) if has_cells and not isinstance(space, Scenes) else None


def _nearest(values: Array, value: Any) -> int:
    """Find the index of the closest among sorted values."""
    value = comparable(value, values)
    above = int(np.count_nonzero(values < value))
    if not 0 < above < len(values):
        return min(above, len(values) - 1)
    low, high = values[above - 1 : above + 1].tolist()
    value = value.item() if isinstance(value, np.generic) else value
    return above - (value - low <= high - value)  # type: ignore[no-any-return]


def metric_for(
    space: Rows, codes: Array, ordered: Sequence[bool], outcomes: Array, weights: Array
) -> Metric:
    """Choose the mus, or recall them: other values of the same columns need the same ones."""
    digest = blake2b(bytes(ordered))
    for part in *codes.T, outcomes, weights:
        digest.update(np.ascontiguousarray(part).data)
    deadline, key = space.evaluator.background.deadline, ("mus", codes.shape, digest.digest())
    return space.table.cell_cache.fetch(  # type: ignore[no-any-return]
        key, lambda: fit_metric(kinds(codes, outcomes, weights), ordered, deadline)
    )
