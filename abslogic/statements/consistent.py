"""`consistent`: can the rows be told apart?"""

from __future__ import annotations

from abslogic.induction import definitions
from abslogic.induction.task import read_heads
from abslogic.script.inputs import Text, read_target
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="consistent TARGET",
    purpose="can the rows be told apart?",
    example=f"{BIRDS}consistent flies",
    answers=True,
    yes_no=True,
)
def consistent(workspace: Workspace, target: Text) -> definitions.Consistency:
    """Ask whether no positive row's description entails a negative's, nor the other way round.

    Args:
        target: A literal, or the name of an attribute for each of its values.

    Returns:
        An answer with `holds`, and the number of rows that are `clashes`.

    Raises:
        Error: There is no table, a name is unknown, or a row contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.consistent("flies").holds
        True
    """
    checker = workspace.checker()
    heads = read_heads(checker, read_target(workspace, target))
    return definitions.consistent(checker.evaluator, heads)
