"""The workspace's arguments as a framework of attacks."""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.argumentation.framework import Framework
from abslogic.argumentation.status import Argument
from abslogic.formula import And
from abslogic.workspace import Workspace


def framework_of(workspace: Workspace, arguments: Sequence[Argument]) -> Framework:
    """The attacks among some arguments, whose types must agree with each other's and K's."""
    rules = [argument.rule for argument in arguments]
    if reading := workspace.knowledge.check(And(*[rule.formula for rule in rules])):
        rules = [rule.rewritten(reading) for rule in rules]
    return Framework(rules, workspace.background_theory(reading))
