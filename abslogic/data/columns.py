"""The cells of one attribute, and the rows in which an atom holds by those cells alone."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property, reduce
from operator import or_
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.errors import DataError
from abslogic.formula import Atom, Comparison, Value
from abslogic.formula.values import DATE, NUMBER, OPERATORS, TEXT, YES_NO, canonical, value_text
from abslogic.logic.vocabulary import values_of

Cell: TypeAlias = Value | bool | None
MOMENT = "datetime64[us]"
_FEW_VALUES = 32
_LOOKUP_BLOCK = 2**15
_NUMERAL = re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]+)?")


@dataclass(frozen=True, eq=False, kw_only=True)
class Column:
    """`known` is None where no cell is unknown.

    `doubt` says why the cells may have been misread. It is raised when the column is first used.
    """

    kind: ClassVar[str]
    size: int
    known: Bits | None = None
    doubt: DataError | None = None

    @cached_property
    def unknowns(self) -> int:
        return 0 if self.known is None else self.size - bits.count(self.known)

    def where(self, atom: Atom) -> Bits:
        """The rows whose cell makes the atom true."""
        raise NotImplementedError

    def levels(self) -> tuple[Array, Sequence[Any]]:
        """Each cell's index among the sorted values (one past them if unknown), and the values."""
        raise NotImplementedError

    def cells(self, rows: Array) -> list[Cell]:
        raise NotImplementedError

    def take(self, rows: Array) -> Self:
        raise NotImplementedError

    def join(self, other: Self) -> Self:
        """This column followed by another."""
        raise NotImplementedError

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
        return None if self.known is None else mask(self.is_known()[rows])

    def _known_with(self, other: Column) -> Bits | None:
        if self.known is None and other.known is None:
            return None
        first, second = (bits.full(c.size) if c.known is None else c.known for c in (self, other))
        return bits.join(first, self.size, second, other.size)


def mask(known: Array) -> Bits | None:
    return None if known.all() else bits.pack(known)


@dataclass(frozen=True, eq=False, kw_only=True)
class YesNoColumn(Column):
    """`spelling` holds the column's own words in lower case; a 1/0 column has "1" and "0".

    `words` are its cells for false and for true as they were written, where it has any.
    """

    kind: ClassVar[str] = YES_NO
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
        return (codes if self.known is None else codes + 2 * ~self.is_known()), [False, True]

    def cells(self, rows: Array) -> list[Cell]:
        return self._masked(rows, bits.at(self.true, rows).tolist())

    def take(self, rows: Array) -> Self:
        true = bits.pack(bits.unpack(self.true, self.size)[rows])
        return replace(self, size=len(rows), known=self._known_in(rows), true=true)

    def join(self, other: Self) -> Self:
        true = bits.join(self.true, self.size, other.true, other.size)
        size, spelling = self.size + other.size, self.spelling or other.spelling
        return replace(self, size=size, known=self._known_with(other), true=true, spelling=spelling)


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
        """From codes into values that may repeat, be unsorted, or be None for unknown."""
        distinct = sorted({value for value in values if value is not None})
        index = {None: 0} | {value: number for number, value in enumerate(distinct, start=1)}
        numbers = np.array([index[value] for value in values], np.min_scalar_type(len(distinct)))
        return cls(values=distinct, **_sliced(look_up(numbers, codes), len(distinct)), **details)

    @cached_property
    def index(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def numerals(self) -> dict[float, list[str]]:
        """The values that spell each number."""
        found: dict[float, list[str]] = {}
        for value in filter(_NUMERAL.fullmatch, self.values):
            found.setdefault(float(value), []).append(value)
        return found

    def where(self, atom: Atom) -> Bits:
        texts = map(value_text, values_of(atom))
        numbers = [self.index[text] + 1 for text in texts if text in self.index]
        if len(numbers) > _FEW_VALUES:
            return bits.pack(self._numbers(), lambda block: np.isin(block, numbers))
        return reduce(or_, map(self._equal, numbers)) if numbers else bits.empty(self.size)

    def _equal(self, number: int) -> Bits:
        ones = [plane for digit, plane in enumerate(self.planes) if number >> digit & 1]
        zeros = [plane for digit, plane in enumerate(self.planes) if not number >> digit & 1]
        found = zeros.pop().copy() if zeros else bits.empty(self.size)
        for plane in zeros:
            found |= plane
        np.invert(found, out=found)
        for plane in ones:
            found &= plane
        return found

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

    def levels(self) -> tuple[Array, Sequence[Any]]:
        codes = self._numbers()
        codes -= 1  # unknown wraps round to the top
        return np.minimum(codes, len(self.values), out=codes), self.values

    def cells(self, rows: Array) -> list[Cell]:
        return [self.values[n - 1] if n else None for n in self._numbers(rows).tolist()]

    def take(self, rows: Array) -> Self:
        # The values stay, so that a part of a table can be asked what the whole can.
        return replace(self, **_sliced(self._numbers()[rows], len(self.values)))

    def join(self, other: Self) -> Self:
        if self.index.keys() >= set(other.values):  # then this column's bits stay as they are
            numbers = np.array([0, *[self.index[value] + 1 for value in other.values]])
            added = _sliced(numbers[other._numbers()], len(self.values))["planes"]
            planes = [bits.join(a, self.size, b, other.size) for a, b in zip(self.planes, added)]
            size, known = self.size + other.size, self._known_with(other)
            return replace(self, size=size, known=known, planes=planes)
        later = other._numbers().astype(np.int32) + len(self.values) + 1
        values = [None, *self.values, None, *other.values]
        return self.of(np.concatenate([self._numbers(), later]), values, doubt=self.doubt)


def _sliced(numbers: Array, most: int) -> dict[str, Any]:
    planes = [
        bits.pack(numbers, lambda block, digit=digit: block & (1 << digit) != 0)  # type: ignore[misc]
        for digit in range(most.bit_length())
    ]
    known = reduce(or_, planes, bits.empty(len(numbers)))
    complete = bits.count(known) == len(numbers)
    return {"size": len(numbers), "known": None if complete else known, "planes": planes}


def look_up(table: Array, codes: Array) -> Array:
    """`table[codes]`, in blocks, since numpy first widens all the codes to 8 bytes."""
    found = np.empty(len(codes), table.dtype)
    for start in range(0, len(codes), _LOOKUP_BLOCK):
        block = slice(start, start + _LOOKUP_BLOCK)
        table.take(codes[block], out=found[block], mode="clip")
    return found


@dataclass(frozen=True, eq=False, kw_only=True)
class OrderedColumn(Column):
    """Numbers or dates. An unknown cell holds some harmless value."""

    data: Array

    def where(self, atom: Atom) -> Bits:
        operator = atom.operator if isinstance(atom, Comparison) else "="
        return reduce(or_, (self.compare(operator, value) for value in values_of(atom)))

    def compare(self, operator: str, value: Value) -> Bits:
        test, scalar = OPERATORS[operator], self._scalar(value)
        found = bits.pack(self.data, lambda data: test(data, scalar))
        return found if self.known is None else found & self.known

    def _scalar(self, value: Value) -> Any:
        return np.datetime64(value, "us") if isinstance(value, date) else value

    @cached_property
    def ranks(self) -> tuple[Array, Array]:
        """As `levels`, with the values in an array."""
        known = self.is_known()
        values, ranks = np.unique(self.data[known], return_inverse=True)
        codes = np.full(self.size, len(values), np.min_scalar_type(len(values)))
        codes[known] = ranks
        return codes, values

    def levels(self) -> tuple[Array, Sequence[Any]]:
        codes, values = self.ranks
        return codes, _Values(values)

    def cells(self, rows: Array) -> list[Cell]:
        return self._masked(rows, [canonical(value) for value in self.data[rows].tolist()])

    def take(self, rows: Array) -> Self:
        return replace(self, size=len(rows), known=self._known_in(rows), data=self.data[rows])

    def join(self, other: Self) -> Self:
        data = np.concatenate([self.data, other.data])
        return replace(self, size=len(data), known=self._known_with(other), data=data)


class _Values(Sequence[Any]):
    """An array seen as values, each converted when it is read."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        return canonical(self._array[index].item())


class NumberColumn(OrderedColumn):
    kind = NUMBER

    @classmethod
    def of(cls, data: Array, known: Bits | None, **details: Any) -> Self:
        """Whole numbers go in the narrowest type that holds them, which compares fastest."""
        low, high = (data.min(), data.max()) if len(data) else (0, 0)
        for narrow in (np.int8, np.int16, np.int32):
            if np.iinfo(narrow).min <= low and high <= np.iinfo(narrow).max:
                if (data[:64] % 1 == 0).all() and ((whole := data.astype(narrow)) == data).all():
                    data = whole
                break
        return cls(size=len(data), known=known, data=data, **details)


class DateColumn(OrderedColumn):
    kind = DATE


def from_cells(kind: str, cells: Sequence[Cell]) -> Column:
    size = len(cells)
    if kind == TEXT:
        texts = [None if cell is None else value_text(cell) for cell in cells]
        return TextColumn.of(np.arange(size), texts)
    known = mask(np.array([cell is not None for cell in cells], bool))
    if kind == YES_NO:
        return YesNoColumn(size=size, known=known, true=bits.pack(np.array(cells, bool)))
    if kind == DATE:
        moments = np.array([cell or datetime(1970, 1, 1) for cell in cells], MOMENT)
        return DateColumn(size=size, known=known, data=moments)
    numbers = np.array([+(cell or 0) for cell in cells])  # type: ignore[operator]
    return NumberColumn.of(numbers if numbers.dtype.kind == "i" else numbers.astype(float), known)


def blank(kind: str, size: int) -> Column:
    """A column of unknown cells."""
    return from_cells(kind, [None]).take(np.zeros(size, np.intp))


def convert(column: Column, kind: str) -> Column:
    """The same cells as a wider type: 1/0 as numbers, anything as text, or none as anything."""
    if column.kind == kind:
        return column
    if column.unknowns == column.size:
        return blank(kind, column.size)
    codes, values = column.levels()
    if isinstance(column, YesNoColumn):
        values = [0, 1] if column.is_numeric else [word or None for word in column.words]
    elif kind == YES_NO:  # a lone F or N
        values = [False] * len(values)
    return from_cells(kind, [*values, None]).take(codes)
