"""The REPL: the same language, one statement at a time."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from abslogic.cli.output import OK, Printer, warn
from abslogic.engine import Engine
from abslogic.engine.scripts import Quit, Reload, opening
from abslogic.errors import Error, counted
from abslogic.progress import working
from abslogic.syntax.parser import is_unfinished, statements
from abslogic.syntax.source import Source


class Repl:
    def __init__(self, fresh: Callable[[], Engine]) -> None:
        self._fresh = fresh
        self._engine = fresh()
        self._changes: list[str] = []  # what was typed that changed the state

    def run(self, files: Sequence[Path]) -> int:
        read: Callable[[], str] = _piped
        if sys.stdin.isatty() and sys.stdout.isatty():
            from abslogic.cli.editing import prompt

            print("abslogic: help lists the statements, Tab completes, Ctrl-D leaves")
            read = prompt(lambda: self._engine)
        with suppress(Quit, EOFError):
            for file in files:
                self.execute(opening(file))
            while True:
                try:
                    self.execute(read())
                except Error as error:
                    warn(str(error))
                except MemoryError:
                    warn("out of memory")
                except KeyboardInterrupt:
                    warn("cancelled")
        return OK

    def execute(self, text: str) -> None:
        for statement in statements(Source.of("<repl>", text)):
            before = self._engine.state
            try:
                Printer(echo=statement.keyword == "include").steps(
                    self._engine.step(statement, Path())
                )
            except Reload:
                self._reload()
                continue
            if self._engine.state != before:
                self._changes.append(statement.text)

    def _reload(self) -> None:
        """Say it all again, which reads each file as it is now. A failure keeps the old state."""
        engine = self._fresh()
        with working("reloading"):
            for text in self._changes:
                deque(engine.steps(Source("<repl>", text), Path()), maxlen=0)
        self._engine = engine
        print(f"reloaded, by repeating {counted(len(self._changes), 'statement')}")
        for place in engine.missed:
            warn(f"{place}: this expectation is not met")


def _piped() -> str:
    text = input()
    with suppress(EOFError):
        while is_unfinished(text):
            text += "\n" + input()
    return text
