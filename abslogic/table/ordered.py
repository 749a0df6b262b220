"""Columns of numbers and of dates, which are kept as arrays and compared exactly."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, reduce
from operator import or_
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.errors import DataError
from abslogic.formula import Atom, Comparison, Value, Whole
from abslogic.formula.values import DATE, NUMBER, OPERATORS, canonical, is_day
from abslogic.logic.kinds import values_of
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import Cell, Column, joined_fields

MOMENT, DAY = "datetime64[us]", "datetime64[D]"
FLOAT_INTEGERS = 2**53  # beyond it, floats skip whole numbers
_SHARED_BLOCK_BYTES = 2**21
_WITH_OFFSET = re.compile(r":[9:.]* ?([AP]M)? ?(Z|UTC|[-+][9:]+)$")  # of a date's shape


@dataclass(frozen=True, eq=False, kw_only=True)
class OrderedColumn(Column):
    """Numbers or dates. An unknown cell holds some harmless value."""

    data: Array

    def where(self, atom: Atom) -> Bits:
        if isinstance(atom, Whole):
            rows = bits.pack(self.data, lambda data: data % 1 == 0)
            return rows if self.known is None else rows & self.known
        operator = atom.operator if isinstance(atom, Comparison) else "="
        return reduce(or_, (self.compare(operator, value) for value in values_of(atom)))

    def compare(self, operator: str, value: Value) -> Bits:
        return self.compare_each([(operator, value)])[0]

    def compare_each(self, comparisons: Sequence[tuple[str, Value]]) -> list[Bits]:
        """The rows that pass each of some comparisons, found in one pass over the cells."""
        tests = [self._test(*comparison) for comparison in comparisons]
        block = _SHARED_BLOCK_BYTES // self.data.itemsize if tests[1:] else bits.BLOCK
        sets = bits.each_by_blocks(self.size, tests, self.data.nbytes * len(tests), block)
        if self.known is not None:
            for rows in sets:
                rows &= self.known
        return sets

    def _test(self, operator: str, value: Value) -> Callable[[slice], Array]:
        test, scalar, data = OPERATORS[operator], self.scalar(value), self.data
        if is_day(value) and operator in ("=", "!="):
            return lambda block: test(data[block].astype(DAY), scalar)
        if is_day(value) and operator in ("<=", ">"):
            scalar += np.timedelta64(1, "D") - np.timedelta64(1, "us")  # the end of that day
        return lambda block: test(data[block], scalar)

    def scalar(self, value: Value) -> Any:
        return np.datetime64(value, "us") if isinstance(value, date) else value

    def keys(self) -> Array:
        return self.data

    @cached_property
    def extent(self) -> tuple[Value, Value]:
        """Its least and its greatest value, of which it must have one."""
        data = self.data if self.known is None else self.data[self.is_known()]
        least, greatest = self._as_values(data[[data.argmin(), data.argmax()]])
        return least, greatest

    @cached_property
    def has_times(self) -> bool:
        return _has_times(self.data)

    def _as_values(self, data: Array) -> list[Value]:
        return _as_values(data, self.has_times)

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
        return codes, Values(values)

    def cells(self, rows: Array) -> list[Cell]:
        return self._masked(rows, self._as_values(self.data[rows]))

    def take(self, rows: Array) -> Self:
        return replace(self, size=len(rows), known=self._known_in(rows), data=self.data[rows])

    def join(self, *others: Self) -> Self:
        parts = self, *others
        return replace(
            self, **joined_fields(parts), data=_concatenated([part.data for part in parts])
        )


def _concatenated(arrays: Sequence[Array]) -> Array:
    data = np.concatenate(arrays)
    whole = [array for array in arrays if array.dtype.kind in "iu" and len(array)]
    if data.dtype.kind == "f" and any(
        max(-int(array.min()), int(array.max())) > FLOAT_INTEGERS for array in whole
    ):
        return np.concatenate(arrays, dtype=object)
    return data


class Values(Sequence[Any]):
    """An array seen as values, each converted when it is read."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        if self._array.dtype.kind != "M":
            return canonical(self._array.item(index))
        return _as_values(self._array[[index]], self._has_times)[0]

    @cached_property
    def _has_times(self) -> bool:
        return _has_times(self._array)


def _has_times(data: Array) -> bool:
    """Whether these are dates of which some have a time of day. Then a midnight is an instant too."""
    return data.dtype.kind == "M" and bool((data != data.astype(DAY)).any())


def _as_values(data: Array, has_times: bool) -> list[Value]:
    days = data.dtype.kind == "M" and not has_times
    return [canonical(value) for value in (data.astype(DAY) if days else data).tolist()]


def exact_test(operator: str, value: int | float, *, whole: bool) -> tuple[str, int | float]:
    """Rewrite a test on `whole` numbers or on floats, so that its bound needs no rounding."""
    if abs(value) < FLOAT_INTEGERS:
        return operator, value
    bound = int(value) if whole else float(value)
    if bound == value:
        return operator, bound
    if operator in ("=", "!="):  # no float is equal to it
        return ">" if operator == "=" else "<=", sys.float_info.max
    below, above = ("<=", ">") if bound < value else ("<", ">=")
    return below if operator in ("<", "<=") else above, bound


class NumberColumn(OrderedColumn):
    """Numbers that no one machine type holds exactly are kept as Python objects."""

    kind = NUMBER

    def _test(self, operator: str, value: Value) -> Callable[[slice], Array]:
        if isinstance(value, int | float) and self.data.dtype != object:
            operator, value = exact_test(operator, value, whole=self.data.dtype.kind != "f")
        return super()._test(operator, value)

    def keys(self) -> Array:
        if self.data.dtype == object:
            raise DataError(
                f"numbers as long as {max(self.extent, key=lambda end: len(str(end)))} "
                "cannot put rows in order",
                hint="use shorter numbers",
            )
        return self.data

    @classmethod
    def of(cls, data: Array, known: Bits | None, **details: Any) -> Self:
        """Whole numbers go in the narrowest type that holds them, which compares fastest."""
        low, high = (data.min(), data.max()) if len(data) else (0, 0)
        for narrow in (np.int8, np.int16, np.int32):
            if np.iinfo(narrow).min <= low and high <= np.iinfo(narrow).max:
                if data.dtype.kind in "iu":
                    data = data.astype(narrow)
                elif (data[:64] % 1 == 0).all() and ((whole := data.astype(narrow)) == data).all():
                    data = whole
                break
        return cls(size=len(data), known=known, data=data, **details)


@dataclass(frozen=True, eq=False, kw_only=True)
class DateColumn(OrderedColumn):
    """`data` are the local times, which formulas compare.

    Times that have a zone are put in order by their `instants` in UTC, since a local hour can come
    twice. An instant that cannot be told is NaT.
    """

    kind: ClassVar[str] = DATE
    instants: Array | None = None

    def keys(self) -> Array:
        return self.data if self.instants is None else self.instants

    def take(self, rows: Array) -> Self:
        taken = super().take(rows)
        return taken if self.instants is None else replace(taken, instants=self.instants[rows])

    def join(self, *others: Self) -> Self:
        parts, whole = (self, *others), super().join(*others)
        zones = {part.notation.zone for part in parts if part.instants is not None}
        if not zones:
            return whole
        zone = zones.pop() if len(zones) == 1 else None
        instants = np.concatenate([part._instants_in(zone) for part in parts])
        return replace(whole, instants=instants, notation=replace(whole.notation, zone=zone))

    def _instants_in(self, zone: str | None) -> Array:
        """Times that have no zone, such as those of typed examples, are taken to be in this one."""
        if self.instants is not None:
            return self.instants
        if any(map(_WITH_OFFSET.search, self.notation.shapes)):  # they were converted to UTC
            return self.data
        if zone is None:
            return np.full_like(self.data, "NaT")
        early, late = (
            np.asarray(
                pc.assume_timezone(pa.array(self.data), zone, ambiguous=end, nonexistent=end)
            )
            for end in ("earliest", "latest")
        )
        return np.where(early == late, early, np.datetime64("NaT", "us"))
