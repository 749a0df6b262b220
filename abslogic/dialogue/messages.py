"""All that passes between parties."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from abslogic.deadline import Deadline
from abslogic.dialogue.private.queries import PrivatePeer
from abslogic.errors import Error, printable
from abslogic.formula import Value
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import spell_name

PROPOSAL, ATTACK, VETO = "proposal", "attack", "veto"


class ProtocolError(Error):
    """Something that the protocol does not allow. Its text tells nothing of any rows."""


def spell_party(name: str) -> str:
    """Spell a party for a message: a URL as it is, and a name as in the language."""
    return printable(name) if "://" in name else spell_name(name)


class Introduction(NamedTuple):
    """What a party says of itself at the start: no rows, and of its values only the target's.

    Attributes:
        knowledge: A digest of its K.
        target: Its target, as text.
        readings: For each column, the types as which the party can read it.
        classes: The values that the target's column has in its rows.
        flag: The target as a yes/no literal, where this party reads its column so.
        support: The least support that it agrees to.
        is_private: Whether it takes part only in private dialogues. Then it names just its target.
    """

    knowledge: str
    target: str
    readings: Mapping[str, list[str]]
    classes: list[Value]
    flag: Literal | None
    support: int = 1
    is_private: bool = False


class Terms(NamedTuple):
    """What the parties have agreed on for one concept.

    Attributes:
        head: The literal that the rules conclude.
        kinds: The type of each column.
        paper: Whether they follow the paper's protocol.
        graded: Whether rules may have exceptions.
        support: The fewest of its sender's rows that a sent rule must cover.
    """

    head: Literal
    kinds: Mapping[str, str]
    paper: bool = False
    graded: bool = False
    support: int = 1


class Message(NamedTuple):
    """One move in a dialogue.

    Attributes:
        sender: The name of the party that made it.
        kind: "proposal" offers a rule for the target, "attack" answers one with a more specific rule
            against it, and "veto" refuses one without saying why.
        rule: Its `covers` counts the sender's rows under it. A veto repeats the rule, with no count.
        against: For an attack or a veto, the position in the log of the message that it answers.
        round: The round in which it was sent, from 1.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"rash": [True], "measles": [True]}, name="north")
        >>> report = engine.load({"rash": [False], "measles": [False]}, name="south")
        >>> message = engine.dialogue("measles", ["north", "south"]).messages[0]
        >>> message.sender, message.kind, message.rule
        ('north', 'proposal', true -> measles)
    """

    sender: str
    kind: str
    rule: Rule
    against: int | None = None
    round: int = 0


class Peer(Protocol):
    """All that a dialogue can ask of a party, here or in another process.

    The calls come in this order: `connected`, `introduce`, and for each head `begin` and then the rest.
    """

    name: str

    def connected(self, deadline: Deadline) -> AbstractContextManager[object]:
        """Hold whatever the party needs for one dialogue.

        Args:
            deadline: The dialogue's time limit.

        Returns:
            A context manager, inside which all other calls are made.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> party = engine.party("sick", name="north")
            >>> with party.connected(Deadline()):
            ...     party.introduce().target
            'sick'
        """

    def introduce(self) -> Introduction:
        """Describe the party, so that all can agree on terms.

        Returns:
            Its K as a digest, its target, and the possible types of its columns.

        Raises:
            Error: Its target is no literal or column of its table.
            PeerError: A served party cannot be reached, refuses, or breaks the protocol.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> party = engine.party("sick", name="north")
            >>> list(party.introduce().readings)
            ['rash', 'sick']
        """

    def private(self) -> PrivatePeer:
        """Give its side of a private dialogue, which is asked in place of all that follows.

        Returns:
            An object that says nothing of its rows without noise.

        Raises:
            Error: Its target or its columns are not declared, or its rows have weights or time.

        Example:
            >>> engine = Engine()
            >>> _ = engine.run("declare rash, sick: yes/no")
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> engine.party("sick").private().offer().declarations
            ['declare sick: yes/no', 'declare rash: yes/no']
        """

    def begin(self, terms: Terms) -> None:
        """Start on a concept, and forget the last one.

        Args:
            terms: What was agreed.

        Raises:
            DataError: Read by the agreed types, one of its rows contradicts K.
            PeerError: A served party cannot be reached, refuses, or breaks the protocol.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> party = engine.party("sick", name="north")
            >>> party.begin(Terms(Literal("sick", "=", True), {"rash": "yes/no", "sick": "yes/no"}))
        """

    def speak(self, log: Sequence[Message]) -> list[Message]:
        """Take a turn.

        Args:
            log: All that was said on this concept so far.

        Returns:
            Its attacks, vetoes and proposals.

        Raises:
            PeerError: A served party cannot be reached, refuses, or breaks the protocol.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> party = engine.party("sick", name="north")
            >>> party.begin(Terms(Literal("sick", "=", True), {"rash": "yes/no", "sick": "yes/no"}))
            >>> [(message.kind, message.rule) for message in party.speak([])]
            [('proposal', rash -> sick)]
        """

    def holds(self) -> list[Rule]:
        """List the proposals of its own that it still stands by.

        Returns:
            Those rules, as of its last turn.

        Raises:
            PeerError: A served party cannot be reached, refuses, or breaks the protocol.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> party = engine.party("sick", name="north")
            >>> party.begin(Terms(Literal("sick", "=", True), {"rash": "yes/no", "sick": "yes/no"}))
            >>> reply = party.speak(party.speak([]))
            >>> party.holds()
            [rash -> sick]
        """

    def propose(self, theory: Sequence[Rule]) -> list[Rule]:
        """Learn graded rules from its rows, for the positives that a theory misses.

        Args:
            theory: The rules that are agreed so far.

        Returns:
            The new rules, with its counts.

        Raises:
            PeerError: A served party cannot be reached, refuses, or breaks the protocol.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False] * 9, "sick": [True, False] * 9})
            >>> party = engine.party("sick", name="north")
            >>> party.begin(Terms(Literal("sick", "=", True), {"rash": "yes/no", "sick": "yes/no"}))
            >>> party.propose([])
            [rash -> sick]
        """

    def count(
        self, rules: Sequence[Rule], others: Sequence[Rule] = ()
    ) -> list[tuple[int | float, int | float]]:
        """Count its rows under each rule.

        Args:
            rules: The rules to count for.
            others: Rules whose rows are left out.

        Returns:
            For each rule, the positives and the negatives that it covers.

        Raises:
            PeerError: A served party cannot be reached, refuses, or breaks the protocol.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> party = engine.party("sick", name="north")
            >>> party.begin(Terms(Literal("sick", "=", True), {"rash": "yes/no", "sick": "yes/no"}))
            >>> rule = party.speak([])[0].rule
            >>> party.count([rule]), party.count([rule], others=[rule])
            ([(1, 0)], [(0, 0)])
        """

    def uncovered(self, rules: Sequence[Rule]) -> int | float:
        """Count its positives that no rule covers.

        Args:
            rules: The theory.

        Returns:
            Their number, or their total weight.

        Raises:
            PeerError: A served party cannot be reached, refuses, or breaks the protocol.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> party = engine.party("sick", name="north")
            >>> party.begin(Terms(Literal("sick", "=", True), {"rash": "yes/no", "sick": "yes/no"}))
            >>> party.uncovered([])
            1
        """

    def needs(self, rules: Sequence[Rule]) -> list[bool]:
        """Tell which rules it cannot do without.

        Args:
            rules: The theory.

        Returns:
            For each rule, whether it covers one of its positives that no other rule does.

        Raises:
            PeerError: A served party cannot be reached, refuses, or breaks the protocol.

        Example:
            >>> from abslogic import Literal
            >>> engine = Engine()
            >>> report = engine.load({"rash": [True, False], "sick": [True, False]})
            >>> party = engine.party("sick", name="north")
            >>> party.begin(Terms(Literal("sick", "=", True), {"rash": "yes/no", "sick": "yes/no"}))
            >>> rule = party.speak([])[0].rule
            >>> party.needs([rule]), party.needs([rule, rule])
            ([True], [False, False])
        """
