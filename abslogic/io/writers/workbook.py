"""Write an Excel sheet. A cell that Excel's types would change is written as text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
lazy from xlsxwriter import Workbook
lazy from xlsxwriter.exceptions import FileCreateError

from abslogic.deadline import Deadline
from abslogic.errors import LimitError
from abslogic.formula.values import spell_name
from abslogic.io.frames import spell
from abslogic.io.writers import Batches
from abslogic.io.writers.grids import UNKNOWN, local_times

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_DIGITS = 15
_FIRST_DAY = date(1900, 3, 1)  # Excel takes 1900 for a leap year
_CELLS_AT_ONCE = 2**14
_NARROWEST, _WIDEST = 10, 60


class _Exact(float):
    """A float with all its digits. XlsxWriter formats 16, and some need 17."""

    def __format__(self, specification: str) -> str:
        return repr(float(self))


def write_xlsx(batches: Batches, path: Path, deadline: Deadline) -> None:
    """Write one sheet, a row at a time.

    Raises:
        LimitError: It has more rows or columns, or a longer text, than Excel allows.
    """
    titles = batches.schema.names
    _require(len(titles), MAX_COLUMNS, "columns", "this has")
    _require_rows(batches.size or 0)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, path.open("wb") as file:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = Workbook(file, options)
        sheet = _Sheet(book, batches.name, titles)
        for row in _rows(batches, deadline):
            sheet.append(row)
        sheet.fit_columns()
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError


def _require(count: int, most: int, what: str, subject: str) -> None:
    if count > most:
        raise LimitError(
            f"Excel allows {most:,} {what}, and {subject} {count:,}",
            hint="write it as .csv or .parquet",
            about=Path,
        )


def _require_rows(count: int) -> None:
    _require(count, MAX_ROWS - 1, "rows below the titles", "this has at least")


def _rows(batches: Batches, deadline: Deadline) -> Iterator[Sequence[Any]]:
    step, count = _CELLS_AT_ONCE // max(len(batches.schema), 1), 0
    for table in batches.tables:
        _require_rows(count := count + len(table))
        for start in range(0, len(table), step):
            deadline.check()
            yield from zip(*map(_values, table.slice(start, step).columns))


def _values(cells: Any) -> Any:
    cells = local_times(cells)
    is_time = pa.types.is_timestamp(cells.type)
    return (cells.cast(pa.timestamp("us"), safe=False) if is_time else cells).to_pylist()


class _Sheet:
    """A worksheet with a frozen row of titles, to which rows are added."""

    def __init__(self, book: Any, name: str, titles: Sequence[str]) -> None:
        allowed = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "_", name)[:31]
        self._sheet = book.add_worksheet(allowed if allowed.lower() != "history" else None)
        self._day = book.add_format({"num_format": "yyyy-mm-dd"})
        self._moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._whole = book.add_format({"num_format": "0"})
        self._titles, self._widths, self._row = titles, [_NARROWEST] * len(titles), 0
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, title in enumerate(titles):
            self._text(column, title)

    def append(self, cells: Sequence[Any]) -> None:
        self._row += 1
        known = [(column, cell) for column, cell in enumerate(cells) if cell is not None]
        for column, cell in known or [(0, UNKNOWN)]:
            self._write(column, cell)

    def fit_columns(self) -> None:
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, min(width, _WIDEST) + 2)

    def _write(self, column: int, cell: Any) -> None:
        sheet, row = self._sheet, self._row
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif isinstance(cell, float) and math.isfinite(cell):
            sheet.write_number(row, column, _Exact(cell))
        elif isinstance(cell, int) and abs(cell) < 10**_DIGITS:
            is_long = abs(cell) >= 10**10  # Excel would show it with an exponent
            sheet.write_number(row, column, cell, self._whole if is_long else None)
            self._widen(column, _DIGITS * is_long)
        elif (
            isinstance(cell, datetime) and cell.date() >= _FIRST_DAY and not cell.microsecond % 1000
        ):
            sheet.write_datetime(row, column, cell, self._moment)
            self._widen(column, 19)
        elif type(cell) is date and cell >= _FIRST_DAY:
            sheet.write_datetime(row, column, cell, self._day)
        else:
            self._text(column, spell(cell))

    def _text(self, column: int, text: str) -> None:
        length = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
        if length > MAX_CHARACTERS:
            cell = f"row {self._row} of {spell_name(self._titles[column])}"
            subject = f"{cell if self._row else 'a title'} has"
            _require(length, MAX_CHARACTERS, "characters in a cell", subject)
        self._widen(column, length)
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy it as XML
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(self._row, column, text)

    def _widen(self, column: int, width: int) -> None:
        self._widths[column] = max(self._widths[column], width)
