"""CSV and other files that must be parsed, as pieces. Each is parsed once, and put aside by column."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.errors import DataError
from abslogic.formula.values import spell_name
from abslogic.io.cells import is_text
from abslogic.io.encoding import decode, find_encoding, with_encoding
from abslogic.io.formats.delimited import (
    SAMPLE_CHARACTERS,
    Layout,
    find_layout,
    last_lines,
    read_last_rows,
    read_rows,
)
from abslogic.io.formats.workbook import are_figures, as_texts
from abslogic.io.loading import column_names, refuse_repeated
from abslogic.io.options import Options
from abslogic.io.raw import Raw, reading
from abslogic.io.readers import is_plain_delimited, read_file
from abslogic.io.sources import Source
from abslogic.io.texts import Texts
from abslogic.partitioned.pieces import chained
from abslogic.partitioned.spill import Spill
from abslogic.table.interruptible import checked
from abslogic.table.notation import Notation

_LONGEST_RECORD = 2**26


class Passage(NamedTuple):
    """Some bytes of a file, or with no `layout` all of it."""

    source: Source
    size: int
    first: int = 0
    layout: Layout | None = None
    encoding: str = ""
    earlier: Sequence[Passage] = ()  # in a file's last passage, all the others

    def read(self, options: Options, deadline: Deadline) -> Raw:
        source, layout, name = self.source, self.layout, str(self.source.path)
        with source.unchanged(), reading(source.path):
            if layout is None:
                return read_file(source.path, options, deadline)
            with source.path.open("rb") as file:
                file.seek(self.first)
                data = file.read(self.size)
            text = decode(name, data, self.encoding, layout.lines if self.first else 0)
            if self.first + self.size < source.size:
                raw = read_rows(name, text, layout, deadline)
            else:
                parts = (
                    own._replace(source=source).read(options, deadline) for own in self.earlier
                )
                raw = read_last_rows(name, text, layout, options.footer, deadline, parts)
        return raw if self.first else with_encoding(raw, self.encoding, options)


def line_length(source: Source) -> int:
    """About how many bytes a line has, near the start."""
    with reading(source.path), source.path.open("rb") as file:
        head = file.read(SAMPLE_CHARACTERS)
    return len(head) // (max(head.count(b"\n"), head.count(b"\r")) + 1)


def passages(source: Source, options: Options, most: int, deadline: Deadline) -> list[Passage]:
    """The file, cut where a line ends outside quotes."""
    whole, name = [Passage(source, source.size)], str(source.path)
    if source.size < 2 * most or not is_plain_delimited(source.path):
        return whole
    with reading(source.path), source.path.open("rb") as file:
        head = next(_blocks(file))
        if b"\0" in head:  # UTF-16, where a byte may be half a character
            return whole
        encoding = options.encoding or find_encoding(checked(_blocks(file), deadline))
        if codecs.lookup(encoding).name.startswith("iso2022"):  # a quote's byte may be no quote
            return whole
        layout = find_layout(name, decode(name, head, encoding), options)
        # The last passage holds the footer, and the last row, which may be a total.
        end = _tail(file, source.size, (options.footer or 0) + 2, layout.separator)
        found: list[Passage] = []
        first, lines, step = 0, 0, most + 4 * layout.characters
        while end - first > step + most // 2:
            deadline.check()
            file.seek(first)
            block = file.read(step)
            size = _whole_records(block, layout.separator)
            if size <= 4 * layout.characters and step < most + _LONGEST_RECORD:
                step *= 2
                continue
            size = size or step  # a quote is never closed, which reading it will tell
            found.append(Passage(source, size, first, layout, encoding))
            lines += block.count(b"\n", 0, size) or block.count(b"\r", 0, size)
            first, step = first + size, most
            layout = layout._replace(
                characters=0, lines=lines, header=layout.header._replace(notes=())
            )
    return [*found, Passage(source, source.size - first, first, layout, encoding, found)]


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """All of a file, in blocks of whole lines."""
    file.seek(0)
    rest = b""
    while more := file.read(SAMPLE_CHARACTERS):
        block = rest + more
        end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
        rest = block[end:]
        if end:
            yield block[:end]
    yield rest


def _tail(file: BinaryIO, size: int, lines: int, separator: str) -> int:
    """Where a file's last `lines` that are not blank begin."""
    start, step, found = size, 2**12, 0
    while start and not found:
        start, step = max(size - step, 0), 4 * step
        file.seek(start)
        found = last_lines(file.read().decode("latin-1"), lines, separator)  # a character a byte
    return start + found


def _whole_records(block: bytes, separator: str) -> int:
    """Where the last one ends. A quote after other characters, as in `5" nail`, opens nothing."""
    if b'"' not in block:
        return max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
    stray = rb'(?<=[^%s\r\n \xbf])"' % re.escape(separator).encode()  # BF ends a byte order mark
    records = rb'(?:(?:[^"\r\n]++|%s|"(?:[^"]++|"")*+")*+[\r\n]++)*+' % stray
    return re.match(records, block).end()  # type: ignore[union-attr]


class Heading(NamedTuple):
    """What was found in a passage, but for its rows: `raw` has no arrays, and `types` are theirs."""

    source: Source
    raw: Raw
    types: Mapping[str, Any] = {}


class TextPiece:
    """Passages, whose columns have the types that they have in their own files."""

    def __init__(self, options: Options, parts: Sequence[Passage], deadline: Deadline) -> None:
        self.headings: list[Heading] = []
        self._spill, self._missing, sizes, found = Spill(), options.missing, [], []
        for part in parts:
            raw = part.read(options, deadline)
            names = column_names(raw.names)
            refuse_repeated(names, options)
            sizes.append(len(raw.arrays[0]))
            own = {name: pa.repeat(cell, sizes[-1]) for name, cell in part.source.cells.items()}
            own |= {name: a for name, a in zip(names, raw.arrays) if name not in options.ignore}
            found.append(own)
            types = {name: array.type for name, array in own.items()}
            self.headings.append(Heading(part.source, raw._replace(arrays=[]), types))
        self.size = sum(sizes)
        self._runs: dict[str, int] = {}  # how many stretches of one type each column has
        for name in checked(dict.fromkeys(name for own in found for name in own), deadline):
            arrays = [
                own[name] if name in own else pa.nulls(size) for own, size in zip(found, sizes)
            ]
            for index, (_, run) in enumerate(groupby(arrays, lambda array: array.type)):
                self._spill.put((name, index), chained(list(run)))
                self._runs[name] = index + 1

    def runs(self, name: str) -> list[Any]:
        found = [self._spill.get((name, index)) for index in range(self._runs.get(name, 0))]
        return found if found and self.size else [pa.nulls(self.size)]

    def with_words(self, names: Sequence[str]) -> set[str]:
        """Those of the columns that have a text which is no number."""
        texts = ((name, run) for name in names for run in self.runs(name) if is_text(run.type))
        return {
            name
            for name, run in texts
            if not are_figures(Texts(name, run, Notation(missing=self._missing)))
        }


class Unified:
    """A piece whose columns have the `types` that hold the cells of all the files.

    The `figures` are the columns of numbers that only some files have as text.
    """

    def __init__(self, piece: TextPiece, types: Mapping[str, Any], figures: set[str]) -> None:
        self._piece, self._types, self._figures, self.size = piece, types, figures, piece.size

    def raw(self, name: str) -> Any:
        kind = self._types[name]
        return chained([self._converted(name, run, kind) for run in self._piece.runs(name)], kind)

    def _converted(self, name: str, array: Any, kind: Any) -> Any:
        if array.type == kind or pa.types.is_null(array.type):
            return array.cast(kind)
        if is_text(kind):
            return as_texts(array.to_pylist(), are_figures=name in self._figures)
        from abslogic.partitioned.parquet import _as

        try:
            return _as(kind, array)
        except pa.ArrowException as error:
            hint = f"leave it out with: ignore {spell_name(name)}"
            raise DataError(
                f"{spell_name(name)} has no one type in all the files: {error}", hint=hint
            ) from None
