"""K: the formulas that have been stated."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TypeGuard

from abslogic.deadline import Deadline
from abslogic.errors import Error, Place, suggest
from abslogic.formula import TRUE, Atom, Comparison, Formula, Quantity
from abslogic.formula.declarations import Declaration, Domain
from abslogic.formula.nodes import TIMED, VALUED
from abslogic.formula.rewrite import attributes, unquoted
from abslogic.formula.values import spell_name
from abslogic.logic.kinds import ONLY, Kinds, Reading, TypeClash, allowed_kinds
from abslogic.logic.ledger import Ledger, Version
from abslogic.logic.monadic import miniscope
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.vocabulary import Vocabulary
from abslogic.syntax.source import Source


class Knowledge:
    """The premises, their vocabulary, and a reasoner that catches up when it is asked for."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.ledger: Ledger[Premise] = Ledger()
        self.vocabulary = Vocabulary()
        self.labels: dict[str, Premise] = {}
        self.declarations: dict[str, Premise] = {}
        self.domains: dict[str, Domain] = {}  # what those declare
        self.origin: tuple[Source, int] | None = None  # where the running statement starts
        self._origins: dict[int, tuple[Source, int]] = {}
        # For each word, the comparisons that have it as a value with no quotes.
        self.bare_values: dict[str, dict[Comparison, int]] = {}
        self.has_seen_typos = False  # if so, the reasoner knows mistyped atoms too
        self._reasoner: Reasoner | None = None
        self._reasoned: Version[Premise] | None = None
        self._resolved: tuple[Version[Premise], Reading, Knowledge | None] | None = None

    def check(self, formula: Formula, declared: Mapping[str, Kinds] = {}) -> Reading | None:
        """Refuse a formula that logic cannot take, or whose types clash with K's.

        Returns how to read it and K, if that is not as they stand.
        """
        if formula.traits & TIMED:
            raise Error(
                "a time such as @2 has a meaning only in prob, distribution and path", about="@"
            )
        if not (formula.traits & VALUED or self.vocabulary.valued or declared):
            return None
        try:
            return self.vocabulary.check(formula, declared) or None
        except TypeClash as clash:
            if typing := self._typing(clash.name, clash.here):
                clash.locate(f"in {self.cite(typing)}")
            raise

    def _typing(self, name: str, denied: Kinds) -> Premise | None:
        """Find the premise by which an attribute has none of these types."""
        if name in self.declarations:
            return self.declarations[name]
        uses = [(p, a) for p in self.ledger.at() for a in p.formula.atoms() if a.name == name]
        direct = (premise for premise, atom in uses if not allowed_kinds(atom) & denied)
        if not self.vocabulary.kinds_of(name) & denied:
            return next(chain(direct, (p for p, atom in uses if isinstance(atom, Quantity))), None)
        return None

    def cite(self, premise: Premise) -> str:
        """Quote a premise for a message, with its place if it was read from a file."""
        source, start = self._origins.get(premise.serial, (None, 0))
        if source is None or source.name.startswith("<"):
            return f"'{premise.statement}'"
        return f"'{premise.statement}' ({Place.within(*source, start, start)})"

    @classmethod
    def of(cls, premises: Iterable[Premise], deadline: Deadline) -> Knowledge:
        """Make a K from the premises of another, which keep their numbers."""
        knowledge = cls(deadline)
        for premise in premises:
            knowledge._put(premise.serial, premise)
        return knowledge

    def resolved(self, reading: Reading | None = None) -> Knowledge:
        """Give K as the solver must see it, such as with `vote = y` as `vote` if that is yes/no.

        The `reading` is from `check`, where a query takes part. K itself stays as it was stated.
        """
        vocabulary = self.vocabulary
        if not (reading := vocabulary.reading() if reading is None else reading):
            return self
        flags = frozenset(filter(vocabulary.is_compared, reading.flags))
        dates = frozenset(reading.dates & vocabulary.related.keys())
        if not (reading := Reading(flags, dates, reading.timed & dates)):
            return self
        if self._resolved is None or self._resolved[:2] != (self.ledger.version, reading):
            other = Knowledge.of([p.read_as(reading) for p in self.ledger.at()], self.deadline)
            is_same = other.ledger.entries == self.ledger.entries
            self._resolved = self.ledger.version, reading, None if is_same else other
        return self._resolved[2] or self

    def add(self, stated: Formula, label: str | None = None, meant: Formula | None = None) -> None:
        """Add a formula, as it was typed and as it is `meant`. A repeat under its label is ignored."""
        formula = unquoted(stated) if meant is None else meant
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
        self._issue(Premise(self.ledger.issue(), label, stated, formula, miniscoped))

    def declare(self, names: Sequence[str], domain: Domain) -> None:
        """Add a declaration for each name. One that is there already is ignored."""
        for name in names:
            if self.domains.get(name, domain) != domain:
                raise Error(
                    f"{spell_name(name)} is declared already, in {self.cite(self.declarations[name])}",
                    hint=f"to change that, first say: forget {spell_name(name)}",
                    about=name,
                )
            if domain.is_ordered and name in domain.values:  # `a < name` could mean either
                raise Error(f"{spell_name(name)} cannot be one of its own values", about=name)
        new = [name for name in dict.fromkeys(names) if name not in self.domains]
        self.check(TRUE, dict.fromkeys(new, ONLY[domain.kind]))
        for name in new:
            formula = (declaration := Declaration(name, domain)).formula
            miniscoped = miniscope(formula, self.deadline)
            self._issue(
                Premise(self.ledger.issue(), None, formula, formula, miniscoped, declaration)
            )

    def _issue(self, premise: Premise) -> None:
        if self.origin is not None:
            self._origins[premise.serial] = self.origin
        self._put(premise.serial, premise)

    def forget(self, label: str) -> None:
        """Remove the formula with this label, or else the declaration of this attribute."""
        premise = self.labels.get(label) or self.declarations.get(label)
        if premise is None:
            hint = suggest(label, self.labels, "a label is given as in: know my_rule: a -> b")
            raise Error(f"nothing is labelled {spell_name(label)}", hint=hint, about=label)
        if premise.declaration and premise.declaration.domain.is_ordered:
            for other in self.ledger.at():
                if other.formula is not unquoted(other.stated) and label in attributes(
                    other.stated
                ):
                    hint = "forget that first, or change the file and reload"
                    raise Error(
                        f"{self.cite(other)} rests on the order of {spell_name(label)}", hint=hint
                    )
        self._put(premise.serial, None)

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
        self.vocabulary.count(changed.formula, atoms, 1 if premise else -1)
        if changed.declaration:
            name, domain = changed.declaration
            self.vocabulary.count_type(name, ONLY[domain.kind], 1 if premise else -1)
            if premise:
                self.declarations[name], self.domains[name] = premise, domain
            else:
                del self.declarations[name], self.domains[name]
        if changed.stated is not changed.formula:  # without the quoted, and those read otherwise
            meant = set(atoms)
            atoms = [atom for atom in changed.stated.atoms() if atom in meant]
        for atom in filter(is_bare, atoms):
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


def premises_of(
    formulas: Iterable[Formula], deadline: Deadline, stated: Sequence[Formula] = ()
) -> list[Premise]:
    """Make premises without labels. Their serial numbers are negative, to differ from K's."""
    return [
        Premise(-1 - n, None, stated[n] if stated else f, f, miniscope(f, deadline))
        for n, f in enumerate(formulas)
    ]
