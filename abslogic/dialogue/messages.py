"""All that passes between parties."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from abslogic.formula import Value
from abslogic.formula.rules import Literal, Rule

PROPOSAL, ATTACK, VETO = "proposal", "attack", "veto"


class Introduction(NamedTuple):
    """What a party says of itself at the start: no rows, and of its values only the target's."""

    knowledge: str  # a digest
    target: str
    readings: Mapping[str, list[str]]
    classes: list[Value]
    flag: Literal | None  # the target, where this party reads its column as yes/no


class Terms(NamedTuple):
    """What the parties have agreed on for one concept."""

    head: Literal
    kinds: Mapping[str, str]
    paper: bool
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
