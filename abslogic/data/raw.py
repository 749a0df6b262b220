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

from abslogic.clock import Clock
from abslogic.data.interruptible import checked
from abslogic.errors import Error
from abslogic.syntax.source import unreadable


class Raw(NamedTuple):
    """Columns as they were found. A grid is all text, and may hold blank rows and the like."""

    names: list[str]
    arrays: list[Any]
    is_grid: bool = False
    separator: str | None = None
    notes: Sequence[str] = ()
    # Types that the source states for columns of text, by position. Such cells are taken as they
    # are: only a null is unknown, and no spelling is doubted.
    stated: Mapping[int, str] = {}
    metadata: Mapping[bytes, bytes] | None = None  # of a Parquet file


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


def from_records(records: list[list[str]], clock: Clock, notes: Sequence[str] = ()) -> Raw:
    """From a header and its rows."""
    header, *rows = records
    indices = checked(range(len(header)), clock)
    arrays = [pa.array([row[index] for row in rows], pa.string()) for index in indices]
    return Raw(header, arrays, True, None, notes)
