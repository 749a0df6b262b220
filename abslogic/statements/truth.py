"""`truth`: show a truth table."""

from __future__ import annotations

from abslogic.errors import Error
from abslogic.formula import And
from abslogic.formula.nodes import TIMED, VALUED
from abslogic.logic.kinds import AS_STATED
from abslogic.logic.truth import TruthTable, truth_table
from abslogic.script.ambiguity import read_formulas
from abslogic.script.inputs import Texts, all_as_typed
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.MODELS,
    usage="truth F, ...",
    purpose="show a truth table",
    example="truth a -> b, ~a | b",
    answers=True,
)
def truth(workspace: Workspace, *formulas: Texts) -> TruthTable:
    """Make the truth table of some formulas, by logic alone, with a column for each subformula.

    Args:
        formulas: The formulas: each apart, in a list, or in one text with commas.

    Returns:
        An answer with the `rows`.

    Raises:
        LimitError: There are more than 16 atoms.

    Example:
        >>> Engine().truth("a & ~a")
        a  ~a  a & ~a
        T  F   F
        F  T   F
        a & ~a is never true
    """
    meant = read_formulas(workspace, tuple(f for texts in formulas for f in all_as_typed(texts)))
    if not meant:
        raise Error("a truth table needs a formula")
    reading = (
        workspace.knowledge.check(And(*meant)) if And(*meant).traits & (VALUED | TIMED) else None
    )
    return truth_table(list(map(reading or AS_STATED, meant)), workspace.deadline)
