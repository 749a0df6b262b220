"""`consult`: what does a partial case settle?"""

from __future__ import annotations

from abslogic.errors import Error
from abslogic.formula import Formula
from abslogic.logic import consultation
from abslogic.script.inputs import (
    Text,
    Texts,
    about_arguments,
    read_goal,
    read_scope,
    read_variables,
    with_warnings,
)
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace
lazy from abslogic.script.debates import conclusions


@statement(
    topic=Topic.MODELS,
    usage="consult [GOAL from A, ...] [given G, ...]",
    purpose="what does a partial case settle?",
    example="know age < 18 -> minor\nknow age >= 18 -> ~minor\nconsult minor from age given age > 20",
    answers=True,
    names={"from": ["attributes"]},
)
def consult(
    workspace: Workspace,
    goal: Text | None = None,
    inputs: Texts | None = None,
    given: Texts | None = None,
) -> consultation.Consultation:
    """Work out what a case settles, which values remain, and which inputs can still change a goal.

    Args:
        goal: An attribute or a formula.
        inputs: The attributes that make up a case.
        given: The case: a list of formulas, or one text with commas.

    Returns:
        An answer with `settled`, `remaining`, `presumed` and `next`.

    Raises:
        Error: The case contradicts K, or there is a goal with no inputs.

    Example:
        >>> engine = Engine()
        >>> engine.know("ok <-> adult & (member | guest)")
        >>> engine.consult("ok", ["adult", "member", "guest"], given="member").next
        ['adult']
    """
    if (goal is None) != (not inputs):
        raise Error(
            "a goal and its inputs come together", hint="as in: consult ok from age, income"
        )
    scope, meant = (
        (read_scope(workspace, given), None) if goal is None else read_goal(workspace, given, goal)
    )
    variables = read_variables(workspace, scope, inputs)
    case = [premise.formula for premise in scope.given]
    answer = consultation.consult(scope, meant, variables, lambda: _conclusions(workspace, case))
    return with_warnings(
        answer, scope, about_arguments(workspace, meant) * (answer.verdict is None)
    )


def _conclusions(workspace: Workspace, case: list[Formula]) -> list[Formula]:
    if not workspace.arguments.entries:
        return []

    return conclusions(workspace, case)
