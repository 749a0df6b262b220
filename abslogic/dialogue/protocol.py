"""The coordinator of a dialogue. It holds no rows, and knows only what the parties tell it.

After the `agreement`, it learns each head in turn. For exact rules the parties take turns to propose
and attack (`strategies`). For graded rules they send counts, which are added up (`pooling`).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.dialogue.agreement import agreement
from abslogic.dialogue.messages import VETO, Introduction, Message, Peer, Terms, spell_party
from abslogic.dialogue.pooling import Pooling
from abslogic.errors import Error
from abslogic.formula import Formula, Predicate
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.theory import Theory


@dataclass(frozen=True, repr=False, eq=False)
class Dialogue(Answer):
    """The result of `dialogue`: the agreed theory, and what it took to reach it.

    Attributes:
        theory: The agreed rules, with their counts over all the parties' rows.
        logs: For each head, the messages on it in order.
        left: For each party, how many of its positives no rule covers.
        rounds: The most rounds that any head took.
        support: The fewest of its sender's rows that a sent rule had to cover.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"rash": [True], "measles": [True]}, name="north")
        >>> report = engine.load({"rash": [False], "measles": [False]}, name="south")
        >>> answer = engine.dialogue("measles", ["north", "south"])
        >>> answer.rules, answer.uncovered
        ((rash -> measles,), 0)
        >>> [(message.sender, message.kind) for message in answer.messages]
        [('north', 'proposal'), ('south', 'attack'), ('north', 'proposal')]
        >>> answer.sent, answer.single_row, answer.vetoes
        (3, 3, 0)
    """

    query = "dialogue"
    fields = ("rules", "uncovered", "rounds", "sent", "single_row", "vetoes")
    views = "dialogue"

    theory: Theory
    logs: dict[Literal, list[Message]]
    left: dict[str, int | float]
    rounds: int
    support: int

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules of the theory."""
        return self.theory.rules

    @property
    def uncovered(self) -> int | float:
        """How many positives no rule covers, over all the parties."""
        return sum(self.left.values())

    @property
    def messages(self) -> list[Message]:
        """All the messages, head by head."""
        return [message for log in self.logs.values() for message in log]

    @property
    def vetoes(self) -> int:
        """How many proposals were refused with no counter-rule."""
        return sum(message.kind == VETO for message in self.messages)

    @property
    def sent(self) -> int:
        """How many rules were sent, by all."""
        return len(self.messages) - self.vetoes

    @property
    def single_row(self) -> int:
        """How many sent rules cover just one of the sender's rows, and so describe it."""
        return sum(0 < (message.rule.covers or 0) <= 1 for message in self.messages)


def dialogue(
    parties: Sequence[Peer],
    introductions: Mapping[str, Introduction],
    target: Formula,
    deadline: Deadline,
    *,
    paper: bool,
    graded: bool,
    support: int | None,
) -> Dialogue:
    """Run a dialogue. With no `support` given, it is the least that all the parties agree to."""
    if paper and graded:
        raise Error("a dialogue is graded or by the paper, not both", about="graded")
    kinds, heads = agreement(introductions, target)
    support = _agreed_support(introductions, support, paper)

    def begin(head: Literal) -> None:
        for party in parties:
            party.begin(Terms(head, kinds, paper, graded, support))

    def positives(head: Literal) -> int | float:
        begin(head)
        return sum(party.uncovered([]) for party in parties)

    stated = target if isinstance(target, Predicate) else heads[0].formula
    default: Any = None
    if graded and heads and stated is heads[0].formula:  # a yes/no question
        default = False
    elif graded and heads:  # the largest class needs no rules
        default = max(heads, key=positives).value
        heads = [head for head in heads if head.value != default]

    left: dict[str, int | float] = dict.fromkeys(introductions, 0)
    logs, rules = {}, []
    for head in heads:
        begin(head)
        if graded:
            pooling = Pooling(parties, head, deadline)
            joint, logs[head] = pooling.run(), pooling.log
        else:
            logs[head] = _converse(parties, deadline)
            joint = _joint_theory(parties)
        rules += joint
        for party in parties:
            left[party.name] += party.uncovered(joint)
    rounds = max((log[-1].round for log in logs.values() if log), default=0)
    return Dialogue(Theory(stated, tuple(rules), default), logs, left, rounds, support)


def _agreed_support(parties: Mapping[str, Introduction], asked: int | None, paper: bool) -> int:
    """Return the support that was asked for, or else the least that every party accepts."""
    least, strictest = max((party.support, name) for name, party in parties.items())
    support = asked or least
    if support < least or (paper and least > 1):
        raise Error(f"{strictest} takes part only with support {least} or more", about=strictest)
    if paper and support > 1:
        raise Error("the paper's protocol has no vetoes, and so no support", about="support")
    return support


def _converse(parties: Sequence[Peer], deadline: Deadline) -> list[Message]:
    """Let the parties take turns until a round in which nothing is sent, and return the log."""
    log: list[Message] = []
    for turn in count(1):
        before, number = len(log), log[-1].round + 1 if log else 1
        for party in parties:
            deadline.check()
            log += [message._replace(round=number) for message in party.speak(log)]
        if len(log) == before and turn > 1:  # in the first, a party with no negatives only listens
            break
    return log


def _joint_theory(parties: Sequence[Peer]) -> list[Rule]:
    """Collect the rules that stand, add up their counts, and drop those that no party needs."""
    standing = list({rule.condition: rule for party in parties for rule in party.holds()}.values())
    rules = []
    for rule, *counts in zip(standing, *[party.count(standing) for party in parties]):
        for party, (_, negatives) in zip(parties, counts):
            if negatives:
                raise Error(
                    f"the parties' rows are inconsistent: {rule} covers a negative of "
                    f"{spell_party(party.name)}, which has no stricter rule to answer it with",
                    hint="without 'paper', the dialogue leaves the disputed rows uncovered",
                )
        rules.append(replace(rule, covers=sum(positives for positives, _ in counts)))
    rules.sort(key=lambda rule: -(rule.covers or 0))
    while True:
        needs = zip(*[party.needs(rules) for party in parties])
        spare = [position for position, wanted in enumerate(needs) if not any(wanted)]
        if not spare:
            return rules
        del rules[spare[-1]]
