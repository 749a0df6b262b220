"""`arguments`: state a theory's rules as arguments."""

from __future__ import annotations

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
    for number, rule in enumerate(look_up("theory", theory, workspace.theories), start=1):
        argument(workspace, rule, label=f"{theory}_{number}")
