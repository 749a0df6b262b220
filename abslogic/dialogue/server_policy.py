"""What a served party will answer to a partner who may see its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TextIO

from abslogic.dialogue import wire
from abslogic.dialogue.agreement import agreement
from abslogic.dialogue.messages import PROPOSAL, Message, ProtocolError, Terms
from abslogic.dialogue.party import Party
from abslogic.dialogue.private.party import PrivateParty
from abslogic.dialogue.service import MOST_DIALOGUES, PRIVATE_CALLS, Service
from abslogic.dialogue.wire import Reply, Request
from abslogic.errors import Error
from abslogic.formula import Formula, Predicate
from abslogic.formula.rules import Rule
from abslogic.formula.values import YES_NO, value_text


@dataclass(frozen=True, kw_only=True)
class Policy:
    """The least `support` that it agrees to, and how many different rules it judges in its life."""

    support: int
    max_rules: int


@dataclass
class _DialogueState:
    """The party in one dialogue, with the terms and the messages so far."""

    party: Party
    terms: Terms | None = None
    log: list[Message] = field(default_factory=list)


class ServedParty(Service):
    """Checks each request against the policy. A private dialogue costs it no budget.

    `party` makes a `Party` of the given name. Each dialogue gets a new one.
    """

    def __init__(self, party: Callable[[str], Party], policy: Policy, record: TextIO) -> None:
        self._party, self._policy = party, policy
        self._dialogues: dict[str, _DialogueState] = {}
        self._judged: set[Formula] = set()
        # A fault of the table or of K names rows, so it must show now, and only to the owner.
        self._local = party("")
        super().__init__(self._private_side, self._local.deadline, record)
        with self._local.deadline:
            self._introduction = self._local.introduce()._replace(support=policy.support)
            kinds, heads = agreement({"": self._introduction}, self._local.target)
            for head in heads[:1]:
                self._local.begin(Terms(head, kinds, support=policy.support))

    def _private_side(self) -> PrivateParty:
        try:
            return self._local.private()
        except Error as error:  # which names no row
            raise ProtocolError(error.message) from None

    def _reply(self, request: Request) -> Reply:
        if request.call in PRIVATE_CALLS:
            return super()._reply(request)
        if request.call == "introduce":
            self._dialogues[request.dialogue] = _DialogueState(self._party(request.name))
            if len(self._dialogues) > MOST_DIALOGUES:
                del self._dialogues[next(iter(self._dialogues))]
            return Reply(introduction=wire.Introduction.of(self._introduction))
        state = self._dialogues.pop(request.dialogue, None)
        if state is None:
            raise ProtocolError("it does not know this dialogue, perhaps since it was restarted")
        self._dialogues[request.dialogue] = state  # the newest comes last
        if request.call == "begin" and request.terms:
            return self._begin(state, Terms(**dict(request.terms)))
        party, terms, rules = state.party, state.terms, request.rules
        if terms is None or request.call == "begin":
            raise ProtocolError("no terms have been agreed")
        if request.call == "speak":
            return self._speak(state, terms, [message.decoded() for message in request.news])
        if request.call == "holds":
            return Reply(rules=list(map(wire.Counted.of, party.holds())))
        for rule in (*rules, *request.others):
            wire.check_rule(rule, terms)
        self._admit([*rules, *request.others])
        if not terms.graded:
            self._require_standing(state, terms, request)
        if request.call == "propose":
            return Reply(rules=list(map(wire.Counted.of, party.propose(rules))))
        if request.call == "count":
            return Reply(counts=party.count(rules, request.others))
        if request.call == "needs":
            return Reply(needs=party.needs(rules))
        return Reply(uncovered=party.uncovered(rules))

    def _begin(self, state: _DialogueState, terms: Terms) -> Reply:
        """Start on a concept, if the terms fit the party's support, columns and target."""
        introduction, head = self._introduction, terms.head
        if terms.support < introduction.support or (terms.paper and terms.support > 1):
            raise ProtocolError(f"it takes part only with support {introduction.support} or more")
        if any(terms.kinds.get(name) not in kinds for name, kinds in introduction.readings.items()):
            raise ProtocolError("the agreed types do not fit its columns")
        for name in self._local.withheld & terms.kinds.keys():
            raise ProtocolError(f"it says nothing of {name}, which another party has as a column")
        (atom,), (stated,) = head.formula.atoms(), self._local.target.atoms()
        bare = isinstance(self._local.target, Predicate) or terms.kinds.get(head.column) == YES_NO
        if atom.name != stated.name or not (bare or _test_of(atom) == _test_of(stated)):
            raise ProtocolError(f"its target is {introduction.target}, not {head}")
        state.party.begin(terms)
        state.terms, state.log = terms, []
        return Reply()

    def _speak(self, state: _DialogueState, terms: Terms, news: list[Message]) -> Reply:
        for earlier, message in enumerate(news, len(state.log)):
            wire.check_message(message, terms, earlier)
        self._admit([message.rule for message in news])
        state.log += news
        said = state.party.speak(state.log)
        self._judged.update(message.rule.condition for message in said)
        return Reply(messages=list(map(wire.Message.of, said)))

    def _admit(self, rules: Sequence[Rule]) -> None:
        """Refuse rules on withheld columns, and count the new ones against `max_rules`."""
        new = {rule.condition for rule in rules} - self._judged
        for atom in (atom for condition in new for atom in condition.atoms()):
            if atom.name in self._local.withheld:
                raise ProtocolError(f"{atom} cannot stand in a rule's body")
        if len(self._judged) + len(new) > self._policy.max_rules:
            raise ProtocolError(
                f"it judges no more than {self._policy.max_rules:,} rules (--max-rules)"
            )
        self._judged |= new

    def _require_standing(self, state: _DialogueState, terms: Terms, request: Request) -> None:
        """Refuse counts under any but the standing rules, which is all that exact rules need."""
        proposed = {message.rule.condition for message in state.log if message.kind == PROPOSAL}
        if (
            request.call == "propose"
            or request.others
            or any(rule.condition not in proposed for rule in request.rules)
            or (not terms.paper and any(wrong for _, wrong in state.party.count(request.rules)))
        ):
            raise ProtocolError("it counts only the rules that stand at the end of a dialogue")


def _test_of(atom: Any) -> tuple[str, str]:
    """Give an atom's operator and its value as text, so that `a = 2` matches `a = "2"`."""
    return getattr(atom, "operator", ""), value_text(getattr(atom, "value", ""))
