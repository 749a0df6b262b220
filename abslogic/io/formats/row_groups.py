"""How Parquet files are cut into pieces: by row groups, of which one column is read at a time."""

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

from abslogic.errors import DataError
from abslogic.formula.values import spell_name
from abslogic.io.cells import is_text
from abslogic.io.common_types import CODED_TEXT, chained, converted
from abslogic.io.formats.parquet import ParquetFile
from abslogic.io.loading import column_names
from abslogic.io.raw import reading
from abslogic.io.sources import Source


class Footer(NamedTuple):
    """What a file says of itself."""

    titles: list[str]
    types: dict[str, Any]
    groups: list[int]  # the rows of each


def read_footer(source: Source) -> Footer:
    with reading(source.path):
        file = ParquetFile(source.path)
    types = [CODED_TEXT if _holds_text(kind) else kind for kind in file.types]
    by_name = dict(zip(column_names(file.titles), types))
    return Footer(file.titles, dict.fromkeys(source.cells, CODED_TEXT) | by_name, file.groups)


def _holds_text(kind: Any) -> bool:
    return is_text(kind.value_type if pa.types.is_dictionary(kind) else kind)


class Stretch(NamedTuple):
    """Some rows of one row group."""

    source: Source
    group: int
    first: int
    size: int


def cut_row_groups(source: Source, footer: Footer, most: int) -> Iterator[Stretch]:
    """Cut each row group evenly into stretches of at most so many rows."""
    for group, rows in enumerate(footer.groups):
        cuts = np.linspace(0, rows, -(-rows // most) + 1).astype(int).tolist()
        yield from (Stretch(source, group, a, b - a) for a, b in pairwise(cuts))


class ParquetPiece:
    """Some stretches, whose columns are read as the `types` that all the files share."""

    def __init__(self, types: Mapping[str, Any], stretches: Sequence[Stretch]) -> None:
        self._types, self._stretches = types, stretches
        self.size = sum(stretch.size for stretch in stretches)

    def raw(self, name: str) -> Any:
        kind, arrays = self._types[name], []
        for stretch in self._stretches:
            with stretch.source.unchanged(), reading(stretch.source.path):
                batches = list(_read(stretch, name))
            try:
                arrays += [converted(kind, array) for array in batches]
            except pa.ArrowException as error:
                raise DataError(
                    f"{spell_name(name)} in {stretch.source.path} "
                    f"does not fit its type in other files: {error}",
                    hint=f"leave it out with: ignore {spell_name(name)}",
                ) from None
        return chained(arrays or [pa.nulls(0, kind)], kind)


def _read(stretch: Stretch, name: str) -> Iterator[Any]:
    source = stretch.source
    file, places = _opened(source.path, source.stamp, os.getpid(), threading.get_ident())
    if name not in places:
        cell = source.cells.get(name)
        codes = np.zeros(stretch.size, np.int32)
        yield (
            pa.nulls(stretch.size)
            if cell is None
            else pa.DictionaryArray.from_arrays(codes, [cell])
        )
    else:
        yield from file.cells(places[name], stretch.group, stretch.first, stretch.size)


@lru_cache(maxsize=16)
def _opened(path: Path, *_: object) -> tuple[ParquetFile, dict[str, int]]:
    """Open the file once for each stamp, process and thread, which are the other arguments.

    Opening a wide file costs more than reading one of its columns.
    """
    file = ParquetFile(path)
    return file, {name: place for place, name in enumerate(column_names(file.titles))}
