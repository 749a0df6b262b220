"""Excel and OpenDocument sheets. A cell that has a type keeps it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import pyarrow as pa
lazy from python_calamine import CalamineError, CalamineWorkbook

from abslogic.deadline import Deadline
from abslogic.errors import DataError, listing, suggest
from abslogic.formula.values import TEXT
from abslogic.io.formats.ods_spans import Span, read_spans
from abslogic.io.frames import as_texts, spell, to_arrow, whole_as_int
from abslogic.io.header import SAMPLE_ROWS, Record, find_header
from abslogic.io.junk_rows import REPEATS, judge_ending
from abslogic.io.loading import column_names
from abslogic.io.options import Options
from abslogic.io.raw import Raw
from abslogic.io.registry import BinaryFormat, register
from abslogic.table.interruptible import checked, in_thread


def _open_sheet(path: Path, sheet: str | None) -> tuple[Any, list[Span], list[str]]:
    """Return the named sheet (or the first with cells), its merged cells, and all sheets' names."""
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if sheet not in (None, *names):
            hint = suggest(sheet, names, f"it has {listing(names)}")
            raise DataError(f"{path} has no sheet called {sheet}", hint=hint, about=sheet)
        wanted, is_ods = [sheet] if sheet else names, path.suffix.lower() == ".ods"
        sheets = (book.get_sheet_by_name(name, load_merged_cells=not is_ods) for name in wanted)
        chosen = next((each for each in sheets if each.height), None)
        if chosen is None:
            return None, [], names
        spans = read_spans(path, chosen.name) if is_ods else chosen.merged_cell_ranges
        return chosen, spans or [], names
    except (CalamineError, ExpatError) as error:
        raise ValueError(error) from None


def read_workbook(path: Path, options: Options, deadline: Deadline) -> Raw:
    """Read one sheet, without its title, blank rows, repeated headers and total."""
    open_sheet = partial(_open_sheet, path, options.sheet)
    sheet, spans, sheets = in_thread(open_sheet, deadline, uses_arrow=False)
    numbered = enumerate(checked([] if sheet is None else sheet.iter_rows(), deadline), start=1)
    rows = {line: row for line, row in numbered if any(str(cell).strip() for cell in row)}
    lines = list(rows)[: max(len(rows) - (options.footer or 0), 0)]
    sample = lines[: SAMPLE_ROWS + max(options.header or [0])]
    records = [Record(line, line, list(map(spell, rows[line]))) for line in sample]
    header = find_header(str(path), records, options, {top + 1 for (top, _), _ in spans})
    titles = [rows[record.line] for record in header.rows]
    lines = lines[bisect_right(lines, header.last) :]
    data = [line for line in lines if rows[line] not in titles or len(header.names) == 1]
    for span in checked(spans, deadline):
        _fill_merged_cell(span, sheet.start[1], rows, data)
    body = [rows[line] for line in data]

    def as_text() -> Iterator[list[Any]]:
        if len(body) > 1:
            yield [pa.array(map(spell, cells)) for cells in checked(zip(*body[:-1]), deadline)]

    last = list(map(spell, body[-1])) if body else []
    ending = judge_ending(path.name, last, as_text(), options.footer)
    body = body[:-1] if ending.is_total else body
    arrays = [
        _array([row[index] for row in body], options.kinds.get(name), options)
        for index, name in enumerate(checked(column_names(header.names), deadline))
    ]
    notes, warnings = [*header.notes, *ending.notes], [*ending.warnings]
    if len(sheets) > 1 and options.sheet is None:
        hint = 'choose with: sheet "NAME"'
        could_be_cover = len(header.names) == 1 or not body
        told = warnings if could_be_cover else notes
        told.append(f"read the sheet {sheet.name}, of {listing(sheets)}; {hint}")
    counts = {REPEATS: (len(lines) - len(data)) // max(len(titles), 1)}
    return Raw(header.names, arrays, is_grid=True, notes=notes, counts=counts, warnings=warnings)


def _fill_merged_cell(
    span: Span, margin: int, rows: dict[int, list[Any]], data: Sequence[int]
) -> None:
    """Copy a merged cell's value to all that it covers on the lines of `data`.

    `margin` is the number of empty columns before the first of `rows`.
    """
    (top, left), (bottom, right) = span
    lines = data[bisect_left(data, top + 1) : bisect_right(data, bottom + 1)]
    first, left = rows.get(top + 1, []), left - margin
    # A cell alone in its row is a remark or a heading, and not the value of every column.
    is_alone = len(first) - first.count("") <= 1
    if lines and lines[0] == top + 1 and 0 <= left < len(first) and not is_alone:
        width = min(right - margin + 1, len(first)) - left
        for line in lines:
            rows[line][left : left + width] = [first[left]] * width


def _array(cells: list[Any], declared: str | None, options: Options) -> Any:
    """Convert a column to the type that its cells share, or else to text."""
    if options.missing:
        cells = ["" if spell(cell) in options.missing else cell for cell in cells]
    cells = [None if cell == "" else whole_as_int(cell) for cell in cells]
    if declared == TEXT:
        return as_texts(cells, are_figures=False)
    if datetime in map(type, cells):  # calamine gives a time at midnight as a date
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    return to_arrow(cells, options=options, declared=declared)


register(
    BinaryFormat(
        name="workbooks",
        suffixes=[".xlsx", ".xlsm", ".xls", ".ods"],
        read=read_workbook,
        in_folders=False,
        has_layout=True,
    )
)
