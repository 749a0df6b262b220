"""A shard's cells before they are typed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from abslogic.table import bits
from abslogic.table.bits import Bits

ROW = "\0row"  # a column that every table has: each row's number as it was loaded


class Piece(Protocol):
    @property
    def size(self) -> int: ...

    def raw(self, name: str) -> Any:
        """A column, as an Arrow array."""


class Numbered:
    """Rows as they stand in the files, after `start` others."""

    def __init__(self, piece: Piece, start: int) -> None:
        self._piece, self._start, self.size = piece, start, piece.size

    def raw(self, name: str) -> Any:
        if name == ROW:
            return pa.array(np.arange(self._start + 1, self._start + self.size + 1))
        return self._piece.raw(name)


class Picked:
    def __init__(self, piece: Piece, rows: Bits) -> None:
        self._piece, self._rows, self.size = piece, rows, bits.count(rows)

    def raw(self, name: str) -> Any:
        return self._piece.raw(name).filter(pa.array(bits.unpack(self._rows, self._piece.size)))


def chained(arrays: Sequence[Any], kind: Any = None) -> Any:
    """Arrow arrays of one type, plain or in chunks, as one."""
    chunks = [chunk for array in arrays for chunk in getattr(array, "chunks", [array])]
    return pa.chunked_array(chunks, kind or arrays[0].type)
