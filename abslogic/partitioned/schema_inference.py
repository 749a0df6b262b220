"""The type of each column of a table in parts, as loading it in one piece would find it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import ref

import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.errors import DataError
from abslogic.formula.values import NUMBER, TEXT, spell_name
from abslogic.io.inference import Origin, infer, shown_marks
from abslogic.io.loading import read_column, reading_notes
from abslogic.io.numerals import may_have_twins
from abslogic.io.options import Options
from abslogic.io.parsing import parse
from abslogic.io.pieces import Numbered, Piece
from abslogic.io.texts import Texts
from abslogic.io.value_counts import ColumnType, Sample, ValueCounts, merged, summarize
from abslogic.partitioned.executor import Caches
from abslogic.partitioned.partitioning import Partitioning
from abslogic.table.arranging import joined
from abslogic.table.columns import Column, TextColumn
from abslogic.table.converting import from_cells
from abslogic.table.interruptible import checked

_FEWEST_VALUES = 2**20
_BYTES_A_VALUE = 256


class SchemaInference:
    """Infers a column's type when it is first asked for, from a summary that each part makes."""

    def __init__(
        self, parts: Partitioning, stored: Mapping[str, str], options: Options, origin: Origin
    ) -> None:
        """`stored` names the columns, each with its type in the files."""
        self.stored, self.options = stored, origin.declaring(options)
        self.types: dict[str, ColumnType] = {}
        self.most_values = max(parts.executor.budget // _BYTES_A_VALUE, _FEWEST_VALUES)
        self._parts, self._origin = parts, origin
        self._summaries: dict[str, Sample | ValueCounts] = {}

    def infer(self, names: Iterable[str]) -> None:
        """Add these columns to `types`, with one pass over the parts for all of them."""
        with self._parts.executor.deadline:
            new = [name for name in dict.fromkeys(names) if name not in self.types]
            self._summarize([name for name in new if name not in self._summaries])
            for name in new:
                kind = self._type(name, self._summaries[name])
                if self.options.encoding:
                    notation = replace(kind.sample.notation, encoding=self.options.encoding)
                    kind = kind._replace(sample=replace(kind.sample, notation=notation))
                self.types[name] = kind

    def with_columns(self, samples: Mapping[str, Sample]) -> SchemaInference:
        """Make one that also has the types of some columns that were computed, and not read."""
        other = copy(self)
        other.stored = {**self.stored, **{n: s.columns[0].kind for n, s in samples.items()}}
        other.types = dict(self.types)
        for name, summary in samples.items():
            sample, unknowns, texts = self._type(name, summary)
            if isinstance(sample, TextColumn):
                values = [
                    *sorted({v for c in summary.columns for v in getattr(c, "values", ())}),
                    None,
                ]
                sample, texts = from_cells(TEXT, values), pa.array(values, pa.large_string())
            is_rounded = any(column.notation.is_rounded for column in summary.columns)
            sample = replace(sample, notation=replace(sample.notation, is_rounded=is_rounded))
            other.types[name] = ColumnType(sample, unknowns, texts)
        return other

    def notes(self) -> list[str]:
        """Say how the columns were read, of those that have been."""
        return reading_notes({n: self.types[n].sample for n in self.stored if n in self.types})

    def _summarize(self, names: list[str], *, complete: bool = False) -> None:
        if names:
            parts, settings = self._parts, (self._origin, self.most_values, complete)
            arguments = Caches, parts.executor.task_deadline, parts.pieces, names, self.options
            self._summaries |= parts.map_reduce(merged, _summaries, *arguments, *settings)

    def _type(self, name: str, summary: Sample | ValueCounts) -> ColumnType:
        if isinstance(summary, Sample):
            known = [column for column in summary.columns if column.unknowns < column.size]
            sample = (
                joined(name, summary.columns)
                if known
                else max(summary.columns, key=lambda c: c.size)
            )
            return ColumnType(sample, summary.unknowns)
        cells, origin = summary.read(), self._origin._replace(marks=lambda: self._marks)
        if summary.overflows:
            doubt = DataError(
                f"{spell_name(name)} has over {self.most_values:,} different texts",
                hint=f"add to the load: ignore {spell_name(name)}; or allow more memory",
            )
            sample = replace(parse(cells, TEXT, cells.notation), doubt=doubt)
        else:
            sample = infer(cells, self.options, origin)
        unknowns = int(summary.counts[~sample.is_known()].sum())
        if summary.complete:
            return ColumnType(sample, unknowns, summary.texts)
        # Witnesses show neither all the values of a text, nor two spellings of one number.
        point = sample.notation.point or "."
        is_irregular = sample.kind == NUMBER and may_have_twins(cells.figures, point)
        if not sample.doubt and (sample.kind == TEXT or is_irregular):
            self._summarize([name], complete=True)
            whole = self._type(name, self._summaries[name])
            if sample.kind == TEXT or not whole.sample.doubt:
                return whole
            self._summaries[name] = summary
        return ColumnType(sample, unknowns)

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the columns show."""
        names = [
            n for n, kind in self.stored.items() if kind == TEXT and n not in self._origin.stated
        ]
        self._summarize([name for name in names if name not in self._summaries])
        summaries = (self._summaries[name] for name in names)
        return shown_marks(s.read() for s in summaries if isinstance(s, ValueCounts))


def _summaries(
    caches: Caches,
    deadline: Deadline,
    piece: Numbered,
    names: list[str],
    options: Options,
    *rest: Any,
) -> dict[str, Sample | ValueCounts]:
    summaries = {}
    for name in checked(names, deadline):
        cells = read_cells(caches, piece, name, options)
        summaries[name] = summarize(cells, piece.start, options, *rest)
        # The statement that asked for the type will want the cells next.
        caches.cells.keep((ref(piece), name), cells.narrow() if isinstance(cells, Texts) else cells)
    return summaries


def read_cells(caches: Caches, piece: Piece, name: str, options: Options) -> Column | Texts:
    """Read a column of a piece, unless summarizing it has left it in the cache."""
    cached: Column | Texts | None = caches.cells.pop((ref(piece), name))
    return cached or read_column(name, piece.raw(name), options)
