"""`reload`: read the included and loaded files again."""

from __future__ import annotations

from typing import NoReturn

from abslogic.script.registry import Topic, statement
from abslogic.script.runner import Reload
from abslogic.workspace import Workspace


@statement(
    topic=Topic.GENERAL,
    usage="reload",
    purpose="read the included and loaded files again",
    example='include "birds.abl"\nreload',
)
def reload(workspace: Workspace) -> NoReturn:
    """Ask the REPL to repeat what was typed, reading each file as it is now."""
    raise Reload("reload repeats what was typed, so it works only in the REPL")
