"""A served party's record, and its side of private dialogues, which is all that it has by default."""

from __future__ import annotations

import json
from collections.abc import Callable
from copy import copy
from datetime import UTC, datetime
from functools import cache
from typing import Any, TextIO

from abslogic.deadline import Deadline
from abslogic.dialogue import wire
from abslogic.dialogue.messages import ProtocolError
from abslogic.dialogue.private.ledger import BudgetSpent
from abslogic.dialogue.private.party import PrivateParty
from abslogic.dialogue.private.queries import Query
from abslogic.dialogue.wire import Reply, Request

MOST_DIALOGUES = 8  # that are remembered at once
PRIVATE_CALLS = ("offer", "reserve", "measure")


class Service:
    """Answers the calls of private dialogues, and logs each reply before it is sent."""

    def __init__(
        self, private: Callable[[], PrivateParty], deadline: Deadline, record: TextIO
    ) -> None:
        self._private, self._deadline, self._record = cache(private), deadline, record
        self._reserved: dict[str, PrivateParty] = {}

    def answer(self, data: bytes, peer: str) -> bytes:
        """Reply to a request from the address `peer`. Both are JSON."""
        asked: Any = None
        cause = {}
        try:
            request = wire.read(Request, data)
            asked = json.loads(data)
            with self._deadline:
                reply = self._reply(request)
        except (ProtocolError, BudgetSpent) as error:
            reply = Reply(error=error.message[:1000])
        except Exception as error:  # its text may quote cells
            reply = Reply(error="it could not work out an answer, and its own log says why")
            cause = {"cause": f"{type(error).__name__}: {error}"}
        sent = wire.write(reply)
        self.note(peer, asked=asked, disclosed=json.loads(sent), **cause)
        return sent

    def note(self, peer: str, **entry: Any) -> None:
        """Write one line of the record."""
        moment = datetime.now(UTC).isoformat(timespec="seconds")
        self._record.write(json.dumps({"time": moment, "peer": peer, **entry}) + "\n")
        self._record.flush()

    def _reply(self, request: Request) -> Reply:
        if request.call == "introduce":
            return Reply(introduction=wire.Introduction.of(self._private().introduce()))
        if request.call == "offer":
            return Reply(offer=wire.Offer(**self._private().offer()._asdict()))
        if request.call == "reserve" and request.epsilon is not None:
            party = copy(self._private())
            party.reserve(request.epsilon)
            self._reserved[request.dialogue] = party
            if len(self._reserved) > MOST_DIALOGUES:
                del self._reserved[next(iter(self._reserved))]
            return Reply()
        if request.call == "measure" and request.query is not None:
            if request.dialogue not in self._reserved:
                raise ProtocolError("it has reserved nothing for this dialogue, or was restarted")
            return Reply(
                sums=self._reserved[request.dialogue].measure(Query(**dict(request.query)))
            )
        if request.call in PRIVATE_CALLS:
            raise ProtocolError(f"{request.call} lacks its argument")
        raise ProtocolError("it takes part only in private dialogues")
