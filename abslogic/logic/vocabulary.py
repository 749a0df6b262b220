"""The type of each attribute, as its uses fix it."""

from __future__ import annotations

from collections.abc import Iterable

from abslogic.errors import Error
from abslogic.formula import Atom, Comparison, Membership
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, Value, kind_of, spell_name

Kinds = frozenset[str]

_FLAG = frozenset([YES_NO])
_ORDERED = {kind: frozenset([kind]) for kind in (NUMBER, DATE)}
# `doors = 2` fits a number and the text "2" alike.
_EQUATED = {kind: frozenset([kind, TEXT]) for kind in (NUMBER, DATE, TEXT)}


def values_of(atom: Atom) -> tuple[Value, ...]:
    if isinstance(atom, Comparison):
        return (atom.value,)
    return atom.values if isinstance(atom, Membership) else ()


def is_ordering(atom: Atom) -> bool:
    return isinstance(atom, Comparison) and atom.operator not in ("=", "!=")


def possible_kinds(atom: Atom) -> Kinds:
    """The types that the atom's attribute can have."""
    values = values_of(atom)
    if not values:
        return _FLAG
    if not is_ordering(atom):
        return frozenset.intersection(*[_EQUATED[kind_of(value)] for value in values])
    if isinstance(values[0], str):
        raise Error(
            f"{atom} orders text, but only numbers and dates have an order",
            hint="compare with a number or a date, without quotes, or list the values: in {a, b}",
            about=values[0],
        )
    return _ORDERED[kind_of(values[0])]


def describe(kinds: Kinds) -> str:
    kind = min(kinds, key=[YES_NO, NUMBER, DATE, TEXT].index)
    return f"a {kind}" if kind in (NUMBER, DATE) else kind


class Vocabulary:
    """The attributes of a set of formulas that grows and shrinks."""

    def __init__(self) -> None:
        self.kinds: dict[str, Kinds] = {}
        self.valued = 0  # how many of the atoms have a value
        self.terms: set[str] = set()  # every term that was ever used
        self._atoms: dict[Atom, int] = {}
        self._uses: dict[str, dict[Kinds, int]] = {}

    def check(self, atoms: Iterable[Atom]) -> None:
        """Refuse atoms that clash with the vocabulary or with each other."""
        narrowed: dict[str, Kinds] = {}
        for atom in atoms:
            if atom in self._atoms:
                continue
            here = possible_kinds(atom)
            before = narrowed.get(atom.name) or self.kinds.get(atom.name, here)
            narrowed[atom.name] = before & here
            if not narrowed[atom.name]:
                raise Error(
                    f"{spell_name(atom.name)} is {describe(before)} elsewhere, "
                    f"but {describe(here)} here",
                    hint="an attribute has one type: yes/no, number, date or text",
                    about=atom.name,
                )

    def count(self, atoms: Iterable[Atom], change: int) -> None:
        """Add (1) or remove (-1) one use of each atom."""
        for atom in atoms:
            before = self._atoms.get(atom, 0)
            self._atoms[atom] = before + change
            if before and before + change:
                continue
            if before:
                del self._atoms[atom]
            self.terms.add(atom.term)
            kinds = possible_kinds(atom)
            self.valued += change * (kinds is not _FLAG)
            uses = self._uses.setdefault(atom.name, {})
            uses[kinds] = uses.get(kinds, 0) + change
            if not uses[kinds]:
                del uses[kinds]
            if len(uses) > 1:
                self.kinds[atom.name] = frozenset.intersection(*uses)
            elif uses:
                (self.kinds[atom.name],) = uses
            else:
                del self.kinds[atom.name], self._uses[atom.name]

    def atoms(self) -> list[Atom]:
        return list(self._atoms)
