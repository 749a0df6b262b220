"""`conflicts`: which formulas contradict each other?"""

from __future__ import annotations

from abslogic.logic import repairs
from abslogic.script.inputs import whole_number
from abslogic.script.manual import CLASH
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="conflicts [limit N]",
    purpose="which formulas contradict each other?",
    example=f"{CLASH}conflicts",
    answers=True,
)
def conflicts(workspace: Workspace, *, limit: int = 10) -> repairs.Conflicts:
    """List subset-minimal sets of K's formulas that contradict each other.

    Args:
        limit: The most sets to list.

    Returns:
        An answer with the `conflicts`, and whether that list is `complete`.

    Raises:
        Error: The limit is not a whole number from 1.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> engine.conflicts().conflicts
        [['a', 'b']]
    """
    return repairs.conflicts(
        workspace.knowledge.resolved().reasoner(), whole_number("limit", limit)
    )
