"""Running the statements of a text or a file.

The functions here are generators. A statement runs when the caller asks for the next step, so the
command line can print each answer as it comes.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, count
from pathlib import Path

from abslogic.answer import Answer, Report, warn_of
from abslogic.errors import Error, OutOfTime
from abslogic.formula.rewrite import attributes
from abslogic.formula.values import quote
from abslogic.script.ambiguity import refuse_ambiguity
from abslogic.script.files import DIMACS, TPTP, UVL, beside
from abslogic.script.reading import Reader
from abslogic.script.registry import keywords, registration
from abslogic.script.steps import Step, Unanswered
from abslogic.syntax.parser import Statement, statements
from abslogic.syntax.source import Source, check_include, read_source
from abslogic.workspace import Workspace
lazy from abslogic.syntax.dimacs import read_dimacs
lazy from abslogic.syntax.tptp import read_tptp
lazy from abslogic.syntax.uvl import read_uvl

# The files whose `include` statements led to the text that is running, outermost first.
Includes = tuple[Path, ...]


class Quit(Exception):
    """Raised by `quit`, to end the text that is running."""


class Reload(Error):
    """Raised by `reload`. The REPL catches it and carries it out, and elsewhere it is an error."""


def run_text(
    workspace: Workspace, source: Source, folder: Path, includes: Includes = ()
) -> Iterator[Step]:
    """Parse a whole text, and then run its statements. Paths are relative to `folder`."""
    script = deque(statements(source))
    has_query = any(statement.is_query for statement in script)
    with _settling_values(workspace, source, has_query) if includes else nullcontext():
        while script:  # each is let go once it has run, which spares the garbage collector
            yield from run_statement(workspace, script.popleft(), folder, includes)


def run_statement(
    workspace: Workspace, statement: Statement, folder: Path, includes: Includes = ()
) -> Iterator[Step]:
    """Run one statement. It gives at most one step, unless it is an `include`."""
    try:
        if statement.keyword == "include":
            yield from run_file(workspace, beside(folder, *statement.arguments), includes)
        elif (result := _call(workspace, statement, folder)) is not None:
            step = Step(statement, result)
            if step.missed:
                workspace.missed.append(statement.place())
            yield step
    except OutOfTime as error:
        if statement.is_query:
            workspace.last_answer = None
        yield Step(statement, Unanswered(statement.keyword, error))
    except Error as error:
        error.place = error.place or statement.place(error.about)
        if includes and isinstance(error, Reload):  # a file must not make the REPL reload
            raise Error(error.message, place=error.place) from None
        raise


def _call(workspace: Workspace, statement: Statement, folder: Path) -> Answer | Report | None:
    registered, arguments = registration(statement.keyword), statement.arguments
    if statement.expected is not None and not registered.about.yes_no:
        testable = [keyword for keyword in keywords() if registration(keyword).about.yes_no]
        raise Error(
            f"{statement.keyword} has no yes/no answer to expect",
            hint=f"expect takes {', '.join(testable)}",
            about=statement.keyword,
        )
    if arguments and isinstance(arguments[-1], Path):
        arguments = (*arguments[:-1], beside(folder, arguments[-1]))
    workspace.knowledge.origin = statement.source, statement.start
    try:
        result: Answer | Report | None = registered.run(workspace, arguments, statement.options)
    finally:
        workspace.knowledge.origin = None
    return result


def run_file(workspace: Workspace, path: Path, includes: Includes = ()) -> Iterator[Step]:
    """Run an `.abl` file, or read a DIMACS, TPTP or UVL file into K, in one transaction."""
    with workspace.transaction(), suppress(Quit):
        workspace.note_read(path)
        if path.suffix.lower() in DIMACS:
            _include_dimacs(workspace, path)
        elif path.suffix.lower() in TPTP:
            yield from _include_tptp(workspace, path)
        elif path.suffix.lower() in UVL:
            _include_uvl(workspace, path)
        else:
            source = read_source(path)
            yield from run_text(workspace, source, path.parent, check_include(path, includes))


@contextmanager
def _settling_values(workspace: Workspace, source: Source, has_query: bool) -> Iterator[None]:
    """In a file with no query, refuse an ambiguous bare value only once all of it has run.

    A saved state has its tables after K, and they can show that a word is a value.
    """
    outer, workspace.undecided_values = workspace.undecided_values, None if has_query else []
    try:
        yield
    finally:
        undecided, workspace.undecided_values = workspace.undecided_values, outer
    for atom in undecided or ():
        try:
            refuse_ambiguity(workspace, [atom])
        except Error as error:
            places = (s.place(error.about) for s in statements(source) if s.mentions(atom))
            error.place = next(places, None)
            raise


def _include_dimacs(workspace: Workspace, path: Path) -> None:

    clauses = read_dimacs(read_source(path))
    with workspace.deadline:
        for clause in clauses:
            if workspace.declared_only:
                Reader(workspace).require_known(attributes(clause))
            workspace.knowledge.add(clause)


def _include_tptp(workspace: Workspace, path: Path) -> Iterator[Step]:
    """Put the axioms into K under their names, and then ask each conjecture."""
    labels = workspace.knowledge.labels
    for name, is_goal, formula, source, token in sorted(read_tptp(path), key=lambda a: a.is_goal):
        workspace.note_read(source.name)
        while name in labels and labels[name].formula is not formula:
            name += "_"
        keyword, options = ("entails", {}) if is_goal else ("know", {"label": name})
        statement = Statement(
            keyword, (formula,), options, is_goal, None, source, token.start, token.end
        )
        yield from run_statement(workspace, statement, path.parent)


def _include_uvl(workspace: Workspace, path: Path) -> None:
    """Put a feature model into K. If a label is taken, all its labels get the name of its file."""
    knowledge, labels = workspace.knowledge, workspace.knowledge.labels
    with workspace.deadline:
        formulas, files = read_uvl(path, workspace.deadline)
        for file in files:
            workspace.note_read(file)
        for suffix in chain(["", f" ({path.name})"], (f" ({path.name} {n})" for n in count(2))):
            holders = ((labels.get(each.label + suffix), each.formula) for each in formulas)
            if all(holder is None or holder.formula is formula for holder, formula in holders):
                break
        for label, formula, source, token, declaration in formulas:
            workspace.deadline.check()
            knowledge.origin = source, token.start
            try:
                if declaration:
                    knowledge.declare([declaration.name], declaration.domain)
                if workspace.declared_only:
                    Reader(workspace).require_known(attributes(formula))
                knowledge.add(formula, label + suffix)
            except Error as error:
                error.place = error.place or source.place(token)
                raise
            finally:
                knowledge.origin = None


def answers_of(steps: Iterable[Step]) -> list[Answer]:
    """Run steps for a caller in Python, who gets the queries' answers, and warnings as `Caution`."""
    answers = []
    with suppress(Quit):
        for step in steps:
            if step.statement.is_query and isinstance(step.result, Answer):
                answers.append(step.result)
            warn_of(step.warnings)
    return answers


def opening(file: Path) -> str:
    """The statement that reads a file which was named on the command line."""
    verb = "include" if file.suffix.lower() in (".abl", *DIMACS, *TPTP, *UVL) else "load"
    return f"{verb} {quote(file.as_posix())}"
