"""`evaluate`: how often is it right?"""

from __future__ import annotations

from typing import Any

from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.formula import And
from abslogic.induction import evaluation
from abslogic.induction.validation import cross_validate
from abslogic.rows.conforming import conform_to
from abslogic.rows.entry import TableEntry
from abslogic.script.inputs import read_theory, whole_number
from abslogic.script.manual import BIRDS, FLIGHT
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="evaluate THEORY [on TABLE] [folds N]",
    purpose="how often is it right?",
    example=f"{BIRDS}{FLIGHT}evaluate flight",
    answers=True,
    names={"evaluate": ["theories"], "on": ["tables"]},
)
def evaluate(
    workspace: Workspace, theory: Any, *, on: str | None = None, folds: int | None = None
) -> evaluation.Evaluation:
    """Ask how often a theory is right on a table.

    Args:
        theory: Its name, or the theory, or the answer that holds it.
        on: The table, by default the current one.
        folds: Cross-validate: learn the theory again without each of so many parts of the table,
            and judge it on that part.

    Returns:
        An answer with the `accuracy`, the `confusion` matrix, and each class's recall and precision.

    Raises:
        Error: The table lacks the target, or there are folds and the theory was not learned.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.evaluate(engine.induce("flies")).accuracy
        1.0
    """
    chosen, entry = read_theory(workspace, theory), workspace.table(on)
    table = conform_to(entry.table, And(*[rule.formula for rule in chosen]))
    entry = entry if table is entry.table else TableEntry(table)
    evaluator = workspace.checker(entry, whole=folds is not None).evaluator
    chosen = chosen.for_columns(evaluator.table.schema)
    background = BackgroundTheory(evaluator.background.premises, workspace.deadline)
    if folds is not None:
        return cross_validate(chosen, evaluator, background, whole_number("folds", folds))
    return evaluation.evaluate(chosen, evaluator, background)
