"""`export`: write a table, an answer, a theory, K or the arguments."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from abslogic.answer import Answer, Report
from abslogic.argumentation.status import Debate
from abslogic.errors import Error, counted
from abslogic.formula.values import spell_name
from abslogic.io.writers import Batches
from abslogic.io.writers.answers import answer_batches
from abslogic.io.writers.delimited import write_csv
from abslogic.io.writers.parquet import write_parquet
from abslogic.io.writers.rereading import Rereading
from abslogic.io.writers.tables import table_batches
from abslogic.io.writers.workbook import write_xlsx
from abslogic.rows.background import Background
from abslogic.script.ambiguity import all_attribute_names, restated
from abslogic.script.debates import framework_of
from abslogic.script.files import DIMACS, TPTP, by_suffix, output_path, replacing, write_text
from abslogic.script.inputs import read_theory
from abslogic.script.registry import Topic, statement
from abslogic.table.table import Table
from abslogic.views import programs, statements
from abslogic.views.argumentation import as_aspartix, as_iccma
from abslogic.views.exchange import as_dimacs, as_tptp
from abslogic.views.smtlib import as_smtlib
from abslogic.workspace import Workspace

_WRITERS = {".csv": write_csv, ".xlsx": write_xlsx, ".parquet": write_parquet}


@statement(
    topic=Topic.GENERAL,
    usage='export [THEORY | table NAME] "FILE"',
    purpose="write a table, an answer, a theory, K or the arguments",
    example='know a | b\nexport "k.cnf"',
    takes_path=True,
    names={"export": ["theories"], "table": ["tables"]},
    choices={"export": ["table"]},
)
def export(
    workspace: Workspace, first: Any, second: Any = None, path: str | os.PathLike[str] | None = None
) -> Report:
    """Write a file for another program: `export([theory,] path)` or `export("table", name, path)`.

    The suffix chooses: `.csv`, `.xlsx` or `.parquet` for a table, or for the table of the last answer;
    `.abl`, `.json`, `.sql` or `.pl` for a theory; `.cnf`, `.p` or `.smt2` for K; `.af` or `.apx` for the
    arguments.

    Args:
        first: The word "table", a theory as `predict` takes it, or an answer. If alone, the file.
        second: The name of the table, by default the current one. If it comes last, the file.
        path: The file.

    Returns:
        A report of what was written.

    Raises:
        Error: The suffix is unknown, the format cannot hold it, or the file was read by this engine.

    Example:
        >>> engine = Engine()
        >>> engine.know("a | b")
        >>> engine.export("k.cnf")
        wrote 1 formula to k.cnf
    """
    *named, file = [first, *[value for value in (second, path) if value is not None]]
    target = output_path(workspace, file)
    if len(named) == 2 or target.suffix.lower() in _WRITERS:
        return _export_rows(workspace, named, target)
    if named:
        text, what = _theory_text(workspace, first, target)
    elif target.suffix.lower() in (".af", ".i23", ".apx"):
        text, what = _arguments_text(workspace, target)
    else:
        text, what = _knowledge_text(workspace, target)
    write_text(target, text)
    return Report(f"wrote {what} to {target}")


def _export_rows(workspace: Workspace, named: Sequence[Any], target: Path) -> Report:
    """Write the table or the answer that is `named`, or else the last answer."""
    subject = named[0] if named else None
    if isinstance(subject, str) and subject == "table":
        return _export_table(workspace, workspace.table(*named[1:]).table, target)
    if len(named) == 2 or not isinstance(subject, Answer | None):
        is_table = isinstance(name := named[-1], str) and name in workspace.tables
        hint = f'write: export table {spell_name(name) if is_table else "NAME"} "FILE"'
        if len(named) == 2:
            raise Error(
                "of two names after export, the first must be table", hint=hint, about=subject
            )
        hint += "; a theory goes into .abl, .json, .sql or .pl"
        raise Error(f"only a table or an answer can be written as {target.name}", hint=hint)
    answer = workspace.last_answer if subject is None else subject
    if answer is None:
        hint = 'ask a query first, or write a table with: export table NAME "FILE"'
        raise Error("there is no answer yet to export", hint=hint)
    size = _write(workspace, answer_batches(answer, workspace.deadline), target)
    return Report(f"wrote {counted(size, 'row')} to {target}")


def _export_table(workspace: Workspace, table: Table, target: Path) -> Report:
    suffix = target.suffix.lower()
    batches = table_batches(table, workspace.deadline, in_words=suffix != ".parquet")
    rereading = Rereading(batches, suffix)
    text = f"wrote {counted(_write(workspace, rereading.batches, target), 'row')} to {target}"
    if options := rereading.options():
        text += f"\n  to read it back as it is, add to the load: {' '.join(options)}"
    return Report(text)


def _write(workspace: Workspace, batches: Batches, target: Path) -> int:
    """Write the file whole or not at all, and return the number of its rows."""
    write, sizes = by_suffix(target, _WRITERS, "a table"), []

    def counting() -> Iterator[Any]:
        for table in batches.tables:
            sizes.append(len(table))
            yield table

    with replacing(target) as draft:
        write(batches._replace(tables=counting()), draft, workspace.deadline)
    return sum(sizes)


def _theory_text(workspace: Workspace, given: Any, target: Path) -> tuple[str, str]:
    """The file's text, and what to call its content. So for the two below."""
    theory = read_theory(workspace, given)
    name = given if isinstance(given, str) else target.stem
    table = Table("cases") if workspace.current is None else workspace.table().table

    def as_abl() -> str:
        names = all_attribute_names(workspace)
        return statements.theory_as_abl(name, theory, restated(workspace, names), names)

    writers: dict[str, Callable[[], str]] = {
        ".abl": as_abl,
        ".json": lambda: programs.as_json(name, theory),
        ".sql": lambda: programs.as_sql(theory, Background(workspace.knowledge, table), table),
        ".pl": lambda: programs.as_prolog(theory, Background(workspace.knowledge, table), table),
    }
    return by_suffix(target, writers, "a theory")(), counted(len(theory.rules), "rule")


def _arguments_text(workspace: Workspace, target: Path) -> tuple[str, str]:
    arguments = workspace.arguments.at()
    write = as_aspartix if target.suffix.lower() == ".apx" else as_iccma
    text = write(Debate(arguments, framework_of(workspace, arguments)))
    return text, counted(len(arguments), "argument")


def _knowledge_text(workspace: Workspace, target: Path) -> tuple[str, str]:
    knowledge = workspace.knowledge.resolved()
    premises = knowledge.ledger.at()
    writers: dict[str, Callable[[], str]] = {
        **dict.fromkeys(DIMACS, lambda: as_dimacs(premises, workspace.deadline)),
        **dict.fromkeys(TPTP, lambda: as_tptp(premises, workspace.deadline)),
        ".smt2": lambda: as_smtlib(knowledge),
    }
    others = "; a table or an answer goes into .csv, .xlsx or .parquet, and a theory needs its name"
    return by_suffix(target, writers, "the knowledge", others)(), counted(len(premises), "formula")
