"""Row weights, counted exactly."""

from __future__ import annotations

import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from abslogic.errors import DataError
from abslogic.formula.values import NUMBER, spell_name
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import Column
from abslogic.table.converting import convert

_LIMB = 63  # binary digits


class Weights:
    """Weights as whole multiples of `1 / scale`, with one bit column for each binary digit.

    In a part, the column begins at row `start`, and the `scale` is that of the whole table.
    """

    def __init__(self, name: str, column: Column, start: int = 0, scale: int = 1) -> None:
        numeric = column.kind == NUMBER or getattr(column, "is_numeric", not column.size)
        if not numeric:
            raise DataError(f"the weight column {spell_name(name)} is not numeric", about=name)
        # Of a copy, so that the column does not keep them too.
        codes, values = replace(convert(column, NUMBER)).levels()
        if column.unknowns or (values and values[0] < 0):
            row = int(np.argmax(codes == (len(values) if column.unknowns else 0))) + 1 + start
            fault = "is unknown" if column.unknowns else "is negative"
            raise DataError(
                f"the weight of row {row} {fault}", hint="a weight is 0 or more", about=name
            )
        ratios = [Decimal(repr(value)).as_integer_ratio() for value in values]
        self.scale = math.lcm(scale, *{below for _, below in ratios})
        whole = [above * (self.scale // below) for above, below in ratios]
        small = not whole or whole[-1] * column.size < 2**63
        self._codes, self._whole = codes, np.array(whole, np.int64 if small else object)
        self.heaviest = Fraction(whole[-1] if whole else 0, self.scale)
        self.planes: list[Bits] = []
        digits = whole[-1].bit_length() if whole else 0
        for low in range(0, digits, _LIMB):  # a limb at a time, since long integers shift slowly
            limb = (self._whole >> low & 2**_LIMB - 1).astype(np.int64)
            self.planes += [
                bits.pack((limb >> digit & 1).astype(bool).take(codes))
                for digit in range(min(digits - low, _LIMB))
            ]

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (self._codes, self._whole, *self.planes))

    def count(self, rows: Bits) -> int:
        return sum(bits.count(rows, plane) << digit for digit, plane in enumerate(self.planes))

    def floats(self) -> Array:
        """Return each row's weight."""
        return np.array(self._whole / self.scale, float).take(self._codes)

    def of(self, rows: Array) -> Array:
        return self._whole[self._codes[rows]]
