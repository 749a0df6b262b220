"""`derivable`: does it cover a positive and no negative?"""

from __future__ import annotations

from abslogic.formula.rules import Rule
from abslogic.induction import definitions
from abslogic.script.inputs import Text, read_rule
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="derivable RULE",
    purpose="does it cover a positive and no negative?",
    example=f"{BIRDS}derivable bird & ~penguin -> flies",
    answers=True,
    yes_no=True,
)
def derivable(workspace: Workspace, rule: Text | Rule) -> definitions.Derivation:
    """Ask whether a rule covers a positive row and no negative one.

    Args:
        rule: `BODY -> HEAD`, as text, a formula or a `Rule`.

    Returns:
        An answer with `holds`, `positives` and `negatives`.

    Raises:
        Error: There is no table, a name is unknown, or a row contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.derivable("bird & ~penguin -> flies").holds
        True
    """
    checker = workspace.checker()
    checked = definitions.read_rule(checker, read_rule(workspace, rule))
    return definitions.derivable(checker.evaluator, checked)
