"""A bare word after `=` that could be a value or an attribute, as in `billing = shipping`.

Reading it as a value would give wrong answers in silence to someone who meant the attribute.
"""

from __future__ import annotations

from collections.abc import Container, Iterable

from abslogic.errors import Error
from abslogic.formula import Atom, Comparison, Formula, Membership, Predicate
from abslogic.formula.flags import yes_or_no
from abslogic.formula.nodes import VALUED
from abslogic.formula.rewrite import unquoted
from abslogic.formula.values import TEXT, YES_NO, quote, spell_name
from abslogic.logic.knowledge import is_bare
from abslogic.logic.vocabulary import is_ordering, possible_kinds, values_of
from abslogic.workspace import Workspace


def read_formulas(
    workspace: Workspace, typed: tuple[Formula, ...], values: Container[Formula] = ()
) -> tuple[Formula, ...]:
    """The formulas of one statement, once no bare word in them or in K can be misread.

    `values` are comparisons whose word is a value for certain. The result records no quotes.
    """
    compared = [formula for formula in typed if formula.traits & VALUED]
    if not compared:
        return typed
    atoms = [atom for formula in compared for atom in formula.atoms()]
    names = AttributeNames(workspace, atoms)
    is_known = workspace.knowledge.vocabulary.is_compared
    suspects = [atom for atom in atoms if is_bare(atom) and atom not in values]
    suspects += bare_in_knowledge(workspace, (n for n in names.compared if not is_known(n)))
    refuse_ambiguity(workspace, suspects, names)
    return tuple(map(unquoted, typed))


def bare_in_knowledge(workspace: Workspace, words: Iterable[str]) -> list[Comparison]:
    """K's comparisons that have one of these words as a bare value."""
    index = workspace.knowledge.bare_values
    return [atom for word in words for atom in index.get(word, ())] if index else []


def refuse_ambiguity(
    workspace: Workspace, atoms: Iterable[Comparison], names: AttributeNames | None = None
) -> None:
    """Raise for the first of the atoms that is ambiguous, unless the running file may settle it."""
    for atom in atoms:
        names = names or AttributeNames(workspace)
        if names.is_ambiguous(atom):
            if workspace.undecided_values is None:
                raise _ambiguous(atom)
            workspace.undecided_values.append(atom)


def all_attribute_names(workspace: Workspace) -> AttributeNames:
    """With those of the theories and the arguments. A file has such a value in quotes."""
    rules = [argument.rule for argument in workspace.arguments.at()]
    rules += [rule for theory in workspace.theories.values() for rule in theory]
    return AttributeNames(workspace, [atom for rule in rules for atom in rule.formula.atoms()])


class AttributeNames:
    """The words that name a column, or an attribute with values in K or in some further `atoms`."""

    def __init__(self, workspace: Workspace, atoms: Iterable[Atom] = ()) -> None:
        self._vocabulary, self._tables = workspace.knowledge.vocabulary, workspace.tables.values()
        self._atoms = [atom for atom in atoms if atom.traits & VALUED]
        self.compared = {atom.name for atom in self._atoms}

    def __contains__(self, word: object) -> bool:
        return (
            word in self.compared
            or self._vocabulary.is_compared(str(word))
            or any(entry.has_column(str(word)) for entry in self._tables)
        )

    def is_ambiguous(self, atom: Comparison) -> bool:
        return atom.value in self and not is_ordering(atom) and not self._is_value(atom)

    def _is_value(self, atom: Comparison) -> bool:
        """Whether a column or a set lists the word, or the two attributes differ in type."""
        word = str(atom.value)
        for column in (e.table.schema[atom.name] for e in self._tables if e.has_column(atom.name)):
            if column.kind == YES_NO and yes_or_no(word) is not None:
                return True
            if word in column:
                return True
        atoms = [*self._vocabulary.atoms(), *self._atoms]
        uses = [other for other in atoms if other.name == atom.name]
        if any(isinstance(other, Membership) and word in other.values for other in uses):
            return True
        if Predicate(atom.name) in uses:
            return yes_or_no(word) is not None
        has_words = any(
            isinstance(value, str) and value not in self for use in uses for value in values_of(use)
        )
        theirs = [possible_kinds(o) for o in atoms if o.name == word and not _orders_text(o)]
        return has_words and any(TEXT not in kinds for kinds in theirs)


def _orders_text(atom: Atom) -> bool:
    return is_ordering(atom) and isinstance(values_of(atom)[0], str)


def _ambiguous(atom: Comparison) -> Error:
    word = str(atom.value)
    subject = str(atom).rpartition(f" {atom.operator} ")[0]
    return Error(
        f"in {atom}, {spell_name(word)} could be a value, or the attribute of that name",
        hint=f"for the value write {subject} {atom.operator} {quote(word)}; two attributes cannot "
        f"be compared, as {subject} {atom.operator} {spell_name(word)}(it) would",
        about=word,
    )
