"""`forced`: which literals always hold?"""

from __future__ import annotations

from abslogic.logic import diagnosis
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="forced",
    purpose="which literals always hold?",
    example="know a\nknow a -> ~b\nforced",
    answers=True,
)
def forced(workspace: Workspace) -> diagnosis.Backbone:
    """List the literals that K entails (its backbone).

    Returns:
        An answer with the `literals`.

    Raises:
        Error: K contradicts itself.

    Example:
        >>> engine = Engine()
        >>> engine.know("a & (a -> ~b)")
        >>> engine.forced().literals
        [a, ~b]
    """
    return diagnosis.forced(workspace.knowledge.resolved())
