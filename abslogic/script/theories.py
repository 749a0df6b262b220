"""What the statements about theories share."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import Any

from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.errors import Error
from abslogic.formula import And
from abslogic.induction.theory import Theory
from abslogic.rows.conforming import conform_to
from abslogic.rows.entry import TableEntry
from abslogic.rows.evaluator import Evaluator
from abslogic.workspace import Workspace


def theory_on_table(
    workspace: Workspace, theory: Theory, name: str | None, *, whole: bool = False
) -> tuple[Theory, Evaluator, BackgroundTheory]:
    """Read the theory, a table and K in the same terms. `whole` brings the table into memory."""
    entry = workspace.table(name)
    table = conform_to(entry.table, And(*[rule.formula for rule in theory]))
    entry = entry if table is entry.table else TableEntry(table)
    evaluator = workspace.checker(entry, whole=whole).evaluator
    background = BackgroundTheory(evaluator.background.premises, workspace.deadline)
    return theory.for_columns(evaluator.table.schema), evaluator, background


def read_counts(given: Iterable[Any]) -> tuple[int | float, ...]:
    """Check numbers of rows, which may be weights."""
    counts = tuple(given)
    for count in counts:
        if isinstance(count, bool) or not isinstance(count, int | float) or not 0 <= count < inf:
            raise Error(f"a count of rows is a number from 0, not {count}", about=count)
    return counts
