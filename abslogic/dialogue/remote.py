"""A party in another process, reached over HTTP."""

from __future__ import annotations

import os
import secrets
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from time import monotonic
from typing import Any, Self

import httpx

from abslogic.deadline import Deadline
from abslogic.dialogue import wire
from abslogic.dialogue.messages import Introduction, Message, Peer, ProtocolError, Terms
from abslogic.dialogue.private.queries import Offer, PrivatePeer, Query
from abslogic.errors import Error, PeerError
from abslogic.formula.rules import Rule

SILENCE_SECONDS = 15.0
LONGEST_TURN_SECONDS = 900.0
MAX_RULES_HEARD = 100_000


class RemoteParty(Peer):
    """Stands in a dialogue for the party that `abslogic serve` holds at a URL.

    Its methods are those of `Peer`, and the dialogue calls them. Nothing is sent before then.

    Args:
        url: The server's address.
        token: The token that the server was started with, by default from `ABSLOGIC_TOKEN`.
        ca: A file of certificates to trust, for `https`.
        silence: The seconds for which the party may give no sign of life.

    Attributes:
        name: The URL, by which the other parties know it.

    Raises:
        Error: The URL is malformed, there is no token, or the certificates cannot be read.

    Example:
        >>> RemoteParty("http://localhost:8750/", token="a-long-shared-secret").name
        'http://localhost:8750'
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        ca: str | os.PathLike[str] | None = None,
        silence: float = SILENCE_SECONDS,
    ) -> None:
        self.name = _address(url)
        self._silence = silence
        self._token = _token_for(self.name) if token is None else token
        if not (self._token.isascii() and self._token.isprintable() and self._token.strip()):
            raise Error(
                f"there is no token for {self.name}",
                hint="set ABSLOGIC_TOKEN to the one that its server was started with",
                about=url,
            )
        self._trusted: ssl.SSLContext | bool = False
        if self.name.startswith("https"):
            try:
                self._trusted = ssl.create_default_context(cafile=ca)
            except OSError as error:
                raise Error(f"cannot read the certificates in {ca}: {error}") from None
        self._terms: Terms

    @contextmanager
    def connected(self, deadline: Deadline) -> Iterator[Self]:
        headers = {
            "Authorization": f"Bearer {self._token.strip()}",
            "Content-Type": "application/json",
            "Accept-Encoding": "identity",
        }
        self._deadline, self._dialogue = deadline, secrets.token_hex(16)
        # No proxy from the environment, since it would be handed the token.
        with httpx.Client(headers=headers, verify=self._trusted, trust_env=False) as self._http:
            yield self

    def introduce(self) -> Introduction:
        with self._asking("introduce", name=self.name) as reply:
            if reply.introduction is None:
                raise ProtocolError("it did not introduce itself")
            return Introduction(**dict(reply.introduction))

    def private(self) -> PrivatePeer:
        return _PrivateSide(self.name, self._asking)

    def begin(self, terms: Terms) -> None:
        with self._asking("begin", terms=wire.Terms(**terms._asdict())):
            self._terms = terms
            self._log: list[Message] = []
            self._heard: set[object] = set()

    def speak(self, log: Sequence[Message]) -> list[Message]:
        news, self._log = list(map(wire.Message.of, log[len(self._log) :])), list(log)
        with self._asking("speak", news=news) as reply:
            said = [message.decoded()._replace(sender=self.name) for message in reply.messages]
            for message in said:
                wire.check_message(message, self._terms, len(log))
                key = message.rule.formula, message.against
                if key in self._heard or len(self._heard) >= MAX_RULES_HEARD:
                    raise ProtocolError("it repeats itself, or never stops")
                self._heard.add(key)
            return said

    def holds(self) -> list[Rule]:
        with self._asking("holds") as reply:
            rules = self._rules(reply)
            if not {r.condition for r in rules} <= {m.rule.condition for m in self._log}:
                raise ProtocolError("it stands by a rule that was never proposed")
            return rules

    def propose(self, theory: Sequence[Rule]) -> list[Rule]:
        with self._asking("propose", rules=list(theory)) as reply:
            return self._rules(reply)

    def count(
        self, rules: Sequence[Rule], others: Sequence[Rule] = ()
    ) -> list[tuple[int | float, int | float]]:
        with self._asking("count", rules=list(rules), others=list(others)) as reply:
            return _one_each(reply.counts, rules)

    def uncovered(self, rules: Sequence[Rule]) -> int | float:
        with self._asking("uncovered", rules=list(rules)) as reply:
            if reply.uncovered is None:
                raise ProtocolError("it gave no count")
            return reply.uncovered

    def needs(self, rules: Sequence[Rule]) -> list[bool]:
        with self._asking("needs", rules=list(rules)) as reply:
            return _one_each(reply.needs, rules)

    def _rules(self, reply: wire.Reply) -> list[Rule]:
        rules = [counted.decoded() for counted in reply.rules]
        for rule in rules:
            wire.check_rule(rule, self._terms)
        return rules

    @contextmanager
    def _asking(self, call: Any, **arguments: Any) -> Iterator[wire.Reply]:
        """Make a call and yield its reply. Any failure, in the block too, becomes a `PeerError`."""
        request = wire.write(wire.Request(dialogue=self._dialogue, call=call, **arguments))
        try:
            reply = wire.read(wire.Reply, self._post(request))
            if reply.error is not None:
                raise self._fault(f"refused: {reply.error}")
            yield reply
        except ProtocolError as error:
            hint = "check that the address is that of abslogic serve, in a like version"
            raise self._fault(f"sent nonsense: {error.message}", hint) from None
        except httpx.TimeoutException:
            self._deadline.check()
            raise self._fault(f"gave no sign of life for {self._silence:g} s") from None
        except httpx.ConnectError as error:
            advice = "for a certificate of its own making, set SSL_CERT_FILE to that file"
            hint = advice if "CERTIFICATE" in str(error) else ""
            raise self._fault(f"cannot be reached: {error}", hint) from None
        except httpx.HTTPError as error:
            raise self._fault(f"broke off: {str(error) or type(error).__name__}") from None

    def _post(self, request: bytes) -> bytes:
        """Send a request and read the reply, within the limits on time and size."""
        data, end = bytearray(), monotonic() + LONGEST_TURN_SECONDS
        wait = min(self._silence, max(self._deadline.remaining, 0) + 0.05)
        with self._http.stream("POST", self.name, content=request, timeout=wait) as response:
            if response.status_code == httpx.codes.UNAUTHORIZED:
                raise self._fault("refused the token", "set ABSLOGIC_TOKEN to the right one")
            if response.headers.get("Content-Type") != "application/json":
                raise ProtocolError(f"it answered with status {response.status_code}, and no JSON")
            for chunk in response.iter_raw():
                data += chunk
                self._deadline.check()
                if len(data) > wire.MAX_MESSAGE_BYTES:
                    raise ProtocolError(f"a message has over {wire.MAX_MESSAGE_BYTES >> 20} MB")
                if monotonic() > end:
                    raise self._fault(f"took over {LONGEST_TURN_SECONDS:g} s for one turn")
        return bytes(data)

    def _fault(self, what: str, hint: str = "") -> PeerError:
        return PeerError(f"the party at {self.name} {what}", hint=hint, about=self.name)


class _PrivateSide:
    """A served party's side of a private dialogue."""

    def __init__(
        self, name: str, asking: Callable[..., AbstractContextManager[wire.Reply]]
    ) -> None:
        self.name, self._asking = name, asking

    def offer(self) -> Offer:
        with self._asking("offer") as reply:
            if reply.offer is None:
                raise ProtocolError("it made no offer")
            return Offer(**dict(reply.offer))

    def reserve(self, epsilon: float) -> None:
        with self._asking("reserve", epsilon=epsilon):
            pass

    def measure(self, query: Query) -> list[int]:
        sent = wire.Query.model_validate(query._asdict(), strict=False)
        with self._asking("measure", query=sent) as reply:
            return reply.sums


def _one_each(answers: list[Any], rules: Sequence[Rule]) -> list[Any]:
    if len(answers) != len(rules):
        raise ProtocolError(f"it gave {len(answers)} answers for {len(rules)} rules")
    return answers


def _address(url: str) -> str:
    """Check a party's URL, and return it in normal form."""
    try:
        parts = httpx.URL(url)
    except (httpx.InvalidURL, TypeError, ValueError) as error:
        raise Error(f"this is not a URL: {error}", about=url) from None
    if parts.userinfo or parts.query or parts.fragment:
        hint = "a token goes in ABSLOGIC_TOKEN, so that no file or history holds it"
        raise Error("a party's URL has no user, password or query", hint=hint, about=url)
    if parts.scheme not in ("http", "https") or not parts.host or (parts.port or 0) > 65535:
        raise Error('a party\'s URL is like "https://host:8750"', about=url)
    return str(parts).rstrip("/")


def _token_for(address: str) -> str:
    """Read `ABSLOGIC_TOKEN`: one token for all, or entries `URL=TOKEN` parted by spaces."""
    shared = ""
    for entry in os.environ.get("ABSLOGIC_TOKEN", "").split():
        url, _, token = entry.partition("=")
        if "://" not in url:
            shared = entry
        elif _address(url) == address:
            return token
    return shared
