"""`redundant`: which formulas add nothing?"""

from __future__ import annotations

from abslogic.logic import diagnosis
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="redundant",
    purpose="which formulas add nothing?",
    example="know a & b\nknow a | c\nredundant",
    answers=True,
)
def redundant(workspace: Workspace) -> diagnosis.Redundancy:
    """List formulas that can all be removed without changing what K entails.

    Returns:
        An answer whose `redundant` has their labels, or the text of one that has none.

    Raises:
        Error: K contradicts itself.

    Example:
        >>> engine = Engine()
        >>> engine.know("a & b")
        >>> engine.know("a | c")
        >>> engine.redundant().redundant
        ['a | c']
    """
    return diagnosis.redundant(workspace.knowledge.resolved())
