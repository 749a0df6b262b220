"""Cells as small whole numbers: a text's place among its column's values, or a number's bin."""

from __future__ import annotations

from typing import Any

import numpy as np

from abslogic.data.bits import Array
from abslogic.errors import DataError
from abslogic.estimators.inputs import Cells, row_count
from abslogic.formula import FALSE, Formula
from abslogic.formula.rewrite import conjoin, literal
from abslogic.induction.cuts import cut_between
from abslogic.probability.batch import UNKNOWN, UNSEEN


class Coding:
    """`values[column][code]` is the cell that a code stands for; for a bin, its median."""

    def __init__(self, cells: Cells, weights: Array, bins: int, names: list[str]) -> None:
        self.names = names
        self.values: list[Any] = [[False, True]] * len(names)
        self._cuts: dict[int, list[Any]] = {}
        self._texts: dict[int, dict[str, int]] = {}
        all_flags = not isinstance(cells, list) and cells.dtype == bool
        for index in range(0 if all_flags else len(names)):
            column = cells[index] if isinstance(cells, list) else cells[:, index]
            if isinstance(cells, list) and _is_text(column):
                self.values[index] = list(_text(column).values)
                self._texts[index] = {value: code for code, value in enumerate(self.values[index])}
            elif str(getattr(column, "type", "")) != "bool":
                numbers = self._numbers(column, index)
                self._cuts[index], self.values[index] = _bins(numbers, weights, bins)
        # A flag is a number with one cut, so one loop codes all that is not text.
        self._edges = np.full((max([1, *map(len, self._cuts.values())]), len(names)), np.inf)
        self._edges[0] = 0.5
        for index, cuts in self._cuts.items():
            self._edges[:, index] = np.pad(
                np.array(cuts, float), (0, len(self._edges) - len(cuts)), constant_values=np.inf
            )

    def _numbers(self, column: Any, index: int) -> Array:
        if isinstance(column, np.ndarray):
            return column
        import pyarrow as pa

        try:
            if pa.types.is_temporal(column.type):
                column = column.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
            return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]
        except pa.ArrowException as error:
            raise DataError(f"{self.names[index]} held numbers in fit, but now: {error}") from None

    def codes(self, cells: Cells) -> Array:
        if not isinstance(cells, list):
            if cells.dtype == bool and not self._cuts and not self._texts:
                return cells.view(np.int8)
            if not self._texts:
                return self._binned(cells, self._edges)
            from abslogic.data.readers import to_arrow

            cells = [to_arrow(column) for column in cells.T]
        found = np.empty((len(cells), row_count(cells)), np.int32)
        for index, column in enumerate(cells):
            if index in self._texts:
                codes, values = _text(column).levels()
                known = [self._texts[index].get(value, UNSEEN) for value in values]
                found[index] = np.array([*known, UNKNOWN])[codes]
            else:
                found[index] = self._binned(self._numbers(column, index), self._edges[:, index])
        return np.ascontiguousarray(found.T)

    @staticmethod
    def _binned(numbers: Array, edges: Array) -> Array:
        codes = np.zeros(numbers.shape, np.int8 if len(edges) < 127 else np.int32)
        for edge in edges:
            codes += numbers > edge
        if numbers.dtype.kind == "f":
            codes[np.isnan(numbers)] = UNKNOWN
        return codes

    def evidence(self, codes: Array) -> list[Formula]:
        """One formula for each known cell of a case. An unseen text is `false`: no row has it."""
        found: list[Formula] = []
        for index, code in enumerate(codes.tolist()):
            name, cuts = self.names[index], self._cuts.get(index)
            if code == UNSEEN:
                found.append(FALSE)
            elif code >= 0 and cuts is None:
                found.append(literal(name, "=", self.values[index][code]))
            elif code >= 0 and cuts is not None:
                above = [literal(name, ">", cut) for cut in cuts[max(code - 1, 0) : code]]
                below = [literal(name, "<=", cut) for cut in cuts[code : code + 1]]
                whole = [literal(name, "=", value) for value in self.values[index]] or [FALSE]
                found.append(conjoin(above + below or whole))
        return found


def _is_text(column: Any) -> bool:
    import pyarrow as pa

    kind = column.type
    plain = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    return not (
        plain or pa.types.is_boolean(kind) or pa.types.is_timestamp(kind) or pa.types.is_date(kind)
    )


def _text(column: Any) -> Any:
    from abslogic.data.cells import Reading, Texts

    return Texts("", column, None).column("text", Reading(None, None, european=False))


def _bins(numbers: Array, weights: Array, bins: int) -> tuple[list[Any], list[float]]:
    """Cuts that give each value a bin, or else bins of about equal weight; and each bin's median."""
    usable = np.isfinite(numbers) & (weights > 0)
    values, ranks = np.unique(numbers[usable], return_inverse=True)
    if not len(values):
        return [], []
    mass = np.bincount(ranks, weights[usable]).cumsum()
    ends = np.arange(len(values) - 1)
    if len(values) > bins:
        ends = np.searchsorted(mass, np.arange(1, bins) / bins * mass[-1])
        ends = np.unique(ends.clip(max=len(values) - 2))
    bounds = np.concatenate([[0], mass[ends], mass[-1:]])
    medians = values[np.searchsorted(mass, (bounds[:-1] + bounds[1:]) / 2)]
    cuts = [cut_between(values[end].item(), values[end + 1].item()) for end in ends]
    return cuts, medians.tolist()
