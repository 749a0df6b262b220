"""What the parties settle before they send a rule: the columns' types, and what to learn."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from abslogic.dialogue.messages import Introduction, spell_party
from abslogic.errors import Error, listing, suggest
from abslogic.formula import Formula, Predicate
from abslogic.formula.rules import Literal
from abslogic.formula.values import TEXT, YES_NO, kind_of, spell_name, spell_value, value_text
from abslogic.logic.kinds import possible_kinds
from abslogic.table.conforming import common_kind


def agreement(
    parties: Mapping[str, Introduction], target: Formula
) -> tuple[dict[str, str], list[Literal]]:
    """Agree on the type of each column, and on the heads of the rules to learn.

    A target that is a bare column has a head for each class that any party has. A literal, or a
    yes/no column, is its own one head. `parties` has each party's introduction under its name.
    """
    _require_one_task(parties, target)
    _refuse_two_spellings("column", {name: party.readings for name, party in parties.items()})
    _refuse_two_spellings("class", {name: party.classes for name, party in parties.items()})
    kinds = _common_kinds(parties.values())
    head = Literal.of(target)
    assert head is not None  # or no party could have introduced itself
    implied = YES_NO if isinstance(head.value, bool) else kind_of(head.value)
    kind = kinds.setdefault(head.column, implied)
    classes: set[Any] = {
        value_text(value) if kind == TEXT else value
        for party in parties.values()
        for value in party.classes
    }
    if isinstance(target, Predicate) and kind != YES_NO:
        return kinds, [Literal(head.column, "=", value) for value in sorted(classes)]

    if kind == YES_NO:  # `sick = yes` becomes `sick`
        head = next((party.flag for party in parties.values() if party.flag), head)
    elif kind == TEXT and head.operator in ("=", "!=") and not isinstance(head.value, bool):
        head = head._replace(value=value_text(head.value))  # `code = 2` becomes `code = "2"`
    if kind not in possible_kinds(head.formula.atoms()[0]):
        raise Error(f"the column {spell_name(head.column)} is {kind}, which does not fit: {target}")
    if kind == TEXT and classes and head.value not in classes:
        equality = head._replace(operator="=")
        hint = suggest(head.value, classes, f"they have {listing(sorted(classes))}")
        raise Error(f"no party has a row with {equality}", hint=hint, about=head.value)
    return kinds, [head]


def _require_one_task(parties: Mapping[str, Introduction], target: Formula) -> None:
    """Check that all the parties have the same K, and this target."""
    first = next(iter(parties))
    for name, party in parties.items():
        if party.knowledge != parties[first].knowledge:
            pair = f"{spell_party(first)} and {spell_party(name)}"
            raise Error(f"{pair} have different knowledge", hint="include one same file in both")
        if party.target != str(target):
            raise Error(f"{spell_party(name)} has the target {party.target}, not {target}")


def _common_kinds(parties: Iterable[Introduction]) -> dict[str, str]:
    """Choose for each column a type as which every party that has it can read it."""
    readings: dict[str, list[list[str]]] = {}
    for party in parties:
        for column, kinds in party.readings.items():
            readings.setdefault(column, []).append(kinds)
    return {column: common_kind(column, options) for column, options in readings.items()}


def _refuse_two_spellings(noun: str, values: Mapping[str, Iterable[object]]) -> None:
    """Refuse two words that differ only in letter case or spacing, unless one party has both."""
    words = {party: {v for v in values[party] if isinstance(v, str)} for party in values}
    first_seen: dict[str, tuple[str, str]] = {}
    for party in words:
        for word in sorted(words[party]):
            folded = re.sub(r"[\s_]", "", word.casefold())
            other, owner = first_seen.setdefault(folded, (word, party))
            if not any({word, other} <= vocabulary for vocabulary in words.values()):
                raise Error(
                    f"{spell_party(owner)} has the {noun} {spell_value(other)}, "
                    f"and {spell_party(party)} has {spell_value(word)}",
                    hint="spell it alike in both tables",
                )
