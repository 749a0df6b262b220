"""Which row follows which."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.cache import Cache


@dataclass(frozen=True, eq=False)
class Timeline:
    """Rows are in order. `linked` are those whose successor is the next row.

    `wraps` holds, for each cyclic sequence, its last row and its first. `uneven` says how the
    steps differ, if they do.
    """

    size: int
    linked: Bits
    wraps: Array
    uneven: str = ""
    cache: Cache[Array] = field(default_factory=Cache)

    @property
    def nbytes(self) -> int:
        return self.linked.nbytes + self.wraps.nbytes

    def _successors(self) -> Array:
        """Find each row's successor, or -1 for none, which the extra last entry leads to again."""
        after = np.where(bits.unpack(self.linked, self.size), np.arange(1, self.size + 1), -1)
        after[self.wraps[:, 0]] = self.wraps[:, 1]
        return np.append(after, -1)

    def ahead(self, rows: Array, steps: int) -> Array:
        """The row so many steps after each of these, which must all have one."""
        return self._walk(rows, steps) if len(self.wraps) else rows + steps

    def _walk(self, rows: Array, steps: int) -> Array:
        leap = self.cache.fetch("successors", self._successors)
        while steps * len(rows) > 4 * self.size:  # doubling the leap costs a pass over all rows
            rows, steps, leap = leap[rows] if steps % 2 else rows, steps // 2, leap[leap]
        for _ in range(steps):
            rows = leap[rows]
        return rows

    def shifted(self, rows: Bits, steps: int) -> Bits:
        """Find the rows that lead into the set in so many steps. Only `starts` are meaningful."""
        if not len(self.wraps):
            return bits.shift(rows, steps)
        later = self._walk(np.arange(self.size), steps)
        return bits.pack(bits.unpack(rows, self.size)[later])

    def starts(self, length: int) -> Bits:
        """The rows from which a sequence goes on for this many rows."""
        if len(self.wraps):
            return bits.pack(self._walk(np.arange(self.size), length - 1) >= 0)
        starts, steps = self.linked if length > 1 else bits.full(self.size), 1
        while steps < length - 1:
            leap = min(steps, length - 1 - steps)
            starts, steps = starts & bits.shift(starts, leap), steps + leap
        return starts

    def take(self, rows: Array) -> Timeline:
        """Keep some of the rows, given in order. A dropped row cuts its sequence in two."""
        position = np.full(self.size + 1, -1)
        position[rows] = np.arange(len(rows))
        linked = bits.at(self.linked, rows) & (position[rows + 1] >= 0)
        wraps = position[self.wraps]
        return Timeline(len(rows), bits.pack(linked), wraps[(wraps >= 0).all(axis=1)], self.uneven)
