"""Sets of rows, packed 64 to a word. Bits past the last row are always 0."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bits: TypeAlias = NDArray[np.uint64]
Array: TypeAlias = NDArray[Any]

PROCESSORS = (
    len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)
CACHE_BYTES = 256 * 2**20
_ENTRY_BYTES = 1024  # a key, its formula and an array header
# Work goes in blocks that fit in the processor's cache. Fresh memory costs more than the work.
_BLOCK = 2**18
_BLOCK_WORDS = 2**15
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
    bits = empty(len(cells))
    octets = bits.view(np.uint8)

    def fill(starts: range) -> None:
        for start in starts:
            packed = np.packbits(test(cells[start : start + _BLOCK]), bitorder="little")
            octets[start // 8 : start // 8 + len(packed)] = packed

    starts = range(0, len(cells), _BLOCK)
    if cells.nbytes < _THREADED_BYTES:
        fill(starts)
    else:
        with ThreadPoolExecutor(PROCESSORS) as pool:
            list(pool.map(fill, [starts[first::PROCESSORS] for first in range(PROCESSORS)]))
    return bits


def unpack(bits: Bits, size: int) -> NDArray[np.bool_]:
    return np.unpackbits(bits.view(np.uint8), count=size, bitorder="little").view(np.bool_)


def of(rows: Array, size: int) -> Bits:
    chosen = np.zeros(size, np.bool_)
    chosen[rows] = True
    return pack(chosen)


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
    found, own = everything, False
    for rows in sets:
        if own:
            found &= rows
        else:
            found, own = (rows, False) if found is everything else (found & rows, True)
    return found


def overlap(sets: Iterable[Bits], start: Bits) -> tuple[Bits, Bits]:
    """The rows in at least one of the sets, and those in at least two, each beside `start`."""
    once = twice = start
    for rows in sets:
        once, twice = once | rows, twice | once & rows
    return once, twice


def some(bits: Bits) -> bool:
    return bool(np.count_nonzero(bits))


def rows(bits: Bits, most: int | None = None) -> NDArray[np.intp]:
    """The indices of the rows, or of the first `most`."""
    words = np.flatnonzero(bits)[:most]
    offsets = np.flatnonzero(unpack(bits[words], 64 * len(words)))[:most]
    found: NDArray[np.intp] = words[offsets >> 6] * 64 + (offsets & 63)
    return found


def has(bits: Bits, row: int) -> bool:
    return bool(int(bits[row >> 6]) >> (row & 63) & 1)


def at(bits: Bits, rows: Array) -> NDArray[np.bool_]:
    """Whether each of the rows is in the set."""
    return (bits.view(np.uint8)[rows >> 3] >> (rows & 7).astype(np.uint8) & 1).view(np.bool_)  # type: ignore[no-any-return]


def shift(bits: Bits, steps: int) -> Bits:
    """Row i of the result is row i + steps."""
    words, offset = divmod(steps, 64)
    later, found = bits[words:], np.zeros_like(bits)
    np.right_shift(later, np.uint64(offset), out=found[: len(later)])
    if offset and len(later) > 1:
        found[: len(later) - 1] |= later[1:] << np.uint64(64 - offset)
    return found


def join(first: Bits, size: int, second: Bits, more: int) -> Bits:
    """The `size` rows of one set followed by the `more` of another."""
    tail = np.concatenate([unpack(first[size // 64 :], size % 64), unpack(second, more)])
    return np.concatenate([first[: size // 64], pack(tail)])


def to_int(bits: Bits) -> int:
    return int.from_bytes(bits.tobytes(), "little")


def from_int(number: int, words: int) -> Bits:
    return np.frombuffer(number.to_bytes(8 * words, "little"), np.uint64)


class Cache(dict[Hashable, Bits]):
    """Bit columns under a memory budget. When it is spent, the older half goes."""

    def __init__(self) -> None:
        self._bytes = 0

    def keep(self, key: Hashable, bits: Bits) -> Bits:
        if self._bytes + bits.nbytes > CACHE_BYTES:
            for old in list(self)[: (len(self) + 1) // 2]:
                self._bytes -= self.pop(old).nbytes + _ENTRY_BYTES
        if key not in self:
            self._bytes += bits.nbytes + _ENTRY_BYTES
            self[key] = bits
        return bits
