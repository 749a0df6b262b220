"""The bit columns of many literals, side by side: `block[word, literal]`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from abslogic.formula.rules import Literal
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Array, Bits
from abslogic.table.matrix import BitMatrix
from abslogic.table.ordered import OrderedColumn

_BLOCK_CELLS = 2**16  # words times literals that stay in the processor's cache


def literal_matrix(evaluator: Evaluator) -> BitMatrix:
    """Start a matrix that has a column for each literal that it is extended by."""
    return evaluator.table.bit_matrix(_where, evaluator, lambda item: evaluator.where(item.formula))


def _where(evaluator: Evaluator, literals: Sequence[Literal]) -> list[Bits]:
    """Thousands of cuts are asked once each, so those that K has no say in skip the cache."""
    evaluator.background.deadline.check()
    sets: list[Bits] = []
    for name, tests in groupby(literals, itemgetter(0)):
        column = evaluator.table.columns.get(name)
        if isinstance(column, OrderedColumn) and name not in evaluator.background.names:
            asked = [test[1:] for test in tests]
            # A cut comes as `<=` and as `>`, and the second is what the first leaves.
            plain = [("<=" if operator == ">" else operator, value) for operator, value in asked]
            distinct, known = list(dict.fromkeys(plain)), evaluator.table.known(name)
            rows = dict(zip(distinct, column.compare_each(distinct)))
            sets += [rows[b] if a == b else known ^ rows[b] for a, b in zip(asked, plain)]
        else:
            sets += [evaluator.where(test.formula) for test in tests]
    return sets


def popcounts(blocks: Sequence[Array], rows: Bits, planes: Sequence[Bits]) -> Array:
    """For the rows in each plane: how many each literal is true of, and then how many they are."""
    counts = np.zeros((len(planes), sum(block.shape[1] for block in blocks) + 1), np.int64)
    for totals, plane in zip(counts, planes):
        chosen, start = rows & plane, 0
        (words,) = chosen.nonzero()
        masks = chosen[words, None]
        totals[-1] = np.add.reduce(np.bitwise_count(masks), None, np.int64)
        for block in blocks:
            _add_under(totals[start : start + block.shape[1]], block, words, masks)
            start += block.shape[1]
    return counts


def _add_under(totals: Array, block: Array, words: Array, masks: Array) -> None:
    step = min(max(_BLOCK_CELLS // max(block.shape[1], 1), 1), 1023)
    for start in range(0, len(words), step):
        cells = block[words[start : start + step]]
        cells &= masks[start : start + step]
        totals += np.add.reduce(np.bitwise_count(cells), axis=0, dtype=np.uint16)
