"""Comparing a long column of numbers with several bounds, in one pass over its memory."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from abslogic.formula import Atom, Comparison
from abslogic.formula.rewrite import negate
from abslogic.formula.values import OPERATORS
from abslogic.table import bits
from abslogic.table.bits import Bits
from abslogic.table.columns import FLOAT_INTEGERS, NumberColumn
from abslogic.table.table import Table

_BLOCK_BYTES = 2**19  # which stay in the processor's cache from one bound to the next


def cache_bounds(table: Table, atoms: Iterable[Atom]) -> None:
    """Work out ahead what `Table.where` will be asked. A part or a table in memory can."""
    by_column: dict[str, dict[Any, None]] = {}
    room = table.cache.budget // (4 * table.nothing.nbytes + 1)
    for atom in atoms:
        if room and isinstance(atom, Comparison) and isinstance(atom.value, int | float):
            test = negate(atom) if atom.operator in ("!=", ">", ">=") else atom
            if abs(atom.value) < FLOAT_INTEGERS and table.cache.get((test, True)) is None:
                by_column.setdefault(atom.name, {})[test] = None
                room -= 1
    work = [
        (column, list(tests))
        for name, tests in by_column.items()
        if isinstance(column := table.columns.get(name), NumberColumn)
        and column.data.dtype != object
        and column.data.nbytes > 2 * _BLOCK_BYTES
    ]
    if work:
        with ThreadPoolExecutor(bits.PROCESSORS) as pool:
            for (_, tests), sets in zip(work, pool.map(_passing, *zip(*work))):
                for test, rows in zip(tests, sets):
                    table.cache.keep((test, True), rows)


def _passing(column: NumberColumn, tests: list[Comparison]) -> list[Bits]:
    sets, step = [bits.empty(column.size) for _ in tests], _BLOCK_BYTES // column.data.itemsize
    plan = [(OPERATORS[t.operator], t.value, rows.view(np.uint8)) for t, rows in zip(tests, sets)]
    for start in range(0, column.size, step):
        block = column.data[start : start + step]
        for compare, bound, octets in plan:
            packed = np.packbits(compare(block, bound), bitorder="little")
            octets[start // 8 : start // 8 + len(packed)] = packed
    return sets if column.known is None else [rows & column.known for rows in sets]
