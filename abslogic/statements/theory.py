"""`theory`: start a theory by hand."""

from __future__ import annotations

from typing import Any

from abslogic.formula.rewrite import unquoted
from abslogic.induction.theory import Theory
from abslogic.script.inputs import Text, as_typed
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="theory NAME for TARGET [default VALUE]",
    purpose="start a theory by hand",
    example="theory flight for flies default false",
    changes=True,
)
def theory(workspace: Workspace, name: str, target: Text, *, default: Any = None) -> None:
    """Start a theory with no rules, in place of any with that name. `rule` adds to it.

    Args:
        name: What to call it.
        target: A literal, or the name of an attribute for each of its values.
        default: The value where no rule applies.

    Raises:
        Error: The target is no literal, or the default does not fit it.

    Example:
        >>> engine = Engine()
        >>> engine.theory("flight", "flies", default=False)
        >>> engine.predict("flight", "cat").value
        False
    """
    workspace.put_theory(name, Theory.stated(unquoted(as_typed(target)), default))
