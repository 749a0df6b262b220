"""Rows of a text table that are no data: bare separators, repeats of the header, and a total."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.clock import Clock
from abslogic.data.bits import Array
from abslogic.data.interruptible import NO_LIMIT, checked
from abslogic.data.numerals import flags
from abslogic.data.raw import Raw
from abslogic.errors import counted


def without_furniture(raw: Raw, clock: Clock = NO_LIMIT, *, at_end: bool = True) -> Raw:
    """`at_end` says that the rows reach the end of their file, where a total can stand."""
    if not raw.is_grid or not raw.arrays:
        return raw
    arrays, notes = raw.arrays, list(raw.notes)
    first = pc.utf8_trim_whitespace(arrays[0])
    kept = np.ones(len(first), bool)
    kept[_rows_of(first, arrays[1:], [""] * len(arrays), clock)] = False
    headers = _rows_of(first, arrays[1:], [name.strip() for name in raw.names], clock)
    if len(headers) and len(arrays) > 1:
        kept[headers] = False
        notes.append(f"skipped {counted(len(headers), 'repeat')} of the header")
    last = len(kept) - 1 - int(np.argmax(kept[::-1])) if len(kept) else -1
    if at_end and last > 0 and _is_total(arrays, last):
        kept[last] = False
        notes.append("skipped the last row, which is a total")
    if not kept.all():
        chosen = pa.array(kept)
        arrays = [array.filter(chosen) for array in checked(arrays, clock)]
    return raw._replace(arrays=arrays, notes=notes)


def _rows_of(first: Any, rest: Sequence[Any], cells: Sequence[str], clock: Clock) -> Array:
    rows = np.flatnonzero(flags(pc.equal(first, cells[0])))
    for array, cell in checked(zip(rest, cells[1:]), clock):
        if not len(rows):
            break
        rows = rows[_have(array.take(rows), cell)]
    return rows


def _have(array: Any, cell: str) -> Array:
    return flags(pc.equal(pc.utf8_trim_whitespace(array), cell))


def _is_total(arrays: Sequence[Any], row: int) -> bool:
    """A row that says Total, and otherwise has only numbers and gaps."""
    cells = [array[row].as_py().strip() for array in arrays]
    words = [(cell, array) for cell, array in zip(cells, arrays) if re.search(r"[^\W\d]", cell)]
    if len(words) != 1 or sum(map(bool, cells)) < 2:
        return False
    ((word, array),) = words
    return bool(re.fullmatch(r"(?i)(grand )?totals?:?", word)) and _have(array, word).sum() == 1
