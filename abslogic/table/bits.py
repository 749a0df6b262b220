"""Sets of rows, packed 64 to a word. Bits past the last row are always 0.

`~` sets those bits, so its result must be intersected with a set before it is counted or read.
`count`, `some`, `rows`, `nth` and `at` also take the sets of rows of a table in parts.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Bits = NDArray[np.uint64]
type Array = NDArray[Any]

PROCESSORS = (
    len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)
# Work goes in blocks that fit in the processor's cache. Fresh memory costs more than the work.
BLOCK = 2**18
_BLOCK_WORDS = 2**15
_FIRST_WORDS = 2**11
_THREADED_BYTES = 2**24


def empty(size: int) -> Bits:
    return np.zeros((size + 63) // 64, np.uint64)


def full(size: int) -> Bits:
    bits = ~empty(size)
    if size % 64:
        bits[-1] = (1 << size % 64) - 1
    return bits


def pack(cells: Array, test: Callable[[Array], Array] = np.asarray) -> Bits:
    """The rows whose cells pass the test (by default, are true)."""
    return by_blocks(len(cells), lambda block: test(cells[block]), cells.nbytes)


def by_blocks(size: int, test: Callable[[slice], Array], work: int, block: int = BLOCK) -> Bits:
    """The rows that pass a test, which takes a slice of them. `work` is the bytes that it reads."""
    return each_by_blocks(size, [test], work, block)[0]


def each_by_blocks(
    size: int, tests: Sequence[Callable[[slice], Array]], work: int, block: int = BLOCK
) -> list[Bits]:
    """Do as `by_blocks` for several tests, which then share each block while it is in the cache."""
    # One large array gets huge pages, where several small ones would each be faulted in.
    sets = list(np.zeros((len(tests), (size + 63) // 64), np.uint64))
    outputs = [(test, bits.view(np.uint8)) for test, bits in zip(tests, sets)]

    def fill(rows: slice) -> None:
        for test, octets in outputs:
            packed = np.packbits(test(rows), bitorder="little")
            octets[rows.start // 8 : rows.start // 8 + len(packed)] = packed

    in_blocks(fill, size, block, work)
    return sets


def in_blocks(act: Callable[[slice], None], size: int, block: int, work: int) -> None:
    """Act on each slice of some rows, on all processors if that reads enough bytes of `work`."""

    def run(starts: range) -> None:
        for start in starts:
            act(slice(start, min(start + block, size)))

    starts = range(0, size, block)
    if work < _THREADED_BYTES:
        run(starts)
    else:
        share = -(-len(starts) // PROCESSORS)  # each thread faults in memory of its own
        with ThreadPoolExecutor(PROCESSORS) as pool:
            list(pool.map(run, [starts[n : n + share] for n in range(0, len(starts), share)]))


def unpack(bits: Bits, size: int) -> NDArray[np.bool_]:
    return np.unpackbits(bits.view(np.uint8), count=size, bitorder="little").view(np.bool_)


def of(rows: Array, size: int) -> Bits:
    chosen = np.zeros(size, np.bool_)
    chosen[rows] = True
    return pack(chosen)


@singledispatch
def count(bits: Bits, within: Bits | None = None) -> int:
    """How many rows are in the set, or in both sets."""
    total = 0
    for start in range(0, len(bits), _BLOCK_WORDS):
        block = bits[start : start + _BLOCK_WORDS]
        if within is not None:
            block = block & within[start : start + _BLOCK_WORDS]
        total += int(np.add.reduce(np.bitwise_count(block), dtype=np.uint32))
    return total


def meet(sets: Iterable[Bits], everything: Bits) -> Bits:
    """The intersection, with one new array at most."""
    common, is_copy = everything, False
    for rows in sets:
        if is_copy:
            common &= rows
        elif common is everything:
            common = rows
        else:
            common, is_copy = common & rows, True
    return common


def overlap(sets: Iterable[Bits], start: Bits) -> tuple[Bits, Bits]:
    """The rows in at least one of the sets, and those in at least two, each beside `start`."""
    once = twice = start
    for rows in sets:
        once, twice = once | rows, twice | once & rows
    return once, twice


@singledispatch
def some(bits: Bits) -> bool:
    # In a long column, the first words mostly settle it.
    is_long = len(bits) > _FIRST_WORDS
    return bool((is_long and np.count_nonzero(bits[:_FIRST_WORDS])) or np.count_nonzero(bits))


@singledispatch
def rows(bits: Bits, most: int | None = None) -> NDArray[np.intp]:
    """The indices of the rows, or of the first `most`."""
    words = np.flatnonzero(bits if most is None else bits[:_FIRST_WORDS])[:most]
    if most is not None and len(words) < most:
        words = np.flatnonzero(bits)[:most]
    offsets = np.flatnonzero(unpack(bits[words], 64 * len(words)))[:most]
    indices: NDArray[np.intp] = words[offsets >> 6] * 64 + (offsets & 63)
    return indices


@singledispatch
def nth(bits: Bits, ranks: Array) -> Array:
    """The rows that have these ranks in the set, counting from 0."""
    return rows(bits)[ranks]


@singledispatch
def at(bits: Bits, rows: Array) -> NDArray[np.bool_]:
    """Whether each of the rows is in the set."""
    return (bits.view(np.uint8)[rows >> 3] >> (rows & 7).astype(np.uint8) & 1).view(np.bool_)  # type: ignore[no-any-return]


def shift(bits: Bits, steps: int) -> Bits:
    """Row i of the result is row i + steps."""
    words, offset = divmod(steps, 64)
    later, shifted = bits[words:], np.zeros_like(bits)
    np.right_shift(later, np.uint64(offset), out=shifted[: len(later)])
    if offset and len(later) > 1:
        shifted[: len(later) - 1] |= later[1:] << np.uint64(64 - offset)
    return shifted


def join(sets: Sequence[Bits], sizes: Sequence[int]) -> Bits:
    """The rows of each set, one set after another."""
    words, rest = [], np.zeros(0, np.bool_)
    for bits, size in zip(sets, sizes):
        if len(rest):
            bits, size = pack(np.concatenate([rest, unpack(bits, size)])), len(rest) + size
        words.append(bits[: size // 64])
        rest = unpack(bits[size // 64 :], size % 64)
    return np.concatenate([*words, pack(rest)])


def to_int(bits: Bits) -> int:
    return int.from_bytes(bits.tobytes(), "little")


def from_int(number: int, words: int) -> Bits:
    return np.frombuffer(number.to_bytes(8 * words, "little"), np.uint64)
