"""Running text in the language."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.answer import Answer, Decision, Report
from abslogic.engine.files import beside
from abslogic.engine.state import State
from abslogic.errors import Error, OutOfTime
from abslogic.formula.values import quote
from abslogic.logic.entailment import Entailment
from abslogic.syntax.parser import Statement, statements
from abslogic.syntax.source import Source, check_include, read_source

DIMACS, TPTP = (".cnf", ".dimacs"), (".p", ".ax", ".tptp")
_YES_NO_QUERIES = ("entails", "follows", "satisfiable", "derivable", "consistent")


@dataclass(frozen=True, repr=False, eq=False)
class Unanswered(Answer):
    """The result of a statement in a script that ran out of time. Its fields raise that."""

    query: str  # type: ignore[misc]
    error: OutOfTime

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return {"query": self.query, "out_of_time": True}

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else self.error

    def __reduce__(self) -> tuple[Any, ...]:
        return Unanswered, (self.query, self.error)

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
        if not self.statement.is_query:
            return ""
        met = self.statement.expected is not None and isinstance(self.result, Decision)
        return "as expected" if met and not self.missed else str(self.result)

    @property
    def warnings(self) -> tuple[str, ...]:
        if isinstance(self.result, Unanswered) and not self.statement.is_query:
            return (f"this {self.statement.keyword} ran out of time, and so changed nothing",)
        return self.result.warnings

    @property
    def missed(self) -> str:
        """Why this is an `expect` that was not met, or nothing."""
        expected, result = self.statement.expected, self.result
        if expected is None or not isinstance(result, Decision):
            return ""
        if result.holds and isinstance(result, Entailment) and result.verdict == "inconsistent":
            return "this expectation is not met: the case is impossible, so it tests nothing"
        return "this expectation is not met" * (result.holds != expected)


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
        return _answers(self.file_steps(beside(Path(), path)))

    def steps(self, source: Source, folder: Path, within: tuple[Path, ...] = ()) -> Iterator[Step]:
        """Run statements one at a time. Paths are relative to `folder`."""
        with _seldom_collecting():
            script = statements(source)
            # A saved state has its tables after K, and they can show that a bare word is a value.
            waits = not any(statement.is_query for statement in script)
            with self._settling_values(script, waits) if within else nullcontext():
                for statement in script:
                    yield from self.step(statement, folder, within)

    @contextmanager
    def _settling_values(self, script: list[Statement], waits: bool) -> Iterator[None]:
        """If it `waits`, refuses an ambiguous bare value only once the whole script has run."""
        outer, self._undecided = self._undecided, [] if waits else None
        try:
            yield
        finally:
            undecided, self._undecided = self._undecided, outer
        for atom in undecided or ():
            try:
                self._refuse_ambiguity([atom], self._names())
            except Error as error:
                error.place = next((s.place(error.about) for s in script if s.mentions(atom)), None)
                raise

    def step(
        self, statement: Statement, folder: Path, within: tuple[Path, ...] = ()
    ) -> Iterator[Step]:
        try:
            if statement.keyword == "include":
                yield from self.file_steps(beside(folder, *statement.arguments), within)
            elif (result := self._execute(statement, folder, within)) is not None:
                step = Step(statement, result)
                if step.missed:
                    self.missed.append(statement.place())
                yield step
        except OutOfTime as error:
            if statement.is_query:
                self._last = None
            yield Step(statement, Unanswered(statement.keyword, error))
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
            arguments = [*arguments[:-1], beside(folder, arguments[-1])]
        with self._clock.lock:
            self._scripted = True  # whoever takes the steps shows their warnings
            try:
                return getattr(self, keyword)(*arguments, **statement.options)  # type: ignore[no-any-return]
            finally:
                self._scripted = False

    def file_steps(self, path: Path, within: tuple[Path, ...] = ()) -> Iterator[Step]:
        """As `steps`, for a file. `within` are the files whose includes led to it."""
        suffix = path.suffix.lower()
        with self._as_one_step(), suppress(Quit), _seldom_collecting():
            self._sources.add(os.path.abspath(path))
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
            self._sources.add(os.path.abspath(source.name))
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
            if step.statement.is_query and isinstance(step.result, Answer):
                answers.append(step.result)
            Report("", step.warnings).warn()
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
