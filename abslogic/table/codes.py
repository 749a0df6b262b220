"""Cells as small whole numbers."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from abslogic.table.bits import Array

_LOOKUP_BLOCK = 2**15


def look_up(table: Array, codes: Array) -> Array:
    """`table[codes]`, in blocks, since numpy first widens all the codes to 8 bytes."""
    found = np.empty(len(codes), table.dtype)
    for start in range(0, len(codes), _LOOKUP_BLOCK):
        block = slice(start, start + _LOOKUP_BLOCK)
        table.take(codes[block], out=found[block], mode="clip")
    return found


def kinds_of(columns: Iterable[tuple[Array, int]]) -> tuple[Array, Array]:
    """Sorts rows by their codes, each below a bound: the first row of each kind, and each row's kind."""
    keys, spread = np.zeros(1, np.int64), 1
    for codes, bound in columns:
        if spread * bound >= 2**62:
            distinct, keys = np.unique(keys, return_inverse=True)
            if (spread := len(distinct)) == len(keys):
                break
        keys, spread = keys * bound + codes.astype(np.int64), spread * bound
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return first, kinds
