"""A piece is a part's cells before they are typed: a `size`, and Arrow arrays by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.errors import DataError
from abslogic.formula.values import spell_name
from abslogic.io.cells import is_text
from abslogic.io.common_types import chained, converted
from abslogic.io.formats.passages import Passage
from abslogic.io.frames import are_figures, as_texts
from abslogic.io.headings import Heading
from abslogic.io.loading import column_names, refuse_repeated
from abslogic.io.options import Options
from abslogic.io.storing import stored_array
from abslogic.io.texts import Texts
from abslogic.table import bits
from abslogic.table.bits import Bits
from abslogic.table.columns import Column
from abslogic.table.interruptible import checked
from abslogic.table.notation import Notation
from abslogic.table.spill import Spill

ROW = "\0row"  # a column that every piece has: each row's number as it was loaded


class Piece(Protocol):
    size: int

    def raw(self, name: str) -> Any:
        """Read a column, as an Arrow array."""


class Segments(list[Any]):
    """Passages or stretches of files. A worker that receives them stamps its own copies of those."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _restamped, (list(self),)


def _restamped(segments: list[Any]) -> Segments:
    return Segments(segment._replace(source=segment.source.restamped()) for segment in segments)


class Numbered:
    """Rows as they stand in the files, after `start` others."""

    def __init__(self, piece: Piece, start: int) -> None:
        self._piece, self.start, self.size = piece, start, piece.size

    def raw(self, name: str) -> Any:
        if name == ROW:
            return pa.array(np.arange(self.start + 1, self.start + self.size + 1))
        return self._piece.raw(name)


class Picked:
    """Some of the rows of another piece."""

    def __init__(self, piece: Piece, rows: Bits) -> None:
        self._piece, self._rows, self.size = piece, rows, bits.count(rows)

    def raw(self, name: str) -> Any:
        return self._piece.raw(name).filter(pa.array(bits.unpack(self._rows, self._piece.size)))


class Extended:
    """Another piece, with some columns beside its own or in their place."""

    def __init__(self, piece: Piece, columns: Mapping[str, Column]) -> None:
        self._piece, self.size = piece, piece.size
        self._arrays = {name: stored_array(column) for name, column in columns.items()}

    def raw(self, name: str) -> Any:
        return self._arrays[name] if name in self._arrays else self._piece.raw(name)


class _Parsed(NamedTuple):
    headings: list[Heading]
    size: int
    runs: dict[str, int]  # how many runs of one type each column has
    spill: Spill


class Passages:
    """Passages that are parsed once, when they are first needed, and kept on disk by column."""

    def __init__(self, options: Options, deadline: Deadline, passages: Sequence[Passage]) -> None:
        self._options, self._deadline, self._passages = options, deadline, passages

    def __reduce__(self) -> tuple[Any, ...]:
        return Passages, (self._options, self._deadline, self._passages)

    @cached_property
    def parsed(self) -> _Parsed:
        options, headings, sizes, tables = self._options, [], [], []
        for passage in self._passages:
            raw = passage.read(options, self._deadline)
            names = column_names(raw.names)
            refuse_repeated(names, options)
            sizes.append(len(raw.arrays[0]))
            table = {name: pa.repeat(c, sizes[-1]) for name, c in passage.source.cells.items()}
            table |= {name: a for name, a in zip(names, raw.arrays) if name not in options.ignore}
            tables.append(table)
            types = {name: array.type for name, array in table.items()}
            headings.append(Heading(passage.source, raw._replace(arrays=[]), types))
        runs, spill = {}, Spill()
        for name in checked(dict.fromkeys(name for t in tables for name in t), self._deadline):
            arrays = [t[name] if name in t else pa.nulls(size) for t, size in zip(tables, sizes)]
            for index, (_, run) in enumerate(groupby(arrays, lambda array: array.type)):
                spill.put((name, index), chained(list(run)))
                runs[name] = index + 1
        return _Parsed(headings, sum(sizes), runs, spill)

    def runs(self, name: str) -> list[Any]:
        """Read a column as arrays, each of the type that it has in its own files."""
        _, size, runs, spill = self.parsed
        arrays = [spill.get((name, index)) for index in range(runs.get(name, 0))]
        return arrays if arrays and size else [pa.nulls(size)]

    def with_words(self, names: Sequence[str]) -> set[str]:
        """Return those of the columns that have a text which is no number."""
        notation = Notation(missing=self._options.missing)
        texts = ((name, run) for name in names for run in self.runs(name) if is_text(run.type))
        return {name for name, run in texts if not are_figures(Texts(name, run, notation))}


class ParsedPiece:
    """Passages, whose columns are read as the `types` that all the files share.

    The `figures` are the columns of numbers that only some files have as text.
    """

    def __init__(self, passages: Passages, types: Mapping[str, Any], figures: set[str]) -> None:
        self._passages, self._types, self._figures = passages, types, figures
        self.size = passages.parsed.size

    def raw(self, name: str) -> Any:
        kind = self._types[name]
        return chained(
            [self._converted(name, run, kind) for run in self._passages.runs(name)], kind
        )

    def _converted(self, name: str, array: Any, kind: Any) -> Any:
        if is_text(kind) and array.type not in (kind, pa.null()):
            return as_texts(array.to_pylist(), are_figures=name in self._figures)
        try:
            return converted(kind, array)
        except pa.ArrowException as error:
            hint = f"leave it out with: ignore {spell_name(name)}"
            raise DataError(
                f"{spell_name(name)} has no one type in all the files: {error}", hint=hint
            ) from None
