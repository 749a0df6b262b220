"""`evaluate`: how often is it right?"""

from __future__ import annotations

from typing import Any

from abslogic.induction import evaluation
from abslogic.induction.validation import cross_validate
from abslogic.script.inputs import read_theory, whole_number
from abslogic.script.manual import BIRDS, FLIGHT
from abslogic.script.registry import Topic, statement
from abslogic.script.theories import theory_on_table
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
            and judge it on that part. Sequences and scenes stay whole, and with a `time` column
            each fold is judged on later rows than it learned from.

    Returns:
        An answer with the `baseline`, `accuracy`, `auc` and `log_loss`, the `confusion` matrix, and
        each class's recall and precision. On other rows than it was learned from, the answer and
        from then on the theory also show each rule's confidence there.

    Raises:
        Error: The table lacks the target, or there are folds and the theory was not learned.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.evaluate(engine.induce("flies")).accuracy
        1.0
    """
    stored = read_theory(workspace, theory)
    prepared = theory_on_table(workspace, stored, on, whole=folds is not None)
    if folds is None:
        answer = evaluation.evaluate(*prepared)
    else:
        answer = cross_validate(*prepared, whole_number("folds", folds))
    if answer.held_out:
        stored.held_out.clear()
        stored.held_out.update(answer.held_out)
    return answer
