"""Read a file with the reader for its format, and estimate the memory that this takes."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path
from typing import Any

import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.errors import LimitError, listing
from abslogic.io.encoding import decode, find_encoding, with_encoding
from abslogic.io.formats.delimited import CSV
from abslogic.io.options import Options
from abslogic.io.raw import Raw, reading
from abslogic.io.registry import COMPRESSED, BinaryFormat, TextFormat, default_cost, format_of
from abslogic.io.sources import Source
from abslogic.table.interruptible import NO_LIMIT

BUDGET = 2**30
MAX_TEXT_BYTES = 2**31


def read_file(path: Path, options: Options, deadline: Deadline = NO_LIMIT) -> Raw:
    """Read a whole file. One whose suffix no format claims is read as CSV."""
    with reading(path):
        file_format = format_of(path)
        if not isinstance(file_format, BinaryFormat):
            name, data = _decompressed(path, deadline)
            inner = format_of(Path(name))
            file_format = inner if isinstance(inner, TextFormat) else CSV
        if not file_format.has_layout:
            options.refuse_layout(path)
        if isinstance(file_format, BinaryFormat):
            return file_format.read(path, options, deadline)
        encoding = options.encoding or find_encoding([data])
        raw = file_format.read(str(path), decode(str(path), data, encoding), options, deadline)
        return with_encoding(raw, encoding, options)


def is_plain_delimited(path: Path) -> bool:
    """Tell whether the file is uncompressed CSV, of which a part can be read without the rest."""
    return path.suffix.lower() not in COMPRESSED and format_of(path) in (CSV, None)


def cost(source: Source) -> int:
    """Estimate how many bytes of memory it takes to read the file in one piece."""
    path = source.path
    file_format = CSV if is_plain_delimited(path) else format_of(path)
    with reading(path):
        return file_format.cost(path) if file_format else default_cost(path)


def needs_batches(source: Source, memory: int | None) -> bool:
    """Tell whether the file is too large for the memory, and can be read in parts."""
    can_be_cut = source.is_parquet or is_plain_delimited(source.path)
    return can_be_cut and cost(source) > (memory or BUDGET)


def _decompressed(path: Path, deadline: Deadline) -> tuple[str, bytes]:
    """Return the name and the bytes of a file, or of the one that it holds compressed."""
    data, (name, file) = io.BytesIO(), _open(path)
    with file:
        while block := file.read(2**20):
            deadline.check()
            data.write(block)
            if data.tell() > MAX_TEXT_BYTES:
                raise LimitError(
                    f"{path} holds more than {MAX_TEXT_BYTES >> 30} GB of text",
                    hint="save it as Parquet, as plain CSV or as several files",
                    about=Path,
                )
    return name, data.getvalue()


def _open(path: Path) -> tuple[str, Any]:
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(names) != 1:
                raise ValueError(f"it must hold one file, and holds {listing(names) or 'none'}")
            return names[0], archive.open(names[0])
    if suffix == ".zst":
        return path.stem, pa.input_stream(str(path), compression="zstd")
    module = {".gz": gzip, ".bz2": bz2, ".xz": lzma}.get(suffix)
    return (path.stem, module.open(path)) if module else (path.name, path.open("rb"))
