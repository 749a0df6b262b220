"""`include`: run an .abl file, or read DIMACS, TPTP or UVL."""

from __future__ import annotations

import os
from pathlib import Path

from abslogic.answer import Answer
from abslogic.script.files import beside
from abslogic.script.registry import Topic, statement
from abslogic.script.runner import answers_of, run_file
from abslogic.workspace import Workspace


@statement(
    topic=Topic.GENERAL,
    usage='include "FILE"',
    purpose="run an .abl file, or read DIMACS, TPTP or UVL",
    example='include "birds.abl"',
    timed=False,
    takes_path=True,
)
def include(workspace: Workspace, path: str | os.PathLike[str]) -> list[Answer]:
    """Run an `.abl` file, or read a DIMACS, TPTP or UVL file into K: all of it or none.

    Args:
        path: The file. Its suffix says which kind it is.

    Returns:
        The answers of the file's queries.

    Raises:
        Error: The file cannot be read or parsed, or one of its statements fails.

    Example:
        >>> answers = Engine().include("examples/penguins.abl")
        >>> answers[0].verdict
        'entailed'
    """
    return answers_of(run_file(workspace, beside(Path(), path)))
