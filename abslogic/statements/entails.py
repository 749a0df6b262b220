"""`entails`: does F follow, and from what?"""

from __future__ import annotations

from abslogic.formula import Formula
from abslogic.formula.nodes import VALUED
from abslogic.logic import entailment
from abslogic.script.inputs import Text, Texts, all_as_typed, read_question
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="entails F [given G, ...]",
    purpose="does F follow, and from what?",
    example="know rain -> wet\nentails wet given rain",
    answers=True,
    yes_no=True,
)
def entails(
    workspace: Workspace, formula: Text, given: Texts | None = None
) -> entailment.Entailment:
    """Ask whether a formula holds in every model of K and the given formulas.

    Args:
        formula: A formula, or its text.
        given: Further premises: a list of formulas, or one text with commas.

    Returns:
        An answer with `holds`, a `verdict` ("entailed", "refuted", "open" or "inconsistent"), the
        premises `because` of which it is so, and a `counterexample` where it is open.

    Raises:
        Error: A formula cannot be parsed, or its types clash with K's.

    Example:
        >>> engine = Engine()
        >>> engine.know("rain -> wet")
        >>> engine.entails("wet", given=["rain"]).verdict
        'entailed'
        >>> engine.entails("rain", given=["wet"]).counterexample
        {'wet': True, 'rain': False}
    """
    if (
        given is None
        and isinstance(formula, Formula)
        and not (formula.traits & VALUED or workspace.declared_only)
    ):
        return entailment.entails(workspace.knowledge, formula)  # there is nothing to read
    typed = all_as_typed(given)
    question = read_question(workspace, formula, typed)
    return entailment.entails(workspace.knowledge, *question).stated_as(typed)
