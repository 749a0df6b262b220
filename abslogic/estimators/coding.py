"""Cells as small whole numbers: a text's place among its column's values, or a number's bin."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa

from abslogic.estimators.column_types import ColumnType, infer_types, read_columns, report_doubts
from abslogic.estimators.inputs import Cells, as_arrays
from abslogic.formula import FALSE, Formula
from abslogic.formula.rewrite import conjoin, literal
from abslogic.formula.values import NUMBER, YES_NO
from abslogic.induction.cuts import cut_between
from abslogic.probability.batch import UNKNOWN, UNSEEN
from abslogic.probability.scales import bin_ends
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.columns import Column, TextColumn
from abslogic.table.converting import blank
from abslogic.table.ordered import DateColumn, NumberColumn, OrderedColumn

_FEW_EDGES = 16  # up to here, a pass for each is quicker than a search


class Coding:
    """Turns cells into codes. `values[column][code]` is the value that a code stands for.

    For a bin that is its median. A matrix of numbers is coded all at once, to the same result
    as a column at a time.
    """

    def __init__(
        self, types: list[ColumnType], binned: dict[int, tuple[list[Any], list[Any]]]
    ) -> None:
        """`binned` has the cuts and the medians of each column of numbers or dates."""
        self.types = types
        self._cuts = {index: cuts for index, (cuts, _) in binned.items()}
        self._texts = {
            index: {value: code for code, value in enumerate(kind.like.values)}
            for index, kind in enumerate(types)
            if isinstance(kind.like, TextColumn)
        }
        self.values: list[Any] = [
            binned[index][1] if index in binned else list(self._texts.get(index, [False, True]))
            for index in range(len(types))
        ]
        self._flags = np.flatnonzero([kind.kind == YES_NO for kind in types])
        self._takes_matrix = all(kind.kind in (NUMBER, YES_NO) for kind in types)
        # A flag is a number with one cut, so one loop codes a whole matrix.
        self._edges = np.full((max([1, *map(len, self._cuts.values())]), len(types)), np.inf)
        self._edges[0, self._flags] = 0.5
        for index, cuts in self._cuts.items():
            if types[index].kind == NUMBER:
                self._edges[: len(cuts), index] = cuts
        self._float32_edges = _for_float32(self._edges)

    @classmethod
    def fit(
        cls, cells: Cells, weights: Array, bins: int, names: list[str], *, midway: bool
    ) -> tuple[Self, Array]:
        """Choose a coding for the training cells, and return it with their codes.

        Cuts are round numbers, or with `midway` halfway between two values.
        """
        if not isinstance(cells, list) and cells.dtype == bool:
            flag = blank(YES_NO, 0)
            return cls([ColumnType(name, flag) for name in names], {}), cells.view(np.int8)
        if not isinstance(cells, list) and not np.isnan(cells).all(axis=0).any():
            binned = {
                index: _bins(data, weights, bins, midway) for index, data in enumerate(cells.T)
            }
            number = blank(NUMBER, 0)
            coding = cls([ColumnType(name, number) for name in names], binned)
            return coding, coding.codes(cells)
        types, columns = infer_types(names, as_arrays(cells), known={}, categories=True)
        report_doubts(dict(zip(names, columns)))
        binned = {
            index: _bins(column.data, weights * column.is_known(), bins, midway)
            for index, column in enumerate(columns)
            if isinstance(column, OrderedColumn)
        }
        coding = cls(types, binned)
        return coding, coding._of_columns(columns)

    def codes(self, cells: Cells) -> Array:
        """Code new cases, as a matrix with a row for each."""
        if self._takes_matrix and isinstance(cells, list) and all(map(_is_plain_number, cells)):
            cells = np.array([array.to_numpy(zero_copy_only=False) for array in cells], float).T
            cells = np.ascontiguousarray(cells)
        if self._takes_matrix and not isinstance(cells, list):
            if cells.dtype == bool and not self._cuts:
                return cells.view(np.int8)
            flags = cells[:, self._flags]
            if ((flags == 0) | (flags == 1) | np.isnan(flags)).all():
                return _binned(cells, self._float32_edges if _is_float32(cells) else self._edges)
        return self._of_columns(read_columns(self.types, cells))

    def _of_columns(self, columns: Sequence[Column]) -> Array:
        codes = np.zeros((len(columns), columns[0].size), np.int32)
        for index, column in enumerate(columns):
            if isinstance(column, NumberColumn):
                codes[index] = _binned(column.data, self._edges[:, index])
            elif isinstance(column, DateColumn):  # the column knows what `>` a whole day means
                for cut in self._cuts[index]:
                    codes[index] += bits.unpack(column.compare(">", cut), column.size)
            elif isinstance(column, TextColumn):
                known = [self._texts[index].get(value, UNSEEN) for value in column.values]
                codes[index] = np.array([*known, UNKNOWN])[column.levels()[0]]
            else:
                codes[index] = column.levels()[0]
            if column.known is not None:
                codes[index, ~column.is_known()] = UNKNOWN
        return np.ascontiguousarray(codes.T)

    @property
    def ordered(self) -> list[bool]:
        """For each column, whether its codes are bins."""
        return [index in self._cuts for index in range(len(self.types))]

    def evidence(self, codes: Array, *, medians: bool) -> list[Formula]:
        """Make a formula of each known cell of a case. An unseen text is `false`.

        A bin is stated by its cuts, or with `medians` as equal to its median.
        """
        formulas: list[Formula] = []
        for index, code in enumerate(codes.tolist()):
            name, cuts = self.types[index].name, self._cuts.get(index)
            if code == UNSEEN:
                formulas.append(FALSE)
            elif code >= 0 and (cuts is None or (medians and self.values[index])):
                formulas.append(literal(name, "=", self.values[index][code]))
            elif code >= 0 and cuts is not None:
                above = [literal(name, ">", cut) for cut in cuts[max(code - 1, 0) : code]]
                below = [literal(name, "<=", cut) for cut in cuts[code : code + 1]]
                whole = [literal(name, "=", value) for value in self.values[index]] or [FALSE]
                formulas.append(conjoin(above + below or whole))
        return formulas


def _is_plain_number(array: Any) -> bool:
    return bool(pa.types.is_float64(array.type) or pa.types.is_integer(array.type))


def _binned(numbers: Array, edges: Array) -> Array:
    """Code each number by how many of the edges it is above."""
    codes = np.zeros(numbers.shape, np.int8 if len(edges) < 127 else np.int32)
    if numbers.ndim == 1 and len(edges) > _FEW_EDGES:
        codes[:] = edges.searchsorted(numbers)
    else:
        for edge in edges:
            codes += numbers > edge
    if numbers.dtype.kind == "f":
        codes[np.isnan(numbers)] = UNKNOWN
    return codes


def _bins(cells: Array, weights: Array, bins: int, midway: bool) -> tuple[list[Any], list[Any]]:
    """Cut into a bin for each value, or else at weighted quantiles. Return cuts and medians."""
    usable = weights > 0
    if cells.dtype.kind == "f":  # a column holds an infinite number as the largest finite one
        usable &= np.abs(cells) < np.finfo(cells.dtype).max
    values, ranks = np.unique(cells[usable], return_inverse=True)
    if not len(values):
        return [], []
    mass = np.bincount(ranks, weights[usable]).cumsum()
    ends = bin_ends(mass, bins)
    bounds = np.concatenate([[0], mass[ends], mass[-1:]])
    middles = np.searchsorted(mass, (bounds[:-1] + bounds[1:]) / 2)
    lows, highs, medians = (_as_written(values[at]) for at in (ends, ends + 1, middles))
    if midway and cells.dtype.kind in "iuf":
        halves = lows / 2 + highs / 2
        return np.where(halves < highs, halves, lows).tolist(), medians.tolist()
    return list(map(cut_between, lows.tolist(), highs.tolist())), medians.tolist()


def _is_float32(numbers: Array) -> bool:
    return numbers.dtype.kind == "f" and numbers.itemsize == 4


def _as_written(numbers: Array) -> Array:
    """Take a float32 for the decimal that it prints as, like `load`: 0.1 stays 0.1."""
    return numbers.astype(str).astype(float) if _is_float32(numbers) else numbers


def _for_float32(edges: Array) -> Array:
    """Move edges so that comparing a float32 with them is comparing it `_as_written`."""
    with np.errstate(over="ignore"):
        nearest = edges.astype(np.float32)
    return np.where(_as_written(nearest) > edges, np.nextafter(nearest, -np.inf), nearest)
