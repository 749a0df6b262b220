"""`use`: make a table current."""

from __future__ import annotations

from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.TABLES,
    usage="use NAME",
    purpose="make a table current",
    example="table left\ntable right\nuse left",
    changes=True,
    names={"use": ["tables"]},
)
def use(workspace: Workspace, name: str) -> None:
    """Make an existing table current, so that queries ask it.

    Args:
        name: The table's name.

    Raises:
        Error: There is no such table.

    Example:
        >>> engine = Engine()
        >>> reports = engine.load({"a": [True]}, name="one"), engine.load({"a": [False]}, name="two")
        >>> engine.use("one")
        >>> engine.prob("a").value
        1.0
    """
    workspace.table(name)
    workspace.current = name
