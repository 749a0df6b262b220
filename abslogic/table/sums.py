"""Weighted sums of columns, compared exactly. A float stands for the decimal that it prints as.

Whole numbers are added as such. Floats are added as floats, which settles each row whose sum is
further from the bound than the rounding error. The other rows are equal to it if their decimals are
too short to differ by so little, and are otherwise worked out in fractions.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import isfinite, lcm
from typing import Any, NamedTuple

import numpy as np

from abslogic.deadline import Deadline
from abslogic.formula.arithmetic import MICROSECONDS_A_DAY, exact
from abslogic.formula.relations import Rational
from abslogic.formula.values import OPERATORS
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.ordered import MOMENT, DateColumn, OrderedColumn

_BLOCK = 2**18
_ROUNDING = 2.0**-52
_MOST_DECIMALS = 15
_FRACTIONS_AT_ONCE = 2**12

Rows = slice | Array


class Operand(NamedTuple):
    """A weight, and the numbers that it multiplies: none of the known ones is over `largest`."""

    weight: Rational
    read: Callable[[Rows], Array]
    largest: int | float
    is_whole: bool


def column_operand(weight: Rational, column: OrderedColumn, *, by_day: bool) -> Operand:
    """Make the operand for a column that has a known cell. Dates count in days."""
    if not isinstance(column, DateColumn):
        largest = max(abs(end) for end in column.extent)  # type: ignore[arg-type]
        return Operand(weight, column.data.__getitem__, largest, column.data.dtype.kind in "iu")
    moments = column.data.astype(MOMENT, copy=False).view(np.int64)
    days = max(abs(int(exact(end))) for end in column.extent) + 1  # type: ignore[arg-type]
    if by_day:
        return Operand(weight, lambda rows: moments[rows] // MICROSECONDS_A_DAY, days, True)
    weight = Fraction(weight, MICROSECONDS_A_DAY)
    return Operand(weight, moments.__getitem__, days * MICROSECONDS_A_DAY, True)


def flag_operand(weight: Rational, ones: Bits) -> Operand:
    """Make the operand that is 1 in a set of rows, and 0 elsewhere."""

    def read(rows: Rows) -> Array:
        if not isinstance(rows, slice):
            return bits.at(ones, rows).view(np.int8)
        words = ones[rows.start // 64 : (rows.stop + 63) // 64]
        return bits.unpack(words, rows.stop - rows.start).view(np.int8)

    return Operand(weight, read, 1, True)


def where_sum(
    operands: Sequence[Operand], operator: str, bound: Rational, size: int, deadline: Deadline
) -> Bits:
    """Find the rows whose sum compares so with the bound. Unknown cells give any result."""
    test, work = OPERATORS[operator], 8 * size * len(operands)
    if not operands:
        return bits.full(size) if test(0, bound) else bits.empty(size)
    if all(operand.is_whole for operand in operands):
        scale = lcm(bound.denominator, *[operand.weight.denominator for operand in operands])
        weights = [int(operand.weight * scale) for operand in operands]
        most = sum(abs(w) * max(o.largest, 1) for w, o in zip(weights, operands))
        if kinds := [kind for kind in (np.int16, np.int32, np.int64) if most <= np.iinfo(kind).max]:
            total, whole = partial(_total, operands, weights, kind=kinds[0]), int(bound * scale)
            return bits.by_blocks(size, lambda rows: test(total(rows), whole), work, _BLOCK)
    return _FloatSum(operands, bound).where(test, size, work, deadline)


def sum_values(operands: Sequence[Operand], constant: Rational, rows: Array) -> Array:
    """Work out a sum in some rows, as the floats nearest to it where its decimals are few."""
    weights = [float(operand.weight) for operand in operands]
    total = _total(operands, weights, rows, np.float64) if operands else np.zeros(len(rows))
    total = total + float(constant)
    scale = _FloatSum(operands, constant).exact_scale(rows)
    return total if scale is None else np.rint(total * scale) / scale


def _total(operands: Sequence[Operand], weights: Sequence[Any], rows: Rows, kind: Any) -> Array:
    """Add up the operands in one new array, with as few passes as their weights allow."""
    total = None
    for operand, weight in zip(operands, weights):
        cells = operand.read(rows).astype(kind, copy=False)
        if total is None:
            total, is_own = (cells, False) if weight == 1 else (cells * weight, True)
        else:
            cells = cells if abs(weight) == 1 else cells * abs(weight)
            combine = np.add if weight > 0 else np.subtract
            total, is_own = combine(total, cells, out=total if is_own else None), True
    assert total is not None
    return total


class _FloatSum:
    """The sign of a sum minus a bound, for operands that are not all small whole numbers."""

    def __init__(self, operands: Sequence[Operand], bound: Rational) -> None:
        self._operands, self._bound = operands, bound
        self._weights = [float(operand.weight) for operand in operands]
        self._error = self._error_for([operand.largest for operand in operands])

    def _error_for(self, sizes: Sequence[float]) -> float:
        most = sum(abs(weight) * float(size) for weight, size in zip(self._weights, sizes))
        return (most + abs(float(self._bound))) * _ROUNDING * (len(sizes) + 4) + 1e-300

    def where(
        self, test: Callable[[Any, Any], Any], size: int, work: int, deadline: Deadline
    ) -> Bits:
        bound, error, scattered = float(self._bound), self._error, []

        def test_block(rows: slice) -> Array:
            if not isfinite(error):
                return test(self._signs(rows, deadline), 0)  # type: ignore[no-any-return]
            total = _total(self._operands, self._weights, rows, np.float64)
            above, not_below = total > bound + error, total >= bound - error
            passing = _passing(test, above, not_below)
            if ties := np.count_nonzero(not_below) - np.count_nonzero(above):
                if 8 * ties > len(total) and self.exact_scale(rows):
                    return passing
                scattered.append(rows.start + np.flatnonzero(above ^ not_below))
            return passing

        rows = bits.by_blocks(size, test_block, work, _BLOCK)
        # So far each tie has counted as equal to the bound.
        ties = np.concatenate(scattered) if scattered else np.zeros(0, np.intp)
        for some in (ties[start : start + _BLOCK] for start in range(0, len(ties), _BLOCK)):
            if not self.exact_scale(some):
                wrong = some[test(self._signs(some, deadline), 0) != test(0, 0)]
                np.bitwise_xor.at(rows, wrong >> 6, np.uint64(1) << (wrong & 63).astype(np.uint64))
        return rows

    def exact_scale(self, rows: Rows) -> int | None:
        """Find a factor that makes these rows' sums whole, if one is too small for errors to matter."""
        scale = self._bound.denominator
        for operand in self._operands:
            decimals = 0 if operand.is_whole else _decimals(operand.read(rows))
            if decimals is None:
                return None
            scale = lcm(scale, operand.weight.denominator * 10**decimals)
        return scale if isfinite(self._error) and 4 * Fraction(self._error) * scale < 1 else None

    def _signs(self, rows: Rows, deadline: Deadline) -> Array:
        columns = [operand.read(rows) for operand in self._operands]
        weights, signs = [operand.weight for operand in self._operands], []
        for start in range(0, len(columns[0]), _FRACTIONS_AT_ONCE):
            deadline.check()
            for cells in zip(*[c[start : start + _FRACTIONS_AT_ONCE].tolist() for c in columns]):
                total = sum(weight * exact(cell) for weight, cell in zip(weights, cells))
                signs.append((total > self._bound) - (total < self._bound))
        return np.array(signs)


def _passing(test: Callable[[Any, Any], Any], above: Array, not_below: Array) -> Array:
    """Apply a comparison with the bound, from whether each sum is above it and not below it."""
    if test(1, 0) == test(-1, 0):  # = or !=
        return above ^ not_below if test(0, 0) else above == not_below
    high = not_below if test(0, 0) == test(1, 0) else above
    return high if test(1, 0) else ~high


def _decimals(cells: Array) -> int | None:
    """Find the fewest decimals that spell all these floats, if that is not too many."""
    if cells.dtype != np.float64:
        return None
    for decimals in range(_MOST_DECIMALS + 1):
        power = 10.0**decimals
        if all((np.rint(some * power) / power == some).all() for some in (cells[:32], cells)):
            return decimals
    return None
