"""`%load_ext abslogic`: the language in a notebook's cells."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from abslogic.cli.output import warn
from abslogic.engine import Engine
from abslogic.errors import Error
from abslogic.script.runner import Quit
from abslogic.syntax.source import Source


def load_ipython_extension(shell: Any) -> None:
    from IPython.core.error import UsageError
    from IPython.display import SVG, Image, display

    def abl(line: str, cell: str | None = None) -> None:
        """`%%abl [NAME]` runs a cell in the engine NAME (by default `engine`), `%abl` one statement."""
        name = "engine" if cell is None else line.strip() or "engine"
        engine = shell.user_ns.setdefault(name, Engine())
        if not isinstance(engine, Engine):
            raise UsageError(f"{name} is no abslogic.Engine; name another, as in: %%abl kb")
        try:
            with suppress(Quit):
                for step in engine.steps(
                    Source.of("<cell>", line if cell is None else cell), Path()
                ):
                    picture = (
                        step.statement.arguments[0] if step.statement.keyword == "plot" else Path()
                    )
                    if picture.suffix.lower() in (".png", ".svg"):
                        display(
                            (SVG if picture.suffix.lower() == ".svg" else Image)(
                                filename=picture.expanduser()
                            )
                        )
                    elif str(step.result):
                        display(step.result)
                    for warning in step.warnings if step.statement.is_query else ():
                        warn(f"{step.statement.place()}: warning: {warning}")
                    if step.missed:
                        warn(f"{step.statement.place()}: {step.missed}")
        except Error as error:
            raise UsageError(str(error)) from None  # which stops "run all" with no traceback

    shell.register_magic_function(abl, "line_cell")
