"""Lists of columns among a statement's arguments."""

from __future__ import annotations

from collections.abc import Iterable

from abslogic.formula import Formula, Predicate
from abslogic.script.inputs import Texts, read_evidence
from abslogic.workspace import Workspace


def read_columns(workspace: Workspace, *lists: Texts | None) -> list[Formula]:
    """Read columns or formulas, each once. In Python, a column's name needs no backticks."""
    columns: list[Formula] = []
    for named in lists:
        is_list = isinstance(named, Iterable) and not isinstance(named, str)
        for item in named if is_list else [named]:  # type: ignore[union-attr]
            if isinstance(item, str) and item in workspace.table(None).table.schema:
                columns.append(Predicate(item))
            elif item is not None:
                columns += read_evidence(workspace, item)
    return list(dict.fromkeys(columns))
