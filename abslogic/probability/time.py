"""Time: a datum is a stretch of rows, and `F@t` is F of its t-th."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from abslogic.errors import Error, LimitError
from abslogic.formula import At, Atom, Formula, Predicate
from abslogic.formula.nodes import TIMED
from abslogic.formula.rewrite import attributes, map_atoms, substitute
from abslogic.probability.spaces import Rows
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import Column
from abslogic.table.table import Seam

MAX_TIME = 100_000


def _dated(formula: Formula, time: int) -> Formula:
    return map_atoms(formula, lambda atom: atom.replace(name=f"{atom.name}\0{time}"))


def _undated(name: str) -> tuple[str, int]:
    plain, _, time = name.rpartition("\0")
    return plain, int(time)


@lru_cache(maxsize=4096)
def _flattened(formula: Formula) -> tuple[Formula, int]:
    """The formula with each time moved into its atoms' names, and its largest time."""
    times = [1]

    def replace(node: Formula) -> Formula | None:
        if isinstance(node, Atom):
            raise Error(
                f"{node} has no time, though other parts of this query have one",
                hint=f"mark every atom, as in {At(1, node)}",
                about=node.name,
            )
        if not isinstance(node, At):
            return None
        if node.parts[0].traits & TIMED:
            raise Error(f"this has a time inside a time: {node}", about="@")
        times.append(node.time)
        return _dated(node.parts[0], node.time)

    return substitute(formula, replace), max(times)


class _Windows(Evaluator):
    """The table as if each start had a column for every attribute at every time, and K for each."""

    def __init__(self, rows: Evaluator) -> None:
        super().__init__(rows.table, rows.background)
        assert rows.table.timeline is not None
        self._rows, self._timeline = rows, rows.table.timeline
        self.token = (rows.token, "in time")

    def has_cells(self, name: str) -> bool:
        return self._rows.has_cells(_undated(name)[0])

    def links(self, formula: Formula) -> set[Hashable]:
        dated = map(_undated, attributes(formula))
        return {
            (group, time) for name, time in dated for group in self._rows.links(Predicate(name))
        }

    def constraints(self, formula: Formula) -> list[Formula]:
        dated = map(_undated, attributes(formula))
        constraints = [
            _dated(f, time) for name, time in dated for f in self._rows.constraints(Predicate(name))
        ]
        return list(dict.fromkeys(constraints))

    def column(self, name: str) -> Column | None:
        plain, time = _undated(name)
        column, size = self._rows.column(plain), self.table.size
        if column is None or time == 1:
            return column
        # Where a sequence ends too early, any row will do: no stretch starts there.
        return column.take(
            self._timeline.ahead(np.arange(size), time - 1).clip(0, max(size - 1, 0))
        )

    def cells(self, atom: Atom, positive: bool) -> Bits:
        name, time = _undated(atom.name)
        return self._timeline.shifted(self._rows.cells(atom.replace(name=name), positive), time - 1)

    def _atom(self, atom: Atom, positive: bool) -> Bits:
        name, time = _undated(atom.name)
        if time == 1:
            return self._rows.where(atom.replace(name=name), positive)
        rows = self.table.cache.get((self.token, atom, positive))
        if rows is None:
            now = self._rows.where(atom.replace(name=name), positive)
            rows = self._timeline.shifted(now, time - 1)
            self.table.cache.keep((self.token, atom, positive), rows)
        return rows


class Stretches(Rows):
    """A start counts only if its sequence reaches the largest time in the query."""

    unit = "stretch"

    def __init__(self, evaluator: Evaluator, formulas: Sequence[Formula], length: int = 1) -> None:
        super().__init__(evaluator)
        table = self.table
        if table.timeline is None:
            raise Error("this table has no time", hint="load it with: time COLUMN", about="@")
        self.timeline = table.timeline
        self.length = max([length, *[_flattened(formula)[1] for formula in formulas]])
        if self.length > MAX_TIME:
            raise LimitError(f"a time is at most {MAX_TIME:,}", about=self.length)
        self._windows = _Windows(evaluator)
        self.overlaps = self.length > 1

    def constructor_call(self) -> tuple[Any, ...]:
        return Stretches, self.evaluator, (), self.length

    @property
    def data(self) -> Bits:
        table, length = self.table, self.length
        return table.cache.fetch(
            ("starts", length), lambda: table.present & self.timeline.starts(length)
        )

    @cached_property
    def seam(self) -> Rows | None:
        seam = self.table.seam(self.length)
        return seam and _Across(seam, self)

    def where(self, formula: Formula, positive: bool = True) -> Bits:
        return self._windows.where(_flattened(formula)[0], positive)

    def untimed(self, formula: Formula) -> Formula:
        return _flattened(formula)[0]

    def ahead(self, data: Array, time: int | None) -> Array:
        return self.timeline.ahead(data, (time or 1) - 1)

    def lifted(self, planes: Sequence[Bits], name: str, time: int | None) -> Sequence[Bits]:
        return [self.timeline.shifted(plane, (time or 1) - 1) for plane in planes]

    def members(self, datum: int) -> Array:
        rows = [datum]
        while len(rows) < self.length:
            rows.append(int(self.ahead(np.array(rows[-1:]), 2)[0]))
        return np.array(rows)


class _Across(Stretches):
    """The stretches that begin in one part and go on in another."""

    def __init__(self, seam: Seam, whole: Stretches) -> None:
        super().__init__(Evaluator(seam.table, whole.evaluator.background), (), whole.length)
        self._seam = seam

    @cached_property
    def data(self) -> Bits:
        return super().data & ~self._seam.within

    def placed(self, rows: Array) -> Array:
        return self._seam.rows[rows]
