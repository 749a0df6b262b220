"""`quit`: leave."""

from __future__ import annotations

from typing import NoReturn

from abslogic.script.registry import Topic, statement
from abslogic.script.runner import Quit
from abslogic.workspace import Workspace


@statement(
    topic=Topic.GENERAL,
    usage="quit",
    purpose="leave",
    example="quit",
)
def quit(workspace: Workspace) -> NoReturn:
    """End the file that is running, or leave the REPL."""
    raise Quit
