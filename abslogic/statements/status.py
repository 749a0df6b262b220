"""`status`: which arguments are accepted?"""

from __future__ import annotations

from abslogic.argumentation.status import Status
from abslogic.script.debates import framework_of
from abslogic.script.manual import DEBATE
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace, look_up
lazy from abslogic.induction.lifting import with_derivable


@statement(
    topic=Topic.ARGUMENTS,
    usage="status [LABEL] [with rows]",
    purpose="which arguments are accepted?",
    example=f"{DEBATE}status",
    answers=True,
    names={"status": ["arguments"]},
)
def status(workspace: Workspace, label: str | None = None, *, with_rows: bool = False) -> Status:
    """Ask which arguments are accepted.

    Args:
        label: Ask about this argument alone.
        with_rows: Let all the rules that the current table derives take part.

    Returns:
        An answer with the labels of those `accepted` and of those `rejected`.

    Raises:
        Error: There is no such argument, or K now rules the body of one out.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> engine.status("usual").rejected
        ['usual']
    """
    arguments = workspace.arguments.at()
    if label is not None:
        look_up("argument", label, workspace.argument_keys)
    asked = [index for index, argument in enumerate(arguments) if label in (None, argument.label)]
    if with_rows:
        arguments, framework = with_derivable(arguments, workspace.checker(whole=True).evaluator)
    else:
        framework = framework_of(workspace, arguments)
    return Status(arguments, framework, framework.marks(), asked)
