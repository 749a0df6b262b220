"""What a datum is. A space gives, for a formula, the data of which it is true."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from abslogic.formula import Formula
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Array, Bits


class Rows:
    """Each row is a datum. In other spaces a datum is several rows, and its first stands for it."""

    unit = "row"
    overlaps = False  # whether two data can share a row

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.table = evaluator.table

    def constructor_call(self) -> tuple[Any, ...]:
        """Say how each part of the table makes its own space."""
        return type(self), self.evaluator

    @property
    def data(self) -> Bits:
        return self.table.present

    @property
    def seam(self) -> Rows | None:
        """The data that lie across parts, if there are any."""
        return None

    def where(self, formula: Formula, positive: bool = True) -> Bits:
        return self.evaluator.where(formula, positive)

    def is_total(self, formula: Formula) -> bool:
        """Whether the formula is surely true or false of every datum."""
        return not self.evaluator.links(formula)

    def untimed(self, formula: Formula) -> Formula:
        """The formula as logic can take it, with an attribute at each time as one of its own."""
        return formula

    def ahead(self, data: Array, time: int | None) -> Array:
        """The row that each datum has at a time."""
        return data

    def lifted(self, planes: Sequence[Bits], name: str, time: int | None) -> Sequence[Bits]:
        """Turn each row's bit-sliced code for an attribute, 0 if unknown, into each datum's."""
        return planes

    def members(self, datum: int) -> Array:
        """The rows that make up a datum."""
        return np.array([datum])

    def placed(self, rows: Array) -> Array:
        """Where the rows are in the whole table."""
        return rows + self.table.start
