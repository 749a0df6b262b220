"""A private party: all that it says of its rows passes through `measure`."""

from __future__ import annotations

import math
from contextlib import AbstractContextManager, nullcontext
from typing import Self

from abslogic.deadline import Deadline
from abslogic.dialogue.messages import Introduction, ProtocolError
from abslogic.dialogue.private.cells import bins_of, classes_of
from abslogic.dialogue.private.ledger import Ledger, checked_epsilon
from abslogic.dialogue.private.queries import Offer, Query, exact_sums
from abslogic.dialogue.private.schema import PublicSchema
from abslogic.errors import Error, needing
from abslogic.formula.values import spell_name
from abslogic.table.bits import Array
from abslogic.table.table import Table

with needing("serve"):
    from abslogic.dialogue.private.noise import Accountant

_LEAST_SHARE = 1e-4
_MOST_NUMBERS = 500_000  # in one answer
_ROLES = {"weight": "weights", "time": "time", "sequence": "sequences", "scene": "scenes"}


class PrivateParty:
    """A table that takes part only in private dialogues, and charges them to any `ledger`."""

    def __init__(
        self, name: str, table: Table, schema: PublicSchema, ledger: Ledger | None = None
    ) -> None:
        for role in filter(table.roles.__contains__, _ROLES):
            raise Error(
                f"a private dialogue protects one row, and {spell_name(table.name)} has {_ROLES[role]}, "
                "with which one person can count for more",
                hint=f"make a table with one row for each person, and load it without {role}",
            )
        table.require(schema.heads[0].column)
        self.name, self.schema, self.ledger = name, schema, ledger
        self._bins = {name: bins_of(table, axis) for name, axis in schema.axes.items()}
        self._labels = classes_of(table, schema)
        self._accountant: Accountant | None = None

    def connected(self, deadline: Deadline) -> AbstractContextManager[object]:
        return nullcontext()

    def introduce(self) -> Introduction:
        return Introduction("", str(self.schema.target), {}, [], None, is_private=True)

    def private(self) -> Self:
        return self

    def offer(self) -> Offer:
        left = None if self.ledger is None else self.ledger.left()
        return Offer(str(self.schema.target), list(self.schema.declarations), left)

    def reserve(self, epsilon: float) -> None:
        accountant = Accountant(len(self._labels), checked_epsilon(epsilon))
        if self.ledger:
            self.ledger.spend(epsilon, str(self.schema.target))
        self._accountant = accountant

    def measure(self, query: Query) -> list[int]:
        if self._accountant is None:
            raise ProtocolError("no budget has been reserved for this dialogue")
        self._check(query)

        def sums(rows: Array) -> Array:
            rows = rows[self._labels[rows] >= 0]
            bins = {name: self._bins[name][rows] for name in (*query.cells, *query.effects)}
            return exact_sums(query, bins, self._labels[rows], len(self.schema.heads))

        noisy = self._accountant.release(sums, query.sensitivity(), query.share)
        if noisy is None:
            raise ProtocolError("this dialogue has spent all that it reserved")
        return noisy

    def _check(self, query: Query) -> None:
        """Refuse a malformed query, by the declarations alone."""
        axes, classes = self.schema.axes, len(self.schema.heads)
        for name, by_bin in (*query.cells.items(), *query.effects.items()):
            if name not in axes or len(by_bin) != axes[name].size:
                raise ProtocolError("a query names a column, or bins, that the declarations lack")
        if not query.cells or any(
            not 0 <= c < len(by_bin) for by_bin in query.cells.values() for c in by_bin
        ):
            raise ProtocolError("a query numbers its cells from 0, and has no more than bins")
        scores = [row for by_bin in query.effects.values() for row in by_bin]
        if any(len(row) != classes for row in [*scores, *filter(None, [query.base])]):
            raise ProtocolError("a model has one number for each class")
        numbers = [query.clip, *query.base, *[number for row in scores for number in row]]
        if not all(math.fabs(number) < 1e9 for number in numbers) or query.clip < 1e-6:
            raise ProtocolError("a model's numbers are out of range")
        if not _LEAST_SHARE <= query.share <= 1:
            raise ProtocolError(f"a query's share of the budget is from {_LEAST_SHARE} to 1")
        if query.size(classes) > _MOST_NUMBERS:
            raise ProtocolError(f"an answer has at most {_MOST_NUMBERS:,} numbers")
