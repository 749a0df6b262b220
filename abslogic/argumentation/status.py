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
    """A rule that can be defeated.

    Attributes:
        label: Its name.
        rule: The rule.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> print(engine.status().arguments[0])
        usual: bird -> flies
    """

    label: str
    rule: Rule

    def __str__(self) -> str:
        return f"{spell_name(self.label)}: {self.rule}"


class Node(NamedTuple):
    """A node of a dialectical tree.

    Attributes:
        line: The positions of the arguments from the root down to it.
        is_block: Whether it only blocks its parent, and does not defeat it.
        undefeated: Its mark: whether all its children are defeated.
        is_leaf: Whether it has no children.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> next(engine.status().tree(0))
        Node(line=(0,), is_block=False, undefeated=False, is_leaf=False)
    """

    line: tuple[int, ...]
    is_block: bool
    undefeated: bool
    is_leaf: bool


def ruled_out(argument: Argument) -> Error:
    """Make the error for an argument whose body K makes impossible."""
    return Error(
        f"the knowledge rules out the body of {argument}",
        hint="such a rule would be more specific than every other",
        about=argument.label,
    )


@dataclass(frozen=True, repr=False, eq=False)
class Debate(Answer):
    """The base of the answers about arguments.

    Attributes:
        arguments: The arguments, to which positions refer.
        framework: Which of them attacks which.

    Raises:
        Error: K rules out the body of one.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> [argument.label for argument in engine.status().arguments]
        ['usual', 'odd']
    """

    views = "argumentation"
    arguments: Sequence[Argument]
    framework: Framework

    def __post_init__(self) -> None:
        for index in members(self.framework.impossible):
            raise ruled_out(self.arguments[index])


class Attack(Debate):
    """The answer to `attacks`.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> engine.attacks("odd", "usual").relation
        'defeats'
    """

    query = "attacks"
    fields = ("relation",)

    @property
    def relation(self) -> str:
        """What the first argument does to the second: `defeats`, `blocks` or `none`."""
        return self.framework.relation(0, 1)


@dataclass(frozen=True, repr=False, eq=False)
class Status(Debate):
    """The answer to `status`.

    Attributes:
        marks: Which of all the arguments are undefeated.
        asked: The positions of those that were asked about.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> answer = engine.status()
        >>> answer.accepted, answer.rejected
        (['odd'], ['usual'])
    """

    query = "status"
    fields = ("accepted", "rejected")

    marks: Marks
    asked: Sequence[int]

    @property
    def accepted(self) -> list[str]:
        """The labels of the arguments asked about that are undefeated."""
        return [self.arguments[i].label for i in self.asked if self.marks.accepted >> i & 1]

    @property
    def rejected(self) -> list[str]:
        """The labels of the other arguments asked about."""
        return [self.arguments[i].label for i in self.asked if not self.marks.accepted >> i & 1]

    def defeaters(self, rule: int) -> list[int]:
        """Find why an argument is rejected.

        Args:
            rule: Its position in `arguments`.

        Returns:
            The positions of its undefeated attackers.

        Example:
            >>> engine = Engine()
            >>> engine.argument("bird -> flies", label="usual")
            >>> engine.argument("bird & penguin -> ~flies", label="odd")
            >>> engine.status().defeaters(0)
            [1]
        """
        children = self.framework.children(rule, False)
        return [child for child, is_block in children if self.marks.undefeated(child, is_block)]

    def tree(self, rule: int) -> Iterator[Node]:
        """Walk an argument's marked dialectical tree.

        Args:
            rule: Its position in `arguments`.

        Returns:
            An iterator over the nodes, depth first. The tree can be exponentially large.

        Example:
            >>> engine = Engine()
            >>> engine.argument("bird -> flies", label="usual")
            >>> engine.argument("bird & penguin -> ~flies", label="odd")
            >>> [(node.line, node.undefeated) for node in engine.status().tree(0)]
            [((0,), False), ((0, 1), True)]
        """
        stack: list[Iterator[tuple[tuple[int, ...], bool]]] = [iter([((rule,), False)])]
        while stack:
            line, is_block = next(stack[-1], ((), False))
            if not line:
                stack.pop()
                continue
            children = list(self.framework.children(line[-1], is_block))
            yield Node(line, is_block, self.marks.undefeated(line[-1], is_block), not children)
            stack.append(iter([((*line, child), block) for child, block in children]))
