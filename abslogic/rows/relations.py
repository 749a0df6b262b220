"""The rows that settle a comparison of sums by their own cells."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import and_

import numpy as np

from abslogic.deadline import Deadline
from abslogic.formula import Formula
from abslogic.formula.arithmetic import LinearForm
from abslogic.formula.nodes import Day
from abslogic.table import bits
from abslogic.table.bits import Bits
from abslogic.table.codes import look_up
from abslogic.table.columns import Column, TextColumn
from abslogic.table.ordered import OrderedColumn
from abslogic.table.sums import column_operand, flag_operand, where_sum


def settled_by_cells(
    form: LinearForm,
    operator: str,
    column_of: Callable[[str], Column | None],
    truths: dict[Formula, tuple[Bits, Bits]],
    size: int,
    deadline: Deadline,
) -> Bits:
    """Find the rows whose cells make a sum compare so with 0, whatever its unknown formulas are.

    `truths` has the rows in which each formula in the sum is true, and those in which it is false.
    """
    columns = {q: c for q in form.quantities if (c := column_of(q.name)) and c.unknowns < c.size}
    if len(columns) < len(form.quantities):
        return bits.empty(size)
    everything = bits.full(size)
    known = reduce(and_, [c.known for c in columns.values() if c.known is not None], everything)
    if texts := [column for column in columns.values() if isinstance(column, TextColumn)]:
        equal = _equal_texts(*texts)
        return known & (equal if operator == "=" else ~equal)
    numbers = [
        column_operand(form.weights[quantity], column, by_day=isinstance(quantity, Day))
        for quantity, column in columns.items()
        if isinstance(column, OrderedColumn)
    ]

    def where(sign: str) -> Bits:
        """Take each unknown formula at its worst for this comparison."""
        flags = [
            flag_operand(weight, everything ^ false if (weight > 0) == (sign[0] == "<") else true)
            for part, (true, false) in truths.items()
            for weight in [form.weights[part]]
        ]
        return where_sum([*numbers, *flags], sign, -form.constant, size, deadline)

    is_total = all(not bits.some(everything ^ (true | false)) for true, false in truths.values())
    if is_total or operator not in ("=", "!="):
        return known & where(operator)
    return known & (where("<=") & where(">=") if operator == "=" else where("<") | where(">"))


def _equal_texts(one: TextColumn, other: TextColumn) -> Bits:
    codes, values = one.levels()
    position = {value: code for code, value in enumerate(values)}
    other_codes, other_values = other.levels()
    translated = [position.get(value, len(values)) for value in [*other_values, None]]
    return bits.pack(codes == look_up(np.array(translated, codes.dtype), other_codes))
