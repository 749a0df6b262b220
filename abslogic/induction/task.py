"""A concept to learn: the positive and negative rows of a table."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from abslogic.data.bits import Bits
from abslogic.data.columns import OrderedColumn, YesNoColumn
from abslogic.data.evaluator import Evaluator
from abslogic.data.questions import Examiner
from abslogic.data.table import Table
from abslogic.errors import Error, LimitError
from abslogic.formula import IT, Formula, Predicate
from abslogic.formula.rules import Literal
from abslogic.formula.values import spell_name

MAX_CLASSES = 1000
MAX_NUMERIC_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Task:
    """`evaluator` does not see the target's cell, which is no part of a description."""

    evaluator: Evaluator
    head: Literal
    positives: Bits
    negatives: Bits

    @classmethod
    def of(cls, evaluator: Evaluator, head: Literal) -> Task:
        table, atom = evaluator.table, head.formula.atoms()[0]
        positive = head.value is not False
        positives, negatives = (table.where(atom, sign) for sign in (positive, not positive))
        hidden = evaluator.without(head.column)
        return cls(hidden, head, positives & table.present, negatives & table.present)

    @property
    def table(self) -> Table:
        return self.evaluator.table


def described_by(evaluator: Evaluator, ignore: Collection[str] = ()) -> list[str]:
    """The columns that make up a row's description."""
    table = evaluator.table
    roles = {*table.roles.values(), *ignore}
    names = [name for name in table.columns if evaluator.has_cells(name) and name not in roles]
    table.prepare(names)
    for name in names:
        table.column(name)
    return names


def read_head(examiner: Examiner, formula: Formula) -> Literal:
    """A literal on a column, in the table's terms."""
    stated = Literal.of(formula)
    if stated:
        examiner.table.column(stated.column)
    head = stated and Literal.of(examiner.about_rows(formula))
    if not head:
        raise Error(
            f"a target is a literal on a column, not: {formula}",
            hint="as in flies, ~flies or species = Adelie",
        )
    return head


def names_a_column(table: Table, target: Formula) -> bool:
    """Whether the target is a bare column that is not yes/no, which stands for all its values."""
    if not isinstance(target, Predicate) or target.term != IT:
        return False
    column = table.column(target.name)
    return not isinstance(column, YesNoColumn) and column.unknowns < column.size


def read_heads(examiner: Examiner, target: Formula) -> list[Literal]:
    if not names_a_column(examiner.table, target):
        return [read_head(examiner, target)]
    assert isinstance(target, Predicate)
    return [Literal(target.name, "=", value) for value in classes(examiner.table, target.name)]


def classes(table: Table, name: str) -> Sequence[Any]:
    """The values of a column, unless they are too many to learn."""
    values, ordered = table.values(name), isinstance(table.columns[name], OrderedColumn)
    if len(values) > (MAX_NUMERIC_CLASSES if ordered else MAX_CLASSES):
        example = Literal(name, ">" if ordered else "=", values[len(values) // 2])
        raise LimitError(
            f"{spell_name(name)} has {len(values):,} values, too many to learn rules for each",
            hint=f"learn a literal, such as {example}",
            about=name,
        )
    return values
