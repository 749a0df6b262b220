"""Running text in the language."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.answer import Answer, Decision, Report
from abslogic.engine.files import as_path
from abslogic.engine.state import State
from abslogic.errors import Error, OutOfTime
from abslogic.formula.values import quote
from abslogic.syntax.parser import Statement, statements
from abslogic.syntax.source import Source, check_include, read_source

DIMACS, TPTP = (".cnf", ".dimacs"), (".p", ".ax", ".tptp")
_YES_NO_QUERIES = ("entails", "follows", "satisfiable", "derivable", "consistent")


@dataclass(frozen=True, repr=False, eq=False)
class Unanswered(Answer):
    """Stands in a script's answers for a query that ran out of time. Its fields raise that."""

    query: str  # type: ignore[misc]
    error: OutOfTime

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return {"query": self.query, "out_of_time": True}

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else self.error

    def __bool__(self) -> bool:
        raise self.error

    def __repr__(self) -> str:
        return self.error.message


class Step(NamedTuple):
    """A statement that had something to say."""

    statement: Statement
    result: Answer | Report

    @property
    def text(self) -> str:
        """What to show of it, warnings aside."""
        if isinstance(self.result, Report):
            return self.result.text
        met = self.statement.expected is not None and isinstance(self.result, Decision)
        return "as expected" if met and not self.missed else str(self.result)

    @property
    def missed(self) -> bool:
        """Whether this is an `expect` that was not met."""
        expected, result = self.statement.expected, self.result
        return isinstance(result, Decision) and expected is not None and result.holds != expected


class Quit(Exception):
    """The statement `quit`."""


class Reload(Error):
    """The statement `reload`, which only the REPL can carry out."""


class Scripts(State):
    def run(self, text: str) -> list[Answer]:
        """Run statements, and return the answers of the queries among them.

        Statements before a failing one stay in effect. An `expect` that is not met adds its place
        to `missed`.
        """
        return _answers(self.steps(Source.of("<text>", text), Path()))

    def include(self, path: str | os.PathLike[str]) -> list[Answer]:
        """Run an `.abl` file, or read a DIMACS or TPTP file into K: all of it or none."""
        return _answers(self.file_steps(as_path(path)))

    def steps(self, source: Source, folder: Path, within: tuple[Path, ...] = ()) -> Iterator[Step]:
        """Run statements one at a time. Paths are relative to `folder`."""
        with _seldom_collecting():
            for statement in statements(source):
                yield from self.step(statement, folder, within)

    def step(
        self, statement: Statement, folder: Path, within: tuple[Path, ...] = ()
    ) -> Iterator[Step]:
        try:
            if statement.keyword == "include":
                yield from self.file_steps(folder / as_path(*statement.arguments), within)
            elif (result := self._execute(statement, folder, within)) is not None:
                step = Step(statement, result)
                if step.missed:
                    self.missed.append(statement.place())
                yield step
        except Error as error:
            error.place = error.place or statement.place(error.about)
            raise

    def _execute(
        self, statement: Statement, folder: Path, within: tuple[Path, ...]
    ) -> Answer | Report | None:
        keyword, arguments = statement.keyword, statement.arguments
        if keyword == "quit":
            raise Quit
        if keyword == "reload":
            raise (Error if within else Reload)(
                "reload repeats what was typed, so it works only in the REPL"
            )
        if statement.expected is not None and keyword not in _YES_NO_QUERIES:
            raise Error(
                f"{keyword} has no yes/no answer to expect",
                hint=f"expect takes {', '.join(_YES_NO_QUERIES)}",
                about=keyword,
            )
        if arguments and isinstance(arguments[-1], Path):
            arguments = [*arguments[:-1], folder / as_path(arguments[-1])]
        self._scripted = True  # whoever takes the steps shows their warnings
        try:
            return getattr(self, keyword)(*arguments, **statement.options)  # type: ignore[no-any-return]
        except OutOfTime as error:
            if not statement.is_query:
                raise
            self._last = None
            return Unanswered(keyword, error)
        finally:
            self._scripted = False

    def file_steps(self, path: Path, within: tuple[Path, ...] = ()) -> Iterator[Step]:
        """As `steps`, for a file. `within` are the files whose includes led to it."""
        suffix = path.suffix.lower()
        with self._as_one_step(), suppress(Quit), _seldom_collecting():
            if suffix in DIMACS:
                self._include_dimacs(path)
            elif suffix in TPTP:
                yield from self._include_tptp(path)
            else:
                yield from self.steps(read_source(path), path.parent, check_include(path, within))

    def _include_dimacs(self, path: Path) -> None:
        from abslogic.syntax.dimacs import read_dimacs

        clauses = read_dimacs(read_source(path))
        with self._clock:
            for clause in clauses:
                self._knowledge.add(clause)

    def _include_tptp(self, path: Path) -> Iterator[Step]:
        """The axioms go into K under their names, and then each conjecture is asked."""
        from abslogic.syntax.tptp import read_tptp

        labels = self._knowledge.labels
        for name, is_goal, formula, source, token in sorted(
            read_tptp(path), key=lambda a: a.is_goal
        ):
            while name in labels and labels[name].formula is not formula:
                name += "_"
            if is_goal:
                statement = Statement("entails", [formula], {}, True, None, source, [token])
            else:
                statement = Statement(
                    "know", [formula], {"label": name}, False, None, source, [token]
                )
            yield from self.step(statement, path.parent, ())


def opening(file: Path) -> str:
    """The statement that reads a file which was named on the command line."""
    verb = "include" if file.suffix.lower() in (".abl", *DIMACS, *TPTP) else "load"
    return f"{verb} {quote(file.as_posix())}"


def _answers(steps: Iterator[Step]) -> list[Answer]:
    answers = []
    with suppress(Quit):
        for step in steps:
            if isinstance(step.result, Answer):
                answers.append(step.result)
            else:
                step.result.warn()
    return answers


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """A large file makes millions of lasting objects, which the collector would keep revisiting."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 50_000), max(usual[1], 1000), usual[2])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
