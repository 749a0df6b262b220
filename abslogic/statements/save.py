"""`save`: write a file that rebuilds the state."""

from __future__ import annotations

import filecmp
import os
import re
from collections.abc import Container
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from abslogic.answer import Report
from abslogic.errors import Error, counted
from abslogic.formula.values import spell_name
from abslogic.io.sources import belongs_to_a_save
from abslogic.io.storing import store
from abslogic.rows.entry import File, Selection, TableEntry
from abslogic.script.ambiguity import all_attribute_names, restated
from abslogic.script.files import as_path, by_suffix, write_text, writing
from abslogic.script.registry import Topic, statement
from abslogic.table import bits
from abslogic.table.table import Table
from abslogic.views import statements
from abslogic.workspace import Workspace


@statement(
    topic=Topic.GENERAL,
    usage='save "FILE"',
    purpose="write a file that rebuilds the state",
    example='know rain\nsave "state.abl"',
    takes_path=True,
)
def save(workspace: Workspace, path: str | os.PathLike[str]) -> Report:
    """Write an `.abl` file that rebuilds the state: all of it or none.

    A table that no statement can make again, such as a data frame, goes into a Parquet file beside
    it. No such file is ever changed, since another save may rest on it.

    Args:
        path: The file.

    Returns:
        A report of what was written.

    Raises:
        DataError: A file cannot be written.

    Example:
        >>> engine = Engine()
        >>> engine.know("rain -> wet")
        >>> engine.save("state.abl")
        wrote 1 statement to state.abl
    """
    target = as_path(path)
    by_suffix(target, {".abl": None}, "the state")
    names = all_attribute_names(workspace)
    # Arguments and theories come before K, which may since have ruled a body out.
    lines = [statements.argument(*argument, names) for argument in workspace.arguments.at()]
    for name, theory in workspace.theories.items():
        lines += statements.theory_statements(name, theory, names)
    lines += [premise.as_statement() for premise in restated(workspace, names)]
    with ExitStack() as on_failure:
        repeatable: set[str] = set()
        for number, (name, entry) in enumerate(workspace.tables.items(), start=1):
            first = _statement_for(workspace, entry, target.parent, repeatable, names)
            if first is None:
                file = _store(entry.loaded, target, number, on_failure)
                first = statements.load(name, file, target.parent)
            else:
                repeatable.add(name)
            lines += [first, *statements.examples(entry)]
        if len(workspace.tables) > 1 and workspace.current is not None:
            lines.append(f"use {spell_name(workspace.current)}")
        lines += ["declare only"] * workspace.declared_only
        write_text(target, "".join(f"{line}\n" for line in lines))
        on_failure.pop_all()
    return Report(f"wrote {counted(len(lines), 'statement')} to {target}")


def _statement_for(
    workspace: Workspace,
    entry: TableEntry,
    folder: Path,
    repeatable: Container[str],
    names: Container[str],
) -> str | None:
    """The statement that makes a table again as it is, if there is one.

    `repeatable` are the earlier tables that have such a statement.
    """
    origin, table = entry.origin, entry.loaded
    if origin is None:
        return statements.empty_table(table)
    if (
        isinstance(origin, Selection)
        and origin.source in repeatable
        and _picks_the_same(workspace, origin)
    ):
        return statements.selection(table.name, origin, names)
    if isinstance(origin, File) and origin.is_unchanged() and not belongs_to_a_save(origin.path):
        return statements.load(table.name, origin, folder)
    return None


def _picks_the_same(workspace: Workspace, selection: Selection) -> bool:
    """Whether its source is as it was, and K as it is now would pick the same rows."""
    source = workspace.tables[selection.source]
    assert selection.rows is not None
    try:
        if source.table is not selection.table():
            return False
        return not bits.some(selection.pick(source.checker(workspace.knowledge)) ^ selection.rows)
    except Error:
        return False


def _store(table: Table, save: Path, number: int, on_failure: ExitStack) -> File:
    """Write a table beside a save, under the first name that is free or holds the same bytes."""
    safe = re.sub(r"\W+", "_", table.name)[:40]
    with writing(save), TemporaryDirectory(prefix=".", dir=save.parent) as scratch:
        draft = Path(scratch, "table")
        options = store(table.whole(), draft)
        for version in count(1):
            later = f".{version}" * (version > 1)
            path = save.with_name(f"{save.stem}.{number}-{safe}{later}.parquet")
            if not os.path.lexists(path):
                on_failure.callback(draft.rename(path).unlink)
                break
            if filecmp.cmp(draft, path, shallow=False):
                break
    return File.at(path, options)
