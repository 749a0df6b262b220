"""The `BitMatrix` of a table in parts, which is too large for memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from abslogic.partitioned.partitioning import Partitioning, PerPart, Work, deferred
from abslogic.table.matrix import BitMatrix
from abslogic.table.spill import Spill

_WIDEST = 256  # columns in a block


class SpilledMatrix:
    """Blocks of columns that each part keeps on disk. Small ones are merged, so that they stay few."""

    def __init__(
        self, parts: Partitioning, compute: Work, context: Callable[[], Any], recall: Work
    ) -> None:
        self._parts, self._compute, self._context, self._recall = parts, compute, context, recall
        self._items: list[Any] = []
        self._widths: list[int] = []
        self.blocks: list[PerPart] = []

    def extend(self, items: Sequence[Any]) -> None:
        for first in range(0, len(items), _WIDEST):
            new = items[first : first + _WIDEST]
            self._items += new
            width = len(new)
            while self._widths and self._widths[-1] <= min(width, _WIDEST - width):
                width += self._widths.pop()
                self.blocks.pop()
            self._widths.append(width)
            block = self._parts.store(_Block, self._compute, self._items[-width:])
            self.blocks.append(deferred(_Block.read, block, self._context()))

    def column(self, index: int) -> Any:
        return self._recall(self._items[index])


class _Block:
    """One part's bits for some columns, computed and written when they are first read."""

    def __init__(self, compute: Work, items: Sequence[Any]) -> None:
        self._compute, self._items, self._spill = compute, items, Spill()

    def read(self, context: Any) -> Any:
        def words() -> Any:
            matrix = BitMatrix(len(context.nothing), self._compute, context)
            matrix.extend(self._items)
            return pa.array(matrix.matrix.ravel())

        return self._spill.fetch("", words).to_numpy().reshape(-1, len(self._items))
