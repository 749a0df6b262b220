"""What data are grouped by: the values of an attribute, its bins, or the truth of a formula."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from abslogic.errors import Error
from abslogic.formula import IT, At, Comparison, Formula, Predicate
from abslogic.formula.rewrite import literal
from abslogic.formula.values import TEXT, spell_name
from abslogic.probability.bins import FEW_VALUES, Bins, balanced_bins, comparable, even_bins
from abslogic.probability.outcomes import Outcomes
from abslogic.probability.planes import binned
from abslogic.probability.quantities import is_derived, is_ordered, joined, ordered_column
from abslogic.probability.spaces import Rows
from abslogic.rows.checker import QueryChecker
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import TextColumn
from abslogic.table.ordered import Values

_MOST_BINS = 8
_SAMPLE = 4096  # rows, from which the bins are chosen
_TAIL = 50  # one row in so many, at each end, may lie outside the even bins
_BLOCK = 2**16


class Slicer(Protocol):
    """Gives each datum a bit-sliced code: 1 more than its value's index, or 0 if that is unknown."""

    def planes(self, space: Rows) -> Sequence[Bits]: ...


class Axis(NamedTuple):
    """The `values`, which stay with the answer, and the `slicer` that finds them in the rows.

    `samples` are formulas that stand for the values when the query is checked.
    """

    name: str
    title: str
    values: Sequence[Any] | Bins
    slicer: Slicer
    samples: Sequence[Formula]

    @property
    def digits(self) -> int:
        return len(self.values).bit_length()


def attribute_of(formula: Formula) -> tuple[str, int | None] | None:
    """Give the name and the time in `room` or `room@3`, or None for any other formula."""
    named, time = (formula.parts[0], formula.time) if isinstance(formula, At) else (formula, None)
    return (named.name, time) if isinstance(named, Predicate) and named.term == IT else None


def axis_of(checker: QueryChecker, formula: Formula, rows: Bits) -> Axis:
    """Make the axis of an attribute or a formula. Numbers get bins that suit these rows."""
    attribute = attribute_of(formula)
    if attribute is None:
        checked = checker.check(formula)
        checker.refuse_unseen_text(checked)
        return Axis(str(formula), str(formula), (False, True), _Truth(checked.formula), [formula])
    name, time = attribute
    checker.require(name)
    slicer: Slicer
    values: Sequence[Any] | Bins
    if is_ordered(checker.evaluator, name):
        values = _ranges(checker.evaluator, name, rows)
        edges = values.edges if isinstance(values, Bins) else values
        slicer = _Ranges(name, time, tuple(edges if isinstance(values, Bins) else edges[1:]))
        claims: list[Formula] = [Comparison(name, "<=", edge) for edge in edges[:1]]
        samples = [claim if time is None else At(time, claim) for claim in claims]
    else:
        outcomes = Outcomes(checker, name, [time])
        column = checker.table.schema.get(name)
        is_text = column is not None and column.kind == TEXT and column.unknowns < column.size
        is_plain = is_text and not is_derived(checker.evaluator, name)
        slicer = _Values(name, time, is_text, {} if is_plain else outcomes.coding.tested)
        is_digits = column is not None and column.is_numeric
        values = [*map(int, outcomes.values)] if is_digits else outcomes.values
        samples = outcomes.samples()
    when = "" if time is None else f"@{time}"
    return Axis(name + when, spell_name(name) + when, values, slicer, samples)


@dataclass(frozen=True)
class _Truth:
    formula: Formula

    def planes(self, space: Rows) -> Sequence[Bits]:
        return space.where(self.formula, False), space.where(self.formula)


@dataclass(frozen=True)
class _Values:
    """A column of text is sliced already. The `tested` values are those that K may settle."""

    name: str
    time: int | None
    is_text: bool
    tested: Mapping[int, Any]

    def planes(self, space: Rows) -> Sequence[Bits]:
        column = space.evaluator.column(self.name) if self.is_text else None
        planes = list(column.planes) if isinstance(column, TextColumn) else []
        for index, value in self.tested.items():
            rows, code = space.evaluator.where(literal(self.name, "=", value)), index + 1
            planes += [space.table.nothing] * (code.bit_length() - len(planes))
            planes = [p | rows if code >> digit & 1 else p for digit, p in enumerate(planes)]
        return space.lifted(planes, self.name, self.time)


@dataclass(frozen=True)
class _Ranges:
    name: str
    time: int | None
    edges: tuple[Any, ...]

    def planes(self, space: Rows) -> Sequence[Bits]:
        evaluator, cache = space.evaluator, space.table.cell_cache
        planes = cache.fetch(
            (evaluator.token, "bins", self.name, self.edges),
            lambda: binned(ordered_column(evaluator, self.name), self.edges),
        )
        return space.lifted(planes, self.name, self.time)


def _ranges(evaluator: Evaluator, name: str, rows: Bits) -> Sequence[Any] | Bins:
    """List the values that the rows have if they are few, and otherwise choose bins."""
    table = evaluator.table
    rows = rows & table.row_set(_known, evaluator, name)
    size = bits.count(rows)
    if (
        not size
        and name not in table.schema
        and not bits.some(table.row_set(_known, evaluator, name))
    ):
        raise Error(
            f"{spell_name(name)} is no column, and the knowledge gives it a value in no row",
            hint=f"define it with =, as in: know {spell_name(name)} = ...",
            about=name,
        )
    for stride in size // _SAMPLE | 1, 1:  # rows that recur in step can all be passed over
        samples, wholes = zip(*table.map(_sample, evaluator, name, rows, stride))
        sample = np.sort(joined(samples))
        if len(sample) * stride * 4 >= size:
            break
    distinct = np.unique(sample)
    if len(distinct) <= FEW_VALUES and stride > 1:
        distinct = np.unique(joined(table.map(_few_values, evaluator, name, rows, distinct)))
    if len(distinct) <= FEW_VALUES:
        return list(Values(distinct))
    column = table.schema.get(name)
    is_whole = all(wholes) and (column is None or column.number_type != "f")
    if sample[0] == sample[-1]:  # the other values are so rare that the sample has none
        ends = joined(table.map(_extremes, evaluator, name, rows))
        sample = np.sort(ends)[[0, -1]]
    return _bins(sample, is_whole)


def _bins(sample: Array, is_whole: bool) -> Bins:
    """Choose even bins, or for numbers so skewed that one bin has most of them, uneven ones."""
    ordered, tail = Values(sample), len(sample) // _TAIL
    if sample[tail] == sample[-1 - tail]:
        tail = 0
    even = even_bins(ordered[tail], ordered[-1 - tail], _MOST_BINS, is_whole=is_whole)
    if sample.dtype.kind == "M":
        return even

    def fullest(bins: Bins) -> int:
        below = sample.searchsorted([comparable(edge, sample) for edge in bins.edges])
        return int(np.diff([0, *below, len(sample)]).max())

    balanced = balanced_bins(ordered, _MOST_BINS, is_whole=is_whole)
    return balanced if fullest(even) > max(len(sample) / 2, 1.5 * fullest(balanced)) else even


def _known(evaluator: Evaluator, name: str) -> Bits:
    known = ordered_column(evaluator, name).known
    return evaluator.table.everything if known is None else known


def _sample(evaluator: Evaluator, name: str, rows: Bits, stride: int) -> tuple[Array, bool]:
    """Read every so many rows of the whole table, and tell whether this part's values are whole."""
    table, column = evaluator.table, ordered_column(evaluator, name)
    chosen = np.arange(-table.start % stride, table.size, stride)
    kind = column.data.dtype.kind
    if kind == "O":  # numbers that no machine type holds
        is_whole = bool((column.data % 1 == 0).all())
    else:
        is_whole = not column.has_times if kind == "M" else kind in "iu"
    return column.data[chosen[bits.at(rows, chosen)]], is_whole or column.unknowns == column.size


def _extremes(evaluator: Evaluator, name: str, rows: Bits) -> Array:
    cells = ordered_column(evaluator, name).data[bits.unpack(rows, evaluator.table.size)]
    return cells[[cells.argmin(), cells.argmax()]] if len(cells) else cells


def _few_values(evaluator: Evaluator, name: str, rows: Bits, seen: Array) -> Array:
    """Add the rows' values to those seen, until there are more than a few."""
    column = ordered_column(evaluator, name)
    if not bits.some(rows):
        return seen
    if column.data.dtype.kind == "i":
        low, high = map(int, column.extent)  # type: ignore[arg-type]
        if high - low < FEW_VALUES and np.isin(np.arange(low, high + 1), seen).all():
            return seen
    for start in range(0, column.size, _BLOCK):
        cells = column.data[start : start + _BLOCK]
        new = bits.unpack(rows[start // 64 : (start + _BLOCK) // 64], len(cells))
        for value in seen:
            new &= cells != value
        if new.any() and len(seen := np.union1d(seen, cells[new])) > FEW_VALUES:
            break
    return seen
