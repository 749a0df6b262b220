"""The bit columns of many literals, side by side: `block[word, literal]`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from abslogic.formula.rules import Literal
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import OrderedColumn

_BLOCK_CELLS = 2**16  # words times literals that stay in the processor's cache
_WIDEST = 256  # literals in a block of a shard


class Matrix:
    """One block, in memory, with room to grow."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.matrix = self._room = np.zeros((len(evaluator.table.everything), 0), np.uint64)

    @property
    def blocks(self) -> list[Array]:
        return [self.matrix]

    def extend(self, literals: Sequence[Literal]) -> None:
        start = self.matrix.shape[1]
        end = start + len(literals)
        if end > self._room.shape[1]:
            self._room = np.zeros((len(self._room), end + start // 4), np.uint64)
            self._room[:, :start] = self.matrix
        for first in range(0, len(literals), 64):  # in strips, since it is laid out by word
            strip = [_where(self._evaluator, literal) for literal in literals[first : first + 64]]
            self._room[:, start + first : start + first + len(strip)] = np.array(strip).T
            self._evaluator.background.deadline.check()
        self.matrix = self._room[:, :end]

    def column(self, index: int) -> Bits:
        return self.matrix[:, index].copy()


class ShardedMatrix:
    """Blocks that each shard keeps on disk. Small ones are merged, so that they stay few."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._literals: list[Literal] = []
        self._widths: list[int] = []
        self.blocks: list[Array] = []

    def extend(self, literals: Sequence[Literal]) -> None:
        table: Any = self._evaluator.table
        for first in range(0, len(literals), _WIDEST):
            own = literals[first : first + _WIDEST]
            self._literals += own
            width = len(own)
            while self._widths and self._widths[-1] <= min(width, _WIDEST - width):
                width += self._widths.pop()
                self.blocks.pop()
            self._widths.append(width)
            self.blocks.append(table.spilled(_block, self._evaluator, self._literals[-width:]))

    def column(self, index: int) -> Bits:
        return self._evaluator.where(self._literals[index].formula)


def _block(evaluator: Evaluator, literals: Sequence[Literal]) -> Array:
    matrix = Matrix(evaluator)
    matrix.extend(literals)
    return matrix.matrix


def _where(evaluator: Evaluator, literal: Literal) -> Bits:
    """Thousands of cuts are asked once each, so those that K has no say in skip the cache."""
    column = evaluator.table.columns.get(literal.column)
    if isinstance(column, OrderedColumn) and literal.column not in evaluator.background.names:
        return column.compare(literal.operator, literal.value)
    return evaluator.where(literal.formula)


def popcounts(blocks: Sequence[Array], rows: Bits, planes: Sequence[Bits]) -> Array:
    """For the rows in each plane: how many each literal is true of, and then how many they are."""
    found = []
    for plane in planes:
        own = rows & plane
        found.append(np.concatenate([*[_under(block, own) for block in blocks], [bits.count(own)]]))
    return np.array(found)


def _under(block: Array, rows: Bits) -> Array:
    total = np.zeros(block.shape[1], np.int64)
    (words,) = np.nonzero(rows)
    step = min(max(_BLOCK_CELLS // max(block.shape[1], 1), 1), 1023)
    for start in range(0, len(words), step):
        chosen = words[start : start + step]
        cells = block[chosen]
        cells &= rows[chosen, None]
        total += np.add.reduce(np.bitwise_count(cells), axis=0, dtype=np.uint16)
    return total
