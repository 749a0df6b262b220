"""The one loop of a dialogue. It holds no rows, and knows only what the parties tell it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.dialogue.messages import VETO, Introduction, Message, Peer, Terms, spell_party
from abslogic.dialogue.pooling import Pooling
from abslogic.errors import Error, listing, suggest
from abslogic.formula import Formula, Predicate
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import TEXT, YES_NO, kind_of, spell_name, spell_value, value_text
from abslogic.induction.theory import Theory
from abslogic.logic.vocabulary import possible_kinds
from abslogic.table.conforming import common_kind


@dataclass(frozen=True, repr=False, eq=False)
class Dialogue(Answer):
    """`logs` holds the messages on each head, and `left` each party's uncovered positives."""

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
        return self.theory.rules

    @property
    def uncovered(self) -> int | float:
        return sum(self.left.values())

    @property
    def messages(self) -> list[Message]:
        return [message for log in self.logs.values() for message in log]

    @property
    def vetoes(self) -> int:
        return sum(message.kind == VETO for message in self.messages)

    @property
    def sent(self) -> int:
        """How many rules were sent, by all."""
        return len(self.messages) - self.vetoes

    @property
    def single_row(self) -> int:
        """How many of those cover just one of the sender's rows, and so describe it."""
        return sum(0 < (message.rule.covers or 0) <= 1 for message in self.messages)


def dialogue(
    parties: Sequence[Peer],
    target: Formula,
    deadline: Deadline,
    *,
    paper: bool,
    graded: bool,
    support: int | None,
) -> Dialogue:
    """With no `support` given, it is the least that all the parties agree to."""
    names = [party.name for party in parties]
    if len(set(names)) < max(len(names), 2):
        raise Error("a dialogue is between two or more different parties")
    if paper and graded:
        raise Error("a dialogue is graded or by the paper, not both", about="graded")
    introductions = [party.introduce() for party in parties]
    kinds, heads = agreement(names, introductions, target)
    least, strictest = max((own.support, name) for own, name in zip(introductions, names))
    if least > (1 if paper else support or least):
        raise Error(f"{strictest} takes part only with support {least} or more", about=strictest)
    support = support or least
    if paper and support > 1:
        raise Error("the paper's protocol has no vetoes, and so no support", about="support")
    left: dict[str, int | float] = dict.fromkeys(names, 0)
    logs, rules = {}, []

    def begin(head: Literal) -> None:
        for party in parties:
            party.begin(Terms(head, kinds, paper, graded, support))

    def size(head: Literal) -> int | float:
        begin(head)
        return sum(party.uncovered([]) for party in parties)

    default: Any = None
    stated = target if isinstance(target, Predicate) else heads[0].formula
    if graded and heads and stated is heads[0].formula:
        default = False
    elif graded and heads:  # the largest class needs no rules
        default = max(heads, key=size).value
        heads = [head for head in heads if head.value != default]
    for head in heads:
        begin(head)
        if graded:
            pooling = Pooling(parties, head, deadline)
            joint, logs[head] = pooling.run(), pooling.log
        else:
            logs[head] = _converse(parties, deadline)
            joint = _joint_theory(parties)
        rules += joint
        left = {party.name: left[party.name] + party.uncovered(joint) for party in parties}
    rounds = max((log[-1].round for log in logs.values() if log), default=0)
    return Dialogue(Theory(stated, tuple(rules), default), logs, left, rounds, support)


def agreement(
    names: list[str], introductions: list[Introduction], target: Formula
) -> tuple[dict[str, str], list[Literal]]:
    """The type of each column, and the heads to learn."""
    for name, own in zip(names, introductions):
        if own.knowledge != introductions[0].knowledge:
            pair = f"{spell_party(names[0])} and {spell_party(name)}"
            raise Error(f"{pair} have different knowledge", hint="include one same file in both")
        if own.target != str(target):
            raise Error(f"{spell_party(name)} has the target {own.target}, not {target}")
    _refuse_two_spellings("column", names, [list(own.readings) for own in introductions])
    _refuse_two_spellings("class", names, [own.classes for own in introductions])
    columns = dict.fromkeys(column for own in introductions for column in own.readings)
    kinds = {
        column: common_kind(
            column, [own.readings[column] for own in introductions if column in own.readings]
        )
        for column in columns
    }
    head = Literal.of(target)
    assert head is not None
    kind = kinds.setdefault(
        head.column, YES_NO if isinstance(head.value, bool) else kind_of(head.value)
    )
    if isinstance(target, Predicate) and kind != YES_NO:
        values = {value for own in introductions for value in own.classes}
        spelt: Any = {value_text(value) for value in values} if kind == TEXT else values
        return kinds, [Literal(head.column, "=", value) for value in sorted(spelt)]
    if kind == YES_NO:
        head = next((own.flag for own in introductions if own.flag), head)
    elif kind == TEXT and head.operator in ("=", "!=") and not isinstance(head.value, bool):
        head = head._replace(value=value_text(head.value))
    if kind not in possible_kinds(head.formula.atoms()[0]):
        raise Error(f"the column {spell_name(head.column)} is {kind}, which does not fit: {target}")
    seen = {value_text(value) for own in introductions for value in own.classes}
    if kind == TEXT and seen and head.value not in seen:
        hint = suggest(head.value, seen, f"they have {listing(sorted(seen))}")
        raise Error(
            f"no party has a row with {head._replace(operator='=')}", hint=hint, about=head.value
        )
    return kinds, [head]


def _refuse_two_spellings(noun: str, parties: list[str], words: Sequence[Sequence[object]]) -> None:
    """Words that differ only in letter case or spacing, and of which no party has both."""
    sets = [{word for word in own if isinstance(word, str)} for own in words]
    seen: dict[str, tuple[str, str]] = {}
    for party, own in zip(parties, sets):
        for word in sorted(own):
            other, owner = seen.setdefault(re.sub(r"[\s_]", "", word.casefold()), (word, party))
            if not any({word, other} <= both for both in sets):
                raise Error(
                    f"{spell_party(owner)} has the {noun} {spell_value(other)}, "
                    f"and {spell_party(party)} has {spell_value(word)}",
                    hint="spell it alike in both tables",
                )


def _converse(parties: Sequence[Peer], deadline: Deadline) -> list[Message]:
    """Parties take turns until a round in which nothing new is sent. In the first, some only listen."""
    log: list[Message] = []
    for number in count(1):
        before = len(log)
        for party in parties:
            deadline.check()
            log += [
                message._replace(round=1 + (log[before - 1].round if before else 0))
                for message in party.speak(log)
            ]
        if len(log) == before and number > 1:
            break
    return log


def _joint_theory(parties: Sequence[Peer]) -> list[Rule]:
    """The rules that stand, without those that nobody needs, and with their pooled counts."""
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
