"""Find the rows that are no data: blank ones, repeats of the header, a total, a footnote."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.deadline import Deadline
from abslogic.formula.values import quote
from abslogic.io.numerals import are_numbers, flags, read_numbers, unchunked
from abslogic.table.bits import Array
from abslogic.table.interruptible import checked

REPEATS = "skipped {} of the header", "repeat"
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum)( \(.*\))?:?")
_PROSE = re.compile(r"[#*(©†]|\W{3,}$|.*\w: |(\S+ +){3}\S")
_MOST_ROUNDING = 0.02  # as a share of the sum


def without_junk_rows(
    arrays: list[Any], header: Sequence[Sequence[str]], deadline: Deadline
) -> tuple[list[Any], int]:
    """Drop blank rows and repeats of the header from columns of text, and count the repeats."""
    first, repeats = pc.utf8_trim_whitespace(arrays[0]), 0
    kept = np.ones(len(first), bool)
    kept[_rows_of(first, arrays[1:], [""] * len(arrays), deadline)] = False
    for cells in header if len(arrays) > 1 else []:
        rows = _rows_of(first, arrays[1:], [cell.strip() for cell in cells], deadline)
        kept[rows], repeats = False, max(repeats, len(rows))
    if not kept.all():
        chosen = pa.array(kept)
        arrays = [array.filter(chosen) for array in checked(arrays, deadline)]
    return arrays, repeats


def _rows_of(first: Any, rest: Sequence[Any], cells: Sequence[str], deadline: Deadline) -> Array:
    """Find the rows that equal `cells`. The `first` column is already trimmed."""
    rows = np.flatnonzero(flags(pc.equal(first, cells[0])))
    for array, cell in checked(zip(rest, cells[1:]), deadline):
        if not len(rows):
            break
        rows = rows[flags(pc.equal(pc.utf8_trim_whitespace(array.take(rows)), cell))]
    return rows


def is_footnote(cells: Sequence[str]) -> bool:
    """Whether a row reads as a remark, such as `Source: census`."""
    return len(cells) > 1 and not "".join(cells[1:]).strip() and bool(_PROSE.match(cells[0]))


class Ending(NamedTuple):
    """Whether a file's last row is a total, which is dropped, and what to report of that row."""

    is_total: bool = False
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


def judge_ending(
    source: str, last: Sequence[str], above: Iterable[Sequence[Any]], footer: int | None
) -> Ending:
    """Decide whether the last row is a total, or warn if it could be one or a footnote.

    `above` gives the other rows, in parts, as columns of text. It is read only if the row says
    Total, to compare the sums.
    """
    cells = [cell.strip() for cell in last]
    label = next((index for index, cell in enumerate(cells) if _TOTAL.fullmatch(cell)), None)
    if footer == 0:
        return Ending()
    if label is not None and len(cells) > 1:
        sums: Counter[tuple[int, str]] = Counter()
        totals = {
            (index, mark): float(numbers[0])
            for index, cell in enumerate(cells)
            for mark in ".,"
            if len(numbers := _numbers(pa.array([cell]), mark))
        }
        rows, is_value = 0, False
        for arrays in above:
            rows += len(arrays[0])
            is_value |= cells[label] in pc.utf8_trim_whitespace(arrays[label]).unique().to_pylist()
            sums.update({(i, mark): _numbers(arrays[i], mark).sum() for i, mark in totals})
        right = {
            index
            for (index, mark), total in totals.items()
            if abs(total - float(sums[index, mark])) <= _rounding(cells[index], mark, total, rows)
        }
        if is_value or not rows:
            return Ending()
        if right and right == {index for index, _ in totals}:
            return Ending(is_total=True, notes=["skipped the last row, which is a total"])
        fault = f"says {quote(cells[label])}, but does not hold the sums of the others"
    elif is_footnote(cells):
        fault = f"could be a footnote: {quote(cells[0][:60])}"
    else:
        return Ending()
    hint = f"add to the load: footer {(footer or 0) + 1} to drop it"
    hint += "" if footer else ", or footer 0 to keep it"
    return Ending(warnings=(f"the last row of {source} {fault}; it was kept as data; {hint}",))


def _numbers(array: Any, mark: str) -> Array:
    """Read those cells that are numbers with this decimal mark."""
    texts = unchunked(pc.utf8_trim_whitespace(array).cast(pa.large_string()))
    numbers = read_numbers(texts.filter(pa.array(are_numbers(texts, mark))), mark)
    return np.zeros(0) if numbers is None else numbers.astype(float)


def _rounding(cell: str, mark: str, total: float, rows: int) -> float:
    """Bound how far a sum may be from its total, if each row was rounded as the total was."""
    half = 0.5 * 10.0 ** -len(re.sub(r"\D", "", cell.partition(mark)[2]))
    return max(half, min(half * (rows + 1), _MOST_ROUNDING * abs(total)), 1e-9 * abs(total))
