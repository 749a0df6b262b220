"""Counting rows by a code that is bit-sliced: one bit column, or plane, for each binary digit.

Planes are listed from the lowest digit. The table is in memory or is one part.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from abslogic.probability.bins import comparable
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.ordered import OrderedColumn
from abslogic.table.table import Table

MOST_PLANES = 62
_MOST_SPLITS = 64  # past this many codes, one pass over the rows is quicker
_DENSE_PLANES = 16  # up to this many, every code gets a counter
_COMPARED_BYTES, _COUNTED_ROWS = 2**19, 2**18  # of a block, which stays in the processor's cache
_THREADED_ROWS = 2**21


def _in_blocks[Result](
    size: int, block: int, work: Callable[[list[slice]], Result]
) -> list[Result]:
    """Deal blocks of rows out to the processors, and return the result of each."""
    blocks = [slice(start, min(start + block, size)) for start in range(0, size, block)]
    if size < _THREADED_ROWS:
        return [work(blocks)]
    with ThreadPoolExecutor(bits.PROCESSORS) as pool:
        return list(pool.map(work, [blocks[n :: bits.PROCESSORS] for n in range(bits.PROCESSORS)]))


def binned(column: OrderedColumn, edges: Sequence[Any]) -> tuple[Bits, ...]:
    """Code each cell as 1 more than the number of edges that it reaches, or as 0 if it is unknown."""
    data, size = column.data, column.size
    planes = [bits.full(size), *[bits.empty(size) for _ in range(1, (len(edges) + 1).bit_length())]]
    # Past each edge the code grows by one, which flips these digits.
    flips = [
        (comparable(edge, data), [p.view(np.uint8) for p in planes[: (n ^ n + 1).bit_length()]])
        for n, edge in enumerate(edges, start=1)
    ]
    if data.dtype.kind == "M":  # whole numbers compare several times as fast
        data = data.astype("M8[us]", copy=False).view(np.int64)
        flips = [(edge.astype(np.int64), digits) for edge, digits in flips]

    def fill(blocks: list[slice]) -> None:
        for block in blocks:
            cells, octets = data[block], slice(block.start // 8, (block.stop + 7) // 8)
            for edge, digits in flips:
                reached = np.packbits(cells >= edge, bitorder="little")
                for digit in digits:
                    digit[octets] ^= reached

    _in_blocks(size, _COMPARED_BYTES // data.itemsize, fill)
    return tuple(planes if column.known is None else (plane & column.known for plane in planes))


def codes_at(planes: Sequence[Bits], rows: Array) -> Array:
    codes = np.zeros(len(rows), np.int64)
    for plane in reversed(planes):
        codes += codes + bits.at(plane, rows)
    return codes


def with_code(planes: Sequence[Bits], code: int, rows: Bits) -> Bits:
    """Keep those of the rows that have a code."""
    for digit, plane in enumerate(planes):
        rows = rows & (plane if code >> digit & 1 else ~plane)
    return rows


def count_codes(table: Table, planes: Sequence[Bits], rows: Bits, most: int) -> tuple[Array, Array]:
    """List the codes that some rows have, and the weight of each. About `most` can occur."""
    if most <= _MOST_SPLITS:
        counts = _by_splitting(table, planes, rows)
        return np.array([*counts], np.int64), whole_numbers([*counts.values()])
    if table.weights is None and len(planes) <= _DENSE_PLANES:
        totals = _by_counters(table, planes, rows)
        return np.flatnonzero(totals), totals[totals > 0]
    chosen = bits.rows(rows)
    codes = _codes_in(planes, slice(0, table.size))[chosen]
    if len(planes) > _DENSE_PLANES:
        distinct, codes = np.unique(codes, return_inverse=True)
    else:
        distinct = np.arange(1 << len(planes))
    totals = whole_numbers(table.count_by(codes, chosen, len(distinct)))
    return distinct[totals > 0].astype(np.int64), totals[totals > 0]


def whole_numbers(counts: Sequence[int]) -> Array:
    """Put counts in an array, in which those of many parts can be added without overflow."""
    return np.array(counts, np.int64 if sum(counts) < 2**44 else object)


def _by_splitting(table: Table, planes: Sequence[Bits], rows: Bits) -> dict[int, int]:
    """Split the rows by one plane after another, from the highest."""
    digits = [digit for digit, plane in enumerate(planes) if plane is not table.nothing]
    counts, stack = {}, [(0, rows, table.count(rows), len(digits))]
    while stack:
        code, group, weight, left = stack.pop()
        if not weight:
            continue
        if not left:
            counts[code] = weight
            continue
        digit = digits[left - 1]
        ones = table.count(group, planes[digit])
        high = low = group
        if left > 1 and 0 < ones < weight:
            high = group & planes[digit]
            low = group ^ high
        stack += (code | 1 << digit, high, ones, left - 1), (code, low, weight - ones, left - 1)
    return counts


def _by_counters(table: Table, planes: Sequence[Bits], rows: Bits) -> Array:
    size = 1 << len(planes)
    if rows is not table.everything:  # the other rows get codes past those that count
        planes = [*planes, ~rows]

    def count(blocks: list[slice]) -> Array:
        totals = np.zeros(size, np.int64)
        for block in blocks:
            totals += np.bincount(_codes_in(planes, block), minlength=size)[:size]
        return totals

    return np.sum(_in_blocks(table.size, _COUNTED_ROWS, count), axis=0)


def _codes_in(planes: Sequence[Bits], block: slice) -> Array:
    """Work out the codes of a block that starts at a whole word, a byte of them at a time."""
    words, size = slice(block.start // 64, (block.stop + 63) // 64), block.stop - block.start
    codes = np.zeros(size, np.min_scalar_type((1 << len(planes)) - 1))
    for lowest in reversed(range(0, len(planes), 8)):
        octet = np.zeros(size, np.uint8)
        for plane in reversed(planes[lowest : lowest + 8]):
            octet += octet
            octet += bits.unpack(plane[words], size).view(np.uint8)
        codes = octet if len(planes) <= 8 else codes << 8 | octet
    return codes
