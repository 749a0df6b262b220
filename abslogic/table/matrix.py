"""Many bit columns side by side, as `matrix[word, column]`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from abslogic.table.bits import Array, Bits

_RECENT_BYTES = 2**25


class BitMatrix:
    """A matrix in memory, with room to grow. Some items' columns are `compute(context, items)`."""

    def __init__(
        self, words: int, compute: Callable[[Any, Any], Sequence[Bits]], context: Any
    ) -> None:
        self._compute, self._context = compute, context
        self._recent: dict[int, Bits] = {}  # since a column is slow to gather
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
            strip = self._compute(self._context, items[first : first + 64])
            self._room[:, start + first : start + first + len(strip)] = np.array(strip).T
        self.matrix = self._room[:, :end]

    def column(self, index: int) -> Bits:
        if index not in self._recent:
            if len(self._recent) * 8 * len(self.matrix) > _RECENT_BYTES:
                self._recent.clear()
            self._recent[index] = self.matrix[:, index].copy()
        return self._recent[index]
