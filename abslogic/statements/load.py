"""`load`: read a table from a file, a folder or a pattern."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from abslogic.answer import Report
from abslogic.io.frames import read_frame
from abslogic.io.loading import build
from abslogic.io.sources import default_name
from abslogic.rows.entry import File, TableEntry
from abslogic.rows.typos import likely_typos
from abslogic.script.ambiguity import bare_in_knowledge, refuse_ambiguity
from abslogic.script.files import beside
from abslogic.script.loading import declared_options, misfits, read_files
from abslogic.script.registry import Topic, statement
from abslogic.table.arranging import concatenate
from abslogic.views.tables import table_report
from abslogic.workspace import Workspace, as_name


@statement(
    topic=Topic.TABLES,
    usage='load "FILE" [as NAME] [OPTION ...]',
    purpose="read a table from a file, a folder or a pattern",
    example='load "birds.csv" as birds id name',
    changes=True,
    takes_path=True,
    names={"into": ["tables"]},
    choices={"dates": ["dmy", "mdy", "ymd"]},
)
def load(
    workspace: Workspace,
    /,
    source: Any,
    name: str | None = None,
    *,
    into: str | None = None,
    **options: Any,
) -> Report:
    """Read a table, and make it current.

    Args:
        source: The path of a file or a folder, a pattern, a pandas or Polars frame, an Arrow
            table, or a dict of columns.
        name: What to call the table. By default it is the file's name, or "data".
        into: A table to which the rows are added instead.
        **options: Those of the statement, such as `id="key"` or `ignore=["notes"]`. The manual's
            page on tables lists them.

    Returns:
        A report of each column's type and unknown cells. Its warnings are issued as `Caution`.

    Raises:
        DataError: The source cannot be read, or an option does not fit it.

    Example:
        >>> print(Engine().load({"age": [70, None], "sex": ["f", "m"]}, name="people"))
        people: 2 rows, 2 columns
          age  number  1 unknown  70 to 70
          sex  text               f, m
    """
    settings, name = declared_options(workspace, options), None if name is None else as_name(name)
    origin: File | str = "memory"
    if isinstance(source, str | os.PathLike):
        path = beside(Path(), source)
        file = File.at(path, options)
        for member in file.sources:
            workspace.note_read(member.path)
        name = default_name(path) if name is None else name
        table, notes, warnings = read_files(workspace, path, file, name, settings)
        origin = file if into is None else origin
    else:
        settings.refuse_layout("a frame")
        raw = read_frame(source, workspace.deadline, settings)
        table, notes, warnings = build(
            "data" if name is None else name, raw, settings, workspace.deadline
        )
    if into is not None:
        table = concatenate([workspace.table(into).table, table])
    workspace.put_table(TableEntry(table, origin))
    refuse_ambiguity(workspace, bare_in_knowledge(workspace, table.schema))
    doubts = likely_typos(workspace.knowledge.vocabulary.atoms(), table.schema)
    return table_report(
        table, notes, [*warnings, *doubts, *misfits(workspace, table, table.schema)]
    )
