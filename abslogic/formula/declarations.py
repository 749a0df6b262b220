"""What `declare` says of an attribute: its type, and the values that it can have."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from math import ceil, floor
from typing import Any, NamedTuple

from abslogic.errors import Error, listing, suggest
from abslogic.formula.nodes import IT, TRUE, And, Comparison, Forall, Formula, Membership, Whole
from abslogic.formula.values import (
    DATE,
    NUMBER,
    TEXT,
    YES_NO,
    Value,
    boundary,
    canonical,
    identity,
    kind_of,
    spell_name,
    spell_value,
)

WHOLE = "whole"
TYPES = (WHOLE, NUMBER, DATE, TEXT, YES_NO)
_SYNONYMS = {
    **dict.fromkeys(["int", "integer", "natural", "count"], WHOLE),
    **dict.fromkeys(["real", "float", "decimal", "numeric", "money"], NUMBER),
    **dict.fromkeys(["bool", "boolean", "flag", "true/false", "yesno"], YES_NO),
    **dict.fromkeys(["str", "string", "word"], TEXT),
    **dict.fromkeys(["day", "time", "datetime", "timestamp"], DATE),
}


class Domain(NamedTuple):
    """The values that an attribute can have. `str()` gives what follows the colon in `declare`.

    Attributes:
        kind: `YES_NO`, `NUMBER`, `DATE` or `TEXT`.
        is_whole: Whether it has only whole numbers.
        low: Its least value, if it has one.
        high: Its greatest.
        values: All its values, if they were listed.
        is_ordered: Whether they were listed with `<`.
    """

    kind: str
    is_whole: bool = False
    low: Value | None = None
    high: Value | None = None
    values: tuple[Value, ...] = ()
    is_ordered: bool = False

    @classmethod
    def named(cls, word: str, low: Value | None = None, high: Value | None = None) -> Domain:
        """Make the domain for a type such as `whole`, within any bounds."""
        if word not in TYPES:
            meant = _SYNONYMS.get(word.lower())
            choice = f"the types are {', '.join(TYPES)}, and sets such as {{red, blue}}"
            hint = f"did you mean {meant}?" if meant else suggest(word, TYPES, choice)
            raise Error(f"there is no type called {word}", hint=hint, about=word)
        domain = cls(NUMBER if word == WHOLE else word, word == WHOLE, low, high)
        for bound in low, high:
            if bound is not None and (kind_of(bound) != domain.kind or domain.kind == TEXT):
                hint = "from and to take numbers for whole and number, and dates for date"
                raise Error(f"{spell_value(bound)} is no bound for {word}", hint=hint, about=bound)
        if low is not None and high is not None:
            is_empty = boundary(">=", low) >= boundary("<=", high)
            if is_empty or domain.size == 0:
                raise Error(f"there is no value in: {domain}", about=high)
        return domain

    @classmethod
    def listed(cls, values: Sequence[Value | bool], *, is_ordered: bool = False) -> Domain:
        """Make the domain that has just these values."""
        if any(isinstance(value, bool) for value in values):
            if len(values) != 2 or {kind_of(value) for value in values} != {YES_NO}:
                raise Error("true and false are the values of yes/no alone", hint="write: yes/no")
            return cls(YES_NO)
        members = tuple(map(canonical, values))
        if not members:
            raise Error("a set has at least one value")
        seen: set[object] = set()
        for member in members:
            if identity(member) in seen:
                raise Error(f"{spell_value(member)} is listed twice", about=member)
            seen.add(identity(member))
        kinds = set(map(kind_of, members))
        kind = kinds.pop() if len(kinds) == 1 else TEXT
        if is_ordered and kind != TEXT and list(members) != sorted(members, key=identity):
            raise Error("these values have an order already, and it is another", hint="quote them")
        return cls(kind, values=members, is_ordered=is_ordered)

    @property
    def size(self) -> int | None:
        """How many values it has, or None if they are endless. A day counts as one value."""
        low: Any = self.low
        high: Any = self.high
        if self.values or self.kind == YES_NO:
            return len(self.values) or 2
        if low is None or high is None:
            return None
        if self.is_whole:
            return max(floor(high) - ceil(low) + 1, 0)
        if self.kind == DATE and type(low) is type(high) is not type(identity(low)):
            return int((high - low).days) + 1
        return 1 if low == high else None

    def members(self) -> Sequence[Value]:
        """List the values of a domain that has a `size` and is not yes/no, numbers in order."""
        low: Any = self.low
        if self.values:
            return self.values if self.kind == TEXT else sorted(self.values, key=identity)
        if self.is_whole:
            return range(ceil(low), ceil(low) + (self.size or 0))
        return [low + timedelta(n) for n in range(self.size or 0)] if self.kind == DATE else [low]

    def formula(self, name: str, term: str = IT) -> Formula:
        """Say that an attribute of one individual has one of these values."""
        parts: list[Formula] = [Membership(name, self.values, term)] if self.values else []
        parts += [Whole(name, term)] * self.is_whole
        bounds = (">=", self.low), ("<=", self.high)
        return And(*parts, *[Comparison(name, op, v, term) for op, v in bounds if v is not None])

    def require(self, name: str, value: Value) -> None:
        """Refuse a value that a declared set lacks."""
        if (
            self.values
            and value not in self.values
            and identity(value) not in map(identity, self.values)
        ):
            known = [str(member) for member in self.values]
            has = f"its values are {listing(self.values, spell=spell_value)}"
            raise Error(
                f"{spell_value(value)} is not a declared value of {spell_name(name)}",
                hint=suggest(value, known, has, spell_value) if isinstance(value, str) else has,
                about=value,
            )

    def __str__(self) -> str:
        if self.values:
            return (
                "{" + (" < " if self.is_ordered else ", ").join(map(spell_value, self.values)) + "}"
            )
        bounds = ("from", self.low), ("to", self.high)
        words = [f"{word} {spell_value(bound)}" for word, bound in bounds if bound is not None]
        return " ".join([WHOLE if self.is_whole else self.kind, *words])


class Declaration(NamedTuple):
    """One attribute with its domain. `str()` gives the statement."""

    name: str
    domain: Domain

    @property
    def formula(self) -> Formula:
        """What it says of every individual, beyond the type."""
        body = self.domain.formula(self.name, "x")
        return TRUE if body is TRUE else Forall("x", body)

    def __str__(self) -> str:
        return f"declare {spell_name(self.name)}: {self.domain}"
