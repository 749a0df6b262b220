"""Write CSV in which a spreadsheet finds no formula."""

from __future__ import annotations

import io
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from abslogic.deadline import Deadline
from abslogic.io.writers import Batches, holds_text
from abslogic.io.writers.grids import UNKNOWN, blank_rows, local_times

_FORMULA = r"^\s*[-=+@－＝＋＠]"


def write_csv(batches: Batches, path: Path, deadline: Deadline) -> None:
    """Write UTF-8. Beyond ASCII it gets the mark without which Excel would misread it."""
    is_ascii = True
    with path.open("w+b") as file:
        for index, table in enumerate(_tables(batches)):
            deadline.check()
            block = io.BytesIO()
            pyarrow.csv.write_csv(table, block, pyarrow.csv.WriteOptions(include_header=not index))
            if is_ascii and not block.getvalue().isascii():
                is_ascii = False
                _prepend(BOM_UTF8, file)
            file.write(block.getbuffer())


def _prepend(mark: bytes, file: BinaryIO) -> None:
    """Put a mark before what has been written, which is mostly just the titles."""
    with SpooledTemporaryFile(2**20) as written:
        file.seek(0)
        copyfileobj(file, written)
        written.seek(0)
        file.seek(0)
        file.write(mark)
        copyfileobj(written, file)


def _tables(batches: Batches) -> Iterator[Any]:
    """Yield the titles with no rows, and then the cells as they are to be written."""
    schema = batches.schema
    if not schema.names:
        return
    titles = guarded(pa.array(schema.names, pa.string())).to_pylist()
    yield schema.empty_table().rename_columns(titles)
    for table in batches.tables:
        columns = [_written(field, cells) for field, cells in zip(schema, table.columns)]
        if pc.any(blank := blank_rows(table)).as_py():
            columns[0] = pc.if_else(blank, UNKNOWN, columns[0].cast(pa.string()))
        yield pa.table(columns, names=titles)


def guarded(texts: Any) -> Any:
    """Put a tab before each text that starts as a formula does.

    The other usual guard, an apostrophe, would become part of the text. `load` trims a tab.
    """
    if not pc.any(pc.match_substring_regex(texts.unique(), _FORMULA)).as_py():
        return texts
    return pc.replace_substring_regex(texts, _FORMULA, "\t\\0", max_replacements=1)


def _written(field: Any, cells: Any) -> Any:
    if holds_text(field):
        return guarded(cells)
    if not pa.types.is_timestamp(field.type):
        return cells
    local = local_times(cells)
    seconds = local.cast(pa.timestamp("s"), safe=False)
    return seconds if seconds.cast(local.type).equals(local) else local
