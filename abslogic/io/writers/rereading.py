"""Find the options with which `load` reads a written table back as it was.

A file does not say that the text 12 is no number, or that NA is a country. So the inference of
`load` is tried on a sample of what is written.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from abslogic.errors import DataError
from abslogic.formula.values import NUMBER, TEXT, quote, spell_name
from abslogic.io.cells import is_text
from abslogic.io.frames import spell
from abslogic.io.header import SAMPLE_ROWS, Record, find_header
from abslogic.io.inference import Origin
from abslogic.io.junk_rows import judge_ending
from abslogic.io.loading import column_names, infer_columns, mapper
from abslogic.io.options import Options
from abslogic.io.writers import Batches, kind_of_field
from abslogic.io.writers.delimited import guarded
from abslogic.io.writers.grids import UNKNOWN, blank_rows
from abslogic.table.notation import MISSING

_SAMPLED_VALUES, _FEW_VALUES = 1000, 4
_MARKERS = [marker.lower() for marker in MISSING]


class Rereading:
    """Samples the `batches` as a writer takes them, and then gives the `options`."""

    def __init__(self, batches: Batches, suffix: str) -> None:
        self._source, self._suffix = batches, suffix
        self._is_grid = suffix != ".parquet"
        self._values: list[dict[Any, None]] = [{} for _ in batches.schema]
        self._has_markers = self._has_blank_rows = False
        self._first: list[list[str]] = []
        self._last: list[str] = []
        self.batches = batches._replace(tables=self._sampling())

    def _sampling(self) -> Iterator[Any]:
        for table in self._source.tables:
            for values, cells in zip(self._values, table.columns):
                has_room = len(values) < _SAMPLED_VALUES
                if has_room or is_text(cells.type):
                    distinct = cells.unique().drop_null()
                    values |= dict.fromkeys(distinct[: _SAMPLED_VALUES * has_room].to_pylist())
                    self._has_markers |= is_text(cells.type) and _has_markers(distinct)
            self._has_blank_rows |= bool(pc.any(blank_rows(table)).as_py())
            self._first += _spelt(table[: SAMPLE_ROWS - len(self._first)])
            (self._last,) = _spelt(table[-1:])
            yield table

    def options(self) -> list[str]:
        """Write the options, as in `text zip`. Most tables need none."""
        names = column_names(self._source.schema.names)
        missing = (UNKNOWN if self._has_blank_rows and self._is_grid else "",)
        options = Options(missing=missing if self._has_markers else None)
        misread: dict[str, list[str]] = {TEXT: [], NUMBER: []}
        for name, field, values in zip(names, self._source.schema, self._values):
            kind = kind_of_field(field)
            if values and kind in misread and self._is_misread(field, [*values], options):
                misread[kind].append(spell_name(name))
        words = [f"{kind} {', '.join(columns)}" for kind, columns in misread.items() if columns]
        words += [f"missing {quote(missing[0])}"] * self._has_markers
        return words + (self._layout() if self._is_grid and self._first else [])

    def _is_misread(self, field: Any, values: list[Any], options: Options) -> bool:
        origin = Origin(self._is_grid, frozenset(["," if self._suffix == ".csv" else None]))
        cells = {"cells": pa.array(values, field.type)}
        (column,) = infer_columns(cells, options, origin, mapper(0)).values()
        # Whether a word among several numbers is doubted depends on how often it occurs.
        is_open = bool(getattr(column, "stray", "")) and len(values) > _FEW_VALUES
        return is_open or column.doubt is not None or column.kind != kind_of_field(field)

    def _layout(self) -> list[str]:
        titles, words = self._source.schema.names, []
        written = "".join(guarded(pa.array(titles)).to_pylist())
        if self._suffix == ".csv" and {*written} & {*"\t;|"}:
            words.append('separator ","')
        records = [Record(n, n, cells) for n, cells in enumerate([titles, *self._first], start=1)]
        try:
            is_clear = find_header("", records, Options()).last == 1
        except DataError:
            is_clear = False
        above = [[pa.array([""])] * len(titles)]
        is_data = not any(judge_ending("", self._last, above, None))
        return words + ["header 1"] * (not is_clear) + ["footer 0"] * (not is_data)


def _has_markers(texts: Any) -> bool:
    """Whether `load` would take one of these texts for unknown."""
    return bool(pc.any(pc.is_in(pc.utf8_lower(texts), pa.array(_MARKERS, texts.type))).as_py())


def _spelt(table: Any) -> list[list[str]]:
    rows = zip(*[column.to_pylist() for column in table.columns])
    return [["" if cell is None else spell(cell) for cell in row] for row in rows]
