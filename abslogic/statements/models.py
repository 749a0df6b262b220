"""`models`: list the models."""

from __future__ import annotations

from abslogic.logic import enumeration
from abslogic.script.inputs import Texts, read_scope, read_variables, whole_number, with_warnings
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.MODELS,
    usage="models [given G, ...] [over A, ...] [limit N]",
    purpose="list the models",
    example="know a | b\nmodels",
    answers=True,
    names={"over": ["attributes"]},
)
def models(
    workspace: Workspace, given: Texts | None = None, over: Texts | None = None, limit: int = 10
) -> enumeration.ModelList:
    """List the ways to give attributes values with which K and the given formulas can be true.

    Args:
        given: Formulas to assume beside K: a list, or one text with commas.
        over: The attributes that a model gives values to, by default all that are named.
        limit: How many to list at most.

    Returns:
        An answer with the `models`, and whether they are `complete`.

    Raises:
        Error: An attribute after `over` is not known.

    Example:
        >>> engine = Engine()
        >>> engine.know("a -> b")
        >>> engine.models(given="a").models
        [{'a': True, 'b': True}]
    """
    scope = read_scope(workspace, given)
    variables = read_variables(workspace, scope, over) or scope.variables
    return with_warnings(enumeration.models(scope, variables, whole_number("limit", limit)), scope)
