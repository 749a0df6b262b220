"""`normalize`: rewrite a formula."""

from __future__ import annotations

from abslogic.formula.nodes import RELATED, TIMED
from abslogic.logic import normal
from abslogic.logic.kinds import AS_STATED
from abslogic.script.inputs import Text, read_formula
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="normalize nnf|cnf|dnf|minimal F",
    purpose="rewrite a formula",
    example="normalize cnf a & b | c",
    answers=True,
    choices={"normalize": normal.FORMS},
)
def normalize(workspace: Workspace, form: str, formula: Text) -> normal.NormalForm:
    """Rewrite a formula in a normal form.

    Args:
        form: "nnf", "cnf", "dnf", or "minimal" for the DNF or CNF with the fewest literals.
        formula: A formula, or its text.

    Returns:
        An answer whose `formula` is equivalent to the given one.

    Raises:
        LimitError: The form would be too large.

    Example:
        >>> Engine().normalize("cnf", "a & b | c").formula
        (a | c) & (b | c)
    """
    stated = read_formula(workspace, formula)
    if stated.traits & RELATED and not stated.traits & TIMED:  # a sum may be of yes/no attributes
        stated = (workspace.knowledge.check(stated) or AS_STATED)(stated)
    return normal.normalize(stated, form, workspace.deadline)
