"""How each column is read: decided once in `fit`, as `load` would, and kept with the model.

Later cells are read by that decision alone. `01/02/2024` is then the same day in every batch, and
an hour is the same whether it comes in seconds or in milliseconds.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from abslogic.answer import warn_of
from abslogic.errors import DataError, listing
from abslogic.estimators.inputs import Cells, as_arrays
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, quote, spell_name
from abslogic.io.arrow_types import plain
from abslogic.io.cells import is_text, typed_column
from abslogic.io.frames import to_arrow
from abslogic.io.inference import Origin
from abslogic.io.loading import infer_columns, mapper
from abslogic.io.numerals import OFFSET
from abslogic.io.options import Options
from abslogic.io.parsing import TRUTHS, parse
from abslogic.io.texts import Texts
from abslogic.table.columns import Column, TextColumn, YesNoColumn
from abslogic.table.converting import blank, convert


class ColumnType(NamedTuple):
    """A training column with no rows left: it keeps its type, its notation and its values."""

    name: str
    like: Column

    @classmethod
    def of(cls, name: str, column: Column) -> ColumnType:
        notation = replace(column.notation, respelt=None)
        return cls(name, replace(column.take(np.zeros(0, np.intp)), doubt=None, notation=notation))

    @property
    def kind(self) -> str:
        return self.like.kind

    def read(self, array: Any) -> tuple[Column, list[str]]:
        """Read cells as a column of this type. Also return the texts that `fit` did not see."""
        if pa.types.is_union(array.type):
            parts = [self.read(array.field(index)) for index in range(array.type.num_fields)]
            first, *others = [column for column, _ in parts]
            ranks = np.asarray(array.type_codes).argsort(kind="stable").argsort()
            return first.join(*others).take(ranks), [text for _, texts in parts for text in texts]
        try:
            column, unseen = self._read(plain(array))
        except pa.ArrowException as error:
            raise DataError(f"cannot read the column {spell_name(self.name)}: {error}") from None
        except DataError as error:
            raise _unreadable(error, self.name, self.kind) from None
        report_doubts({self.name: column})
        if isinstance(column, YesNoColumn) and isinstance(like := self.like, YesNoColumn):
            column = replace(column, spelling=like.spelling, words=like.words)
        return column, unseen

    def _read(self, array: Any) -> tuple[Column, list[str]]:
        like, notation = self.like, self.like.notation
        if getattr(array.type, "tz", None) and (zone := notation.zone or _written_zone(like)):
            array = array.cast(pa.timestamp(array.type.unit, zone))
        elif pa.types.is_boolean(array.type) and self.kind == NUMBER:
            array = array.cast(pa.int8())
        elif pa.types.is_duration(array.type):
            array = pa.array(array.to_numpy(False) / np.timedelta64(1, "s"), from_pandas=True)
        typed = typed_column(self.name, array, None if self.kind == YES_NO else self.kind, ())
        if typed and typed.kind == self.kind:
            return typed, []
        cells = Texts(self.name, array, notation)
        value_type = getattr(array.type, "value_type", array.type)
        if isinstance(like, TextColumn) and not is_text(value_type):
            cells.written = pa.array(_respelt(cells.written.to_pylist(), like), pa.large_string())
        column = parse(cells, self.kind, notation)
        if isinstance(column, TextColumn) and isinstance(like, TextColumn):
            return column, [value for value in column.values if value not in like]
        words = cells.texts.to_pylist() if self.kind == YES_NO else []
        return column, [word for word in words if word.lower() not in TRUTHS]

    def cell(self, value: Any) -> Any:
        """Convert a value of the column to the form in which `fit` was given it."""
        if isinstance(self.like, YesNoColumn):
            return self.like.words[value] or value
        if self.like.notation.is_time_of_day and self.kind == NUMBER:
            return (datetime.min + timedelta(seconds=value)).time()
        return timedelta(seconds=value) if self.like.notation.ticks else value


def _written_zone(column: Column) -> str | None:
    """Return "UTC" if the dates were written with an offset, since they are then held in UTC."""
    return "UTC" if any(re.search(OFFSET, shape) for shape in column.notation.shapes) else None


def _respelt(texts: list[str], seen: TextColumn) -> list[str]:
    """Give typed cells the spelling that their values had in `fit`: 2 may be `2.0` or `02`."""
    spellings: dict[Hashable, list[str]] = {}
    for value in () if all(text in seen for text in texts) else seen.values:
        spellings.setdefault(_meaning(value), []).append(value)
    choices = [spellings.get(_meaning(text), []) for text in texts]
    return [same[0] if len(same) == 1 else text for text, same in zip(texts, choices)]


def _meaning(text: str) -> Hashable:
    for read in int, float, datetime.fromisoformat, time.fromisoformat:
        with suppress(ValueError):
            return read(text)
    return text.lower() if text.lower() in ("true", "false") else text


def read_columns(types: Sequence[ColumnType], cells: Cells) -> list[Column]:
    """Read the columns of new cases, and warn of any value that `fit` did not see."""
    results = [kind.read(array) for kind, array in zip(types, as_arrays(cells))]
    unseen = [
        f"{spell_name(kind.name)} has {listing(sorted(set(texts)), 4, quote)}"
        for kind, (_, texts) in zip(types, results)
        if texts
    ]
    if unseen:
        warn_of([f"values that were not seen in fit: {'; '.join(unseen)}"])
    return [column for column, _ in results]


def infer_types(
    names: Sequence[str],
    arrays: Sequence[Any],
    *,
    known: Mapping[str, Collection[str]],
    categories: bool = False,
) -> tuple[list[ColumnType], list[Column]]:
    """Infer each training column's type, and read its cells, which may carry a `doubt`.

    `known` are the types that the knowledge allows for each name. With `categories`, a
    categorical column is text whatever it holds.
    """
    unions = {name: array for name, array in zip(names, arrays) if pa.types.is_union(array.type)}
    given = dict(zip(names, arrays)) | {n: to_arrow(u.to_pylist()) for n, u in unions.items()}
    text = [n for n, array in given.items() if categories and pa.types.is_dictionary(array.type)]
    columns = infer_columns(given, Options(text=text), Origin(), mapper(len(arrays[0])))
    types = []
    for name, column in columns.items():
        allowed = known.get(name, ())
        if column.unknowns == column.size:  # its dtype is an accident
            column = blank(min(allowed, default=TEXT), column.size)
        elif getattr(column, "is_numeric", False) and YES_NO not in allowed:
            column = convert(column, NUMBER)  # since a 2 may follow the 0s and 1s
        elif name in text:
            column = convert(column, TEXT)
        types.append(ColumnType.of(name, column))
        if name in unions and not column.doubt:
            column, _ = types[-1].read(unions[name])  # each cell by its own type, as later
        columns[name] = column
    return types, list(columns.values())


def report_doubts(columns: Mapping[str, Column]) -> None:
    """Refuse numbers or dates that could be read in two ways, and warn of text that looks amiss."""
    for name, column in columns.items():
        if column.doubt and column.kind != TEXT:
            raise _unreadable(column.doubt, name, column.kind)
        if column.doubt:
            warn_of(
                [f"{column.doubt.message}; {spell_name(name)} is taken as text, as it is spelt"]
            )


def _unreadable(error: DataError, name: str, kind: str) -> DataError:
    """Give an error another hint, since the options of `load` are no help here."""
    tool = "to_datetime and its format" if kind == DATE else "to_numeric"
    hint = f"convert {spell_name(name)} to {kind}s first, for example with pandas.{tool}"
    return DataError(error.message, hint=hint)
