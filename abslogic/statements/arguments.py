"""`arguments`: state a theory's rules as arguments."""

from __future__ import annotations

from abslogic.errors import Error
from abslogic.formula.values import spell_name
from abslogic.induction.scorecard import Scorecard
from abslogic.script.manual import FLIGHT
from abslogic.script.registry import Topic, statement
from abslogic.statements.argument import argument
from abslogic.workspace import Workspace, look_up


@statement(
    topic=Topic.ARGUMENTS,
    usage="arguments from THEORY",
    purpose="state a theory's rules as arguments",
    example=f"{FLIGHT}arguments from flight",
    changes=True,
    names={"from": ["theories"]},
)
def arguments(workspace: Workspace, theory: str) -> None:
    """State a theory's rules as arguments, labelled THEORY_1, THEORY_2 and so on.

    Args:
        theory: The theory's name.

    Raises:
        Error: There is no such theory, or one of the labels is taken.

    Example:
        >>> engine = Engine()
        >>> engine.theory("flight", "flies")
        >>> engine.rule("flight", "bird -> flies")
        >>> engine.arguments("flight")
        >>> engine.status().accepted
        ['flight_1']
    """
    rules = look_up("theory", theory, workspace.theories)
    if isinstance(rules, Scorecard):
        hint = f"to reason about it, say: adopt {spell_name(theory)}"
        raise Error("the rules of a scored theory add up, so none is an argument", hint=hint)
    for number, rule in enumerate(rules, start=1):
        argument(workspace, rule, label=f"{theory}_{number}")
