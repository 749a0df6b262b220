"""What every reader gives: a file's columns, before their types are decided."""

from __future__ import annotations

import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from abslogic.errors import Error, counted
from abslogic.syntax.source import unreadable


class Raw(NamedTuple):
    """Columns as they were found. A grid has no null of its own: a text such as NA stands in."""

    names: list[str]
    arrays: list[Any]
    is_grid: bool = False
    separator: str | None = None
    notes: Sequence[str] = ()
    # Types that the source states for columns of text, by position. Such cells are taken as they
    # are: only a null is unknown, and no spelling is doubted.
    stated: Mapping[int, str] = {}
    # Notes that add up over a file's parts: a sentence with a gap, and the noun that is counted.
    counts: Mapping[tuple[str, str], int] = {}
    weight: str | None = None  # the column in which the source itself weighs its rows
    warnings: Sequence[str] = ()
    encoding: str | None = None  # of a text file, unless it is UTF-8


def count_notes(counts: Mapping[tuple[str, str], int]) -> list[str]:
    return [text.format(counted(times, noun)) for (text, noun), times in counts.items() if times]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Tells whatever goes wrong with a file as a `DataError`."""
    try:
        yield
    except Error:
        raise
    except (OSError, ValueError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise unreadable(path, error) from None
    except (pa.ArrowException, RuntimeError) as error:  # zipfile raises that for a password
        raise unreadable(path, error) from None
