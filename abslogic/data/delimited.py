"""CSV and its kin, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from abslogic.clock import Clock
from abslogic.data.interruptible import NO_LIMIT, checked, in_thread
from abslogic.errors import DataError, Place, counted

_SEPARATORS = "\t;|,"  # on a tie the comma loses, since it also stands in numbers
SAMPLE_CHARACTERS = 2**20
_SAMPLE_ROWS = 200
_DECLARED = re.compile(r'"?sep=(.)"?[^\S\r\n]*(?=[\r\n])')
_END = "\0end"

Record = tuple[int, list[str]]  # the number of lines read so far, and the cells


def decode(data: bytes) -> str:
    found = data and UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return found or ""


class Layout(NamedTuple):
    """How a file begins. Its rows come after so many `characters`, and so many `lines`."""

    separator: str
    header: list[str]
    characters: int
    lines: int
    notes: Sequence[str] = ()


def find_layout(source: str, text: str, separator: str | None) -> Layout:
    if "\0" in text[:SAMPLE_CHARACTERS]:
        raise DataError(f"{source} is not a text table", hint="save it as CSV or Parquet")
    declared = _DECLARED.match(text)  # Excel's way to name the separator
    separator, skipped = separator or (declared and declared[1]), declared.end() if declared else 0
    if separator is not None and (
        len(separator) != 1 or separator in '"\r\n' or ord(separator) > 127
    ):
        raise DataError(f"{separator!r} cannot be a separator", about=separator)
    sample = text[skipped : skipped + SAMPLE_CHARACTERS]
    separator = separator or max(_SEPARATORS, key=lambda mark: _regularity(sample, mark))
    records = _sample(sample, separator)
    if not records:
        raise DataError(f"{source} is empty")
    position = find_header([cells for _, cells in records])
    lines, header = records[position]
    notes = [f"skipped {counted(position, 'line')} above the header"] if position else []
    start = sum(map(len, islice(io.StringIO(sample, newline=""), lines)))
    *_, spaced = csv.reader(io.StringIO(sample[:start], newline=""), delimiter=separator)
    if [title.lstrip(" ") for title in spaced] == header:  # as databases will name the columns
        header = spaced
    return Layout(separator, header, skipped + start, lines, notes)


def read_delimited(source: str, text: str, layout: Layout, clock: Clock = NO_LIMIT) -> Any:
    """The rows, as an Arrow table of strings."""
    separator, header, body = layout.separator, layout.header, text[layout.characters :]
    spaced_quotes = re.search(rf'{re.escape(separator)} +"', body[:SAMPLE_CHARACTERS])
    is_irregular = spaced_quotes or body.count('"') % 2
    table = None if is_irregular else in_thread(lambda: _parse(body, separator, header), clock)
    if table is None:
        tidied = _tidied(source, body, layout, clock)
        table = in_thread(lambda: _parse(tidied, separator, header), clock)
    if table is None:
        raise DataError(f"{source} cannot be read as a table", hint="check its quotes")
    return table


def _records(text: str, separator: str, clock: Clock = NO_LIMIT) -> Iterator[Record]:
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    records = checked(reader, clock)
    return ((reader.line_num, cells) for cells in records if any(map(str.strip, cells)))


def _sample(text: str, separator: str) -> list[Record]:
    return list(islice(_records(text, separator), _SAMPLE_ROWS))


def _regularity(sample: str, separator: str) -> tuple[int, bool]:
    """How many records the separator cuts into one same number of cells."""
    widths = [len(cells) for _, cells in _sample(sample, separator)]
    split = Counter(width for width in widths if width > 1)
    most = max(split.values(), default=0)
    return (most if 2 * sum(split.values()) >= len(widths) else 0), not most and separator == ","


def find_header(records: list[list[str]]) -> int:
    """The first record that names most of the columns. A title fills a cell or two."""
    filled = [[bool(cell.strip()) for cell in cells] for cells in records]
    width = Counter(map(len, reversed(records))).most_common(1)[0][0]
    used = len(
        {index for row in filled if len(row) == width for index in range(width) if row[index]}
    )
    for position, row in enumerate(filled):
        unnamed_index = not row[0] and sum(row) == used - 1
        if len(row) != width and records[position][0].startswith("#"):
            continue
        if sum(row) >= used or sum(row) > max(1, used / 2) or unnamed_index:
            return position
    return 0


def _parse(body: str, separator: str, header: list[str]) -> Any:
    """The records as a table, or None if they are irregular."""
    keys = [str(index) for index in range(len(header))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader((body or "\n").encode()),
            pyarrow.csv.ReadOptions(column_names=keys, block_size=2**24),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values='"' in body),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return table.rename_columns(header)


def _tidied(source: str, text: str, layout: Layout, clock: Clock) -> str:
    """The records, written again regularly. What cannot be mended is an error."""
    separator, width = layout.separator, len(layout.header)

    def error(message: str, hint: str, line: int) -> DataError:
        shown = next(islice(io.StringIO(text, newline=""), line - 1, None), "").rstrip("\r\n")
        return DataError(
            message, hint=hint, place=Place(source, layout.lines + line, 1, len(shown), shown)
        )

    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator)
    named = max(index for index, cell in enumerate(layout.header) if cell.strip()) + 1
    for line, cells in _records(f"{text}\n{_END}", separator, clock):
        if cells == [_END]:
            continue
        if cells[-1].endswith(_END):
            opened = line - len(re.findall("\r\n|\r|\n", cells[-1]))
            raise error(
                "a quote on this line is never closed", 'close it, or double it: ""', opened
            )
        if len(cells) < named or any(map(str.strip, cells[width:])):
            raise error(
                f"this line has {counted(len(cells), 'cell')}, but the header has {width}",
                f"give each row all its cells, and quote any that holds a {separator!r}",
                line,
            )
        writer.writerow((cells + [""] * width)[:width])
    return output.getvalue()
