"""The workspace's arguments as a framework of attacks, and as defaults that apply to a case.

`abslogic.argumentation` needs numpy, so it is imported only once there is an argument to judge.
"""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from abslogic.formula import And, Formula
from abslogic.formula.rules import Rule
from abslogic.logic.kinds import AS_STATED, Reading
from abslogic.logic.knowledge import premises_of
from abslogic.workspace import Workspace
lazy from abslogic.argumentation.defaults import Trial
lazy from abslogic.argumentation.framework import Framework
lazy from abslogic.argumentation.policy import Policy
lazy from abslogic.argumentation.specificity import BackgroundTheory
lazy from abslogic.argumentation.status import Argument

# The last policy under each version of K that a workspace still holds.
_policies: WeakKeyDictionary[BackgroundTheory, Policy] = WeakKeyDictionary()


def _read(
    workspace: Workspace, arguments: Sequence[Argument], beside: Sequence[Formula] = ()
) -> tuple[list[Rule], Reading | None]:
    """The arguments' rules, whose types must agree with each other's, K's and those `beside`."""
    rules = [argument.rule for argument in arguments]
    if reading := workspace.knowledge.check(And(*[rule.formula for rule in rules], *beside)):
        rules = [rule.rewritten(reading) for rule in rules]
    return rules, reading


def framework_of(workspace: Workspace, arguments: Sequence[Argument]) -> Framework:
    """The attacks among some arguments."""
    rules, reading = _read(workspace, arguments)
    return Framework(rules, workspace.background_theory(reading))


def policy_of(workspace: Workspace, beside: Sequence[Formula] = ()) -> tuple[Policy, Reading]:
    """All the arguments as defaults, and how to read K and the formulas `beside` with them.

    The policy is kept until K or the arguments change. A cycle raises an `Error`.
    """
    arguments = workspace.arguments.at()
    rules, reading = _read(workspace, arguments, beside)
    knowledge = workspace.background_theory(reading)
    policy = _policies.get(knowledge)
    if policy is None or (policy.arguments, policy.rules) != (arguments, rules):
        policy = _policies[knowledge] = Policy(arguments, rules, knowledge)
    return policy, reading or AS_STATED


def trial_of(
    workspace: Workspace,
    given: Sequence[Formula],
    questions: Sequence[Formula] = (),
    stated: Sequence[Formula] = (),
) -> Trial:
    """Apply the arguments to a case. `stated` are the given formulas as they were typed."""
    policy, reading = policy_of(workspace, [*given, *questions])
    premises = premises_of(map(reading, given), workspace.deadline, stated or given)
    knowledge = workspace.knowledge.resolved(reading)
    return Trial(policy, knowledge, premises, [reading(question) for question in questions])


def conclusions(workspace: Workspace, given: Sequence[Formula]) -> list[Formula]:
    """The heads that the arguments conclude for `it` and the constants, stage by stage.

    `given` have been read already. The heads can all be true with them and K, and some may follow
    from those anyway. A case that contradicts K raises an `Error`, and so does a cycle.
    """
    return list(trial_of(workspace, given).concluded) if workspace.arguments.entries else []
