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

from abslogic.deadline import Deadline
from abslogic.errors import LimitError, listing
from abslogic.io.encoding import decode, find_encoding, with_encoding
from abslogic.io.formats.json_records import read_json
from abslogic.io.formats.workbook import read_workbook
from abslogic.io.options import Options
from abslogic.io.raw import Raw, reading
from abslogic.io.sources import PARQUET, Source
from abslogic.table.interruptible import NO_LIMIT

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


def read_file(path: Path, options: Options, deadline: Deadline = NO_LIMIT) -> Raw:
    with reading(path):
        suffix = path.suffix.lower()
        if suffix in PARQUET:
            options.refuse_layout(path)
            from abslogic.io.formats.parquet import read_parquet

            return read_parquet(path, deadline)
        if suffix in _WORKBOOKS:
            return read_workbook(path, options, deadline)
        return _read_text(path, options, deadline)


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


def _read_text(path: Path, options: Options, deadline: Deadline) -> Raw:
    from abslogic.io.formats.arff import read_arff
    from abslogic.io.formats.delimited import find_layout, read_last_rows

    inner, data = _content(path, deadline)
    source, encoding = str(path), options.encoding or find_encoding([data])
    text, suffix = decode(source, data, encoding), Path(inner).suffix.lower()
    if suffix in _JSON:
        options.refuse_layout(path)
        raw = read_json(source, text, options, deadline)
    elif suffix == ".arff":
        options.refuse_layout(path)
        raw = read_arff(source, text, deadline)
    else:
        layout = find_layout(source, text, options)
        raw = read_last_rows(source, text, layout, options.footer, deadline)
    return with_encoding(raw, encoding, options)


def _content(path: Path, deadline: Deadline) -> tuple[str, bytes]:
    """The name and bytes of a file, or of the one that it holds compressed."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(names) != 1:
                raise ValueError(f"it must hold one file, and holds {listing(names) or 'none'}")
            return names[0], _bounded(archive.open(names[0]), path, deadline)
    if suffix in _OPENERS:
        return path.stem, _bounded(_OPENERS[suffix](path), path, deadline)
    return path.name, _bounded(path.open("rb"), path, deadline)


def _bounded(file: Any, path: Path, deadline: Deadline) -> bytes:
    data = io.BytesIO()
    with file:
        while block := file.read(2**20):
            deadline.check()
            if data.write(block) and data.tell() > MAX_TEXT_BYTES:
                raise LimitError(
                    f"{path} holds more than {MAX_TEXT_BYTES >> 30} GB of text",
                    hint="save it as Parquet, as plain CSV or as several files",
                    about=Path,
                )
    return data.getvalue()
