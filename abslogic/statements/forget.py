"""`forget`: remove a formula or an argument."""

from __future__ import annotations

from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace, as_name


@statement(
    topic=Topic.LOGIC,
    usage="forget LABEL",
    purpose="remove a formula or an argument",
    example="know soak: rain -> wet\nforget soak",
    changes=True,
    names={"forget": ["labels", "arguments"]},
)
def forget(workspace: Workspace, label: str) -> None:
    """Remove a labelled formula from K, an argument, or else the declaration of an attribute.

    Args:
        label: The label that it was stated with.

    Raises:
        Error: Nothing has that label.

    Example:
        >>> engine = Engine()
        >>> engine.know("rain", label="weather")
        >>> engine.forget("weather")
        >>> engine.entails("rain").verdict
        'open'
    """
    knowledge = workspace.knowledge
    if as_name(label) in workspace.argument_keys and label not in knowledge.labels:
        workspace.arguments.put(workspace.argument_keys.pop(label), None)
    elif label == "only" and workspace.declared_only and label not in knowledge.labels:
        workspace.declared_only = False
    else:
        knowledge.forget(label)
