"""`concludes`: does F follow by default?"""

from __future__ import annotations

from abslogic.formula import And, Formula
from abslogic.logic.vocabulary import Vocabulary
from abslogic.script.debates import trial_of
from abslogic.script.inputs import Text, Texts, all_as_typed, read_question
from abslogic.script.manual import DEBATE
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace
lazy from abslogic.argumentation.presumption import Presumption, presumption


@statement(
    topic=Topic.ARGUMENTS,
    usage="concludes F [given G, ...]",
    purpose="does F follow by default, from K and the arguments?",
    example=f"{DEBATE}concludes flies given bird",
    answers=True,
    yes_no=True,
)
def concludes(workspace: Workspace, formula: Text, given: Texts | None = None) -> Presumption:
    """Ask whether a formula follows from K, a case, and what the arguments conclude in that case.

    Args:
        formula: A formula, or its text.
        given: The case: a list of formulas, or one text with commas.

    Returns:
        An answer with `holds`, a `verdict` ("certain", "presumed", "rejected" or "undecided"), the
        `conclusions`, and the arguments that `fired`, were `defeated` or `disagreed`.

    Raises:
        Error: The case contradicts K, or the arguments depend on each other in a cycle.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> engine.concludes("flies", given="bird").verdict
        'presumed'
        >>> engine.concludes("flies", given="bird, penguin").verdict
        'rejected'
    """
    typed = all_as_typed(given)
    question, case = read_question(workspace, formula, typed)
    answer = presumption(trial_of(workspace, case, [question], typed), question)
    vars(answer)["warnings"] = _typos(workspace, And(*case, question))
    return answer


def _typos(workspace: Workspace, asked: Formula) -> tuple[str, ...]:
    """Warn of the words that nearly match one of K or of an argument."""
    known = Vocabulary()
    rules = And(*[argument.rule.formula for argument in workspace.arguments.at()])
    for atoms in workspace.knowledge.vocabulary.atoms(), rules.atoms():
        known.count(And(), atoms, 1)
    for name in workspace.knowledge.domains:
        known.count_type(name, None, 1)
    return known.typos(asked)
