"""`count`: how many models are there?"""

from __future__ import annotations

from abslogic.logic import counting
from abslogic.script.inputs import Texts, read_scope, read_variables, with_warnings
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.MODELS,
    usage="count [given G, ...] [over A, ...]",
    purpose="how many models are there?",
    example="know a | b\ncount",
    answers=True,
    names={"over": ["attributes"]},
)
def count(
    workspace: Workspace, given: Texts | None = None, over: Texts | None = None
) -> counting.ModelCount:
    """Count the models of K and the given formulas, exactly.

    Args:
        given: Formulas to assume beside K: a list, or one text with commas.
        over: The attributes that a model gives values to, by default all that are named.

    Returns:
        An answer with the `count`.

    Raises:
        Error: An attribute has endless values.
        LimitError: There are too many to count, in the memory allowed or without the extra `count`.

    Example:
        >>> engine = Engine()
        >>> engine.declare("die, other: whole from 1 to 6")
        >>> engine.count(given="die + other = 7").count
        6
    """
    scope = read_scope(workspace, given)
    variables = read_variables(workspace, scope, over) or scope.variables
    return with_warnings(counting.count(scope, variables), scope)
