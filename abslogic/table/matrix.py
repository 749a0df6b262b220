"""Many bit columns side by side, as `matrix[word, column]`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from abslogic.table.bits import Array, Bits


class BitMatrix:
    """A matrix in memory, with room to grow. An item's column is `compute(context, item)`."""

    def __init__(self, words: int, compute: Callable[[Any, Any], Bits], context: Any) -> None:
        self._compute, self._context = compute, context
        self.matrix = self._room = np.zeros((words, 0), np.uint64)

    @property
    def blocks(self) -> list[Array]:
        """The matrix as blocks of columns, to be an argument of `Table.map`."""
        return [self.matrix]

    def extend(self, items: Sequence[Any]) -> None:
        start = self.matrix.shape[1]
        end = start + len(items)
        if end > self._room.shape[1]:
            self._room = np.zeros((len(self._room), end + start // 4), np.uint64)
            self._room[:, :start] = self.matrix
        for first in range(0, len(items), 64):  # in strips, since it is laid out by word
            strip = [self._compute(self._context, item) for item in items[first : first + 64]]
            self._room[:, start + first : start + first + len(strip)] = np.array(strip).T
        self.matrix = self._room[:, :end]

    def column(self, index: int) -> Bits:
        return self.matrix[:, index].copy()
