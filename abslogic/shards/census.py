"""What a shard tells of a column, from which the whole column's type follows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.data.bits import Array
from abslogic.data.cells import Reading, Texts
from abslogic.data.columns import Column, DateColumn, NumberColumn, OrderedColumn, TextColumn
from abslogic.data.numerals import flags, shapes
from abslogic.data.options import Options
from abslogic.formula.values import NUMBER, TEXT

_MANY = 4096  # more different numbers or dates are told by witnesses
_FIRST = 64
_NEVER = 2**62
# Beside where its digits stand, all that can decide how a number or a date is read.
_TRAITS = (r"^\D*0", r"^(1[3-9]|[2-9]\d)[-/.]", r"^\d\d?[-/.] ?(1[3-9]|[2-9]\d)")


class Sample(NamedTuple):
    """Of a column that has a type in its file: a few cells that show its extremes."""

    columns: list[Column]
    unknowns: int

    @classmethod
    def of(cls, column: Column) -> Sample:
        known = column.is_known()
        rows = [int(known.argmin())] if column.unknowns else []
        if isinstance(column, OrderedColumn) and column.unknowns < column.size:
            rows += [
                int((known & (column.data == column.scalar(end))).argmax()) for end in column.extent
            ]
        elif column.unknowns < column.size:
            rows.append(int(known.argmax()))
        return cls([column.take(np.array(rows, np.intp))], column.unknowns)

    def plus(self, other: Sample) -> Sample:
        return Sample(self.columns + other.columns, self.unknowns + other.unknowns)


class Census(NamedTuple):
    """Of a column of text: its different texts, how many rows have each, and the first that does.

    If it is not `complete`, each text is a witness for all those that are spelt like it. Past
    `most` texts it is cut short, and `overflows`.
    """

    texts: Any
    counts: Array
    firsts: Array
    most: int
    complete: bool = True
    overflows: bool = False

    def read(self, name: str, options: Options) -> Texts:
        return Texts(name, self.texts, options.missing, (self.counts, self.firsts))

    def grouped(self, kinds: Array) -> Census:
        """One text for each kind, the first in the rows."""
        order = np.argsort(self.firsts, kind="stable")
        _, first, kinds = np.unique(kinds[order], return_index=True, return_inverse=True)
        counts = np.bincount(kinds, self.counts[order], len(first)).astype(np.int64)
        rank = np.argsort(first)
        chosen = order[first[rank]]
        return self._replace(
            texts=self.texts.take(chosen), counts=counts[rank], firsts=self.firsts[chosen]
        )

    def plus(self, other: Census) -> Census:
        both = Census(
            pa.concat_arrays([self.texts, other.texts]),
            np.concatenate([self.counts, other.counts]),
            np.concatenate([self.firsts, other.firsts]),
            self.most,
            self.complete and other.complete,
            self.overflows or other.overflows,
        )
        return both.grouped(_codes(both.texts)).bounded()

    def bounded(self) -> Census:
        if not self.overflows and len(self.texts) <= self.most:
            return self
        # The rest are counted as the last, but unknown cells are still told apart.
        kinds = np.arange(len(self.texts)).clip(max=_FIRST)
        kinds = np.where(flags(pc.equal(self.texts, "")), -1, kinds)
        return self.grouped(kinds)._replace(complete=False, overflows=True)


def _codes(texts: Any) -> Array:
    return flags(texts.dictionary_encode().indices)


def trimmed(texts: Texts) -> Any:
    """The text for each of its `indices`, with "" for all that mean unknown."""
    blank = pa.array([""], texts.raw.type)
    return pa.concat_arrays([pc.if_else(pa.array(texts.absent), blank[0], texts.raw), blank])


def take_census(
    own: Column | Texts, start: int, name: str, options: Options, most: int, complete: bool
) -> Sample | Census:
    if isinstance(own, Column):
        return Sample.of(own)
    there = np.flatnonzero((own.counts > 0) | ~np.append(own.absent, True))
    census = Census(trimmed(own).take(there), own.counts[there], start + _firsts(own)[there], most)
    census = census.grouped(_codes(census.texts))
    if len(there) > _MANY and not complete and options.kinds.get(name) != TEXT:
        census = _witnessed(census, name, options)
    return census.bounded()


def merged(one: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
    return {name: own.plus(other[name]) for name, own in one.items()}


def _firsts(texts: Texts) -> Array:
    firsts = np.full(len(texts.counts), _NEVER)
    for indices in texts.indices[:4096], texts.indices:  # a few values all show early
        np.minimum.at(firsts, indices, np.arange(len(indices)))
        if (firsts[texts.counts > 0] < _NEVER).all():
            break
    return firsts


def _witnessed(census: Census, name: str, options: Options) -> Census:
    """The census cut down to witnesses, if those show that it holds numbers or dates."""
    texts = census.read(name, options)
    if not texts.may_be_figures():
        return census
    kinds = _codes(shapes(census.texts)).astype(np.int64)
    for trait in _TRAITS if texts.may_be_dates() else _TRAITS[:1]:
        kinds = 2 * kinds + flags(pc.match_substring_regex(census.texts, trait))
    kinds[:_FIRST] = -1 - np.arange(_FIRST)
    reading, declared = (
        Reading(options.decimal, options.date_order, european=False),
        options.kinds.get(name),
    )
    few = census.grouped(kinds).read(name, options)
    column: Column | None = few.column(declared, reading)
    # The witnesses show neither the extremes, nor a number too long or a day that no month has.
    if isinstance(column, NumberColumn):
        column = texts.numbers(str(few.settled(NUMBER, reading).point))
    elif isinstance(column, DateColumn):
        column = texts.column(declared, reading)
    if isinstance(column, OrderedColumn):
        known = np.flatnonzero(column.is_known())
        ends = known[[column.data[known].argmin(), column.data[known].argmax()]]
        kinds[ends] = -1 - ends
    elif not (isinstance(column, TextColumn) and column.doubt and column.stray):
        return census
    return census.grouped(kinds)._replace(complete=False)
