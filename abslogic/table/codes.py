"""Cells as small whole numbers."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from abslogic.table.bits import Array, in_blocks

_LOOKUP_BLOCK = 2**17
_FEW_CODES = 16


def look_up(table: Array, codes: Array) -> Array:
    """`table[codes]`, in blocks, since numpy first widens all the codes to 8 bytes."""
    cells = np.empty(len(codes), table.dtype)

    def fill(block: slice) -> None:
        table.take(codes[block], out=cells[block], mode="clip")

    in_blocks(fill, len(codes), _LOOKUP_BLOCK, 8 * len(codes))
    return cells


def occurrences(codes: Array, size: int) -> Array:
    """Count the codes below `size`. A few are quicker to compare with than `bincount` is."""
    counts, step = np.zeros(size, np.int64), max(_LOOKUP_BLOCK, 8 * size)
    for start in range(0, len(codes), step):
        block = codes[start : start + step]
        if size <= _FEW_CODES:
            block = block.astype(np.uint8)
            counts += [np.count_nonzero(block == code) for code in range(size)]
        else:
            counts += np.bincount(block, minlength=size)
    return counts


def kinds_of(columns: Iterable[tuple[Array, int]]) -> tuple[Array, Array]:
    """Group rows that agree in all columns, each given as codes and a bound on those.

    Return the first row of each group, and each row's group.
    """
    keys, key_count = np.zeros(1, np.int64), 1
    for codes, bound in columns:
        if key_count * bound >= 2**62:
            distinct, keys = np.unique(keys, return_inverse=True)
            if (key_count := len(distinct)) == len(keys):
                break
        keys, key_count = keys * bound + codes.astype(np.int64), key_count * bound
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return first, kinds
