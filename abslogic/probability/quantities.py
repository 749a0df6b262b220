"""The numbers or dates of an attribute: its cells, and what K's equations give the other rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from abslogic.formula import Quantity
from abslogic.formula.values import DATE, NUMBER
from abslogic.logic.kinds import is_ordering, likeliest
from abslogic.rows.derived import derived_column
from abslogic.rows.evaluator import Evaluator
from abslogic.table.bits import Array
from abslogic.table.ordered import OrderedColumn


def is_ordered(evaluator: Evaluator, name: str) -> bool:
    """Whether the attribute is a number or a date, by its cells or else by how K compares it."""
    column, background = evaluator.table.schema.get(name), evaluator.background
    if column is not None and column.unknowns < column.size:
        return column.is_ordered
    atoms = background.atoms.get(name, [])
    is_compared = any(map(is_ordering, atoms)) or Quantity(name) in atoms
    return is_compared and likeliest(background.vocabulary.kinds_of(name)) in (NUMBER, DATE)


def is_derived(evaluator: Evaluator, name: str) -> bool:
    """Whether K may give the attribute a value in a row that has none."""
    return name in evaluator.background.atoms and evaluator.is_open(name)


def ordered_column(evaluator: Evaluator, name: str) -> OrderedColumn:
    """Give the values of an attribute that `is_ordered`, in memory or in one part."""
    column = evaluator.column(name)
    if isinstance(column, OrderedColumn) and not is_derived(evaluator, name):
        return column
    key = evaluator.token, "derived", name
    return evaluator.table.cell_cache.fetch(key, lambda: derived_column(evaluator, name))  # type: ignore[no-any-return]


def joined(arrays: Sequence[Array]) -> Array:
    """Join the values from each part. The type of an empty array says nothing."""
    return np.concatenate([array for array in arrays if len(array)] or arrays[:1])


def distinct_values(evaluator: Evaluator, name: str) -> Array:
    """List the attribute's different values in the whole table, in order."""
    return np.unique(joined(evaluator.table.map(_distinct, evaluator, name)))


def _distinct(evaluator: Evaluator, name: str) -> Array:
    column = ordered_column(evaluator, name)
    return np.unique(column.data[column.is_known()])
