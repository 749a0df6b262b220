"""All that passes between parties."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from abslogic.deadline import Deadline
from abslogic.errors import printable
from abslogic.formula import Value
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import spell_name

PROPOSAL, ATTACK, VETO = "proposal", "attack", "veto"


def spell_party(name: str) -> str:
    return printable(name) if "://" in name else spell_name(name)


class Introduction(NamedTuple):
    """What a party says of itself at the start: no rows, and of its values only the target's."""

    knowledge: str  # a digest
    target: str
    readings: Mapping[str, list[str]]
    classes: list[Value]
    flag: Literal | None  # the target, where this party reads its column as yes/no
    support: int = 1  # the least that it agrees to


class Terms(NamedTuple):
    """What the parties have agreed on for one concept."""

    head: Literal
    kinds: Mapping[str, str]
    paper: bool
    graded: bool
    support: int


class Message(NamedTuple):
    """A proposal is a rule for the target. An attack or a veto answers the message `against`.

    `rule.covers` counts the sender's rows under it. A veto repeats the rule and tells no count.
    """

    sender: str
    kind: str
    rule: Rule
    against: int | None = None
    round: int = 0


class Peer(Protocol):
    """The whole of what a dialogue can ask of a party, here or in another process."""

    name: str

    def connected(self, deadline: Deadline) -> AbstractContextManager[object]:
        """Lasts for one dialogue."""

    def introduce(self) -> Introduction: ...

    def begin(self, terms: Terms) -> None:
        """Start on a concept."""

    def speak(self, log: Sequence[Message]) -> list[Message]:
        """Its turn, given all that has been said."""

    def holds(self) -> list[Rule]:
        """Those of its own proposals that it still stands by."""

    def propose(self, theory: Sequence[Rule]) -> list[Rule]:
        """Graded rules from its own rows, for what the theory misses."""

    def count(
        self, rules: Sequence[Rule], others: Sequence[Rule] = ()
    ) -> list[tuple[int | float, int | float]]:
        """How many of its positives and negatives each rule covers, of those that the others do not."""

    def uncovered(self, rules: Sequence[Rule]) -> int | float:
        """How many of its positives none of the rules covers."""

    def needs(self, rules: Sequence[Rule]) -> list[bool]:
        """Whether each rule covers a positive of its own that no other of them does."""
