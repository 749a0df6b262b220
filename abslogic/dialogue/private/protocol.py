"""The coordinator of a private dialogue. It only ever holds sums with noise."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.dialogue.messages import spell_party
from abslogic.dialogue.private.learning import Learner
from abslogic.dialogue.private.ledger import shortfall
from abslogic.dialogue.private.queries import DELTA, UNIT, Offer, PrivatePeer, Query
from abslogic.dialogue.private.schema import PublicSchema
from abslogic.errors import Error, PeerError, needing
from abslogic.induction.scorecard import Scorecard, ScoredRule
from abslogic.table.bits import Array


@dataclass(frozen=True, repr=False, eq=False)
class PrivateDialogue(Answer):
    """The result of `dialogue ... private`: a scorecard, and what it cost in privacy.

    Attributes:
        theory: The scorecard, with its `rules` and `base`. They have no counts of rows.
        epsilon: What each party spent.
        delta: The other half of the guarantee, which is always 1e-6.
        rows: The number of all the parties' rows, with noise.
        noise: The standard deviation of the noise in the count of a class in one bin.
        left: For each party that keeps a budget, the epsilon that it has left.
        histograms: How many each party sent.

    Example:
        >>> engine = Engine()
        >>> _ = engine.run("declare rash, measles: yes/no")
        >>> for name in "north", "south":
        ...     _ = engine.load({"rash": [True, False] * 900, "measles": [True, False] * 900}, name)
        >>> answer = engine.dialogue("measles", ["north", "south"], private=True)
        >>> answer.rules, answer.epsilon, answer.delta
        ((rash -> measles,), 1.0, 1e-06)
    """

    query = "dialogue"
    fields = ("rules", "base", "epsilon", "delta", "rows", "noise", "left")
    views = "private"
    delta = DELTA

    theory: Scorecard
    epsilon: float
    rows: int
    noise: float
    left: dict[str, float]
    histograms: int

    @property
    def rules(self) -> tuple[ScoredRule, ...]:
        return self.theory.rules

    @property
    def base(self) -> Any:
        return self.theory.base


def private_dialogue(
    parties: Sequence[PrivatePeer], schema: PublicSchema, epsilon: float, deadline: Deadline
) -> PrivateDialogue:
    """Check that all agree and can pay, before any of them spends."""
    with needing("serve"):
        from abslogic.dialogue.private.noise import scale_for
    offers = {party.name: party.offer() for party in parties}
    for name, offer in offers.items():
        _check(name, offer, schema, epsilon)
    for party in parties:
        party.reserve(epsilon)
    asked: list[Query] = []

    def ask(query: Query) -> tuple[Array, float]:
        sums = np.zeros(query.size(len(schema.heads)))
        for party in parties:
            deadline.check()
            if len(noisy := party.measure(query)) != len(sums):
                raise PeerError(f"{spell_party(party.name)} sent a histogram of the wrong size")
            sums += noisy
        asked.append(query)
        scale = scale_for(query.sensitivity(), query.share, epsilon)
        return sums / UNIT, scale * math.sqrt(len(parties)) / UNIT

    learner = Learner(schema, ask)
    card = learner.run()
    left = {
        n: round(offer.left - epsilon, 9) for n, offer in offers.items() if offer.left is not None
    }
    histograms = sum(len(query.cells) for query in asked)
    return PrivateDialogue(
        card, epsilon, round(learner.totals.sum()), learner.noise, left, histograms
    )


def _check(name: str, offer: Offer, schema: PublicSchema, epsilon: float) -> None:
    party = spell_party(name)
    if offer.target != str(schema.target):
        raise Error(f"{party} learns only {offer.target}, not {schema.target}", about=name)
    hint = "all the parties, and whoever asks, include the same declarations"
    if differing := set(offer.declarations) ^ set(schema.declarations):
        subject = min(differing).partition(": ")[0]
        theirs, ours = (
            next((s[:300] for s in side if s.startswith(f"{subject}: ")), "nothing that takes part")
            for side in (offer.declarations, schema.declarations)
        )
        message = f"the declarations of {party} differ\n    it has   {theirs}\n    we have  {ours}"
        raise Error(message, hint=hint, about=name)
    if offer.left is not None and offer.left < epsilon:
        raise PeerError(f"{party} takes no part: {shortfall(offer.left, epsilon)}", about=name)
