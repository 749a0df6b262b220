"""`argument`: state a rule that can be defeated."""

from __future__ import annotations

from abslogic.argumentation.status import Argument, ruled_out
from abslogic.errors import Error
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name
from abslogic.logic.kinds import AS_STATED
from abslogic.script.inputs import Text, read_rule
from abslogic.script.manual import DEBATE
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace, as_name


@statement(
    topic=Topic.ARGUMENTS,
    usage="argument LABEL: RULE",
    purpose="state a rule that can be defeated",
    example=f"{DEBATE}",
    changes=True,
)
def argument(workspace: Workspace, rule: Text | Rule, *, label: str) -> None:
    """State a rule as an argument, which a more specific one can defeat.

    Args:
        rule: `BODY -> HEAD`, as text, a formula or a `Rule`.
        label: Its name.

    Raises:
        Error: The label is taken, or K rules the body out.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> engine.status().accepted
        ['odd']
    """
    formula = read_rule(workspace, rule)
    reading = workspace.knowledge.check(formula) or AS_STATED
    stated = Argument(as_name(label), Rule.of(formula))
    if label in workspace.argument_keys:
        if workspace.arguments.entries[workspace.argument_keys[label]] == stated:
            return
        hint = f"choose another, or first say: forget {spell_name(label)}"
        raise Error(f"the label {spell_name(label)} is taken", hint=hint, about=label)
    if not workspace.background_theory(reading).allows(reading(stated.rule.condition)):
        raise ruled_out(stated)
    workspace.argument_keys[label] = key = workspace.arguments.issue()
    workspace.arguments.put(key, stated)
