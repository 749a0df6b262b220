"""The numbers and dates that K's equations give each row, such as by `margin = price - cost`."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from abslogic.formula import IT, And, Formula, Linear, Quantity
from abslogic.formula.arithmetic import (
    MICROSECONDS_A_DAY,
    LinearForm,
    exact,
    linear_form,
    relations,
)
from abslogic.formula.nodes import NAMED, Comparison, Day
from abslogic.formula.values import DATE
from abslogic.logic.kinds import likeliest, values_of
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.columns import mask
from abslogic.table.ordered import MOMENT, DateColumn, NumberColumn, OrderedColumn
from abslogic.table.sums import column_operand, flag_operand, sum_values

_LONGEST_CHAIN = 100  # of attributes that wait for each other


def derived_column(evaluator: Evaluator, name: str) -> OrderedColumn:
    """Give each row its own cell, or else the value from an equation that is true of it.

    The attribute is a number or a date, and the table is in memory or is one part.
    """
    return _Deriver(evaluator).column(name)


class _Deriver:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._size = evaluator, evaluator.table.size
        self._columns: dict[str, OrderedColumn] = {}
        self._waiting: set[str] = set()

    def column(self, name: str) -> OrderedColumn:
        if name not in self._columns:
            self._waiting.add(name)
            self._columns[name] = self._filled(name)
            self._waiting.remove(name)
        return self._columns[name]

    def _filled(self, name: str) -> OrderedColumn:
        stored, size = self._evaluator.column(name), self._size
        if isinstance(stored, OrderedColumn) and stored.known is None:
            return stored
        if isinstance(stored, OrderedColumn) and stored.unknowns < size:
            is_date, known = stored.kind == DATE, stored.is_known()
            cells = stored.data.astype(MOMENT if is_date else float)
        else:
            is_date = likeliest(self._evaluator.background.vocabulary.kinds_of(name)) == DATE
            cells, known = np.zeros(size, MOMENT if is_date else float), np.zeros(size, bool)
        for equation, form in self._equations(name):
            rows = bits.unpack(self._evaluator.where(equation), size) & ~known
            indices, values = self._solved(form, name, rows)
            # Days as floats are good to the millisecond.
            cells[indices] = (
                np.rint(values * (MICROSECONDS_A_DAY // 1000)).astype("M8[ms]")
                if is_date
                else values
            )
            known[indices] = True
        if is_date:
            return DateColumn(size=size, known=mask(known), data=cells)
        return NumberColumn.of(cells, mask(known))

    def _equations(self, name: str) -> Iterator[tuple[Formula, LinearForm]]:
        """Yield each way in which K can pin the attribute, and the sum that is then 0."""
        unknown = Quantity(name)
        constraints = And(*self._evaluator.constraints(unknown))
        for node in relations(constraints):
            if isinstance(node, Linear) and node.operator == "=" and not node.traits & NAMED:
                form = linear_form(node)
                if any(quantity.name == name for quantity in form.quantities):
                    yield node, form
        atoms = [atom for atom in constraints.atoms() if atom.name == name and atom.term == IT]
        for value in dict.fromkeys(value for atom in atoms for value in values_of(atom)):
            if not isinstance(value, str):
                yield Comparison(name, "=", value), LinearForm({unknown: 1}, -exact(value))

    def _solved(self, form: LinearForm, name: str, rows: Array) -> tuple[Array, Array]:
        """Solve for the attribute in those of the rows in which the sum's other operands are known."""
        nothing = np.zeros(0, np.intp), np.zeros(0)
        (unknown,) = [quantity for quantity in form.quantities if quantity.name == name]
        factor, operands = Fraction(-1) / form.weights[unknown], []
        for operand, weight in form.weights.items():
            if not rows.any():
                return nothing
            if not isinstance(operand, Quantity):
                true, false = (self._evaluator.where(operand, sign) for sign in (True, False))
                rows = rows & bits.unpack(true | false, self._size)
                operands.append(flag_operand(factor * weight, true))
            elif operand is not unknown:
                if operand.name in self._waiting or len(self._waiting) > _LONGEST_CHAIN:
                    return nothing
                column = self.column(operand.name)
                if not (rows := rows & column.is_known()).any():
                    return nothing
                operands.append(
                    column_operand(factor * weight, column, by_day=isinstance(operand, Day))
                )
        indices = np.flatnonzero(rows)
        return indices, sum_values(operands, factor * form.constant, indices)
