"""The calls of a dialogue as versioned JSON. Rules and values travel as text in the language."""

from __future__ import annotations

import typing
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, ValidationError

from abslogic.dialogue import messages
from abslogic.dialogue.messages import ATTACK, PROPOSAL, ProtocolError
from abslogic.dialogue.private.ledger import LEAST_EPSILON, MOST_EPSILON
from abslogic.errors import Error
from abslogic.formula import rules
from abslogic.formula.values import spell_value
from abslogic.logic.kinds import possible_kinds
from abslogic.syntax.parser import parse

VERSION = 1
MAX_MESSAGE_BYTES = 8 * 2**20
HEARTBEAT_SECONDS = 1.0  # a party at work sends a space so often


def _reading(read: Callable[[str], Any]) -> PlainValidator:
    """Make a validator that parses text from JSON, and passes Python objects as they are."""

    def validate(given: Any, context: Any) -> Any:
        if context.mode == "python":
            return given
        if not isinstance(given, str):
            raise ValueError("expected text")
        try:
            return read(given)
        except Error as error:
            raise ValueError(error.message) from None

    return PlainValidator(validate)


def _literal(text: str) -> rules.Literal:
    literal = rules.Literal.of(parse(text))
    if literal is None:
        raise Error("this is not a literal")
    return literal


def _rule(text: str) -> rules.Rule:
    rule = rules.Rule.of(parse(text))
    if not all(isinstance(part, rules.Literal) for part in rule.body):
        raise Error("a rule's body is a conjunction of literals")
    return rule


Literal = Annotated[rules.Literal, _reading(_literal), PlainSerializer(str)]
Rule = Annotated[rules.Rule, _reading(_rule), PlainSerializer(str)]
Value = Annotated[
    Any, _reading(lambda text: _literal(f"a = {text}").value), PlainSerializer(spell_value)
]
Kind = typing.Literal["yes/no", "number", "date", "text"]
Count = Annotated[int, Field(ge=0, le=2**200)] | Annotated[float, Field(ge=0, allow_inf_nan=False)]
Name = Annotated[str, Field(max_length=2000)]


class Model(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Introduction(Model):
    knowledge: str
    target: str
    readings: dict[str, Annotated[list[Kind], Field(min_length=1, max_length=4)]]
    classes: list[Value]
    flag: Literal | None
    support: Annotated[int, Field(ge=1, le=10**9)]
    is_private: bool = False

    @classmethod
    def of(cls, introduction: messages.Introduction) -> Introduction:
        return cls(**introduction._asdict())


class Offer(Model):
    target: Name
    declarations: list[str]
    left: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None


class Query(Model):
    share: float
    cells: dict[str, list[int]]
    base: list[float] = []
    effects: dict[str, list[list[float]]] = {}
    clip: float = 1.0


class Terms(Model):
    head: Literal
    kinds: dict[str, Kind]
    paper: bool
    graded: bool
    support: Annotated[int, Field(ge=1, le=10**9)]


class Counted(Model):
    """A rule with the sender's rows under it."""

    rule: Rule
    covers: Count | None
    wrong: Count

    @classmethod
    def of(cls, rule: rules.Rule) -> Counted:
        return cls(rule=rule, covers=rule.covers, wrong=rule.wrong)

    def decoded(self) -> rules.Rule:
        return rules.Rule(self.rule.condition, self.rule.head, self.covers, self.wrong)


class Message(Model):
    sender: Name
    kind: typing.Literal["proposal", "attack", "veto"]
    rule: Counted
    against: Annotated[int, Field(ge=0)] | None

    @classmethod
    def of(cls, message: messages.Message) -> Message:
        sender, kind, rule, against, _ = message
        return cls(sender=sender, kind=kind, rule=Counted.of(rule), against=against)  # type: ignore[arg-type]

    def decoded(self) -> messages.Message:
        return messages.Message(self.sender, self.kind, self.rule.decoded(), self.against)


class Request(Model):
    """One call of a `Party`'s method. `dialogue` tells apart those that go on at once."""

    version: int = VERSION
    dialogue: Name
    call: typing.Literal[
        "introduce", "begin", "speak", "holds", "propose", "count", "uncovered", "needs",
        "offer", "reserve", "measure",
    ]  # fmt: skip
    name: Name = ""  # what the others call the party
    terms: Terms | None = None
    news: list[Message] = []  # all that was said since it last spoke
    rules: list[Rule] = []
    others: list[Rule] = []
    epsilon: Annotated[float, Field(ge=LEAST_EPSILON, le=MOST_EPSILON)] | None = None
    query: Query | None = None


class Reply(Model):
    version: int = VERSION
    error: Name | None = None
    introduction: Introduction | None = None
    messages: list[Message] = []
    rules: list[Counted] = []
    counts: list[tuple[Count, Count]] = []
    uncovered: Count | None = None
    needs: list[bool] = []
    offer: Offer | None = None
    sums: list[Annotated[int, Field(ge=-(2**63), le=2**63)]] = []


class _Versioned(BaseModel):
    version: Annotated[int, Field(strict=True)]


def write(sent: Request | Reply) -> bytes:
    """Encode as JSON, with only the version and the fields that were set."""
    return sent.model_dump_json(include={"version", *sent.model_fields_set}).encode()


def read[Sent: (Request, Reply)](model: type[Sent], data: bytes) -> Sent:
    """Decode and validate JSON. The version is checked first, for a clearer error."""
    try:
        version = _Versioned.model_validate_json(data).version
        if version != VERSION:
            raise ProtocolError(f"a message has version {version} of the protocol, not {VERSION}")
        return model.model_validate_json(data)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"])) or "the message"
        raise ProtocolError(f"{where[:80]}: {first['msg'][:200]}") from None


def check_rule(rule: rules.Rule, terms: messages.Terms, *, attack: bool = False) -> None:
    """Refuse a rule that is not about the concept, or that mistakes the type of a column."""
    if rule.head != terms.head and not (attack and rule.head == terms.head.opposite()):
        raise ProtocolError(f"a rule concludes {rule.head}, though the concept is {terms.head}")
    for atom in rule.condition.atoms():
        kind = terms.kinds.get(atom.name)
        if atom.name == terms.head.column or (kind and kind not in possible_kinds(atom)):
            raise ProtocolError(f"{atom} cannot stand in a rule's body")


def check_message(message: messages.Message, terms: messages.Terms, earlier: int) -> None:
    """Refuse a message with a bad rule, or that answers none of the `earlier` messages."""
    check_rule(message.rule, terms, attack=message.kind == ATTACK)
    answers_earlier = message.against is not None and message.against < earlier
    if not (message.against is None if message.kind == PROPOSAL else answers_earlier):
        raise ProtocolError(f"this {message.kind} cannot answer message {message.against}")
