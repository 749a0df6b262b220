"""Source text: reading it, and pointing into it."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from abslogic.errors import DataError, Error, LimitError, Place, suggest
from abslogic.syntax.memory import usable_gigabytes

MAX_SOURCE_BYTES = 256 * 2**20
SOURCE_BYTES_PER_GB = 2 * 2**20  # formulas take up to 200 times the room of their text
MAX_INCLUDE_DEPTH = 50


class Token(NamedTuple):
    """A word or sign, with the name of its terminal and its offset in the source."""

    type: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Source(NamedTuple):
    """A text and what to call it in errors."""

    name: str
    text: str

    @classmethod
    def of(cls, name: str, text: str) -> Source:
        if not isinstance(text, str):
            raise Error(f"expected text, not {text!r}")
        return cls(name, text.replace("\r\n", "\n").replace("\r", "\n"))

    def place(self, first: Token, last: Token | None = None) -> Place:
        return Place.within(self.name, self.text, first.start, (last or first).end)


def read_source(path: Path) -> Source:
    """Read a UTF-8 file."""
    try:
        with path.open("rb") as file:
            return decode(str(path), file.read(MAX_SOURCE_BYTES + 1))
    except (OSError, ValueError) as error:
        raise (error if isinstance(error, Error) else unreadable(path, error)) from None


def decode(name: str, data: bytes) -> Source:
    """Decode UTF-8, and refuse a text that is too large."""
    if len(data) > MAX_SOURCE_BYTES:
        raise LimitError(f"{name} is larger than {MAX_SOURCE_BYTES >> 20} MB")
    if len(data) > (most := SOURCE_BYTES_PER_GB * usable_gigabytes()):
        raise LimitError(
            f"{name} is larger than {most >> 20} MB, "
            f"which is the limit with {usable_gigabytes()} GB of memory",
            hint="keep facts about many individuals in a table, or allow more memory",
        )
    try:
        return Source.of(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        read = error.object[: error.start].decode() + "?"
        raise DataError(
            "this file is not UTF-8 text",
            hint="save it with the encoding UTF-8",
            place=Place.within(name, read, len(read) - 1, len(read)),
        ) from None


def check_include(path: Path, within: tuple[Path, ...]) -> tuple[Path, ...]:
    """Add a file to the chain of including files, and refuse a cycle."""
    chain = (*within, path.resolve())
    if chain[-1] in within:
        cycle = " -> ".join(file.name for file in chain[within.index(chain[-1]) :])
        raise Error(
            f"these files include each other: {cycle}", hint="remove one include", about=Path
        )
    if len(within) >= MAX_INCLUDE_DEPTH:
        raise LimitError(f"includes nest at most {MAX_INCLUDE_DEPTH} deep", about=Path)
    return chain


def unreadable(path: Path, error: Exception) -> DataError:
    """Make the error for a file that cannot be opened, with a similar name as the hint."""
    hint = ""
    if isinstance(error, FileNotFoundError):
        neighbours = [file.name for file in path.parent.glob("*")]
        hint = suggest(path.name, neighbours, "a path is relative to the file that names it")
    reason = getattr(error, "strerror", None) or str(error)
    return DataError(f"cannot read {path}: {reason}", hint=hint, about=Path)
