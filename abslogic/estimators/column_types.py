"""How each column is read: decided once in `fit`, as `load` would, and kept with the model.

Later cells are read by that decision alone. `01/02/2024` is then the same day in every batch, and
an hour is the same whether it comes in seconds or in milliseconds.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from abslogic.data.arrow_types import plain, stored_column
from abslogic.data.cells import Reading, Texts, typed_column
from abslogic.data.columns import Column, TextColumn, YesNoColumn
from abslogic.data.converting import blank, convert
from abslogic.data.frames import to_arrow
from abslogic.data.loading import decimal_mark, mapper
from abslogic.errors import DataError, listing
from abslogic.estimators import parsing
from abslogic.estimators.inputs import Cells, as_arrays, caution
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, quote, spell_name


@dataclass(frozen=True)
class ColumnType:
    """What `fit` found out about a column.

    `point` and `date_order` are None where its cells did not show them. `zone` is the time zone
    of its dates, and `values` are the values of a text column. `words` spell false and true.
    """

    name: str
    kind: str
    point: str | None = None
    date_order: str | None = None
    zone: str | None = None
    is_duration: bool = False
    values: frozenset[str] = frozenset()
    spelling: Mapping[str, bool] = field(default_factory=dict)
    words: tuple[str, str] = ("", "")

    def read(self, array: Any) -> tuple[Column, list[str]]:
        """The cells as a column of this type, and the texts among them that `fit` did not see."""
        if pa.types.is_union(array.type):
            parts = [self.read(array.field(index)) for index in range(array.type.num_fields)]
            first, *others = [column for column, _ in parts]
            ranks = np.asarray(array.type_codes).argsort(kind="stable").argsort()
            return first.join(*others).take(ranks), [text for _, texts in parts for text in texts]
        with _reading(self.name):
            column, unseen = self._read(plain(array))
        if isinstance(column, YesNoColumn):
            column = replace(column, spelling=self.spelling, words=self.words)
        return column, unseen

    def _read(self, array: Any) -> tuple[Column, list[str]]:
        if self.kind == TEXT:
            column = parsing.texts(self.name, array, self.values)
            return column, [value for value in column.values if value not in self.values]
        unseen: list[str] = []
        if self.kind == YES_NO:
            array, unseen = parsing.truths(self.name, array)
        elif self.kind == NUMBER:
            array = parsing.numbers(self.name, array, self.point)
        else:
            array = parsing.dates(self.name, array, self.date_order, self.zone)
        typed = typed_column(self.name, array, None if self.kind == YES_NO else self.kind, ())
        assert typed is not None
        return typed, unseen

    def cell(self, value: Any) -> Any:
        """A value of the column in the form in which `fit` was given it."""
        if self.kind == YES_NO:
            return self.words[value] or value
        return timedelta(seconds=value) if self.is_duration else value


def read_columns(types: Sequence[ColumnType], cells: Cells) -> list[Column]:
    """The columns of new cases, with a warning of any value that `fit` did not see."""
    results = [kind.read(array) for kind, array in zip(types, as_arrays(cells))]
    unseen = [
        f"{spell_name(kind.name)} has {listing(sorted(set(texts)), 4, quote)}"
        for kind, (_, texts) in zip(types, results)
        if texts
    ]
    if unseen:
        caution(f"values that were not seen in fit: {'; '.join(unseen)}")
    return [column for column, _ in results]


def infer_types(
    names: Sequence[str],
    arrays: Sequence[Any],
    *,
    known: Mapping[str, Collection[str]],
    categories: bool = False,
) -> tuple[list[ColumnType], list[Column]]:
    """Each training column's type, and its cells, which may carry a doubt.

    `known` are the types that the knowledge allows for each name. With `categories`, a
    categorical column is text whatever it holds.
    """

    def survey(index: int) -> tuple[Any, Column | Texts]:
        name, array = names[index], arrays[index]
        with _reading(name):
            if categories and pa.types.is_dictionary(array.type):
                return array, parsing.texts(name, plain(array), frozenset())
            array = plain(to_arrow(array.to_pylist()) if pa.types.is_union(array.type) else array)
            return array, stored_column(name, array) or parsing.distinct(name, array)

    def decide(index: int) -> tuple[ColumnType, Column]:
        name, (array, cells) = names[index], surveys[index]
        kind, column = _decide(name, array, cells, point, known.get(name, ()))
        if pa.types.is_union(arrays[index].type) and not column.doubt:
            column, _ = kind.read(arrays[index])  # each cell by its own type, as it will be later
        return kind, column

    each = mapper(len(arrays[0]))
    surveys = each(survey, range(len(arrays)))
    texts = [cells for _, cells in surveys if isinstance(cells, Texts)]
    point = decimal_mark(each(lambda cells: cells.points, texts))
    decided = each(decide, range(len(arrays)))
    return [kind for kind, _ in decided], [column for _, column in decided]


def _decide(
    name: str, array: Any, cells: Column | Texts, point: str | None, allowed: Collection[str]
) -> tuple[ColumnType, Column]:
    reading = Reading(point, None, european=False)
    column = cells.column(None, reading) if isinstance(cells, Texts) else cells
    if column.unknowns == column.size:  # its dtype is an accident
        column = blank(min(allowed, default=TEXT), column.size)
    elif getattr(column, "is_numeric", False) and YES_NO not in allowed:
        column = convert(column, NUMBER)  # since a 2 may follow the 0s and 1s
    kind = ColumnType(name, column.kind, zone=getattr(array.type, "tz", None))
    if isinstance(column, TextColumn):
        kind = replace(kind, values=frozenset(column.values))
    elif isinstance(column, YesNoColumn):
        kind = replace(kind, spelling=column.spelling, words=column.words)
    elif not isinstance(cells, Texts) or not len(cells.texts):
        kind = replace(kind, is_duration=column.kind == NUMBER and pa.types.is_duration(array.type))
    elif column.kind == DATE:
        order, zone = parsing.date_style(cells)
        kind = replace(kind, date_order=order, zone=zone)
    else:
        kind = replace(kind, point=parsing.shown_point(cells, reading))
    return kind, column


def report_doubts(columns: Mapping[str, Column]) -> None:
    """Refuse numbers or dates that could be read in two ways, and warn of text that looks amiss."""
    for name, column in columns.items():
        if column.doubt and column.kind != TEXT:
            raise DataError(column.doubt.message, hint=parsing.conversion_hint(name, column.kind))
        if column.doubt:
            caution(f"{column.doubt.message}; {spell_name(name)} is taken as text, as it is spelt")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except pa.ArrowException as error:
        raise DataError(f"cannot read the column {spell_name(name)}: {error}") from None
