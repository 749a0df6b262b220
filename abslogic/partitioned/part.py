"""One part: a table whose columns are read when they are needed, and kept while there is room."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from abslogic.io.numerals import flags
from abslogic.io.options import Options
from abslogic.io.pieces import ROW, Piece
from abslogic.io.value_counts import ColumnType
from abslogic.partitioned.executor import Caches
from abslogic.partitioned.schema_inference import read_cells
from abslogic.rows.background import Background
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import Column
from abslogic.table.lazy import LazyColumns
from abslogic.table.table import Table
from abslogic.table.timeline import Timeline


class Part(Table):
    """The rows of a piece, with the column `types` and the coding of the whole table."""

    def __init__(
        self,
        name: str,
        names: Mapping[str, str],
        options: Options,
        scale: int,
        caches: Caches,
        piece: Piece,
        timeline: Timeline | None,
        start: int,
    ) -> None:
        self._arguments = name, names, options, scale, caches, piece, timeline, start
        self.piece, self._options, self._caches = piece, options, caches
        self.cache, self.cell_cache = caches.bit_columns.share(), caches.cells.share()
        self.types: dict[str, ColumnType] = {}
        super().__init__(
            name,
            LazyColumns(names, self._column, {}),
            piece.size,
            options.roles,
            cyclic=options.cyclic,
            timeline=timeline and replace(timeline, cache=caches.cells.share()),
            start=start,
            whole_scale=scale,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the caches behind, if Dask moves the part to another worker."""
        return Part, self._arguments, {"types": self.types, "whole_values": self.whole_values}

    def with_piece(self, piece: Piece) -> Part:
        """Make a part of the same table from other cells, with no timeline."""
        return Part(*self._arguments[:5], piece, None, 0).learn(self.types, {})

    def learn(self, types: dict[str, ColumnType], values: dict[str, Array]) -> Part:
        """Take in more of what the whole table's columns are like."""
        self.types.update(types)
        self.whole_values.update(values)
        return self

    def _column(self, name: str) -> Column:
        def decode() -> Column:
            return self.types[name].decode(
                read_cells(self._caches, self.piece, name, self._options)
            )

        return self.cell_cache.fetch(name, decode)  # type: ignore[no-any-return]

    @property
    def weights(self) -> Any:
        has_weights = "weight" in self.roles
        return self.cell_cache.fetch(("weights",), self.read_weights) if has_weights else None

    def is_open(self, name: str) -> bool:
        return bool(self.types[name].unknowns)

    def known(self, name: str) -> Bits:
        if not self.is_open(name):
            return self.everything
        return self.cache.fetch(("known", name), lambda: Table.known(self, name))

    def numbered(self, rows: Array) -> Array:
        return flags(self.piece.raw(ROW).take(rows))


class PartEvaluator:
    """Keeps one part's evaluator from task to task, with what that has worked out."""

    def __init__(self, background: Background, hidden: str | None) -> None:
        self._arguments = background, hidden
        self._evaluator: Evaluator | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return PartEvaluator, self._arguments

    def on(self, part: Part) -> Evaluator:
        if self._evaluator is None or self._evaluator.table is not part:
            self._evaluator = Evaluator(part, *self._arguments)
        return self._evaluator
