"""The cells of one attribute, and the rows in which an atom holds by those cells alone.

The columns of numbers and of dates are in `ordered`.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any, ClassVar, Self

import numpy as np

from abslogic.errors import DataError
from abslogic.formula import Atom, Value
from abslogic.formula.values import TEXT, YES_NO, value_text
from abslogic.logic.kinds import values_of
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.codes import look_up
from abslogic.table.notation import Notation

type Cell = Value | bool | None
_FEW_VALUES = 32
_NUMERAL = re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]+)?")


@dataclass(frozen=True, eq=False, kw_only=True)
class Column:
    """`known` is None where no cell is unknown.

    `doubt` says why the cells may have been misread. It is raised when the column is first used.
    `notation` says how they were written.
    """

    kind: ClassVar[str]
    size: int
    known: Bits | None = None
    doubt: DataError | None = None
    notation: Notation = field(default_factory=Notation)

    @cached_property
    def unknowns(self) -> int:
        return 0 if self.known is None else self.size - bits.count(self.known)

    def where(self, atom: Atom) -> Bits:
        """The rows whose cell makes the atom true."""
        raise NotImplementedError

    def levels(self) -> tuple[Array, Sequence[Any]]:
        """Each cell's index among the sorted values (one past them if unknown), and the values."""
        raise NotImplementedError

    def keys(self) -> Array:
        """Return sort keys, which are meaningful for the known cells."""
        return self.levels()[0]

    def cells(self, rows: Array) -> list[Cell]:
        raise NotImplementedError

    def take(self, rows: Array) -> Self:
        raise NotImplementedError

    def join(self, *others: Self) -> Self:
        """This column followed by others."""
        raise NotImplementedError

    @cached_property
    def nbytes(self) -> int:
        held = [*vars(self).values(), *getattr(self, "planes", ())]
        return sum(part.nbytes for part in held if isinstance(part, np.ndarray))

    def is_known(self) -> Array:
        return (
            np.ones(self.size, bool) if self.known is None else bits.unpack(self.known, self.size)
        )

    def _masked(self, rows: Array, cells: list[Any]) -> list[Cell]:
        known = self.known
        if known is None:
            return cells
        return [
            cell if there else None for there, cell in zip(bits.at(known, rows).tolist(), cells)
        ]

    def _known_in(self, rows: Array) -> Bits | None:
        return None if self.known is None else mask(_at(self.known, rows, self.size))


def _at(column: Bits, rows: Array, size: int) -> Array:
    """Read some rows' bits. For many rows it is quicker to unpack them all."""
    is_few = len(rows) < size // 16
    return bits.at(column, rows) if is_few else look_up(bits.unpack(column, size), rows)


def joined_fields(columns: Sequence[Column]) -> dict[str, Any]:
    """The size and the known cells of columns that follow each other."""
    sizes, known = [column.size for column in columns], None
    if any(column.known is not None for column in columns):
        known = bits.join(
            [bits.full(c.size) if c.known is None else c.known for c in columns], sizes
        )
    return {"size": sum(sizes), "known": known}


def mask(known: Array) -> Bits | None:
    return None if known.all() else bits.pack(known)


@dataclass(frozen=True, eq=False, kw_only=True)
class YesNoColumn(Column):
    """`spelling` holds the column's own words in lower case; a 1/0 column has "1" and "0".

    `words` are its cells for false and for true as they were written, where it has any.
    """

    kind: ClassVar[str] = YES_NO
    values: ClassVar[Sequence[bool]] = (False, True)
    true: Bits
    spelling: Mapping[str, bool] = field(default_factory=dict)
    words: tuple[str, str] = ("", "")

    @property
    def is_numeric(self) -> bool:
        return "1" in self.spelling

    def where(self, atom: Atom) -> Bits:
        return self.true

    def levels(self) -> tuple[Array, Sequence[Any]]:
        codes = bits.unpack(self.true, self.size).view(np.uint8)
        return (codes if self.known is None else codes + 2 * ~self.is_known()), self.values

    def cells(self, rows: Array) -> list[Cell]:
        return self._masked(rows, bits.at(self.true, rows).tolist())

    def take(self, rows: Array) -> Self:
        true = bits.pack(_at(self.true, rows, self.size))
        return replace(self, size=len(rows), known=self._known_in(rows), true=true)

    def join(self, *others: Self) -> Self:
        parts = self, *others
        true = bits.join([part.true for part in parts], [part.size for part in parts])
        spelling = next((part.spelling for part in parts if part.spelling), {})
        return replace(self, **joined_fields(parts), true=true, spelling=spelling)


@dataclass(frozen=True, eq=False, kw_only=True)
class TextColumn(Column):
    """Cells as numbers into the sorted `values`, from 1, with one bit column for each binary digit.

    That is smaller than a byte a cell, and a test for a value is a few passes over bits.
    `stray` says why a column of mostly numbers is text.
    """

    kind: ClassVar[str] = TEXT
    planes: Sequence[Bits]
    values: Sequence[str]
    stray: str = ""

    @classmethod
    def of(cls, codes: Array, values: Sequence[str | None], **details: Any) -> Self:
        """Make a column from indices into values that may repeat, be unsorted, or be None for unknown."""
        distinct = sorted({value for value in values if value is not None})
        index = {None: 0} | {value: number for number, value in enumerate(distinct, start=1)}
        numbers = np.array([index[value] for value in values], np.min_scalar_type(len(distinct)))
        return cls(values=distinct, **_sliced(look_up(numbers, codes), len(distinct)), **details)

    def __contains__(self, value: object) -> bool:
        if not isinstance(value, str):
            return False
        index = bisect_left(self.values, value)
        return index < len(self.values) and self.values[index] == value

    @cached_property
    def numerals(self) -> dict[float, list[str]]:
        """The values that spell each number."""
        spellings: dict[float, list[str]] = {}
        for value in filter(_NUMERAL.fullmatch, self.values):
            spellings.setdefault(float(value), []).append(value)
        return spellings

    def where(self, atom: Atom) -> Bits:
        texts = map(value_text, values_of(atom))
        numbers = [bisect_left(self.values, text) + 1 for text in texts if text in self]
        if len(numbers) > _FEW_VALUES:
            return bits.pack(self._numbers(), lambda block: np.isin(block, numbers))
        return reduce(or_, map(self._equal, numbers)) if numbers else bits.empty(self.size)

    def _equal(self, number: int) -> Bits:
        ones = [plane for digit, plane in enumerate(self.planes) if number >> digit & 1]
        zeros = [plane for digit, plane in enumerate(self.planes) if not number >> digit & 1]
        rows = zeros.pop().copy() if zeros else bits.empty(self.size)
        for plane in zeros:
            rows |= plane
        np.invert(rows, out=rows)
        for plane in ones:
            rows &= plane
        return rows

    def _numbers(self, rows: Array | None = None) -> Array:
        numbers = np.zeros(
            self.size if rows is None else len(rows), np.min_scalar_type(len(self.values))
        )
        for plane in reversed(self.planes):
            numbers += numbers
            numbers += (
                bits.unpack(plane, self.size) if rows is None else bits.at(plane, rows)
            ).view(np.uint8)
        return numbers

    def _numbers_at(self, rows: Array) -> Array:
        few = len(rows) < self.size // 16
        return self._numbers(rows) if few else look_up(self._numbers(), rows)

    def levels(self) -> tuple[Array, Sequence[Any]]:
        codes = self._numbers()
        codes -= 1  # unknown wraps round to the top
        return np.minimum(codes, len(self.values), out=codes), self.values

    def cells(self, rows: Array) -> list[Cell]:
        return [self.values[n - 1] if n else None for n in self._numbers(rows).tolist()]

    def take(self, rows: Array) -> Self:
        # The values stay, so that a part of a table can be asked what the whole can.
        return replace(self, **_sliced(self._numbers_at(rows), len(self.values)))

    def join(self, *others: Self) -> Self:
        parts, values = (self, *others), self.values
        new = {
            v for part in others if part.values is not values for v in part.values if v not in self
        }
        values = sorted([*values, *new]) if new else values
        planes = zip(*[part._planes_in(values) for part in parts])
        sizes = [part.size for part in parts]
        joined = [bits.join(digits, sizes) for digits in planes]
        return replace(self, **joined_fields(parts), planes=joined, values=values)

    def _planes_in(self, values: Sequence[str]) -> Sequence[Bits]:
        """Its cells as numbers into these values, which include its own."""
        if len(values) == len(self.values):
            return self.planes
        numbers = np.array([0, *[bisect_left(values, value) + 1 for value in self.values]])
        numbers = numbers.astype(np.min_scalar_type(len(values)))
        return _sliced(look_up(numbers, self._numbers()), len(values))["planes"]  # type: ignore[no-any-return]


def _sliced(numbers: Array, most: int) -> dict[str, Any]:
    planes = [
        bits.pack(numbers, lambda block, digit=digit: block & (1 << digit) != 0)  # type: ignore[misc]
        for digit in range(most.bit_length())
    ]
    known = reduce(or_, planes, bits.empty(len(numbers)))
    complete = bits.count(known) == len(numbers)
    return {"size": len(numbers), "known": None if complete else known, "planes": planes}
