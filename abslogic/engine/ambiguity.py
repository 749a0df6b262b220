"""A bare word after `=` that could be a value or an attribute, as in `billing = shipping`.

Reading it as a value would give wrong answers in silence to someone who meant the attribute.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from abslogic.errors import Error
from abslogic.formula import Atom, Comparison, Membership, Predicate
from abslogic.formula.flags import yes_or_no
from abslogic.formula.values import TEXT, YES_NO, quote, spell_name
from abslogic.logic.vocabulary import Vocabulary, is_ordering, possible_kinds, values_of

if TYPE_CHECKING:
    from abslogic.data.columns import Column


class Names:
    """What words can name, once a statement's `atoms` join K's vocabulary and the tables."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        tables: Sequence[Mapping[str, Column]],
        atoms: Iterable[Atom] = (),
    ) -> None:
        self._vocabulary, self._tables = vocabulary, tables
        self._atoms = [atom for atom in atoms if values_of(atom)]
        self.compared = {atom.name for atom in self._atoms}

    def __contains__(self, word: object) -> bool:
        """Whether the word is a column, or an attribute that has values."""
        return (
            word in self.compared
            or self._vocabulary.is_compared(str(word))
            or any(word in columns for columns in self._tables)
        )

    def is_ambiguous(self, atom: Comparison) -> bool:
        return atom.value in self and not is_ordering(atom) and not self._is_value(atom)

    def _is_value(self, atom: Comparison) -> bool:
        """Whether a column or a set lists the word, or the two attributes differ in type."""
        word = str(atom.value)
        for column in (columns[atom.name] for columns in self._tables if atom.name in columns):
            if column.kind == YES_NO and yes_or_no(word) is not None:
                return True
            if column.kind == TEXT and word in column:  # type: ignore[operator]
                return True
        atoms = [*self._vocabulary.atoms(), *self._atoms]
        own = [other for other in atoms if other.name == atom.name]
        if any(isinstance(other, Membership) and word in other.values for other in own):
            return True
        if Predicate(atom.name) in own:
            return yes_or_no(word) is not None
        has_words = any(
            isinstance(value, str) and value not in self for o in own for value in values_of(o)
        )
        theirs = [possible_kinds(o) for o in atoms if o.name == word and not _orders_text(o)]
        return has_words and any(TEXT not in kinds for kinds in theirs)


def _orders_text(atom: Atom) -> bool:
    return is_ordering(atom) and isinstance(values_of(atom)[0], str)


def ambiguous(atom: Comparison) -> Error:
    word = str(atom.value)
    subject = str(atom).rpartition(f" {atom.operator} ")[0]
    return Error(
        f"in {atom}, {spell_name(word)} could be a value, or the attribute of that name",
        hint=f"for the value write {subject} {atom.operator} {quote(word)}; two attributes cannot "
        f"be compared, as {subject} {atom.operator} {spell_name(word)}(it) would",
        about=word,
    )
