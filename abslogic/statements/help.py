"""`help`: this list, or one statement with an example."""

from __future__ import annotations

from abslogic.answer import Report
from abslogic.script.manual import help_text, help_words
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.GENERAL,
    usage="help [WORD]",
    purpose="this list, or one statement with an example",
    example="help prob",
    choices={"help": help_words()},
)
def help(workspace: Workspace, word: str | None = None) -> Report:
    """List the statements, or describe one.

    Args:
        word: The statement to describe.

    Returns:
        A report with the text.

    Raises:
        Error: There is no such statement.

    Example:
        >>> print(Engine().help("undo").text.splitlines()[1])
          take back the last change
    """
    return Report(help_text(word))
