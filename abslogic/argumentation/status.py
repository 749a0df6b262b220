"""Answers about arguments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from abslogic.answer import Answer
from abslogic.argumentation.framework import Framework, Marks, members
from abslogic.errors import Error
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name


class Argument(NamedTuple):
    label: str
    rule: Rule

    def __str__(self) -> str:
        return f"{spell_name(self.label)}: {self.rule}"


class Node(NamedTuple):
    """A node of a dialectical tree. `line` is the argumentation line from the root to it."""

    line: tuple[int, ...]
    is_block: bool
    undefeated: bool
    is_leaf: bool


def ruled_out(argument: Argument) -> Error:
    return Error(
        f"the knowledge rules out the body of {argument}",
        hint="such a rule would be more specific than every other",
        about=argument.label,
    )


@dataclass(frozen=True, repr=False, eq=False)
class Debate(Answer):
    views = "argumentation"
    arguments: Sequence[Argument]
    framework: Framework

    def __post_init__(self) -> None:
        for index in members(self.framework.impossible):
            raise ruled_out(self.arguments[index])


class Attack(Debate):
    """The relation of the first argument to the second."""

    query = "attacks"
    fields = ("relation",)

    @property
    def relation(self) -> str:
        return self.framework.relation(0, 1)


@dataclass(frozen=True, repr=False, eq=False)
class Status(Debate):
    """`asked` are the positions of the arguments that were asked about."""

    query = "status"
    fields = ("accepted", "rejected")

    marks: Marks
    asked: Sequence[int]

    @property
    def accepted(self) -> list[str]:
        return [self.arguments[i].label for i in self.asked if self.marks.accepted >> i & 1]

    @property
    def rejected(self) -> list[str]:
        return [self.arguments[i].label for i in self.asked if not self.marks.accepted >> i & 1]

    def defeaters(self, rule: int) -> list[int]:
        """The undefeated children of a rule at the root of its tree."""
        children = self.framework.children(rule, False)
        return [child for child, is_block in children if self.marks.undefeated(child, is_block)]

    def tree(self, rule: int) -> Iterator[Node]:
        """The marked tree, depth first and lazily, since it can be exponentially large."""
        stack: list[Iterator[tuple[tuple[int, ...], bool]]] = [iter([((rule,), False)])]
        while stack:
            line, is_block = next(stack[-1], ((), False))
            if not line:
                stack.pop()
                continue
            children = list(self.framework.children(line[-1], is_block))
            yield Node(line, is_block, self.marks.undefeated(line[-1], is_block), not children)
            stack.append(iter([((*line, child), block) for child, block in children]))
