"""What a table can tell of its columns without reading their cells."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from abslogic.errors import DataError
from abslogic.formula import Value
from abslogic.table.columns import Column, TextColumn, YesNoColumn
from abslogic.table.notation import Notation
from abslogic.table.ordered import NumberColumn, OrderedColumn


class ColumnSchema:
    """A column's type, values and extremes. The attributes mean what they do in `Column`.

    It is read off a sample: the column itself or, for a table in parts, a few cells that have all
    its texts, its extremes and each way in which its numbers are spelt.
    """

    __slots__ = ("_sample", "doubt", "kind", "notation", "size", "unknowns")

    def __init__(self, sample: Column, size: int, unknowns: int) -> None:
        self._sample: Any = sample
        self.size, self.unknowns, self.kind = size, unknowns, sample.kind
        self.doubt: DataError | None = sample.doubt
        self.notation: Notation = sample.notation

    @classmethod
    def of(cls, column: Column) -> ColumnSchema:
        return cls(column, column.size, column.unknowns)

    @property
    def is_ordered(self) -> bool:
        """Whether it has numbers or dates. Only then has it an `extent`, and otherwise `values`."""
        return isinstance(self._sample, OrderedColumn)

    @property
    def is_numeric(self) -> bool:
        """Whether it is yes/no and written as 1 and 0."""
        return isinstance(self._sample, YesNoColumn) and self._sample.is_numeric

    @property
    def number_type(self) -> str | None:
        """For numbers, numpy's letter for how they are stored: "i" for whole ones, "f" for floats."""
        return self._sample.data.dtype.kind if isinstance(self._sample, NumberColumn) else None

    def __contains__(self, value: object) -> bool:
        """Whether it is a column of text that has this value."""
        return isinstance(self._sample, TextColumn) and value in self._sample

    def shows_number(self, number: float) -> bool:
        """Whether a cell of the sample is this number."""
        return bool(self.number_type and self._sample.compare("=", number).any())

    @property
    def values(self) -> Sequence[Any]:
        return getattr(self._sample, "values", ())

    @property
    def extent(self) -> tuple[Value, Value]:
        return self._sample.extent  # type: ignore[no-any-return]

    @property
    def numerals(self) -> Mapping[float, list[str]]:
        return getattr(self._sample, "numerals", {})

    @property
    def stray(self) -> str:
        return getattr(self._sample, "stray", "")

    @property
    def spelling(self) -> Mapping[str, bool]:
        return getattr(self._sample, "spelling", {})

    @property
    def words(self) -> tuple[str, str]:
        return getattr(self._sample, "words", ("", ""))


type Schema = Mapping[str, ColumnSchema]
