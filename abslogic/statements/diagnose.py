"""`diagnose`: check the knowledge for faults."""

from __future__ import annotations

from dataclasses import replace

from abslogic.answer import with_views
from abslogic.logic import diagnosis
from abslogic.logic.false_optional import false_optional
from abslogic.script.inputs import whole_number
from abslogic.script.manual import CLASH
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.LOGIC,
    usage="diagnose [limit N]",
    purpose="check the knowledge for faults",
    example=f"{CLASH}diagnose",
    answers=True,
)
def diagnose(workspace: Workspace, *, limit: int = 10) -> diagnosis.Diagnosis:
    """Ask `conflicts` and `repairs` if K has no model, and else `redundant` and `forced`.

    Args:
        limit: The most conflicts, and the most repairs, to list.

    Returns:
        An answer that says whether K is `satisfiable`, with those two answers as its `findings`.
        If K is satisfiable and holds a feature model, a third has its false-optional features.

    Raises:
        Error: The limit is not a whole number from 1.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> [finding.query for finding in engine.diagnose().findings]
        ['conflicts', 'repairs']
    """
    knowledge = workspace.knowledge.resolved()
    answer = diagnosis.diagnose(knowledge, whole_number("limit", limit))
    if answer.satisfiable and (features := false_optional(knowledge)):
        with_views(features)  # a diagnosis imports only its own views
        return replace(answer, findings=(*answer.findings, features))
    return answer
