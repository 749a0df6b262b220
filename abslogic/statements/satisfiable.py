"""`satisfiable`: can the knowledge (and F) be true?"""

from __future__ import annotations

from abslogic.formula import TRUE
from abslogic.logic import entailment
from abslogic.script.inputs import Text, Texts, all_as_typed, read_question
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="satisfiable [F] [given G, ...]",
    purpose="can the knowledge (and F) be true?",
    example="satisfiable a & ~b",
    answers=True,
    yes_no=True,
)
def satisfiable(
    workspace: Workspace, formula: Text = TRUE, given: Texts | None = None
) -> entailment.Satisfiability:
    """Ask whether K has a model, or one in which a formula holds.

    Args:
        formula: A formula, or its text.
        given: Formulas to assume beside K: a list, or one text with commas.

    Returns:
        An answer with `holds`, and an `example` or else the premises `because` of which there is none.

    Raises:
        Error: A formula cannot be parsed, or its types clash with K's.

    Example:
        >>> Engine().satisfiable("a & ~b").example
        {'a': True, 'b': False}
    """
    typed = all_as_typed(given)
    question = read_question(workspace, formula, typed)
    return entailment.satisfiable(workspace.knowledge, *question).stated_as(typed)
