"""What every reader gives: a file's columns, before their types are decided."""

from __future__ import annotations

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from abslogic.errors import Error, Place, counted
from abslogic.syntax.source import unreadable


class Raw(NamedTuple):
    """A file's columns as its reader gives them.

    Attributes:
        names: The columns' titles, as written.
        arrays: An Arrow array for each. The type of a column of text is inferred later.
        is_grid: The format has no null, as CSV has none, so a text such as NA stands in.
        separator: That of a CSV file.
        notes: What the report should say of the reading.
        stated: Types that the file declares for columns of text, by position. In those, only a
            null is unknown, and no spelling is doubted.
        counts: Notes that add up over a file's parts, keyed by a template and the noun counted.
        weight: The column in which the file itself weighs its rows.
        warnings: What the user should check.
        encoding: That of a text file, unless it is UTF-8.
    """

    names: list[str]
    arrays: list[Any]
    is_grid: bool = False
    separator: str | None = None
    notes: Sequence[str] = ()
    stated: Mapping[int, str] = {}
    counts: Mapping[tuple[str, str], int] = {}
    weight: str | None = None
    warnings: Sequence[str] = ()
    encoding: str | None = None


def count_notes(counts: Mapping[tuple[str, str], int]) -> list[str]:
    """Fill in the templates of `Raw.counts`, leaving out those that count nothing."""
    return [text.format(counted(times, noun)) for (text, noun), times in counts.items() if times]


def line_place(source: str, text: str, line: int, lines_before: int = 0) -> Place:
    """Point at a whole line of a text, which may stand after other lines of its file."""
    shown = next(islice(io.StringIO(text, newline=None), line - 1, None), "").removesuffix("\n")
    return Place(source, lines_before + line, 1, len(shown), shown)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn any failure to read the file into a `DataError`."""
    try:
        yield
    except Error:
        raise
    except (OSError, ValueError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise unreadable(path, error) from None
    except (pa.ArrowException, RuntimeError) as error:  # zipfile raises that for a password
        raise unreadable(path, error) from None
