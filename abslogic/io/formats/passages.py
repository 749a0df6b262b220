"""How delimited text is cut into passages that are parsed apart. Any other file is one passage."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from abslogic.deadline import Deadline
from abslogic.io.encoding import decode, find_encoding, with_encoding
from abslogic.io.formats.delimited import (
    SAMPLE_CHARACTERS,
    Layout,
    find_layout,
    last_lines,
    read_last_rows,
    read_rows,
)
from abslogic.io.options import Options
from abslogic.io.raw import Raw, reading
from abslogic.io.readers import is_plain_delimited, read_file
from abslogic.io.sources import Source
from abslogic.table.interruptible import checked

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
                    passage._replace(source=source).read(options, deadline)
                    for passage in self.earlier
                )
                raw = read_last_rows(name, text, layout, options.footer, deadline, parts)
        return raw if self.first else with_encoding(raw, self.encoding, options)


def line_length(source: Source) -> int:
    """About how many bytes a line has, near the start."""
    with reading(source.path), source.path.open("rb") as file:
        head = file.read(SAMPLE_CHARACTERS)
    return len(head) // (max(head.count(b"\n"), head.count(b"\r")) + 1)


def cut_passages(source: Source, options: Options, most: int, deadline: Deadline) -> list[Passage]:
    """Cut the file into passages of about `most` bytes, where a line ends outside quotes."""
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
        earlier: list[Passage] = []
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
            earlier.append(Passage(source, size, first, layout, encoding))
            lines += block.count(b"\n", 0, size) or block.count(b"\r", 0, size)
            first, step = first + size, most
            layout = layout._replace(
                characters=0, lines=lines, header=layout.header._replace(notes=())
            )
    return [*earlier, Passage(source, source.size - first, first, layout, encoding, earlier)]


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
    start, step, offset = size, 2**12, 0
    while start and not offset:
        start, step = max(size - step, 0), 4 * step
        file.seek(start)
        offset = last_lines(file.read().decode("latin-1"), lines, separator)  # a character a byte
    return start + offset


def _whole_records(block: bytes, separator: str) -> int:
    """Find the end of the last record. A quote inside a cell, as in `5" nail`, opens nothing."""
    if b'"' not in block:
        return max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
    stray = rb'(?<=[^%s\r\n \xbf])"' % re.escape(separator).encode()  # BF ends a byte order mark
    records = rb'(?:(?:[^"\r\n]++|%s|"(?:[^"]++|"")*+")*+[\r\n]++)*+' % stray
    return re.match(records, block).end()  # type: ignore[union-attr]
