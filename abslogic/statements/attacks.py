"""`attacks`: does one argument attack another?"""

from __future__ import annotations

from abslogic.argumentation.status import Attack
from abslogic.script.debates import framework_of
from abslogic.script.manual import DEBATE
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace, look_up


@statement(
    topic=Topic.ARGUMENTS,
    usage="attacks LABEL, LABEL",
    purpose="does one argument attack another?",
    example=f"{DEBATE}attacks odd, usual",
    answers=True,
    names={"attacks": ["arguments"]},
)
def attacks(workspace: Workspace, attacker: str, target: str) -> Attack:
    """Ask whether one argument attacks another.

    Args:
        attacker: The label of the first.
        target: The label of the second.

    Returns:
        An answer whose `relation` is "defeats", "blocks" or "none".

    Raises:
        Error: There is no argument with one of the labels.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> engine.attacks("odd", "usual").relation
        'defeats'
    """
    keys = [look_up("argument", label, workspace.argument_keys) for label in (attacker, target)]
    pair = [workspace.arguments.entries[key] for key in keys]
    return Attack(pair, framework_of(workspace, pair))
