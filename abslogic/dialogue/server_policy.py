"""What a served party will answer, and its record of that."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TextIO

from abslogic.dialogue import wire
from abslogic.dialogue.messages import PROPOSAL, Message, Terms
from abslogic.dialogue.party import Party
from abslogic.dialogue.protocol import agreement
from abslogic.dialogue.wire import Nonsense, Reply, Request
from abslogic.formula import Formula, Predicate
from abslogic.formula.rules import Rule
from abslogic.formula.values import YES_NO, value_text

_DIALOGUES = 8  # that are remembered at once


@dataclass(frozen=True, kw_only=True)
class Policy:
    """The least `support` that it agrees to, and how many different rules it judges in its life."""

    support: int
    max_rules: int


@dataclass
class _Seat:
    """The party in one dialogue."""

    party: Party
    terms: Terms | None = None
    log: list[Message] = field(default_factory=list)


class ServedParty:
    """Stands between a party and those who call it. Nothing leaves before it is in the record."""

    def __init__(self, party: Callable[[str], Party], policy: Policy, record: TextIO) -> None:
        self._party, self._policy, self._record = party, policy, record
        self._seats: dict[str, _Seat] = {}
        self._judged: set[Formula] = set()
        # A fault of the table or of K names rows, so it must show now, and only to the owner.
        self._own = party("")
        with self._own.deadline:
            self._introduction = self._own.introduce()._replace(support=policy.support)
            kinds, heads = agreement([""], [self._introduction], self._own.target)
            for head in heads[:1]:
                self._own.begin(Terms(head, kinds, False, False, policy.support))

    def answer(self, data: bytes, peer: str) -> bytes:
        asked: Any = None
        cause = {}
        try:
            request = wire.read(Request, data)
            asked = json.loads(data)
            with self._own.deadline:
                reply = self._reply(request)
        except Nonsense as error:
            reply = Reply(error=error.message[:1000])
        except Exception as error:  # its text may quote cells
            reply = Reply(error="it could not work out an answer, and its own log says why")
            cause = {"cause": f"{type(error).__name__}: {error}"}
        sent = wire.write(reply)
        self.note(peer, asked=asked, disclosed=json.loads(sent), **cause)
        return sent

    def note(self, peer: str, **entry: Any) -> None:
        moment = datetime.now(UTC).isoformat(timespec="seconds")
        self._record.write(json.dumps({"time": moment, "peer": peer, **entry}) + "\n")
        self._record.flush()

    def _reply(self, request: Request) -> Reply:
        if request.call == "introduce":
            self._seats[request.dialogue] = _Seat(self._party(request.name))
            if len(self._seats) > _DIALOGUES:
                del self._seats[next(iter(self._seats))]
            return Reply(introduction=wire.Introduction(**self._introduction._asdict()))
        seat = self._seats.pop(request.dialogue, None)
        if seat is None:
            raise Nonsense("it does not know this dialogue, perhaps since it was restarted")
        self._seats[request.dialogue] = seat  # the newest comes last
        if request.call == "begin" and request.terms:
            return self._begin(seat, Terms(**dict(request.terms)))
        party, terms, rules = seat.party, seat.terms, request.rules
        if terms is None or request.call == "begin":
            raise Nonsense("no terms have been agreed")
        if request.call == "speak":
            return self._speak(seat, terms, [message.opened() for message in request.news])
        if request.call == "holds":
            return Reply(rules=list(map(wire.Counted.of, party.holds())))
        for rule in (*rules, *request.others):
            wire.vet(rule, terms)
        self._judge([*rules, *request.others])
        if not terms.graded:
            self._require_standing(seat, terms, request)
        if request.call == "propose":
            return Reply(rules=list(map(wire.Counted.of, party.propose(rules))))
        if request.call == "count":
            return Reply(counts=party.count(rules, request.others))
        if request.call == "needs":
            return Reply(needs=party.needs(rules))
        return Reply(uncovered=party.uncovered(rules))

    def _begin(self, seat: _Seat, terms: Terms) -> Reply:
        own, head = self._introduction, terms.head
        if terms.support < own.support or (terms.paper and terms.support > 1):
            raise Nonsense(f"it takes part only with support {own.support} or more")
        if any(terms.kinds.get(name) not in kinds for name, kinds in own.readings.items()):
            raise Nonsense("the agreed types do not fit its columns")
        for name in self._own.withheld & terms.kinds.keys():
            raise Nonsense(f"it says nothing of {name}, which another party has as a column")
        (atom,), (stated,) = head.formula.atoms(), self._own.target.atoms()
        bare = isinstance(self._own.target, Predicate) or terms.kinds.get(head.column) == YES_NO
        if atom.name != stated.name or not (bare or _gist(atom) == _gist(stated)):
            raise Nonsense(f"its target is {own.target}, not {head}")
        seat.party.begin(terms)
        seat.terms, seat.log = terms, []
        return Reply()

    def _speak(self, seat: _Seat, terms: Terms, news: list[Message]) -> Reply:
        for earlier, message in enumerate(news, len(seat.log)):
            wire.vet_message(message, terms, earlier)
        self._judge([message.rule for message in news])
        seat.log += news
        said = seat.party.speak(seat.log)
        self._judged.update(message.rule.condition for message in said)
        return Reply(messages=list(map(wire.Message.of, said)))

    def _judge(self, rules: Sequence[Rule]) -> None:
        new = {rule.condition for rule in rules} - self._judged
        for atom in (atom for condition in new for atom in condition.atoms()):
            if atom.name in self._own.withheld:
                raise Nonsense(f"{atom} cannot stand in a rule's body")
        if len(self._judged) + len(new) > self._policy.max_rules:
            raise Nonsense(f"it judges no more than {self._policy.max_rules:,} rules (--max-rules)")
        self._judged |= new

    def _require_standing(self, seat: _Seat, terms: Terms, request: Request) -> None:
        """Outside a graded dialogue, the protocol asks for counts only under standing rules."""
        proposed = {message.rule.condition for message in seat.log if message.kind == PROPOSAL}
        if (
            request.call == "propose"
            or request.others
            or any(rule.condition not in proposed for rule in request.rules)
            or (not terms.paper and any(wrong for _, wrong in seat.party.count(request.rules)))
        ):
            raise Nonsense("it counts only the rules that stand at the end of a dialogue")


def _gist(atom: Any) -> tuple[str, str]:
    return getattr(atom, "operator", ""), value_text(getattr(atom, "value", ""))
