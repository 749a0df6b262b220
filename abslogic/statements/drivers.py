"""`drivers`: in which subgroups is a target unusual?"""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.induction.drivers import Drivers, find_drivers
from abslogic.induction.task import read_heads
from abslogic.script.inputs import Text, Texts, as_list, read_evidence, read_target, whole_number
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="drivers TARGET [given G, ...] [limit N] [ignore COLUMN, ...] [max literals N]",
    purpose="in which subgroups is a target unusual?",
    example=f"{BIRDS}drivers flies given bird limit 3",
    answers=True,
)
def drivers(
    workspace: Workspace,
    target: Text,
    given: Texts | None = None,
    *,
    limit: int = 5,
    ignore: Sequence[str] = (),
    max_literals: int = 3,
) -> Drivers:
    """Find the subgroups in which a target is more or less common than chance explains.

    Args:
        target: A literal, or the name of an attribute for each of its values.
        given: Formulas that pick the rows to look at: a list, or one text with commas.
        limit: The most subgroups.
        ignore: Columns that no subgroup may use.
        max_literals: The most literals that describe a subgroup.

    Returns:
        An answer with the subgroups as `rules`, each with its `lift` and the `interval` of its rate.

    Raises:
        Error: There is no table, a name is unknown, or a row contradicts K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"age": list(range(100)), "ill": [n > 80 for n in range(100)]})
        >>> engine.drivers("ill").rules
        (age > 80 -> ill,)
    """
    most, longest = whole_number("limit", limit), whole_number("max literals", max_literals)
    checker, ignored = workspace.checker(), as_list(ignore)
    formula = read_target(workspace, target)
    heads = read_heads(checker, formula)
    evidence = tuple(map(checker.about_rows, read_evidence(workspace, given)))
    for name in ignored:
        checker.require(name)
    return find_drivers(checker.evaluator, formula, heads, evidence, ignored, longest, most)
