"""`export`: write a theory, the knowledge or the arguments."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from abslogic.answer import Report
from abslogic.argumentation.status import Debate
from abslogic.errors import counted
from abslogic.rows.background import Background
from abslogic.script.ambiguity import all_attribute_names, restated
from abslogic.script.debates import framework_of
from abslogic.script.files import DIMACS, TPTP, by_suffix, output_path, write_text
from abslogic.script.inputs import read_theory
from abslogic.script.registry import Topic, statement
from abslogic.table.table import Table
from abslogic.views import programs, statements
from abslogic.views.argumentation import as_aspartix, as_iccma
from abslogic.views.exchange import as_dimacs, as_tptp
from abslogic.views.smtlib import as_smtlib
from abslogic.workspace import Workspace


@statement(
    topic=Topic.GENERAL,
    usage='export [THEORY] "FILE"',
    purpose="write a theory, the knowledge or the arguments",
    example='know a | b\nexport "k.cnf"',
    takes_path=True,
    names={"export": ["theories"]},
)
def export(workspace: Workspace, first: Any, path: str | os.PathLike[str] | None = None) -> Report:
    """Write a file for another program: `export(theory, path)`, or `export(path)`.

    The suffix chooses: `.abl`, `.json`, `.sql` or `.pl` for a theory; `.cnf`, `.p` or `.smt2` for K; `.af` or
    `.apx` for the arguments.

    Args:
        first: The theory, as `predict` takes it. With no `path`, the file to write.
        path: The file to write the theory to.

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
    target = output_path(workspace, first if path is None else path)
    if path is not None:
        text, what = _theory_text(workspace, first, target)
    elif target.suffix.lower() in (".af", ".i23", ".apx"):
        text, what = _arguments_text(workspace, target)
    else:
        text, what = _knowledge_text(workspace, target)
    write_text(target, text)
    return Report(f"wrote {what} to {target}")


def _theory_text(workspace: Workspace, given: Any, target: Path) -> tuple[str, str]:
    """The file's text, and what to call its content. So for the two below."""
    theory = read_theory(workspace, given)
    name = given if isinstance(given, str) else target.stem
    table = Table("cases") if workspace.current is None else workspace.table().table

    def as_abl() -> str:
        names = all_attribute_names(workspace)
        return statements.theory_as_abl(name, theory, restated(workspace, names), names)

    def program() -> programs.Program:
        background = Background(workspace.knowledge, table)
        return programs.Program(theory.for_columns(table.schema), background, table.schema)

    writers: dict[str, Callable[[], str]] = {
        ".abl": as_abl,
        ".json": lambda: programs.as_json(name, theory),
        ".sql": lambda: programs.as_sql(program(), table.name),
        ".pl": lambda: programs.as_prolog(program()),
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
    return by_suffix(target, writers, "the knowledge")(), counted(len(premises), "formula")
