"""CSV and other files that must be parsed, as pieces. Each is parsed once, and put aside by column."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from abslogic.clock import Clock
from abslogic.data.delimited import SAMPLE_CHARACTERS, Layout, decode, find_layout, read_delimited
from abslogic.data.furniture import without_furniture
from abslogic.data.interruptible import checked
from abslogic.data.loading import column_names, refuse_repeated
from abslogic.data.options import Options
from abslogic.data.raw import Raw, reading
from abslogic.data.readers import is_plain_delimited, read_file
from abslogic.data.sources import Source
from abslogic.shards.pieces import chained
from abslogic.shards.spill import Spill

_LONGEST_RECORD = 2**26


class Passage(NamedTuple):
    """Some bytes of a file, or with no `layout` all of it."""

    source: Source
    size: int
    first: int = 0
    layout: Layout | None = None

    def read(self, options: Options, clock: Clock) -> tuple[Raw, bool | None]:
        """Its rows; and if it is part of a file and not ASCII, whether it is UTF-8."""
        source, layout = self.source, self.layout
        if layout is None:
            with source.unchanged():
                raw = read_file(source.path, options.separator, options.sheet, clock)
            return without_furniture(raw, clock), None
        with source.unchanged(), reading(source.path), source.path.open("rb") as file:
            file.seek(self.first)
            text = decode(file.read(self.size))
            arrays = read_delimited(str(source.path), text, layout, clock).columns
        raw = Raw(layout.header, arrays, True, layout.separator, layout.notes)
        raw = without_furniture(raw, clock, at_end=self.first + self.size == source.size)
        return raw, None if text.isascii() else len(text) < self.size


def line_length(source: Source) -> int:
    """About how many bytes a line has, near the start."""
    with reading(source.path), source.path.open("rb") as file:
        head = file.read(SAMPLE_CHARACTERS)
    return len(head) // (max(head.count(b"\n"), head.count(b"\r")) + 1)


def passages(source: Source, options: Options, most: int) -> Iterator[Passage]:
    """The file, cut where a line ends outside quotes."""
    if source.size < 2 * most or not is_plain_delimited(source.path):
        yield Passage(source, source.size)
        return
    with reading(source.path), source.path.open("rb") as file:
        head = file.read(SAMPLE_CHARACTERS)
        if b"\0" in head:  # UTF-16, where a byte may be half a character
            yield Passage(source, source.size)
            return
        text = decode(head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1])
        layout = find_layout(str(source.path), text, options.separator)
        first, lines, step = 0, 0, most + 4 * layout.characters
        while source.size - first > step + most // 2:
            file.seek(first)
            block = file.read(step)
            size = _whole_records(block, layout.separator)
            if size <= 4 * layout.characters and step < most + _LONGEST_RECORD:
                step *= 2
                continue
            size = size or step  # a quote is never closed, which reading it will tell
            yield Passage(source, size, first, layout)
            lines += block.count(b"\n", 0, size) or block.count(b"\r", 0, size)
            first, step = first + size, most
            layout = layout._replace(characters=0, lines=lines, notes=())
        yield Passage(source, source.size - first, first, layout)


def _whole_records(block: bytes, separator: str) -> int:
    """Where the last one ends. A quote after other characters, as in `5" nail`, opens nothing."""
    if b'"' not in block:
        return max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
    stray = rb'(?<=[^%s\r\n \xbf])"' % re.escape(separator).encode()  # BF ends a byte order mark
    records = rb'(?:(?:[^"\r\n]++|%s|"(?:[^"]++|"")*+")*+[\r\n]++)*+' % stray
    return re.match(records, block).end()  # type: ignore[union-attr]


class Heading(NamedTuple):
    """What was found in a passage, but for its rows."""

    source: Source
    titles: list[str]
    separator: str | None
    notes: Sequence[str]
    is_utf8: bool | None = None
    raw: Raw = Raw([], [])


class TextPiece:
    def __init__(self, options: Options, parts: Sequence[Passage], clock: Clock) -> None:
        self.headings: list[Heading] = []
        self._spill, sizes, found = Spill(), [], []
        for part in parts:
            raw, is_utf8 = part.read(options, clock)
            names = column_names(raw.names)
            refuse_repeated(names, options)
            sizes.append(len(raw.arrays[0]))
            own = {name: pa.repeat(cell, sizes[-1]) for name, cell in part.source.cells.items()}
            with reading(part.source.path):
                pairs = zip(names, raw.arrays)
                own |= {
                    name: a.cast(pa.string()) for name, a in pairs if name not in options.ignore
                }
            found.append(own)
            self.headings.append(
                Heading(
                    part.source,
                    raw.names,
                    raw.separator,
                    raw.notes,
                    is_utf8,
                    raw._replace(arrays=[]),
                )
            )
        self.size = sum(sizes)
        for name in checked(dict.fromkeys(name for own in found for name in own), clock):
            arrays = [own[name] if name in own else _blank(size) for own, size in zip(found, sizes)]
            self._spill.put(name, chained(arrays))

    def raw(self, name: str) -> Any:
        return self._spill.get(name) if name in self._spill and self.size else _blank(self.size)


def _blank(size: int) -> Any:
    return pa.nulls(size, pa.string())
