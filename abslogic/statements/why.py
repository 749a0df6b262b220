"""`why`: explain the last answer."""

from __future__ import annotations

from abslogic.answer import Answer
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.views import Explanation
from abslogic.workspace import Workspace


@statement(
    topic=Topic.GENERAL,
    usage="why",
    purpose="explain the last answer",
    example=f"{BIRDS}prob flies given bird\nwhy",
)
def why(workspace: Workspace, answer: Answer | None = None) -> Explanation:
    """Explain an answer by the formulas or rows behind it.

    After `entails`, an unsatisfiable `satisfiable`, `forced` and `conflicts` that is a derivation:
    numbered steps, each from one premise and earlier steps.

    Args:
        answer: What to explain, by default the last answer.

    Returns:
        An answer whose `text` is the explanation, and whose `steps` are those of any derivation.

    Raises:
        Error: There is no answer yet.

    Example:
        >>> engine = Engine()
        >>> engine.know("rain", label="weather")
        >>> engine.know("rain -> wet", label="soak")
        >>> engine.why(engine.entails("wet"))
        entailed, because
          1. rain   by weather: rain
          2. wet    from 1 by soak: rain -> wet
    """
    return Explanation(workspace.answer_for("why", answer))
