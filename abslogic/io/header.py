"""Find the rows that name the columns of a CSV file or a sheet.

The heuristics compare a row with the cells below it. Where a row of data could be lost, they raise
an error that names the option to add.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from abslogic.errors import DataError, Place, counted, listing
from abslogic.io.options import Options
from abslogic.table.notation import MISSING

SAMPLE_ROWS = 200
_KINDS = re.compile(
    r"(?P<date>\d{1,4}([-/.]\d\d?[-/.]\d{2,4}|:\d\d)([T :].*)?)"
    r"|(?P<number>[-+−$€£¥ ]*[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[%$€£¥]?)"
    r"|(?P<word>(?s:.*))"
)
_YEAR = re.compile(r"(19|20)\d\d")


class Record(NamedTuple):
    """A row that is not blank. It stands on the lines from `line` to `last`, counted from 1."""

    line: int
    last: int
    cells: list[str]


class Header(NamedTuple):
    """The rows of the header, the titles that they give, and notes for the report."""

    rows: Sequence[Record]
    names: list[str]
    notes: Sequence[str] = ()

    @property
    def last(self) -> int:
        """The line after which the data begin."""
        return self.rows[-1].last if self.rows else 0


def find_header(
    source: str, records: Sequence[Record], options: Options, merged: Collection[int] = ()
) -> Header:
    """Find the header among the first records. The `merged` lines have merged cells."""
    if not records:
        raise DataError(f"{source} is empty")
    if options.header is None:
        rows = _guess(source, records, options, merged)
    else:
        rows = [record for record in records if record.line in options.header]
        for line in sorted(set(options.header) - {row.line for row in rows}):
            raise DataError(f"{source} has no header on line {line}", hint="lines count from 1")
    above = records.index(rows[0]) if rows else 0
    notes = [f"skipped {counted(above, 'line')} above the header"] if above else []
    if len(rows) > 1:
        notes.append(f"joined {counted(len(rows), 'line')} into the header")
    width = max(len(record.cells) for record in records[above:])
    names = _joined(rows) if rows else [""] * width
    if options.names:
        usual = Counter(len(record.cells) for record in records[above:]).most_common(1)[0][0]
        given = len(options.names)
        if given > width or any("".join(row.cells[given:]).strip() for row in records[above:]):
            raise DataError(f"{counted(given, 'name')} cannot name the {width} columns of {source}")
        names = [*options.names, *[""] * (usual - given)]
    return Header(rows, names, notes)


def _joined(rows: Sequence[Record]) -> list[str]:
    """Join header rows into titles. An upper title also heads the blank cells to its right."""
    if len(rows) == 1:
        return rows[0].cells
    titles: list[str] = []
    previous: list[str] = []
    for column in zip_longest(*[row.cells for row in rows], fillvalue=""):
        cells = [cell.strip() for cell in column]
        first = next((level for level, cell in enumerate(cells) if cell), 0)
        previous = previous[:first] + cells[first:] if previous else cells
        titles.append(" ".join(dict.fromkeys(filter(None, previous))))
    return titles


def _guess(
    source: str, records: Sequence[Record], options: Options, merged: Collection[int]
) -> Sequence[Record]:
    """Choose the rows of the header when no option gives them, or raise if that is unsafe."""

    def ask(row: Record, message: str, hint: str) -> DataError:
        shown = ", ".join(row.cells)
        place = Place(source, row.line, 1, len(shown), shown)
        return DataError(message, hint=f"add to the load: {hint}", place=place)

    def at(position: int) -> _Row:
        return _Row(records[position : position + SAMPLE_ROWS], options.missing)

    first = _first_full(records)
    row = at(first)
    if first and row.is_like_data and at(first - 1).has_labels and len(at(first - 1).filled) > 1:
        first -= 1  # a header that leaves most columns unnamed
        row = at(first)
    record, upper = records[first], records[max(first - 1, 0)]
    if options.names and not first and row.is_like_data:
        return []
    is_named = not options.names or row.has_labels or row.cells == list(options.names)
    is_apart = not first or upper.last + 1 < record.line or upper.cells[0].startswith("#")
    is_below_title = is_apart or upper.line in merged or row.stands_out
    if row.is_like_data or not is_named or not is_below_title:
        hint = f"header {record.line} if it is, "
        if first:
            hint += f"header {upper.line} if that line is, or header none"
            hint += '; for a file of one column, a separator that it lacks, such as separator "|"'
        else:
            hint += "or header none (and names A, B, ...) if there is none"
        raise ask(record, "this line could be the header, or a row of data", hint)

    last = first
    if not is_apart and row.needs_groups_of(upper.cells):
        first -= 1
    while last + 1 < len(records) and at(last + 1).continues(records[first : last + 1]):
        last += 1
    rows = records[first : last + 1]
    if len(rows) > 1 and rows[0].line not in merged:
        lines = listing(each.line for each in rows)
        hint = f"header {lines} to join these lines, or header N if line N alone is the header"
        raise ask(rows[1], "this line could be a second row of the header", hint)
    return rows


def _first_full(records: Sequence[Record]) -> int:
    """Find the first record that fills most of the columns. A title fills a cell or two."""
    filled = [[bool(cell.strip()) for cell in record.cells] for record in records]
    width = Counter(map(len, reversed(filled))).most_common(1)[0][0]
    used = sum(map(any, zip(*[row for row in filled if len(row) == width])))
    for position, row in enumerate(filled):
        unnamed_index = not row[0] and sum(row) == used - 1
        if len(row) != width and records[position].cells[0].startswith("#"):
            continue
        if sum(row) >= used or sum(row) > max(1, used / 2) or unnamed_index:
            return position
    return 0


def _kind(cell: str) -> str | None:
    """Classify a cell roughly, as "date", "number" or "word"."""
    return _KINDS.fullmatch(cell).lastgroup  # type: ignore[union-attr]


class _Row:
    """A candidate for the header: the first of some records, compared with those below it."""

    def __init__(self, records: Sequence[Record], missing: Sequence[str] | None) -> None:
        self._record, *self._below = records
        self._unknown = {"", "-", *map(str.lower, MISSING if missing is None else missing)}
        self.cells = [cell.strip() for cell in self._record.cells]
        self.filled = {i: cell for i, cell in enumerate(self.cells) if self._is_known(cell)}

    def _is_known(self, cell: str) -> bool:
        return cell.lower() not in self._unknown

    def _column(self, index: int) -> list[str]:
        """List the known cells below, but for those in repeats of this row."""
        rows = (row.cells for row in self._below if row.cells != self._record.cells)
        cells = (row[index].strip() for row in rows if index < len(row))
        return list(filter(self._is_known, cells))

    def _is_label(self, index: int) -> bool:
        """Whether the cell is of another kind than its column, as a word above numbers is."""
        cell, column = self.filled[index], set(self._column(index))
        kinds = list(map(_kind, column))
        return cell not in column and 4 * kinds.count(_kind(cell)) < len(kinds)

    @cached_property
    def has_labels(self) -> bool:
        """Whether some cell is of another kind than its column."""
        return any(map(self._is_label, self.filled))

    @cached_property
    def _novel_cells(self) -> int:
        """How many cells stand above a column of a few repeated values, and are none of them."""
        pairs = ((cell, self._column(index)) for index, cell in self.filled.items())
        return sum(cell not in rest and 0 < 2 * len(set(rest)) <= len(rest) for cell, rest in pairs)

    @property
    def stands_out(self) -> bool:
        """Whether anything shows that it is a header."""
        return self.has_labels or self._novel_cells > 0 or any(map(_YEAR.fullmatch, self.cells))

    @cached_property
    def _has_figures(self) -> bool:
        """Whether it has numbers or dates, other than titles such as years or 0, 1, 2."""
        figures = {index: cell for index, cell in self.filled.items() if _kind(cell) != "word"}
        if all(map(_YEAR.fullmatch, figures.values())):
            like = _YEAR if len(figures) > 1 else re.compile(r"\d{3,4}")
            columns = map(self._column, figures)
            return any(2 * len([*filter(like.fullmatch, rest)]) > len(rest) for rest in columns)
        cells, has_words = list(figures.values()), len(figures) < len(self.filled)
        starts = [0] if not has_words else [0, 1] if len(cells) > 2 else []
        if any(cells == [str(start + step) for step in range(len(cells))] for start in starts):
            return any(row.cells == self._record.cells for row in self._below)
        return True

    @cached_property
    def is_like_data(self) -> bool:
        """Whether it has figures, or words that recur below, and no label."""
        if self._has_figures:
            return not self.has_labels
        words = [(cell, set(self._column(i))) for i, cell in self.filled.items()]
        varied = [(cell, rest) for cell, rest in words if len(rest) > 1 and _kind(cell) == "word"]
        again = [cell for cell, column in varied if cell in column]
        # One letter proves little: a column called y may well hold y and n.
        recurs = any(len(cell) > 1 for cell in again) or 2 * len(again) > len(varied)
        return recurs and len(again) >= self._novel_cells and not self.has_labels

    def needs_groups_of(self, upper: Sequence[str]) -> bool:
        """Whether the row above tells apart, or supplies, titles that this one repeats or lacks."""
        groups = {index for index, cell in enumerate(upper) if cell.strip()}
        titles = [cell for cell in self.cells if cell]
        lacks = any(index in groups for index, cell in enumerate(self.cells) if not cell)
        is_wide = len(upper) == len(self.cells) and len(groups) > 1
        return is_wide and (lacks or len(set(titles)) < len(titles))

    def continues(self, header: Sequence[Record]) -> bool:
        """Whether it could be a further row of that header."""
        if self._has_figures or self._record.cells == header[-1].cells:
            return False
        titles = [bool(title.strip()) for title in _joined(header)]
        unnamed = [i for i in self.filled if i < len(titles) and not titles[i]]
        labels = len(list(filter(self._is_label, self.filled)))
        blanks = (index for index, cell in enumerate(self.cells) if not cell)
        has_gap = any(0 < len(self._column(index)) == len(self._below) for index in blanks)
        is_apart = header[-1].last + 1 < self._record.line
        # Any two signs will do. An unnamed first column is none, since pandas writes its index so.
        return labels + has_gap + any(unnamed) + (is_apart and labels > 0) > 1
