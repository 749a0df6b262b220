"""Files as Arrow columns, by the reader for their format."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from abslogic.clock import Clock
from abslogic.data.frames import read_frame
from abslogic.data.interruptible import NO_LIMIT, in_thread
from abslogic.data.json_records import read_json
from abslogic.data.raw import Raw, from_records, reading
from abslogic.data.sources import PARQUET, Source
from abslogic.data.workbook import read_workbook
from abslogic.errors import LimitError, listing

BUDGET = 2**30
_A_CELL, _A_CHARACTER, _COMPRESSED = 16, 5, 5
MAX_TEXT_BYTES = 2**31
_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
}
_JSON = (".jsonl", ".ndjson", ".json")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def read_file(path: Path, separator: str | None, sheet: str | None, clock: Clock = NO_LIMIT) -> Raw:
    with reading(path):
        suffix = path.suffix.lower()
        if suffix in PARQUET:
            return _read_parquet(path, clock)
        if suffix in _WORKBOOKS:
            return read_workbook(path, sheet, clock)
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
        return read_json(str(path), text, clock)
    if suffix == ".arff":
        return from_records(read_arff(str(path), text, clock), clock)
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
