"""`check`: which rows contradict K?"""

from __future__ import annotations

from abslogic.rows.audit import Audit, audit
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.TABLES,
    usage="check [TABLE]",
    purpose="which rows break which formulas?",
    example=f"{BIRDS}know all_fly: bird -> flies\ncheck",
    answers=True,
    yes_no=True,
    names={"check": ["tables"]},
)
def check(workspace: Workspace, table: str | None = None) -> Audit:
    """Ask whether every row fits K, and count the rows that break each formula or declaration.

    Args:
        table: The table to check, by default the current one.

    Returns:
        An answer with `holds`, the number of `rows` in conflict, and the `violations` by label.
        Rows that break no single formula are under `together`.

    Raises:
        Error: There is no such table, a column's type clashes with K, or K contradicts itself.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"age": [30, -1, None]})
        >>> engine.know("age >= 0", label="born")
        >>> engine.check().violations
        {'born': 1}
    """
    return audit(workspace.table(table).checker(workspace.knowledge))
