"""The REPL: the same language, one statement at a time."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from abslogic.cli.output import OK, Printer, warn
from abslogic.engine import Engine
from abslogic.errors import Error, counted
from abslogic.progress import working
from abslogic.script.files import as_path
from abslogic.script.runner import Quit, Reload, opening, run_statement
from abslogic.syntax.parser import Statement, is_unfinished, statements
from abslogic.syntax.source import Source
lazy from abslogic.cli.editing import prompt


class Repl:
    """Reads and runs statements, and remembers those that changed the state, for `reload`."""

    def __init__(self, new_engine: Callable[[], Engine]) -> None:
        self._new_engine = new_engine
        self._engine = new_engine()
        self._changes: list[str] = []  # what was typed that changed the state
        self._saved: Path | None = None  # a file that holds the state before those changes
        self._is_repeatable = True

    def run(self, files: Sequence[Path]) -> int:
        read: Callable[[], str] = _piped
        if sys.stdin.isatty() and sys.stdout.isatty():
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
            workspace = self._engine.workspace
            before, printer = workspace.snapshot(), Printer(echo=statement.keyword == "include")
            try:
                printer.steps(run_statement(workspace, statement, Path()))
            except Reload:
                self._reload()
                continue
            if workspace.differs_from(before):
                self._record(statement)
            elif statement.keyword == "save" and workspace.has_read(as_path(*statement.arguments)):
                # That file now holds the whole state, so nothing before it may be said again.
                self._changes, self._saved = [], as_path(*statement.arguments)
                self._is_repeatable = True

    def _record(self, statement: Statement) -> None:
        if statement.keyword != "undo":
            self._changes.append(statement.text)
        elif self._changes:
            self._changes.pop()
        else:
            self._is_repeatable = False

    def _reload(self) -> None:
        """Repeat the changes in a new engine, which rereads files. A failure keeps the old one."""
        if not self._is_repeatable:
            raise Error(
                f"{self._saved} holds a change that has since been undone",
                hint="save it again, and then reload",
            )
        engine = self._new_engine()
        texts = [opening(self._saved), *self._changes] if self._saved else self._changes
        with working("reloading"):
            for text in texts:
                deque(engine.steps(Source("<repl>", text), Path()), maxlen=0)
        self._engine = engine
        print(f"reloaded, by repeating {counted(len(texts), 'statement')}")
        for place in engine.missed:
            warn(f"{place}: this expectation is not met")


def _piped() -> str:
    """Read one statement, of one or more lines, where there is no terminal."""
    text = input()
    with suppress(EOFError):
        while is_unfinished(text):
            text += "\n" + input()
    return text
