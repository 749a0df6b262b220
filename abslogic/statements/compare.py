"""`compare`: does a file say the same?"""

from __future__ import annotations

import os
from dataclasses import replace
from datetime import date
from pathlib import Path

from abslogic.errors import Error
from abslogic.formula import TRUE, And, Atom, Comparison, Predicate
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO
from abslogic.logic import decisions
from abslogic.logic.kinds import TypeClash
from abslogic.logic.scope import Scope
from abslogic.script.files import beside
from abslogic.script.inputs import Text, Texts, read_formula, read_goal_as_typed, read_variables
from abslogic.script.registry import Topic, statement
from abslogic.script.runner import run_file
from abslogic.script.steps import Unanswered
from abslogic.workspace import Workspace

_TYPED: dict[str, Atom] = {
    YES_NO: Predicate(""),
    NUMBER: Comparison("", "<", 2),
    DATE: Comparison("", "<", date.max),
    TEXT: Comparison("", "=", "other"),
}


@statement(
    topic=Topic.MODELS,
    usage='compare "FILE" [on GOAL from A, ...]',
    purpose="does a file say the same?",
    example='know a -> b\nsave "old.abl"\nknow b -> c\ncompare "old.abl"',
    answers=True,
    yes_no=True,
    takes_path=True,
)
def compare(
    workspace: Workspace,
    path: str | os.PathLike[str],
    on: Text | None = None,
    inputs: Texts | None = None,
) -> decisions.Agreement:
    """Ask whether K says what a file does, or decides a goal as it does. The file changes nothing.

    Args:
        path: A file that `include` can read. Its queries are skipped, and it writes nothing.
        on: A goal, to compare only how the two decide it.
        inputs: With a goal, the attributes that make up a case.

    Returns:
        An answer with `holds`, the `relation` of K to the file, and an `example` of a difference.

    Raises:
        Error: The file cannot be run, or gives an attribute another type than K does.

    Example:
        >>> import pathlib
        >>> size = pathlib.Path("answer.abl").write_text("know ~b -> ~a")
        >>> engine = Engine()
        >>> engine.know("a -> b")
        >>> engine.compare("answer.abl").relation
        'equivalent'
    """
    if (on is None) != (not inputs):
        raise Error("a goal and its inputs come together", hint="as in: on ok from age, income")
    apart = _run_apart(workspace, file := beside(Path(), path))
    other = apart.knowledge
    theirs = other.ledger.at()
    # A use of each declared attribute, which gives it the declared type.
    uses = [_TYPED[domain.kind].replace(name=name) for name, domain in other.domains.items()]
    whole = And(*[premise.formula for premise in theirs], *uses)
    try:
        goal = None if on is None else read_goal_as_typed(workspace, on)
        rest = (
            TRUE if goal is None or isinstance(goal, Predicate) else read_formula(workspace, goal)
        )
        scope = Scope(workspace.knowledge, also=And(whole, rest))
    except TypeClash as clash:
        clash.message += f", in {file.name}"
        raise
    meant = None if goal is None else scope.variable(goal) if rest is TRUE else scope.reading(rest)
    theirs = [premise.read_as(scope.reading) for premise in theirs]
    variables = read_variables(workspace, scope, inputs)
    answer = decisions.compare_versions(scope, theirs, file.name, meant, variables)
    return replace(answer, unshared=_unshared(workspace, apart))


def _unshared(one: Workspace, other: Workspace) -> list[str]:
    """List the labels of the arguments whose rule only one side has."""
    sides = [{a.rule.formula: a.label for a in side.arguments.at()} for side in (one, other)]
    shared = sides[0].keys() & sides[1].keys()
    labels = (label for side in sides for rule, label in side.items() if rule not in shared)
    return list(dict.fromkeys(labels))


def _run_apart(workspace: Workspace, file: Path) -> Workspace:
    """Run a file in a workspace of its own, on this one's time."""
    other = Workspace(deadline=workspace.deadline)
    other.is_apart = True
    for step in run_file(other, file):
        if isinstance(step.result, Unanswered):
            raise step.result.error
    return other
