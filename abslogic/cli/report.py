"""`run --html`: note what each statement does, and write the page once the run is over.

Nothing is drawn before then, since work on a solver can change which model a later answer shows.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import abslogic
from abslogic.answer import Answer
from abslogic.errors import DataError, Error
from abslogic.script.files import (
    DIMACS,
    TPTP,
    UVL,
    beside,
    by_suffix,
    output_path,
    refuse_read_only,
    write_text,
    writing,
)
from abslogic.script.steps import Step, Unanswered
from abslogic.syntax.parser import Statement, statements
from abslogic.syntax.source import Source, read_source
from abslogic.views.report import Entry, Prose, page
from abslogic.workspace import Workspace


class Recorder:
    """Merges the steps of a run with the comments and the silent statements of its texts.

    Raises:
        Error: The page cannot be written there, or would replace one of the `inputs`.
    """

    def __init__(self, workspace: Workspace, path: str, inputs: Sequence[str]) -> None:
        for file in inputs:
            workspace.note_read(file)
        self._workspace, self._path = workspace, output_path(workspace, path)
        by_suffix(self._path, {".html": None, ".htm": None}, "a report")
        with writing(self._path):
            refuse_read_only(self._path)
            if not self._path.parent.is_dir():
                raise DataError(
                    f"cannot write {self._path}: there is no folder {self._path.parent}"
                )
        self._name = ", ".join(Path(file).name for file in inputs if file != "-") or "statements"
        self._blocks: list[Prose | Entry] = []
        self._steps: list[tuple[Entry, Step]] = []
        self._answered: Entry | None = None
        self._start(None, Path())

    def _start(self, source: Source | None, folder: Path) -> None:
        self._source, self._folder, self._offset, self._is_including = source, folder, 0, False
        self._pending: deque[Statement] = deque()

    def begin(self, source: Source, folder: Path) -> None:
        """Take up the text that runs next."""
        self._end()
        with suppress(Error):  # which the run reports
            parsed = statements(source)
            self._start(source, folder)
            self._pending += parsed

    def begin_file(self, path: Path) -> None:
        """Take up a file. Only the steps are shown of a pipe, or of a file in another language."""
        self._end()
        if os.path.isfile(path) and path.suffix.lower() not in (*DIMACS, *TPTP, *UVL):
            with suppress(Error):
                self.begin(read_source(path), path.parent)

    def note(self, step: Step) -> None:
        """Add a step that has been printed."""
        statement, result = step
        entry = self._reach(statement.source.name, statement.start)
        if entry is None:
            self._blocks.append(entry := Entry(statement.text))
        entry.warnings, entry.missed = step.warnings, step.missed
        entry.is_late = isinstance(result, Unanswered)
        if statement.keyword == "plot" and not entry.is_late:
            entry.drawn, entry.is_plot = self._workspace.last_answer, True
            if self._answered and self._answered.drawn is entry.drawn:
                self._answered.drawn = None  # once is enough
        is_met = statement.expected is not None and not step.missed
        if statement.is_query and isinstance(result, Answer) and not (is_met or entry.is_late):
            entry.answer = entry.drawn = result
            self._answered = entry if result is self._workspace.last_answer else self._answered
        self._steps.append((entry, step))

    def write(self, error: Error | None = None) -> None:
        """Write the page, which ends at the `error` if one stopped the run."""
        if error is None:
            self._end()
        else:
            self._stop(error)
        for entry, step in self._steps:
            try:
                entry.text = step.text
            except Error as late:  # with --json, this is the first that is asked of the text
                entry.text, entry.answer, entry.drawn = late.message, None, None
        target = output_path(self._workspace, self._path)  # the run may have loaded it
        write_text(target, page(self._name, self._blocks, abslogic.__version__))

    def _stop(self, error: Error) -> None:
        entry, place, source = None, error.place, self._source
        if place and source and place.source == source.name:
            line = sum(len(text) + 1 for text in source.text.split("\n")[: place.line - 1])
            entry = self._reach(source.name, line + place.column - 1)
        elif source:  # in a table or in an included file
            entry = self._reach(place.source if place else "", 0, is_error=True)
        if entry is None:
            self._blocks.append(entry := Entry(""))
        entry.error = str(error)

    def _reach(self, name: str, offset: int, *, is_error: bool = False) -> Entry | None:
        """Add all up to the statement at a place, and give its entry.

        For a place in another file, add all up to the statement that reads it, and give None.
        """
        pending = self._pending
        if self._source and name == self._source.name:
            entry = None
            while pending and pending[0].start <= offset:
                entry = self._advance()
            return entry
        # Only `include` can have been passed in silence, or else the statement that failed.
        readers = ("include", "load", "compare") if is_error else ("include",)
        ahead = []
        for count, statement in enumerate(pending, start=1):
            if statement.keyword in readers:
                ahead.append((count, str(beside(self._folder, statement.arguments[0]))))
            if statement.is_query or statement.keyword == "load":
                break
        unnamed = 0 if self._is_including or not ahead else ahead[0][0]
        for _ in range(next((count for count, path in ahead if path == name), unnamed)):
            self._advance()
        return None

    def _advance(self) -> Entry:
        """Add the next statement, after the comments above it."""
        statement = self._pending.popleft()
        text = statement.source.text
        self._blocks += _comments(text[self._offset : statement.start])
        end = text.find("\n", statement.end)
        self._offset = len(text) if end < 0 else end
        if self._pending:
            self._offset = min(self._offset, self._pending[0].start)
        _, sign, remark = text[statement.end : self._offset].partition("#")
        self._blocks.append(entry := Entry(statement.text, sign + remark.rstrip()))
        self._is_including = statement.keyword == "include"
        if statement.keyword == "quit":
            self._start(None, Path())
        return entry

    def _end(self) -> None:
        """Add the rest of a text that has run to its end."""
        while self._pending:
            self._advance()
        if self._source:
            self._blocks += _comments(self._source.text[self._offset :])
        self._start(None, Path())


def _comments(gap: str) -> Iterator[Prose]:
    """Find the runs of comment lines in the text between two statements."""
    lines = (line.strip() for line in gap.split("\n") if not line.startswith("#!"))
    for is_comment, run in groupby(lines, key=lambda line: line.startswith("#")):
        if is_comment:
            yield Prose([line[1:].expandtabs() for line in run])
