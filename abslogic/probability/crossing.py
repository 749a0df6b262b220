"""Data counted for each combination of values along several axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from math import prod
from operator import add, or_
from typing import Any, NamedTuple

import numpy as np

from abslogic.errors import Error, LimitError
from abslogic.formula import Formula
from abslogic.formula.nodes import NAMED, QUANTIFIED, TIMED
from abslogic.probability.axes import Axis, Slicer, attribute_of, axis_of
from abslogic.probability.planes import MOST_PLANES, codes_at, count_codes
from abslogic.probability.query import Query
from abslogic.probability.tally import is_sharp
from abslogic.rows.checker import QueryChecker
from abslogic.table import bits
from abslogic.table.bits import Array, Bits

Level = tuple[int, Array, Array]  # a number of misses, the keys that occur, and the weight of each


@dataclass(frozen=True)
class Keys:
    """Reads each datum's key: its codes along all axes as one number, the first axis highest."""

    slicers: Sequence[Slicer]
    digits: Sequence[int]
    size: int  # how many combinations of known values there are

    @classmethod
    def of(cls, axes: Sequence[Axis]) -> Keys:
        digits = [axis.digits for axis in axes]
        if sum(digits) + 2 > MOST_PLANES:
            raise LimitError("these columns have too many combinations", hint="name fewer")
        size = prod(max(len(axis.values), 1) for axis in axes)
        return cls([axis.slicer for axis in axes], digits, size)

    def planes(self, query: Query) -> list[Bits]:
        planes: list[Bits] = []
        for slicer, digits in zip(reversed(self.slicers), reversed(self.digits)):
            query.space.evaluator.background.deadline.check()
            sliced = slicer.planes(query.space)[:digits]
            planes += [*sliced, *[query.space.table.nothing] * (digits - len(sliced))]
        return planes

    def known(self, query: Query) -> Bits:
        """The data whose value is known along every axis."""
        space = query.space
        each = (reduce(or_, slicer.planes(space), space.table.nothing) for slicer in self.slicers)
        return bits.meet(each, space.table.everything)

    def outcomes(self, query: Query, data: Array) -> Array:
        return codes_at(self.planes(query), data)

    def indices(self, keys: Any) -> list[Any]:
        """For a key or an array of them: the value's index along each axis, or -1 if unknown."""
        total = sum(self.digits)
        return [
            (keys >> total - end & (1 << digits) - 1) - 1
            for digits, end in zip(self.digits, accumulate(self.digits))
        ]


class Crossing(NamedTuple):
    """The `keys` that occur, in order, and for each number of misses the weight of each."""

    keys: Array
    counts: dict[int, Array]


def values_at(axes: Sequence[Axis], keys: Keys, key: int) -> dict[str, Any]:
    """Give each axis its value or its bin's text in one combination, or None if it is unknown."""
    pairs = zip(axes, keys.indices(key))
    return {axis.name: None if index < 0 else axis.values[index] for axis, index in pairs}


def latest_time(formulas: Sequence[Formula], others: Sequence[Formula]) -> int | None:
    """Give the latest time of the attributes. If anything has a time, each of them must."""
    attributes = [attribute for attribute in map(attribute_of, formulas) if attribute]
    if any(formula.traits & TIMED for formula in (*formulas, *others)):
        for formula in formulas:
            if (attribute := attribute_of(formula)) and attribute[1] is None:
                raise Error(
                    f"{formula} has no time, though other parts of this query have one",
                    hint=f"mark it too, as in {formula}@1",
                    about=attribute[0],
                )
    return max((time for _, time in attributes if time), default=None)


def axes_of(
    checker: QueryChecker, formulas: Sequence[Formula], evidence: Sequence[Formula]
) -> list[Axis]:
    """Make the axes. Bins suit the rows that satisfy the evidence, where it speaks of single rows."""
    table, rows = checker.table, checker.table.present
    if "scene" not in table.roles:
        for formula in evidence:
            if not formula.traits & (TIMED | NAMED | QUANTIFIED):
                rows = rows & checker.evaluator.where(checker.check(formula).formula)
    return [axis_of(checker, formula, rows) for formula in formulas]


def levels(
    query: Query, planes: Sequence[Bits], size: int, known: Callable[[], Bits]
) -> list[Level]:
    """Count one part's data by code. With a sharp mu, stop at the first whose outcome is known."""
    counted = []
    for misses, data in query.groups():
        query.space.evaluator.background.deadline.check()
        counted.append((misses, *count_codes(query.space.table, planes, data, size)))
        if not query.evidence or (is_sharp(query.mu) and bits.some(data & known())):
            break
    return counted


def cross(query: Query, work: Callable[[Query, Keys], list[Level]], keys: Keys) -> Crossing:
    """Add up the levels that the work gives for each part."""
    parts = query.total(add, work, keys)
    distinct = np.unique(np.concatenate([codes for _, codes, _ in parts]))
    kind = np.result_type(*{weights.dtype for _, _, weights in parts})
    counts = {v: np.zeros(len(distinct), kind) for v in sorted({v for v, _, _ in parts})}
    for misses, codes, weights in parts:
        counts[misses][distinct.searchsorted(codes)] += weights.astype(kind)
    return Crossing(distinct, counts)
