"""CSV and TSV, as people and spreadsheets save them.

Arrow parses the rows. If they are irregular, they are first split in Python and written again.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv

from abslogic.deadline import Deadline
from abslogic.errors import DataError, counted
from abslogic.io.header import SAMPLE_ROWS, Header, Record, find_header
from abslogic.io.junk_rows import REPEATS, is_footnote, judge_ending, without_junk_rows
from abslogic.io.options import Options
from abslogic.io.raw import Raw, line_place
from abslogic.io.registry import TextFormat, register
from abslogic.table.interruptible import NO_LIMIT, checked, in_thread

_SEPARATORS = "\t;|,"  # on a tie the comma loses, since it also stands in numbers
SAMPLE_CHARACTERS = 2**20
_DECLARED = re.compile(r'"?sep=(.)"?[^\S\r\n]*(?=[\r\n])')
_END = "\0end"
_SHORT = "the missing cells at the end of {} are unknown", "line"


class Layout(NamedTuple):
    """How a file begins. Its rows come after so many `characters`, and so many `lines`."""

    separator: str
    header: Header
    characters: int
    lines: int


def read_csv(source: str, text: str, options: Options, deadline: Deadline) -> Raw:
    """Read the text of a whole file."""
    layout = find_layout(source, text, options)
    return read_last_rows(source, text, layout, options.footer, deadline)


def find_layout(source: str, text: str, options: Options) -> Layout:
    """Find the separator and the header from the start of the text."""
    if "\0" in text[:SAMPLE_CHARACTERS]:
        hint = 'save it as CSV or Parquet, or add its encoding, such as: encoding "utf-16-le"'
        raise DataError(f"{source} is not a text table", hint=hint)
    declared = _DECLARED.match(text)  # Excel's way to name the separator
    separator = options.separator or (declared and declared[1])
    skipped = declared.end() if declared else 0
    if separator and (len(separator) > 1 or separator in '"\r\n' or not separator.isascii()):
        raise DataError(f"{separator!r} cannot be a separator", about=separator)
    sample = text[skipped : skipped + SAMPLE_CHARACTERS]
    separator = separator or max(_SEPARATORS, key=lambda mark: _regularity(sample, mark))
    records = list(islice(_records(sample, separator), SAMPLE_ROWS + max(options.header or [0])))
    header = find_header(source, records, options)
    start = sum(map(len, islice(io.StringIO(sample, newline=""), header.last)))
    # Titles keep the spaces before them, since a database that reads the file keeps them too.
    spaced = [record.cells for record in _records(sample[:start], separator, spaces="")]
    if spaced and [title.lstrip(" ") for title in spaced[-1]] == header.names:
        header = header._replace(names=spaced[-1])
    return Layout(separator, header, skipped + start, header.last)


def last_lines(text: str, count: int, separator: str) -> int:
    """Find where the last `count` lines that are not blank begin."""
    end = len(text)
    while count and end:
        kept = text[:end].rstrip(f'{separator}" \t\r\n')
        count, end = count - 1, max(kept.rfind("\n"), kept.rfind("\r")) + 1
    return end


def read_rows(source: str, text: str, layout: Layout, deadline: Deadline) -> Raw:
    """Read the rows of a file or of a part of it, as columns of text."""
    separator, header, body = layout.separator, layout.header, text[layout.characters :]
    body = body.replace("\n\ufeff", "\n").removeprefix("\ufeff")  # left where files were joined
    width, short = len(header.names), 0
    spaced_quotes = re.search(rf'{re.escape(separator)} +"', body[:SAMPLE_CHARACTERS])
    is_irregular = spaced_quotes or body.count('"') % 2
    table = None if is_irregular else in_thread(lambda: _parse(body, separator, width), deadline)
    if table is None:
        tidied, short = _tidied(source, body, layout, deadline)
        # In one block, since no record may be longer than that.
        table = in_thread(lambda: _parse(tidied, separator, width, 2**31 - 1), deadline)
    if table is None:
        raise DataError(f"{source} cannot be read as a table", hint="check its quotes")
    arrays, repeats = without_junk_rows(table.columns, [row.cells for row in header.rows], deadline)
    counts = {REPEATS: repeats, _SHORT: short}
    return Raw(
        header.names, arrays, is_grid=True, separator=separator, notes=header.notes, counts=counts
    )


def read_last_rows(
    source: str,
    text: str,
    layout: Layout,
    footer: int | None,
    deadline: Deadline,
    earlier: Iterable[Raw] = (),
) -> Raw:
    """Read text that reaches the end of its file, and drop the footer and any total.

    The `earlier` parts of the file are read only to check a total.
    """
    end = last_lines(text, footer or 0, layout.separator)
    raw = read_rows(source, text[:end], layout, deadline)
    size = len(raw.arrays[0])
    if not size:
        return raw
    rest = [array.slice(0, size - 1) for array in raw.arrays]
    above: Iterable[Sequence[Any]] = chain([rest], (part.arrays for part in earlier))
    last = [array[-1].as_py() for array in raw.arrays]
    ending = judge_ending(Path(source).name, last, above, footer)
    arrays = rest if ending.is_total else raw.arrays
    return raw._replace(arrays=arrays, notes=[*raw.notes, *ending.notes], warnings=ending.warnings)


def _records(
    text: str, separator: str, deadline: Deadline = NO_LIMIT, spaces: str = " *+"
) -> Iterator[Record]:
    """Split text into the records that are not blank, as `csv.reader` would.

    That reader refuses long cells unless its limit is raised, which holds for the whole process.
    `spaces` is the pattern that is skipped before each cell. An unclosed quote runs to the end.
    """
    mark = re.escape(separator)
    cell = rf'{spaces}(?:"((?:[^"]++|"")*+)"?)?([^{mark}\r\n]*+)'  # a quoted part, and the rest
    each_cell, between_cells = re.compile(mark + cell), re.compile(mark + spaces)
    record = rf'([^"\r\n]*+|{cell}(?:{mark}{cell})*+)(?:\r\n?|\n|\Z)'
    last = 0
    for match in checked(re.finditer(record, text), deadline):
        written = separator + match[1]
        line = last = last + 1
        if '"' in written:
            parts = each_cell.findall(written)
            cells = [quoted.replace('""', '"') + rest for quoted, rest in parts]
            last += _line_ends(written)
        else:
            cells = between_cells.split(written)[1:]
        if any(map(str.strip, cells)):
            yield Record(line, last, cells)


def _line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _regularity(sample: str, separator: str) -> tuple[int, bool]:
    """Score a separator by how many records it cuts into the same number of cells.

    If none cuts any, the comma wins.
    """
    widths = [len(record.cells) for record in islice(_records(sample, separator), SAMPLE_ROWS)]
    split = Counter(width for width in widths if width > 1)
    most = max(split.values(), default=0)
    return (most if 2 * sum(split.values()) >= len(widths) else 0), not most and separator == ","


def _parse(body: str, separator: str, width: int, block_size: int = 2**24) -> Any:
    """Parse the records with Arrow. Return None if they are irregular."""
    keys = [str(index) for index in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader((body or "\n").encode()),
            pyarrow.csv.ReadOptions(column_names=keys, block_size=block_size),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values='"' in body),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        return None


def _tidied(source: str, text: str, layout: Layout, deadline: Deadline) -> tuple[str, int]:
    """Write the records again regularly, and count the short ones. Raise for other faults."""
    separator, names = layout.separator, layout.header.names
    width, short = len(names), 0

    def error(message: str, hint: str, line: int) -> DataError:
        return DataError(message, hint=hint, place=line_place(source, text, line, layout.lines))

    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator)
    named = max((index + 1 for index, name in enumerate(names) if name.strip()), default=width)
    unended = 0 if text.endswith(("\r", "\n")) else _line_ends(text) + 1
    for line, last, cells in _records(f"{text}\n{_END}", separator, deadline):
        if cells == [_END]:
            continue
        if cells[-1].endswith(_END):
            opened = last - _line_ends(cells[-1])
            hint = 'close it, or double it: ""'
            raise error("a quote on this line is never closed", hint, opened)
        hint = ""
        if any(map(str.strip, cells[width:])):
            hint = f"quote any cell that holds a {separator!r}"
        elif len(cells) < named:
            short += 1
            if last == unended:
                hint = "the file may be cut off; if it is whole, end this line"
            elif 2 * len(cells) <= named + 1 and is_footnote([cells[0], ""]):
                hint = "if it is a row, give it all its cells"
        if hint:
            message = f"this line has {counted(len(cells), 'cell')}, but the header has {width}"
            hint += "; to drop the last N lines, add to the load: footer N"
            raise error(message, hint, line)
        writer.writerow((cells + [""] * width)[:width])
    return output.getvalue(), short


CSV = TextFormat(
    name="CSV",
    suffixes=[".csv", ".tsv"],
    read=read_csv,
    has_layout=True,
    cost=lambda path: 5 * path.stat().st_size,
)
register(CSV)
