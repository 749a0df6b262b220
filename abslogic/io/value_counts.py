"""What one part of a table tells of a column, from which the whole column's type follows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.formula.values import TEXT
from abslogic.io import numerals
from abslogic.io.inference import FEW_LABELS, Origin, infer
from abslogic.io.numerals import flags, shapes
from abslogic.io.options import Options
from abslogic.io.parsing import TooLong, parse
from abslogic.io.texts import Texts
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.columns import Column, TextColumn
from abslogic.table.converting import convert
from abslogic.table.notation import Notation
from abslogic.table.ordered import OrderedColumn

_MANY = 4096  # more different numbers or dates are told by witnesses
_FIRST = 64
_NEVER = 2**62
# Beside where its digits stand, all that can decide how a number is read. The last tells
# a zero, which needs no sign such as %.
_TRAITS = (r"^\D*0", r"[1-9]0+\D*$", "[1-9]")


class Sample(NamedTuple):
    """Of a column that has a type in its file: a few cells that show its extremes."""

    columns: list[Column]
    unknowns: int

    @classmethod
    def of(cls, column: Column) -> Sample:
        everything = bits.full(column.size)
        known = everything if column.known is None else column.known
        rows = bits.rows(everything ^ known, 1).tolist() if column.unknowns else []
        if isinstance(column, OrderedColumn) and column.unknowns < column.size:
            for end in column.extent:
                rows += bits.rows(known & bits.pack(column.data == column.scalar(end)), 1).tolist()
        else:
            rows += bits.rows(known, 1).tolist()
        return cls([column.take(np.array(rows, np.intp))], column.unknowns)

    def plus(self, other: Sample) -> Sample:
        return Sample(self.columns + other.columns, self.unknowns + other.unknowns)


class ValueCounts(NamedTuple):
    """Of a column of text: its different texts, how many rows have each, and the first that does.

    The texts are as they were written, and one can be null.
    If it is not `complete`, each text is a witness for all those that are spelt like it. Past
    `most` texts it is cut short, and `overflows`.
    """

    name: str
    notation: Notation  # as far as the options settle it
    texts: Any
    counts: Array
    firsts: Array
    most: int
    complete: bool = True
    overflows: bool = False

    def read(self) -> Texts:
        return Texts(self.name, self.texts, self.notation, (self.counts, self.firsts))

    def grouped(self, kinds: Array) -> ValueCounts:
        """One text for each kind, the first in the rows."""
        order = np.argsort(self.firsts, kind="stable")
        _, first, kinds = np.unique(kinds[order], return_index=True, return_inverse=True)
        counts = np.bincount(kinds, self.counts[order], len(first)).astype(np.int64)
        rank = np.argsort(first)
        chosen = order[first[rank]]
        return self._replace(
            texts=self.texts.take(chosen), counts=counts[rank], firsts=self.firsts[chosen]
        )

    def plus(self, other: ValueCounts) -> ValueCounts:
        both = self._replace(
            texts=pa.concat_arrays([self.texts, other.texts]),
            counts=np.concatenate([self.counts, other.counts]),
            firsts=np.concatenate([self.firsts, other.firsts]),
            complete=self.complete and other.complete,
            overflows=self.overflows or other.overflows,
        )
        return both.grouped(_codes(both.texts)).bounded()

    def bounded(self) -> ValueCounts:
        if not self.overflows and len(self.texts) <= self.most:
            return self
        # The rest are counted as the last, but unknown cells are still told apart.
        cells = self.read()
        kinds = cells.spread(np.arange(len(cells.texts)).clip(max=_FIRST), -1)
        return self.grouped(kinds)._replace(complete=False, overflows=True)


class ColumnType(NamedTuple):
    """`sample` is a short column that has the whole one's type, extremes and doubts.

    Of a text column it has every value. `texts`, if they are known, are the spellings of its cells.
    """

    sample: Column
    unknowns: int
    texts: Any = None

    def decode(self, cells: Column | Texts) -> Column:
        """Give a part's positions this type."""
        sample = self.sample
        if isinstance(cells, Column):
            return convert(cells, sample.kind)
        if self.texts is None:
            return parse(cells, sample.kind, sample.notation, is_checked=True)
        positions = pc.index_in(written(cells), self.texts).fill_null(0)  # these are parsed already
        return (sample.take(flags(positions)) if len(self.texts) else sample).take(cells.indices)


def _codes(texts: Any) -> Array:
    return flags(texts.dictionary_encode(null_encoding="encode").indices)


def written(cells: Texts) -> Any:
    """The text for each of its `indices`."""
    return pa.concat_arrays([cells.written, pa.nulls(1, cells.written.type)])


def summarize(
    cells: Column | Texts, start: int, options: Options, origin: Origin, most: int, complete: bool
) -> Sample | ValueCounts:
    """Summarize a part's cells, of which the first is row `start` of the table."""
    if isinstance(cells, Column):
        return Sample.of(cells)
    there, name = np.flatnonzero(cells.counts), cells.name
    rows = cells.counts[there], start + _firsts(cells)[there]
    counted = ValueCounts(name, cells.notation, written(cells).take(there), *rows, most)
    counted = counted.grouped(_codes(counted.texts))
    is_text = options.kinds.get(name, origin.stated.get(name)) == TEXT
    if len(there) > _MANY and not complete and not is_text:
        counted = _witnessed(counted, options, origin)
    return counted.bounded()


def merged(one: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
    return {name: summary.plus(other[name]) for name, summary in one.items()}


def _firsts(texts: Texts) -> Array:
    firsts = np.full(len(texts.counts), _NEVER)
    for indices in texts.indices[:4096], texts.indices:  # a few values all show early
        np.minimum.at(firsts, indices, np.arange(len(indices)))
        if (firsts[texts.counts > 0] < _NEVER).all():
            break
    return firsts


def _witnessed(counted: ValueCounts, options: Options, origin: Origin) -> ValueCounts:
    """Keep one text, the witness, for each way of spelling, if those show numbers or dates."""
    cells = counted.read()
    if not cells.may_be_figures():
        return counted
    kinds = _codes(shapes(cells.texts)).astype(np.int64)
    has_signs = numerals.has_character(cells.texts, f"[{numerals.UNITS}]")
    for trait in _TRAITS if has_signs else _TRAITS[:2]:
        kinds = 2 * kinds + cells.matching(trait)
    if cells.may_be_dates() and not numerals.has(cells.texts[:1], r"^\d{4}"):
        # Any day can tell the order or the century, but no time can.
        days = _codes(pc.replace_substring_regex(cells.texts, r"\d+:.*", ""))
        kinds = kinds * len(days) + days
    kinds = cells.spread(kinds, -1)
    is_kept = ~np.append(~cells.absent, False)[cells.indices]  # each marker for unknown stays
    is_kept[:_FIRST] = True
    kinds[is_kept] = -1 - np.flatnonzero(is_kept)
    column = infer(counted.grouped(kinds).read(), options, origin)
    # The witnesses show neither the extremes, nor a number too long or a day that no month has.
    if isinstance(column, OrderedColumn):
        try:
            column = parse(
                cells, column.kind, column.notation, is_checked=not column.notation.is_time_of_day
            )
        except TooLong:
            return counted
        known = column.is_known()
        assert isinstance(column, OrderedColumn)
        rows = np.flatnonzero(known)
        strays = np.flatnonzero(~known & ~is_kept)[:1]
        ends = np.append(rows[[column.data[rows].argmin(), column.data[rows].argmax()]], strays)
        kinds[ends] = -1 - ends
    elif isinstance(column, TextColumn) and column.doubt and column.stray:
        # How many different words there are tells whether they are strays.
        words = np.flatnonzero(cells.spread(cells.words, False))[: _FIRST + FEW_LABELS]
        kinds[words] = -1 - words
    else:
        return counted
    return counted.grouped(kinds)._replace(complete=False)
