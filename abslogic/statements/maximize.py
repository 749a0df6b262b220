"""`maximize`: the largest value of a sum."""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.formula.relations import Summand
from abslogic.logic.optimum import Optimum
from abslogic.script.inputs import Texts
from abslogic.script.objectives import optimize
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.MODELS,
    usage="maximize TERM [given G, ...]",
    purpose="the largest value of a sum",
    example="declare die: whole from 1 to 6\nmaximize 2 * die",
    answers=True,
)
def maximize(
    workspace: Workspace, term: str | Sequence[Summand], given: Texts | None = None
) -> Optimum:
    """Find the largest value that a sum has in a model, and such a model.

    Args:
        term: The sum, in which a yes/no attribute or a bracketed formula counts as 1 or 0.
        given: Formulas to assume beside K: a list, or one text with commas.

    Returns:
        An answer with the `value` and the `model`. At the time limit they are the best so far, and
        `optimal` is false.

    Raises:
        Error: The sum is not linear, or has text in it.

    Example:
        >>> engine = Engine()
        >>> engine.declare("die: whole from 1 to 6")
        >>> engine.maximize("die").value
        6
    """
    return optimize(workspace, term, given, largest=True)
