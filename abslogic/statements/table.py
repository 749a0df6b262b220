"""`table`: start a table, or pick rows."""

from __future__ import annotations

import weakref

from abslogic.answer import Report
from abslogic.errors import Error, counted
from abslogic.formula.values import spell_name
from abslogic.rows.entry import Selection, TableEntry
from abslogic.script.inputs import Text, read_formula
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.table.table import Table
from abslogic.workspace import Workspace, as_name


@statement(
    topic=Topic.TABLES,
    usage="table NAME [from TABLE [where F] [without conflicts]]",
    purpose="start a table, or pick rows",
    example=f"{BIRDS}table birds from examples where bird",
    changes=True,
    names={"from": ["tables"]},
)
def table(
    workspace: Workspace,
    name: str,
    *,
    source: str | None = None,
    where: Text | None = None,
    without_conflicts: bool = False,
    time: str | None = None,
    cyclic: bool = False,
) -> Report:
    """Make a table and make it current: an empty one, or some rows of another.

    Args:
        name: What to call it.
        source: The table to pick rows from. With `where` or `without_conflicts` alone, it is the
            current one.
        where: Keep only the rows of which this formula is true.
        without_conflicts: Drop the rows that contradict K.
        time: For an empty table, the column that will put its examples in a sequence.
        cyclic: Whether that sequence wraps round.

    Returns:
        A report of how many rows were kept.

    Raises:
        Error: An empty table would replace one with rows, or `where` cannot be asked.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.table("birds", source="data", where="bird")
        birds: 2 of 3 rows
    """
    name = as_name(name)
    if source is None and where is None and not without_conflicts:
        if name in workspace.tables and workspace.tables[name].size:
            raise Error(
                f"there is a table called {spell_name(name)} already",
                hint=f"to go back to it, say: use {spell_name(name)}",
                about=name,
            )
        roles = {} if time is None else {"time": time}
        workspace.put_table(TableEntry(Table(name, roles=roles, cyclic=cyclic)))
        return Report("")
    entry = workspace.table(source)
    condition = None if where is None else read_formula(workspace, where)
    if condition is not None and not without_conflicts:
        checker = workspace.checker(entry)
    else:
        checker = entry.checker(workspace.knowledge)  # its rows may contradict K
    whole = checker.table
    selection = Selection(whole.name, condition, without_conflicts, weakref.ref(whole))
    kept = selection.pick(checker)
    part = whole.select(kept, name)
    workspace.put_table(TableEntry(part, selection._replace(rows=kept)))
    return Report(f"{spell_name(name)}: {part.size:,} of {counted(whole.size, 'row')}")
