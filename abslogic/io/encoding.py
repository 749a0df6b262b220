"""Decode a file's bytes, without ever replacing one."""

from __future__ import annotations

import codecs
from collections.abc import Iterable

lazy import chardet

from abslogic.errors import DataError, Place
from abslogic.io.options import Options
from abslogic.io.raw import Raw

UTF8 = "UTF-8"
_GUESSED = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")


def find_encoding(blocks: Iterable[bytes]) -> str:
    """Detect the encoding of a file, which is given whole or in blocks of whole lines."""
    encoding = UTF8
    for block in blocks:
        if block.isascii():  # spares most files the import
            continue

        name = chardet.detect(block, include_encodings=_GUESSED, max_bytes=len(block))["encoding"]
        if name is None or name.upper().startswith(UTF8) or _has_utf8_line(block):
            return UTF8
        encoding = name
    return encoding


def _has_utf8_line(block: bytes) -> bool:
    """Tell whether some line is valid UTF-8 and not ASCII.

    Windows-1252 would read such a line too, as `ZÃ¼rich`, and so split one value in two.
    """
    if b"\0" in block or block.decode(UTF8, "ignore").isascii():
        return False
    lines = (line for line in block.splitlines() if not line.isascii())
    return any(line.decode(UTF8, "ignore").encode() == line for line in lines)


def decode(source: str, data: bytes, encoding: str, lines: int = 0) -> str:
    """Decode bytes that come after so many `lines` of their file, or point at the bad byte."""
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        *above, start = (data[: error.start].decode(encoding) + "?").encode().splitlines()
        byte, shown = f"0x{data[error.start]:02X}", start.decode()
        raise DataError(
            f"the byte {byte} cannot be read as {encoding}",
            hint='add the file\'s own to the load, such as: encoding "cp1250"; '
            "if it is partly UTF-8 and partly not, save it all as UTF-8",
            place=Place(source, lines + len(above) + 1, len(shown), 1, shown),
        ) from None
    return text if lines else text.removeprefix("\ufeff")


def with_encoding(raw: Raw, encoding: str, options: Options) -> Raw:
    """Record the encoding in the columns, with a note, unless it is UTF-8."""
    if codecs.lookup(encoding).name.startswith("utf-8"):
        return raw
    hint = "" if options.encoding else '; if letters look wrong, choose with: encoding "NAME"'
    return raw._replace(encoding=encoding, notes=[f"read as {encoding}{hint}", *raw.notes])
