"""Arguments as defaults: all that does not depend on the case."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from abslogic.argumentation.framework import Framework, members, set_of
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.argumentation.staging import Dependencies
from abslogic.argumentation.status import Argument
from abslogic.formula.rules import Rule


class Ruling(NamedTuple):
    """What becomes of the arguments that apply to one individual in one stage, by position."""

    fired: list[int]
    defeated: dict[int, list[int]]  # with their undefeated attackers
    disagreed: dict[int, list[int]]  # accepted, as are these with an opposite head


class Policy:
    """The arguments with their attacks and their stages.

    Attributes:
        arguments: As they were stated.
        rules: Their rules as the solver must see them, such as with `vote = y` as `vote`.
        stages: The positions of the arguments in each stage.

    Raises:
        Error: The arguments form a cycle.
    """

    def __init__(
        self, arguments: Sequence[Argument], rules: Sequence[Rule], knowledge: BackgroundTheory
    ) -> None:
        self.arguments, self.rules = arguments, rules
        self.framework = Framework(rules, knowledge)
        self.dependencies = Dependencies([a.label for a in arguments], self.framework, knowledge)
        self.stages = self.dependencies.stages()


def judge(framework: Framework, applicable: Iterable[int]) -> Ruling:
    """Mark the dialectical trees of some arguments among themselves."""
    chosen = sorted(applicable)
    everyone, opponents = set_of(chosen), framework.opponents
    contested = [position for position in chosen if opponents[position] & everyone]
    part = framework.among(contested)
    marks = part.marks()
    defeated = {
        position: [
            contested[c] for c, block in part.children(at, False) if marks.undefeated(c, block)
        ]
        for at, position in enumerate(contested)
        if not marks.undefeated(at, False)
    }
    accepted = everyone ^ set_of(defeated)
    rivals = {p: list(members(opponents[p] & accepted)) for p in members(accepted)}
    fired = [position for position, others in rivals.items() if not others]
    return Ruling(fired, defeated, {p: others for p, others in rivals.items() if others})
