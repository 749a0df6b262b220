"""`diagnose`: check the knowledge for faults."""

from __future__ import annotations

from abslogic.logic import diagnosis
from abslogic.script.inputs import whole_number
from abslogic.script.manual import CLASH
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="diagnose [limit N]",
    purpose="check the knowledge for faults",
    example=f"{CLASH}diagnose",
    answers=True,
)
def diagnose(workspace: Workspace, *, limit: int = 10) -> diagnosis.Diagnosis:
    """Ask `conflicts` and `repairs` if K has no model, and else `redundant` and `forced`.

    Args:
        limit: The most conflicts, and the most repairs, to list.

    Returns:
        An answer that says whether K is `satisfiable`, with those two answers as its `findings`.

    Raises:
        Error: The limit is not a whole number from 1.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> [finding.query for finding in engine.diagnose().findings]
        ['conflicts', 'repairs']
    """
    return diagnosis.diagnose(workspace.knowledge.resolved(), whole_number("limit", limit))
