"""`table`: start a table, pick rows, or add columns."""

from __future__ import annotations

import weakref
from collections.abc import Sequence

from abslogic.answer import Report
from abslogic.errors import Error, counted
from abslogic.formula import Formula
from abslogic.formula.rewrite import attributes
from abslogic.formula.values import spell_name
from abslogic.rows.entry import Selection, TableEntry
from abslogic.script.added_columns import with_added
from abslogic.script.inputs import Text, as_list, read_formula
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.table.table import Table
from abslogic.views.layout import indented
from abslogic.views.tables import cell_counts
from abslogic.workspace import Workspace, as_name


@statement(
    topic=Topic.TABLES,
    usage="table NAME [from TABLE [where F] [with|without conflicts] [add A, ...]]",
    purpose="start a table, pick rows, or add columns",
    example=f"{BIRDS}table birds from examples where bird",
    changes=True,
    names={"from": ["tables"], "add": ["attributes"]},
)
def table(
    workspace: Workspace,
    name: str,
    *,
    source: str | None = None,
    where: Text | None = None,
    without_conflicts: bool = False,
    with_conflicts: bool = False,
    add: str | Sequence[str] | None = None,
    time: str | None = None,
    cyclic: bool = False,
) -> Report:
    """Make a table and make it current: an empty one, or some rows of another.

    Args:
        name: What to call it.
        source: The table to pick rows from. With any of the next four alone, it is the current one.
        where: Keep only the rows of which this formula is true.
        without_conflicts: Drop the rows that contradict K.
        with_conflicts: Keep only those rows.
        add: Attributes to give columns, of what K and then the arguments settle for each row.
            A column that is there already has its unknown cells filled.
        time: For an empty table, the column that will put its examples in a sequence.
        cyclic: Whether that sequence wraps round.

    Returns:
        A report of how many rows were kept, and of what was added.

    Raises:
        Error: An empty table would replace one with rows, `where` cannot be asked, or a row
            that is to get new cells contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.table("birds", source="data", where="bird")
        birds: 2 of 3 rows
        >>> engine.know("odd <-> bird & ~flies")
        >>> engine.table("marked", source="data", add="odd")
        marked: 3 of 3 rows
          odd: 2 no, 1 yes
    """
    name = as_name(name)
    added = list(dict.fromkeys(map(as_name, as_list(add))))
    if with_conflicts and without_conflicts:
        raise Error("no row is both with and without conflicts", hint="leave out one of the two")
    conflicts = with_conflicts if with_conflicts or without_conflicts else None
    if source is None and where is None and conflicts is None and not added:
        if name in workspace.tables and workspace.tables[name].size:
            raise Error(
                f"there is a table called {spell_name(name)} already",
                hint=f"to go back to it, say: use {spell_name(name)}",
                about=name,
            )
        roles = {} if time is None else {"time": time}
        workspace.put_table(TableEntry(Table(name, roles=roles, cyclic=cyclic)))
        return Report("")
    entry = whole = workspace.table(source)
    condition = None if where is None else read_formula(workspace, where)
    tests_added = condition is not None and not set(added).isdisjoint(attributes(condition))
    if not added or conflicts is not None or (condition is not None and not tests_added):
        entry = _selected(workspace, entry, name, None if tests_added else condition, conflicts)
    if added:
        entry = TableEntry(with_added(workspace, entry, added, name), "memory")
    if tests_added:
        entry = TableEntry(_selected(workspace, entry, name, condition, None).table, "memory")
    workspace.put_table(entry)
    title = f"{spell_name(name)}: {entry.size:,} of {counted(whole.size, 'row')}"
    return Report("\n".join([title, *indented(cell_counts(entry.table, n) for n in added)]))


def _selected(
    workspace: Workspace,
    entry: TableEntry,
    name: str,
    where: Formula | None,
    conflicts: bool | None,
) -> TableEntry:
    checker = entry.checker(workspace.knowledge)  # its rows may contradict K
    whole = checker.table
    selection = Selection(whole.name, where, conflicts, weakref.ref(whole))
    kept = selection.pick(checker)
    return TableEntry(whole.select(kept, name), selection._replace(rows=kept))
