"""Files and data frames as Arrow columns."""

from __future__ import annotations

import bz2
import gzip
import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from abslogic.clock import Clock
from abslogic.data.interruptible import NO_LIMIT, checked, in_thread
from abslogic.data.sources import PARQUET, Source
from abslogic.errors import DataError, Error, LimitError, Place, counted, listing, suggest
from abslogic.syntax.source import unreadable

BUDGET = 2**30
_A_CELL, _A_CHARACTER, _COMPRESSED = 16, 5, 5
MAX_TEXT_BYTES = 2**31
_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
}
_POLARS_ONLY = re.compile(r"\b(U?Int128|Object)\b")  # types that Arrow lacks
_JSON = (".jsonl", ".ndjson", ".json")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


class Raw(NamedTuple):
    """Columns as they were found. A grid is all text, and may hold blank rows and the like."""

    names: list[str]
    arrays: list[Any]
    is_grid: bool = False
    separator: str | None = None
    notes: Sequence[str] = ()
    metadata: Mapping[bytes, bytes] | None = None  # of a Parquet file


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Tells whatever goes wrong with a file as a `DataError`."""
    try:
        yield
    except Error:
        raise
    except (OSError, ValueError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise unreadable(path, error) from None
    except (pa.ArrowException, RuntimeError) as error:  # zipfile raises that for a password
        raise unreadable(path, error) from None


def read_file(path: Path, separator: str | None, sheet: str | None, clock: Clock = NO_LIMIT) -> Raw:
    with reading(path):
        suffix = path.suffix.lower()
        if suffix in PARQUET:
            return _read_parquet(path, clock)
        if suffix in _WORKBOOKS:
            return _read_workbook(path, sheet, clock)
        return _read_text(path, separator, clock)


def is_plain_delimited(path: Path) -> bool:
    """Whether a part of the file can be read without the rest."""
    return path.suffix.lower() not in (*PARQUET, *_WORKBOOKS, *_OPENERS, *_JSON, ".zip", ".arff")


def cost(source: Source) -> int:
    """About how many bytes of memory it takes to read the file in one piece."""
    if not source.is_parquet:
        return source.size * _A_CHARACTER * (1 if is_plain_delimited(source.path) else _COMPRESSED)
    import pyarrow.parquet

    with reading(source.path):
        footer = pyarrow.parquet.read_metadata(source.path)
    return int(_A_CELL * footer.num_rows * footer.num_columns)


def needs_batches(source: Source, memory: int | None) -> bool:
    can_be_cut = source.is_parquet or is_plain_delimited(source.path)
    return can_be_cut and cost(source) > (memory or BUDGET)


def _read_parquet(path: Path, clock: Clock) -> Raw:
    import pyarrow.parquet

    def read() -> Any:
        with path.open("rb") as file:
            return pyarrow.parquet.ParquetFile(file).read()

    table = in_thread(read, clock)
    return read_frame(table)._replace(metadata=table.schema.metadata)


def _read_text(path: Path, separator: str | None, clock: Clock) -> Raw:
    from abslogic.data.arff import read_arff
    from abslogic.data.delimited import decode, find_layout, read_delimited

    inner, data = _content(path, clock)
    text, suffix = decode(data), Path(inner).suffix.lower()
    if suffix in _JSON:
        return _read_json(str(path), text, clock)
    if suffix == ".arff":
        return _grid(read_arff(str(path), text, clock), clock)
    layout = find_layout(str(path), text, separator)
    arrays = read_delimited(str(path), text, layout, clock).columns
    return Raw(layout.header, arrays, True, layout.separator, layout.notes)


def _content(path: Path, clock: Clock) -> tuple[str, bytes]:
    """The name and bytes of a file, or of the one that it holds compressed."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(names) != 1:
                raise ValueError(f"it must hold one file, and holds {listing(names) or 'none'}")
            return names[0], _bounded(archive.open(names[0]), path, clock)
    if suffix in _OPENERS:
        return path.stem, _bounded(_OPENERS[suffix](path), path, clock)
    return path.name, _bounded(path.open("rb"), path, clock)


def _bounded(file: Any, path: Path, clock: Clock) -> bytes:
    data = io.BytesIO()
    with file:
        while block := file.read(2**20):
            clock.check()
            if data.write(block) and data.tell() > MAX_TEXT_BYTES:
                raise LimitError(
                    f"{path} holds more than {MAX_TEXT_BYTES >> 30} GB of text",
                    hint="save it as Parquet, as plain CSV or as several files",
                    about=Path,
                )
    return data.getvalue()


def _grid(records: list[list[str]], clock: Clock, notes: Sequence[str] = ()) -> Raw:
    """From a header and its rows."""
    header, *rows = records
    indices = checked(range(len(header)), clock)
    arrays = [pa.array([row[index] for row in rows], pa.string()) for index in indices]
    return Raw(header, arrays, True, None, notes)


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


def _read_workbook(path: Path, sheet: str | None, clock: Clock) -> Raw:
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
    return _grid(records[header:], clock, notes)


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _read_json(source: str, text: str, clock: Clock) -> Raw:
    """One object a line, or one array of objects."""

    def check(record: Any) -> Any:
        clock.check()
        return record

    decoder = json.JSONDecoder(object_hook=check)  # which lets one long array be stopped too
    whole = text.lstrip().startswith("[")
    records: list[Any] = []
    for number, line in enumerate([text] if whole else text.split("\n"), start=1):
        try:
            found = decoder.decode(line) if line.strip() else []
            records += found if isinstance(found, list) else [found]
        except json.JSONDecodeError as error:
            place = Place.within(source, line, error.pos, error.pos + 1)
            place = place._replace(line=place.line + number - 1)
            raise DataError(f"this is not JSON: {error.msg}", place=place) from None
    if not records or not all(isinstance(record, dict) for record in records):
        raise DataError(f"{source} must hold objects, one for each row")
    names = dict.fromkeys(name for record in checked(records, clock) for name in record)
    columns = {name: [record.get(name) for record in records] for name in checked(names, clock)}
    return read_frame(columns, clock)


def read_frame(frame: Any, clock: Clock = NO_LIMIT) -> Raw:
    """A pandas or Polars frame, an Arrow table, or a mapping from names to cells."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
    elif not isinstance(frame, Mapping):
        table = arrow_table(frame, clock)
        return Raw(table.column_names, table.columns)
    pairs = list(checked(frame.items(), clock))
    arrays = [to_arrow(cells, clock) for _, cells in checked(pairs, clock)]
    if len({len(array) for array in arrays}) > 1:
        raise DataError("the columns differ in length")
    return Raw([str(name) for name, _ in pairs], arrays)


def arrow_table(frame: Any, clock: Clock = NO_LIMIT) -> Any:
    """From a Polars frame, lazy or not, or whatever else gives Arrow a stream of rows."""
    if hasattr(type(frame), "collect"):
        with _reading_frame():
            frame = in_thread(frame.collect, clock, uses_arrow=False)
    if not hasattr(frame, "__arrow_c_stream__") or not hasattr(frame, "schema"):
        raise DataError(
            f"cannot load a {type(frame).__name__}",
            hint="give a path, a pandas or Polars frame, an Arrow table or a dict of columns",
        )
    with _reading_frame():
        if not hasattr(frame, "get_columns"):
            return pa.table(frame)
        arrays = [
            to_arrow(series.to_list(), clock)
            if _POLARS_ONLY.search(str(series.dtype))
            else pa.chunked_array(series)
            for series in checked(frame.get_columns(), clock)
        ]
        return pa.table(arrays, names=frame.columns)


@contextmanager
def _reading_frame() -> Iterator[None]:
    """Tells whatever another library raises as a `DataError`."""
    try:
        yield
    except (Error, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"cannot read the frame: {cause}") from error


def to_arrow(cells: Any, clock: Clock = NO_LIMIT) -> Any:
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        raise DataError(f"a column is a list of cells, not {cells!r}")
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        # A series of plain numpy cells is quicker without pandas.
        plain = hasattr(cells, "iloc") and isinstance(getattr(cells, "dtype", None), np.dtype)
        array = pa.array(np.asarray(cells) if plain else cells, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    # Mixed objects, periods and intervals are read as a file would spell them.
    texts = (None if cell is None else str(cell) for cell in checked(cells, clock))
    with _reading_frame():
        return pa.array([None if text == "NaT" else text for text in texts], pa.string())
