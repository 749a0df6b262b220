"""A bare word after `=` that could be a value or an attribute, as in `billing = shipping`.

Reading it as a value would give wrong answers in silence to someone who meant the attribute.
"""

from __future__ import annotations

from collections.abc import Container, Iterable

from abslogic.errors import Error
from abslogic.formula import Atom, Comparison, Formula, Membership
from abslogic.formula.nodes import VALUED
from abslogic.formula.rewrite import unquoted, with_quotes
from abslogic.formula.values import TEXT, quote, spell_name
from abslogic.logic.kinds import is_ordering, possible_kinds, values_of
from abslogic.logic.knowledge import is_bare
from abslogic.logic.premise import Premise
from abslogic.script.reading import Reader
from abslogic.workspace import Workspace


def read_formulas(
    workspace: Workspace, typed: tuple[Formula, ...], values: Container[Formula] = ()
) -> tuple[Formula, ...]:
    """What the formulas of one statement mean, once no bare word in them or in K can be misread.

    `values` are comparisons whose word is a value for certain. The result records no quotes.
    """
    if not workspace.declared_only and not any(formula.traits & VALUED for formula in typed):
        return typed
    reader = Reader(workspace)
    meant = tuple([reader.read(formula, values) for formula in typed])
    atoms = [atom for formula in meant for atom in formula.atoms()]
    if workspace.declared_only:
        reader.require_known(atom.name for atom in atoms)
    names = AttributeNames(workspace, atoms)
    stated = atoms if meant == typed else {a for f in typed for a in f.atoms()}.intersection(atoms)
    suspects = [atom for atom in stated if is_bare(atom) and atom not in values]
    if workspace.knowledge.bare_values:
        is_known = workspace.knowledge.vocabulary.is_compared
        suspects += bare_in_knowledge(workspace, (n for n in names.compared if not is_known(n)))
    refuse_ambiguity(workspace, suspects, names)
    return meant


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
    """The words that are declared, name a column, or have values in K or in some further `atoms`."""

    def __init__(self, workspace: Workspace, atoms: Iterable[Atom] = ()) -> None:
        self._vocabulary, self._reader = workspace.knowledge.vocabulary, Reader(workspace)
        self._atoms = [atom for atom in atoms if atom.traits & VALUED]
        self.compared = {atom.name for atom in self._atoms}

    def __contains__(self, word: object) -> bool:
        return (
            word in self.compared
            or self._vocabulary.is_compared(str(word))
            or self._reader.is_attribute(str(word))
        )

    def is_ambiguous(self, atom: Comparison) -> bool:
        return atom.value in self and not is_ordering(atom) and not self._is_value(atom)

    def _is_value(self, atom: Comparison) -> bool:
        """Whether the attribute is known to have the word, or the two attributes differ in type."""
        word = str(atom.value)
        if self._reader.has_value(atom.name, word):
            return True
        atoms = [*self._vocabulary.atoms(), *self._atoms]
        uses = [other for other in atoms if other.name == atom.name]
        if any(isinstance(other, Membership) and word in other.values for other in uses):
            return True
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
        hint=f"for the value write {subject} {atom.operator} {quote(word)}, and for the "
        f"attribute {subject} {atom.operator} {spell_name(word)}({spell_name(atom.term)})",
        about=word,
    )


def restated(workspace: Workspace, names: Container[str]) -> list[Premise]:
    """K for a file: declarations first, and each formula spelt so that no table changes its meaning."""
    reader, premises = Reader(workspace, with_tables=False), []
    for premise in sorted(workspace.knowledge.ledger.at(), key=lambda p: p.declaration is None):
        stated, meant = premise.stated, premise.formula
        if unquoted(stated) is meant:
            stated = with_quotes(stated, names)
        elif with_quotes(meant, names) is not meant or not reader.reads_as(stated, meant):
            stated = with_quotes(meant, names)
        premises.append(premise._replace(stated=stated))
    return premises
