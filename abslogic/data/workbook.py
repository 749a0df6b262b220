"""Excel and OpenDocument sheets."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

from abslogic.clock import Clock
from abslogic.data.interruptible import checked, in_thread
from abslogic.data.raw import Raw, from_records
from abslogic.errors import DataError, counted, listing, suggest


def _open_sheet(path: Path, sheet: str | None) -> tuple[Any, list[str]]:
    """The named sheet, or else the first with cells, if any; and the names of all."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if sheet not in (None, *names):
            hint = suggest(sheet, names, f"it has {listing(names)}")
            raise DataError(f"{path} has no sheet called {sheet}", hint=hint, about=sheet)
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([sheet] if sheet else names)
        )
        return next((own for own in sheets if own.height), None), names
    except CalamineError as error:
        raise ValueError(error) from None


def read_workbook(path: Path, sheet: str | None, clock: Clock) -> Raw:
    from abslogic.data.delimited import find_header

    chosen, names = in_thread(lambda: _open_sheet(path, sheet), clock, uses_arrow=False)
    rows = checked([] if chosen is None else chosen.iter_rows(), clock)
    records = [cells for row in rows if any(map(str.strip, cells := [_text(cell) for cell in row]))]
    if chosen is None or not records:
        raise DataError(f"{path} is empty")
    header = find_header(records[:200])
    notes = [f"skipped {counted(header, 'row')} above the header"] if header else []
    if len(names) > 1 and sheet is None:
        notes.append(
            f'read the sheet {chosen.name}, of {listing(names)}; choose with: sheet "NAME"'
        )
    return from_records(records[header:], clock, notes)


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)
