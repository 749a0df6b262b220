"""A concept to learn: the positive and negative rows of a table."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from abslogic.errors import Error, LimitError
from abslogic.formula import IT, Formula, Predicate
from abslogic.formula.rules import Literal
from abslogic.formula.values import YES_NO, spell_name
from abslogic.rows.checker import QueryChecker
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Bits
from abslogic.table.table import Table

MAX_CLASSES = 1000
MAX_NUMERIC_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Task:
    """The positive and negative rows for one head. `evaluator` does not see the target's column."""

    evaluator: Evaluator
    head: Literal
    positives: Bits
    negatives: Bits

    @classmethod
    def of(cls, evaluator: Evaluator, head: Literal) -> Task:
        """A row is positive or negative where K and its cells settle the head."""
        present, where = evaluator.table.present, evaluator.without(None).where
        positives, negatives = (where(head.formula, sign) & present for sign in (True, False))
        return cls(evaluator.without(head.column), head, positives, negatives)

    @property
    def table(self) -> Table:
        return self.evaluator.table


def defining_columns(evaluator: Evaluator) -> list[str]:
    """Return the columns from which K derives a target that is no column. No body may use them."""
    target, columns = evaluator.hidden, evaluator.table.schema
    if target is None or target in columns:
        return []
    return evaluator.background.basis(target, columns)


def described_by(evaluator: Evaluator, ignore: Collection[str] = ()) -> list[str]:
    """The columns that make up a row's description."""
    table = evaluator.table
    roles = {*table.roles.values(), *ignore, *defining_columns(evaluator)}
    names = [name for name in table.schema if evaluator.has_cells(name) and name not in roles]
    table.prepare(names)
    for name in names:
        table.require(name)
    return names


def read_head(checker: QueryChecker, formula: Formula) -> Literal:
    """A literal on a column or on an attribute that K derives, in the table's terms."""
    head = Literal.of(formula) and Literal.of(checker.about_rows(formula))
    if not head:
        raise Error(
            f"a target is a literal on a column, not: {formula}",
            hint="as in flies, ~flies or species = Adelie",
        )
    if head.column not in checker.table.schema:
        task = Task.of(checker.evaluator, head)
        settled = bits.some(task.positives), bits.some(task.negatives)
        if not all(settled) and not checker.is_defined(head.formula.atoms()[0]):
            raise Error(
                f"{spell_name(head.column)} is no column, and the knowledge makes "
                f"{head.opposite() if settled[0] else head} true of no row",
                hint=f"define it both ways, as in: know {head} <-> ...",
                about=head.column,
            )
    return head


def names_a_column(evaluator: Evaluator, target: Formula) -> bool:
    """Whether the target is a bare attribute that is not yes/no, which stands for all its values."""
    if not isinstance(target, Predicate) or target.term != IT:
        return False
    if target.name not in evaluator.table.schema:
        return bool(evaluator.background.values.get(target.name))
    column = evaluator.table.require(target.name)
    return column.kind != YES_NO and column.unknowns < column.size


def read_heads(checker: QueryChecker, target: Formula) -> list[Literal]:
    if not names_a_column(checker.evaluator, target):
        return [read_head(checker, target)]
    assert isinstance(target, Predicate)
    heads = [Literal(target.name, "=", value) for value in classes(checker.evaluator, target.name)]
    if target.name not in checker.table.schema and not any(
        bits.some(checker.evaluator.where(head.formula)) for head in heads
    ):
        raise Error(
            f"{spell_name(target.name)} is no column, and the knowledge gives no row a value of it",
            about=target.name,
        )
    return heads


def classes(evaluator: Evaluator, name: str) -> Sequence[Any]:
    """The values of a column, or else those that K names, unless they are too many to learn."""
    if name not in evaluator.table.schema:
        return list(evaluator.background.values.get(name, {}).values())
    return column_classes(evaluator.table, name)


def column_classes(table: Table, name: str) -> Sequence[Any]:
    values, ordered = table.values(name), table.schema[name].is_ordered
    if len(values) > (MAX_NUMERIC_CLASSES if ordered else MAX_CLASSES):
        example = Literal(name, ">" if ordered else "=", values[len(values) // 2])
        hint = f"learn a literal, such as {example}"
        if len(values) <= MAX_CLASSES and all(isinstance(value, int) for value in values):
            hint = f"if they name classes, add to the load: text {spell_name(name)}; else {hint}"
        raise LimitError(
            f"{spell_name(name)} has {len(values):,} values, too many to learn rules for each",
            hint=hint,
            about=name,
        )
    return values
