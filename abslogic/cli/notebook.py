"""`%load_ext abslogic`: the language in a notebook's cells."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

lazy from IPython.core.error import UsageError
lazy from IPython.display import SVG, Image, display

from abslogic.cli.output import warn
from abslogic.engine import Engine
from abslogic.errors import Error
from abslogic.script.runner import Quit
from abslogic.script.steps import Step
from abslogic.syntax.source import Source


def load_ipython_extension(shell: Any) -> None:
    """Register the `abl` magic. IPython calls this for `%load_ext abslogic`."""

    def abl(line: str, cell: str | None = None) -> None:
        """`%%abl [NAME]` runs a cell in the engine NAME (by default `engine`), `%abl` one statement."""
        name, text = ("engine", line) if cell is None else (line.strip() or "engine", cell)
        engine = shell.user_ns.setdefault(name, Engine())
        if not isinstance(engine, Engine):
            raise UsageError(f"{name} is no abslogic.Engine; name another, as in: %%abl kb")
        try:
            with suppress(Quit):
                for step in engine.steps(Source.of("<cell>", text), Path()):
                    _show(step)
        except Error as error:
            raise UsageError(str(error)) from None  # which stops "run all" with no traceback

    shell.register_magic_function(abl, "line_cell")


def _show(step: Step) -> None:
    """Display a step's result, or the picture that a `plot` wrote, and then its warnings."""
    statement = step.statement
    file = statement.arguments[0] if statement.keyword == "plot" else Path()
    if picture := {".svg": SVG, ".png": Image}.get(file.suffix.lower()):
        display(picture(filename=file.expanduser()))
    elif str(step.result):
        display(step.result)
    for warning in step.warnings if statement.is_query else ():
        warn(f"{statement.place()}: warning: {warning}")
    if step.missed:
        warn(f"{statement.place()}: {step.missed}")
