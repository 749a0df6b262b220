"""`follows`: does F follow, in spite of contradiction?"""

from __future__ import annotations

from abslogic.formula import And
from abslogic.logic import repairs
from abslogic.logic.entailment import resolve
from abslogic.script.inputs import Text, Texts, all_as_typed, read_question
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="follows F [given G, ...]",
    purpose="does F follow, in spite of contradiction?",
    example="know rain\nknow ~rain\nknow wet\nfollows wet",
    answers=True,
    yes_no=True,
)
def follows(workspace: Workspace, formula: Text, given: Texts | None = None) -> repairs.Consequence:
    """Ask whether a formula holds in every model that satisfies as many premises as any can.

    Args:
        formula: A formula, or its text.
        given: Further premises: a list of formulas, or one text with commas.

    Returns:
        An answer with `holds`, the premises `given_up` in one smallest repair, and `because`.

    Raises:
        Error: A formula cannot be parsed, or its types clash with K's.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> engine.follows("wet").holds, engine.follows("rain").holds
        (True, False)
    """
    knowledge, typed = workspace.knowledge, all_as_typed(given)
    goal, premises = read_question(workspace, formula, typed)
    if reading := knowledge.check(And(*premises, goal)):
        knowledge, goal, premises = resolve(knowledge, reading, goal, premises)
    return repairs.follows(knowledge, goal, premises).stated_as(typed)
