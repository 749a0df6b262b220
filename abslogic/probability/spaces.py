"""What a datum is. A space gives, for a formula, the data of which it is true."""

from __future__ import annotations

from abslogic.data.bits import Array, Bits
from abslogic.data.evaluator import Evaluator
from abslogic.formula import Formula


class Rows:
    """Each row is a datum. In other spaces a datum is several rows, and its first stands for it."""

    unit = "row"

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.table = evaluator.table
        self.data = evaluator.table.present

    def where(self, formula: Formula, positive: bool = True) -> Bits:
        return self.evaluator.where(formula, positive)

    def is_total(self, formula: Formula) -> bool:
        """Whether the formula is surely true or false of every datum."""
        return not self.evaluator.links(formula)

    def ahead(self, data: Array, time: int | None) -> Array:
        """The row that each datum has at a time."""
        return data

    def members(self, datum: int) -> list[int]:
        """The rows that make up a datum."""
        return [datum]
