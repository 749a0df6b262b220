"""`covers`: count the rows under a rule."""

from __future__ import annotations

from abslogic.formula.rules import Rule
from abslogic.induction import definitions
from abslogic.script.inputs import Text, read_rule
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="covers RULE",
    purpose="count the rows under a rule",
    example=f"{BIRDS}covers bird -> flies",
    answers=True,
)
def covers(workspace: Workspace, rule: Text | Rule) -> definitions.Coverage:
    """Count the positive and the negative rows of which a rule's body is true.

    Args:
        rule: `BODY -> HEAD`, as text, a formula or a `Rule`.

    Returns:
        An answer with `positives` and `negatives`.

    Raises:
        Error: There is no table, a name is unknown, or a row contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> answer = engine.covers("bird -> flies")
        >>> answer.positives, answer.negatives
        (1, 1)
    """
    checker = workspace.checker()
    checked = definitions.read_rule(checker, read_rule(workspace, rule))
    return definitions.covers(checker.evaluator, checked)
