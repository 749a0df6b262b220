"""The type of each attribute, as its uses fix it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import assert_never

from abslogic.errors import Error
from abslogic.formula import IT, Atom, Comparison, Formula, Membership, Predicate
from abslogic.formula.flags import as_flag
from abslogic.formula.values import (
    DATE,
    NUMBER,
    TEXT,
    YES_NO,
    Value,
    kind_of,
    looks_like_variable,
    spell_name,
    spell_value,
)
from abslogic.logic.typos import Lexicon

Kinds = frozenset[str]
_FLAG = frozenset([YES_NO])
_ORDERED = {kind: frozenset([kind]) for kind in (NUMBER, DATE)}
# `doors = 2` fits a number and the text "2" alike.
_EQUATED = {kind: frozenset([kind, TEXT]) for kind in (NUMBER, DATE, TEXT)}


def values_of(atom: Atom) -> tuple[Value, ...]:
    """Give the values with which the atom compares its attribute."""
    if isinstance(atom, Predicate):
        return ()
    if isinstance(atom, (Comparison, Membership)):
        return atom.values
    assert_never(atom)


def is_ordering(atom: Atom) -> bool:
    """Tell whether the atom tests with `<`, `<=`, `>` or `>=`."""
    return not isinstance(atom, Predicate) and atom.operator not in ("=", "!=")


def possible_kinds(atom: Atom) -> Kinds:
    """Give the types that the atom's attribute can have."""
    if isinstance(atom, Predicate):
        return _FLAG
    if isinstance(atom, Membership) or atom.operator in ("=", "!="):
        return frozenset.intersection(*[_EQUATED[kind_of(value)] for value in values_of(atom)])
    if isinstance(atom.value, str):
        raise Error(
            f"{atom} needs a number or a date after {atom.operator}",
            hint="two attributes cannot be compared, and text has no order: "
            "write a number or a date with no quotes, or list the values: in {a, b}",
            about=atom.value,
        )
    return _ORDERED[kind_of(atom.value)]


def _allowed_kinds(atom: Atom) -> Kinds:
    """`possible_kinds`, and also yes/no for a comparison such as `vote = y`."""
    kinds = possible_kinds(atom)
    return kinds if kinds is _FLAG or as_flag(atom) is None else kinds | _FLAG


def describe(kinds: Kinds) -> str:
    """Name the likeliest of some types, for a message."""
    kind = min(kinds, key=[NUMBER, DATE, TEXT, YES_NO].index)
    return f"a {kind}" if kind in (NUMBER, DATE) else kind


def type_clash(name: str, before: Kinds, here: Kinds) -> Error:
    """Make the error for an attribute that is used with two types."""
    return Error(
        f"{spell_name(name)} is {describe(before)} elsewhere, but {describe(here)} here",
        hint="an attribute has one type: yes/no, number, date or text",
        about=name,
    )


def _words(atom: Atom) -> Iterator[tuple[tuple[str, ...], str]]:
    """The words of an atom, each with its role: a name, an individual, or a value of that name."""
    yield ("name",), atom.name
    if atom.term != IT and not looks_like_variable(atom.term):
        yield ("term",), atom.term
    for value in values_of(atom):
        if isinstance(value, str):
            yield ("value", atom.name), value


class Vocabulary:
    """The attributes of a set of formulas that grows and shrinks."""

    def __init__(self) -> None:
        self.kinds: dict[str, Kinds] = {}
        self.valued = 0  # how many of the atoms have a value
        self.terms: set[str] = set()  # every term that was ever used
        self.spelt_flags: set[str] = set()  # yes/no attributes that are also compared with words
        self._atoms: dict[Atom, int] = {}
        self._uses: dict[str, dict[Kinds, int]] = {}
        self._lexicons: dict[tuple[str, ...], Lexicon] | None = None  # made when first needed

    def check(self, atoms: Iterable[Atom]) -> set[str]:
        """Refuse atoms that clash with the vocabulary or with each other.

        Returns the names that these atoms would add to `spelt_flags`.
        """
        narrowed: dict[str, Kinds] = {}
        spelt = set()
        for atom in atoms:
            if atom in self._atoms:
                continue
            here = _allowed_kinds(atom)
            before = narrowed.get(atom.name) or self.kinds.get(atom.name, here)
            narrowed[atom.name] = before & here
            if not narrowed[atom.name]:
                raise type_clash(atom.name, before, here)
            if before != here and narrowed[atom.name] == _FLAG:
                spelt.add(atom.name)
        return spelt

    def count(self, atoms: Iterable[Atom], change: int) -> None:
        """Add (1) or remove (-1) one use of each atom."""
        for atom in atoms:
            before = self._atoms.get(atom, 0)
            self._atoms[atom] = before + change
            if before and before + change:
                continue
            if before:
                del self._atoms[atom]
            elif self._lexicons is not None:
                self._index(self._lexicons, atom)
            self.terms.add(atom.term)
            kinds = _allowed_kinds(atom)
            self.valued += change * (kinds is not _FLAG)
            uses = self._uses.setdefault(atom.name, {})
            uses[kinds] = uses.get(kinds, 0) + change
            if not uses[kinds]:
                del uses[kinds]
            self.spelt_flags.discard(atom.name)
            if len(uses) > 1:
                self.kinds[atom.name] = frozenset.intersection(*uses)
                if self.kinds[atom.name] == _FLAG:
                    self.spelt_flags.add(atom.name)
            elif uses:
                (self.kinds[atom.name],) = uses
            else:
                del self.kinds[atom.name], self._uses[atom.name]

    def typos(self, formula: Formula) -> tuple[str, ...]:
        """A warning for each new name, individual or value that nearly matches a known one."""
        new = [atom for atom in formula.atoms() if atom not in self._atoms]
        if new and self._lexicons is None:
            self._lexicons = {}
            for atom in self._atoms:
                self._index(self._lexicons, atom)
        corrections, lexicons = {}, self._lexicons or {}
        for atom in new:
            for role, word in _words(atom):
                meant = lexicons[role].resembling(word) if role in lexicons else None
                if meant is not None and (role != ("name",) or meant in self.kinds):
                    said = spell_name(word) if len(role) == 1 else Comparison(atom.name, "=", word)
                    corrections[said] = spell_value(meant)
        return tuple(
            f"the knowledge says nothing of {said}; did you mean {meant}?"
            for said, meant in corrections.items()
        )

    @staticmethod
    def _index(lexicons: dict[tuple[str, ...], Lexicon], atom: Atom) -> None:
        for role, word in _words(atom):
            (lexicons.get(role) or lexicons.setdefault(role, Lexicon())).add(word)

    def is_compared(self, name: str) -> bool:
        """Whether some atom compares the attribute with a value."""
        return any(kinds is not _FLAG for kinds in self._uses.get(name, ()))

    def atoms(self) -> list[Atom]:
        return list(self._atoms)
