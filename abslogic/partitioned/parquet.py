"""Parquet files as pieces, of which one column is read at a time."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.errors import DataError
from abslogic.formula.values import DATE, NUMBER, spell_name
from abslogic.io.arrow_types import ZONED, as_arrow, plain, stored_column
from abslogic.io.cells import is_text
from abslogic.io.formats.parquet import ParquetFile
from abslogic.io.loading import column_names
from abslogic.io.raw import reading
from abslogic.io.sources import Source
from abslogic.partitioned.pieces import chained
from abslogic.table.columns import OrderedColumn

_TEXT = pa.dictionary(pa.int32(), pa.string())


class Footer(NamedTuple):
    """What a file says of itself."""

    titles: list[str]
    types: dict[str, Any]
    groups: list[int]  # the rows of each


def read_footer(source: Source) -> Footer:
    with reading(source.path):
        file = ParquetFile(source.path)
    types = [_TEXT if _holds_text(kind) else kind for kind in file.types]
    own = dict(zip(column_names(file.titles), types))
    return Footer(file.titles, dict.fromkeys(source.cells, _TEXT) | own, file.groups)


def _holds_text(kind: Any) -> bool:
    return is_text(kind.value_type if pa.types.is_dictionary(kind) else kind)


def common_types(footers: Sequence[Footer]) -> dict[str, Any]:
    """For each column a type that holds its cells in all the files, at worst text."""
    found: dict[str, set[Any]] = {}
    for footer in footers:
        for name, kind in footer.types.items():
            found.setdefault(name, set()).add(kind)
    return {
        name: kinds.pop() if len(kinds) == 1 else _common(kinds) for name, kinds in found.items()
    }


def _common(kinds: set[Any]) -> Any:
    """Each file's cells keep the values that they have when it is loaded alone."""
    types = pa.types
    known = {k.value_type if types.is_dictionary(k) else k for k in kinds if not types.is_null(k)}
    if len(known) == 1:
        return _TEXT if is_text(kind := known.pop()) else kind
    if all(types.is_integer(kind) and kind != pa.uint64() for kind in known):
        return pa.int64()
    if all(types.is_integer(kind) or types.is_decimal(kind) for kind in known):
        return pa.decimal256(76, max(getattr(kind, "scale", 0) for kind in known))
    if all(types.is_timestamp(kind) or types.is_date(kind) for kind in known):
        zones = {getattr(kind, "tz", None) for kind in known}
        return pa.timestamp("us", zones.pop()) if len(zones) == 1 else ZONED
    numeric = types.is_integer, types.is_floating, types.is_decimal, types.is_duration
    return pa.float64() if all(any(test(kind) for test in numeric) for kind in known) else _TEXT


class Stretch(NamedTuple):
    """Some rows of one row group."""

    source: Source
    group: int
    first: int
    size: int


def stretches(source: Source, footer: Footer, most: int) -> Iterator[Stretch]:
    for group, rows in enumerate(footer.groups):
        cuts = np.linspace(0, rows, -(-rows // most) + 1).astype(int).tolist()
        yield from (Stretch(source, group, a, b - a) for a, b in pairwise(cuts))


class ParquetPiece:
    def __init__(self, types: Mapping[str, Any], parts: Sequence[Stretch], _: Deadline) -> None:
        self._types, self._parts = types, parts
        self.size = sum(part.size for part in parts)

    def raw(self, name: str) -> Any:
        kind, arrays = self._types[name], []
        for part in self._parts:
            with part.source.unchanged(), reading(part.source.path):
                own = list(_read(part, name))
            try:
                arrays += [_as(kind, array) for array in own]
            except pa.ArrowException as error:
                raise DataError(
                    f"{spell_name(name)} in {part.source.path} does not fit its type in other files: {error}",
                    hint=f"leave it out with: ignore {spell_name(name)}",
                ) from None
        return chained(arrays or [pa.nulls(0, kind)], kind)


def _read(part: Stretch, name: str) -> Iterator[Any]:
    source = part.source
    file, places = _opened(source.path, source.stamp, os.getpid(), threading.get_ident())
    if name not in places:
        cell = source.cells.get(name)
        codes = np.zeros(part.size, np.int32)
        yield pa.nulls(part.size) if cell is None else pa.DictionaryArray.from_arrays(codes, [cell])
    else:
        yield from file.cells(places[name], part.group, part.first, part.size)


@lru_cache(maxsize=16)
def _opened(path: Path, *_: object) -> tuple[ParquetFile, dict[str, int]]:
    """Open the file once for each stamp, process and thread, which are the other arguments.

    Opening a wide file costs more than reading one of its columns.
    """
    file = ParquetFile(path)
    return file, {name: place for place, name in enumerate(column_names(file.titles))}


def _as(kind: Any, array: Any) -> Any:
    """The cells in one of the `common_types`, with the values that they have when read alone."""
    if array.type == kind:
        return array
    if pa.types.is_null(array.type):
        return pa.nulls(len(array), kind)
    array = plain(array)
    is_local = kind == ZONED or (kind == _TEXT and getattr(array.type, "tz", None))
    if is_local or kind == pa.float64() or pa.types.is_duration(array.type):
        column = stored_column("", array, DATE if is_local else NUMBER)
        if not isinstance(column, OrderedColumn):
            raise pa.ArrowInvalid("its numbers are too long")
        array = as_arrow(column, zoned=kind == ZONED)
    if kind == _TEXT and not pa.types.is_dictionary(array.type):
        return array.cast(pa.string()).dictionary_encode()
    return array.cast(kind, safe=not pa.types.is_timestamp(kind))
