"""`forced`: which literals always hold?"""

from __future__ import annotations

from abslogic.logic import diagnosis
from abslogic.script.inputs import Texts, read_scope, with_warnings
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="forced [given G, ...]",
    purpose="which literals always hold?",
    example="know a\nknow a -> ~b\nforced",
    answers=True,
)
def forced(workspace: Workspace, given: Texts | None = None) -> diagnosis.Backbone:
    """List the literals that K entails (its backbone).

    Args:
        given: Formulas to assume beside K: a list, or one text with commas.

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
    scope = read_scope(workspace, given)
    return with_warnings(diagnosis.forced(scope), scope)
