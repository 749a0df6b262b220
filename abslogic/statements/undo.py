"""`undo`: take back the last change."""

from __future__ import annotations

from abslogic.answer import Report
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.GENERAL,
    usage="undo",
    purpose="take back the last change",
    example="know rain\nundo",
)
def undo(workspace: Workspace) -> Report:
    """Take back the last statement that changed something.

    Returns:
        A report that says so.

    Raises:
        Error: There is nothing to undo.

    Example:
        >>> engine = Engine()
        >>> engine.know("rain")
        >>> engine.undo()
        undone
    """
    workspace.undo()
    return Report("undone")
