"""`example`: add a row."""

from __future__ import annotations

from abslogic.answer import Report
from abslogic.errors import Error
from abslogic.formula import IT, And
from abslogic.formula.nodes import QUANTIFIED
from abslogic.formula.rewrite import attributes, constants, rename_terms, unquoted
from abslogic.rows.background import name_clash
from abslogic.rows.entry import TableEntry
from abslogic.rows.typos import clash_warning
from abslogic.script.ambiguity import bare_in_knowledge, refuse_ambiguity
from abslogic.script.inputs import Text, as_typed
from abslogic.script.reading import Reader
from abslogic.script.registry import Topic, statement
from abslogic.table.table import Table
from abslogic.workspace import Workspace, as_name


@statement(
    topic=Topic.TABLES,
    usage="example [NAME:] LITERAL & ...",
    purpose="add a row",
    example="example opus: bird & ~flies & legs = 2",
    changes=True,
)
def example(workspace: Workspace, formula: Text, *, name: str | None = None) -> Report | None:
    """Add a row to the current table, making one called `examples` if there is none.

    Args:
        formula: The row's known cells, as a conjunction of literals.
        name: A label for the row in explanations.

    Returns:
        A report if the row's types clash with K's, so that the table can no longer be asked.

    Raises:
        Error: The formula is no such conjunction, or a cell does not fit its column.

    Example:
        >>> engine = Engine()
        >>> engine.example("bird & flies")
        >>> engine.example("bird & ~flies", name="opus")
        >>> engine.prob("flies").value
        0.5
    """
    knowledge, row = workspace.knowledge, unquoted(as_typed(formula))
    named = constants(row)
    if len(named) == 1 and name in (None, *named) and not row.traits & QUANTIFIED:
        name, row = named[0], rename_terms(row, {named[0]: IT})  # the paper's p(a) & c(a)
    if name in knowledge.vocabulary.terms:
        for premise in knowledge.ledger.entries.values():
            if name in constants(premise.formula):
                raise name_clash(name, premise.formula)
    if workspace.declared_only:
        Reader(workspace).require_known(attributes(row))
    entry = TableEntry(Table("examples")) if workspace.current is None else workspace.table()
    workspace.put_table(entry.with_example(None if name is None else as_name(name), row))
    new_columns = (column for column in attributes(row) if not entry.has_column(column))
    refuse_ambiguity(workspace, bare_in_knowledge(workspace, new_columns))
    try:
        Reader(workspace).require_values(row.atoms())
        knowledge.check(And(*[a for a in row.atoms() if a.name not in entry.loaded.schema]))
    except Error as error:
        return Report("", (clash_warning(error),))
    return None
