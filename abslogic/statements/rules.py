"""`rules`: list the most general derivable rules."""

from __future__ import annotations

from abslogic.induction.listing import RuleList, most_general
from abslogic.induction.task import read_heads
from abslogic.script.inputs import Text, read_target, whole_number
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="rules TARGET [limit N]",
    purpose="list the most general derivable rules",
    example=f"{BIRDS}rules ~flies",
    answers=True,
)
def rules(workspace: Workspace, target: Text, *, limit: int = 20) -> RuleList:
    """List the most general derivable rules, shortest first.

    Args:
        target: A literal, or the name of an attribute for each of its values.
        limit: The most rules to list.

    Returns:
        An answer with the `rules`, and whether that list is `complete`.

    Raises:
        Error: There is no table, a name is unknown, or a row contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> sorted(rule.text for rule in engine.rules("~flies").rules)
        ['penguin -> ~flies', '~bird -> ~flies']
    """
    checker = workspace.checker()
    heads = read_heads(checker, read_target(workspace, target))
    return most_general(checker.evaluator, heads, whole_number("limit", limit))
