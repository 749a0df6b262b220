"""`decides`: has a policy gaps or clashes?"""

from __future__ import annotations

from abslogic.logic import decisions
from abslogic.script.inputs import (
    Text,
    Texts,
    about_arguments,
    read_goal,
    read_variables,
    with_warnings,
)
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.MODELS,
    usage="decides GOAL from A, ...",
    purpose="has a policy gaps or clashes?",
    example="know age < 18 -> minor\nknow age > 18 -> ~minor\ndecides minor from age",
    answers=True,
    yes_no=True,
    names={"from": ["attributes"]},
)
def decides(workspace: Workspace, goal: Text, inputs: Texts) -> decisions.Completeness:
    """Ask whether every case of the inputs has exactly one value of the goal.

    Args:
        goal: An attribute or a formula.
        inputs: The attributes that make up a case.

    Returns:
        An answer with `holds`, and a case for any `gap` and any `clash`.

    Raises:
        Error: The goal or an input is not known.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know young: age <= 18 -> minor\\nknow grown: age >= 18 -> ~minor")
        >>> answer = engine.decides("minor", ["age"])
        >>> answer.clash, answer.because
        ({'age': 18}, ['young', 'grown'])
    """
    scope, meant = read_goal(workspace, None, goal)
    answer = decisions.decides(scope, meant, read_variables(workspace, scope, inputs))
    return with_warnings(answer, scope, about_arguments(workspace, meant))
