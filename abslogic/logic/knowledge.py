"""K: the formulas that have been stated."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TypeGuard

from abslogic.deadline import Deadline
from abslogic.errors import Error, suggest
from abslogic.formula import Atom, Comparison, Formula
from abslogic.formula.flags import with_flags
from abslogic.formula.nodes import TIMED, VALUED
from abslogic.formula.rewrite import unquoted
from abslogic.formula.values import spell_name
from abslogic.logic.ledger import Ledger, Version
from abslogic.logic.monadic import miniscope
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.vocabulary import Vocabulary


class Knowledge:
    """The premises, their vocabulary, and a reasoner that catches up when it is asked for."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.ledger: Ledger[Premise] = Ledger()
        self.vocabulary = Vocabulary()
        self.labels: dict[str, Premise] = {}
        # For each word, the comparisons that have it as a value with no quotes.
        self.bare_values: dict[str, dict[Comparison, int]] = {}
        self.has_seen_typos = False  # if so, the reasoner knows mistyped atoms too
        self._reasoner: Reasoner | None = None
        self._reasoned: Version[Premise] | None = None
        self._resolved: tuple[Version[Premise], frozenset[str], Knowledge] | None = None

    def check(self, formula: Formula) -> set[str] | None:
        """Refuse a formula that logic cannot take, or whose types clash with K's.

        Returns the yes/no attributes that it or K also compares with words, if there are any.
        """
        if formula.traits & TIMED:
            raise Error(
                "a time such as @2 has a meaning only in prob, distribution and path", about="@"
            )
        if formula.traits & VALUED or self.vocabulary.valued:
            return self.vocabulary.check(formula.atoms()) | self.vocabulary.spelt_flags
        return None

    def resolved(self, flags: Collection[str] | None = None) -> Knowledge:
        """Give K as the solver must see it: with `vote = y` as `vote` wherever `vote` is yes/no.

        `flags` are from `check`, where a query takes part. K itself stays as it was stated.
        """
        flags = self.vocabulary.spelt_flags if flags is None else flags
        names = frozenset(filter(self.vocabulary.is_compared, flags))
        if not names:
            return self
        if self._resolved is None or self._resolved[:2] != (self.ledger.version, names):
            other = Knowledge(self.deadline)
            for premise in self.ledger.at():
                formula, miniscoped = (
                    with_flags(form, names) for form in (premise.formula, premise.miniscoped)
                )
                other._put(premise.serial, premise._replace(formula=formula, miniscoped=miniscoped))
            self._resolved = self.ledger.version, names, other
        return self._resolved[2]

    def add(self, stated: Formula, label: str | None = None) -> None:
        """Add a formula. Stating the same one again under its label changes nothing."""
        formula = unquoted(stated)
        self.check(formula)
        if label in self.labels:
            if self.labels[label].formula is formula:
                return
            raise Error(
                f"the label {spell_name(label)} is taken by: {self.labels[label].formula}",
                hint=f"choose another, or first say: forget {spell_name(label)}",
                about=label,
            )
        miniscoped = miniscope(formula, self.deadline)
        serial = self.ledger.issue()
        self._put(serial, Premise(serial, label, stated, formula, miniscoped))

    def forget(self, label: str) -> None:
        """Remove the formula with this label."""
        if label not in self.labels:
            hint = suggest(label, self.labels, "a label is given as in: know my_rule: a -> b")
            raise Error(f"nothing is labelled {spell_name(label)}", hint=hint, about=label)
        self._put(self.labels[label].serial, None)

    def restore(self, version: Version[Premise]) -> None:
        """Go back to an earlier version. Removals go first, to free labels and types."""
        changes = self.ledger.changed_since(version)
        for serial in changes.keys() & self.ledger.entries.keys():
            self._put(serial, None)
        for serial, premise in changes.items():
            if premise:
                self._put(serial, premise)

    def _put(self, serial: int, premise: Premise | None) -> None:
        """Add a premise, or with None remove it, in the ledger and in every index."""
        changed = premise or self.ledger.entries[serial]
        atoms = changed.formula.atoms()
        self.vocabulary.count(atoms, 1 if premise else -1)
        for atom in filter(
            is_bare, atoms if changed.stated is changed.formula else changed.stated.atoms()
        ):
            uses = self.bare_values.setdefault(str(atom.value), {})
            uses[atom] = uses.get(atom, 0) + (1 if premise else -1)
            if not uses[atom]:
                del uses[atom]
        if changed.label is not None:
            if premise:
                self.labels[changed.label] = premise
            else:
                del self.labels[changed.label]
        self.ledger.put(serial, premise)

    def reasoner(self, version: Version[Premise] | None = None) -> Reasoner:
        """Give a reasoner on K as it is, or as it was at `version`."""
        ledger, reasoner = self.ledger, self._reasoner
        if version is not None and version.later is not None and ledger.changed_since(version):
            return Reasoner(self.deadline, ledger.at(version))
        if reasoner is None or self._reasoned is None or reasoner.spent:
            self._reasoner = None
            reasoner = Reasoner(self.deadline, ledger.at())
        elif self._reasoned is ledger.version:
            return reasoner
        else:
            self._reasoner = None  # an interrupted update must not be reused
            for serial, before in ledger.changed_since(self._reasoned).items():
                if before:
                    reasoner.remove(before)
                if serial in ledger.entries:
                    reasoner.add(ledger.entries[serial])
        self._reasoner, self._reasoned = reasoner, ledger.version
        return reasoner


def is_bare(atom: Atom) -> TypeGuard[Comparison]:
    """Whether the atom is a comparison with a word that is not in quotes."""
    return type(atom) is Comparison and isinstance(atom.value, str)


def premises_of(formulas: Iterable[Formula], deadline: Deadline) -> list[Premise]:
    """Make premises without labels. Their serial numbers are negative, to differ from K's."""
    return [
        Premise(-n, None, f, f, miniscope(f, deadline)) for n, f in enumerate(formulas, start=1)
    ]
