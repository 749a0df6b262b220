"""`adopt`: add a theory's rules to the knowledge."""

from __future__ import annotations

from abslogic.answer import Report
from abslogic.formula.rewrite import with_quotes
from abslogic.formula.values import spell_name
from abslogic.script.ambiguity import all_attribute_names, read_formulas
from abslogic.script.manual import FLIGHT
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace, look_up


@statement(
    topic=Topic.RULES,
    usage="adopt THEORY",
    purpose="add a theory's rules to the knowledge",
    example=f"{FLIGHT}adopt flight\nentails flies given bird",
    changes=True,
    names={"adopt": ["theories"]},
)
def adopt(workspace: Workspace, theory: str) -> Report | None:
    """Add a theory's rules to K, labelled THEORY_1, THEORY_2 and so on.

    Args:
        theory: The theory's name.

    Returns:
        A report if some rule has exceptions, since K then contradicts those rows.

    Raises:
        Error: There is no such theory, or one of the labels is taken.

    Example:
        >>> engine = Engine()
        >>> engine.theory("flight", "flies")
        >>> engine.rule("flight", "bird -> flies")
        >>> engine.adopt("flight")
        >>> engine.entails("flies", given="bird").because
        ['flight_1', 'bird']
    """
    rules = look_up("theory", theory, workspace.theories).rules
    names = all_attribute_names(workspace)
    for number, rule in enumerate(rules, start=1):
        stated = with_quotes(rule.formula, names)  # a rule's words are values
        read_formulas(workspace, (stated,))
        workspace.knowledge.add(stated, f"{theory}_{number}")
    if not any(rule.wrong for rule in rules):
        return None
    name = spell_name(theory)
    warning = (
        f"some rules of {name} have exceptions, so K now contradicts those rows; "
        f"to keep them as rules that can be defeated, undo and say: arguments from {name}"
    )
    return Report("", (warning,))
