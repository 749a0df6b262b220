"""Names and values in K that nearly match a table's, so that their rules would never apply."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from abslogic.errors import Error, shortlist
from abslogic.formula import Atom
from abslogic.formula.values import TEXT, spell_name, spell_value
from abslogic.logic.kinds import values_of
from abslogic.logic.typos import Lexicon
from abslogic.rows.spelling import fit
from abslogic.table.schema import Schema

CANNOT_BE_ASKED = "so this table cannot be asked"
_FEW_WORDS = 8


def clash_warning(error: Error) -> str:
    """Word a clash between K and a column's type as a warning, for a statement that goes on."""
    return f"{error.message}, {CANNOT_BE_ASKED}; {error.hint}"


def likely_typos(atoms: Sequence[Atom], columns: Schema) -> list[str]:
    """Warnings for K's atoms that clash with a column's type, or that seem to be mistyped."""
    clashes: dict[str, str] = {}
    for atom in atoms:
        if atom.name in columns and atom.name not in clashes and not columns[atom.name].doubt:
            try:
                fit(atom, columns[atom.name])
            except Error as error:
                clashes[atom.name] = clash_warning(error)
    return [*clashes.values(), *_near_misses(atoms, columns)]


def _near_misses(atoms: Sequence[Atom], columns: Schema) -> list[str]:
    warnings = [
        f"{spell_name(name)} is no column, so what is known of it never applies to {spell_name(meant)}"
        for name, meant in _resembling([atom.name for atom in atoms], list(columns))
    ]
    stated: dict[str, list[str]] = {}
    for atom in atoms:
        stated.setdefault(atom.name, []).extend(v for v in values_of(atom) if isinstance(v, str))
    for name, values in stated.items():
        column = columns.get(name) if values else None
        if column and column.kind == TEXT and not all(value in column for value in values):
            # A value stated beside the one that it resembles is meant to differ from it.
            unstated = [value for value in column.values if value not in values]
            warnings += [
                f"{spell_name(name)} is never {spell_value(value)}, but it can be {spell_value(meant)}"
                for value, meant in _resembling([v for v in values if v not in column], unstated)
            ]
    return warnings


def _resembling(words: list[str], known: list[str]) -> Iterator[tuple[str, str]]:
    strange = sorted(set(words).difference(known)) if words else []
    if len(strange) <= _FEW_WORDS:  # then indexing all the known words would cost the most
        known = list(dict.fromkeys(other for word in strange for other in shortlist(word, known)))
    lexicon = Lexicon(known)
    return ((word, meant) for word in strange if (meant := lexicon.resembling(word)) is not None)
