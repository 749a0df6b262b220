"""The REPL: the same language, one statement at a time."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from abslogic.cli.output import OK, Printer, warn
from abslogic.engine import Engine
from abslogic.engine.scripts import Quit, Step
from abslogic.errors import Error
from abslogic.syntax.parser import is_unfinished
from abslogic.syntax.source import Source


class Repl:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._printer = Printer(echo=False)

    def run(self, files: Sequence[Path]) -> int:
        read = self._reader()
        with suppress(Quit, EOFError):
            for file in files:
                Printer().steps(self._engine.file_steps(file))
            while True:
                try:
                    self._attempt(self._engine.steps(Source.of("<repl>", read()), Path()))
                except KeyboardInterrupt:
                    warn("cancelled")
        return OK

    def _attempt(self, steps: Iterable[Step]) -> None:
        try:
            self._printer.steps(steps)
        except Error as error:
            warn(str(error))

    def _reader(self) -> Callable[[], str]:
        if sys.stdin.isatty() and sys.stdout.isatty():
            from prompt_toolkit import PromptSession

            print("abslogic: type help for the statements, and quit or Ctrl-D to leave")
            session: PromptSession[str] = PromptSession()
            return lambda: _statement(session.prompt)
        return lambda: _statement(lambda _: input())


def _statement(line: Callable[[str], str]) -> str:
    text = line("abl> ")
    with suppress(EOFError):
        while is_unfinished(text):
            text += "\n" + line(" ... ")
    return text
