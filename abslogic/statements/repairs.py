"""`repairs`: which fewest formulas must go?"""

from __future__ import annotations

from abslogic.logic import repairs as logic
from abslogic.script.inputs import whole_number
from abslogic.script.manual import CLASH
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="repairs [limit N]",
    purpose="which fewest formulas must go?",
    example=f"{CLASH}repairs",
    answers=True,
)
def repairs(workspace: Workspace, *, limit: int = 10) -> logic.Repairs:
    """List the smallest sets of formulas whose removal makes K satisfiable.

    Args:
        limit: The most sets to list.

    Returns:
        An answer with the `repairs`, and whether that list is `complete`.

    Raises:
        Error: The limit is not a whole number from 1.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> engine.repairs().repairs
        [['a'], ['b']]
    """
    return logic.repairs(workspace.knowledge.resolved().reasoner(), whole_number("limit", limit))
