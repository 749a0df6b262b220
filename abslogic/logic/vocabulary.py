"""The type of each attribute, as its uses fix it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from abslogic.errors import Error
from abslogic.formula import IT, Atom, Comparison, Formula, Membership, Missing, Predicate
from abslogic.formula.arithmetic import quantities, relations
from abslogic.formula.nodes import RELATED, VALUED, Relation
from abslogic.formula.values import DATE, NUMBER, looks_like_variable, spell_name, spell_value
from abslogic.logic.kinds import (
    ANY,
    AS_STATED,
    FLAG,
    Kinds,
    Reading,
    TypeClash,
    allowed_kinds,
    demands,
    has_time,
    likeliest,
    values_of,
)
from abslogic.logic.typos import Lexicon

Typing = Callable[[str], tuple[str, bool]]  # an attribute's type, and whether it has times of day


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
        self.kinds: dict[str, Kinds] = {}  # by each attribute's own atoms and declaration
        self.valued = 0  # how many of the atoms have a value
        self.terms: set[str] = set()  # every term that was ever used
        self.related: dict[str, Counter[Relation]] = {}  # the relations that read each attribute
        self.timed = Counter[str]()  # how many atoms compare each with an instant
        self._spelt_flags: set[str] = set()  # yes/no attributes that are also compared
        self._atoms: dict[Atom, int] = {}
        self._sets: dict[str, set[Membership]] = {}
        self._uses: dict[str, dict[Kinds | None, int]] = {}  # None for `is missing`
        self._inferred: dict[str, Kinds] = {}  # where relations rule out numbers
        self._unsettled: list[Relation] = []  # those that `_inferred` has yet to take in
        self._reading: Reading | None = AS_STATED
        self._lexicons: dict[tuple[str, ...], Lexicon] | None = None  # made when first needed

    def check(
        self, formula: Formula, declared: Mapping[str, Kinds] = {}, timed: Mapping[str, bool] = {}
    ) -> Reading:
        """Refuse a formula whose types clash, and say how to read it together with the rest.

        `declared` are further types. `timed` says which have times of day, whatever atoms suggest.
        """
        reading, atoms = self.reading(), formula.atoms()
        narrowed, spelt = self._narrowed(atoms, declared)
        new = relations(formula)
        if not (spelt or new or self.related):
            return reading
        try:
            related = self._with_relations(new, narrowed)
        except TypeClash as clash:
            for atom in atoms:
                if atom.name == clash.name and not allowed_kinds(atom) & clash.here:
                    clash.locate(f"in {atom}")
            raise
        flags = spelt | {name for name, kinds in related.items() if kinds == FLAG}
        dates = {
            name for name, kinds in related.items() if likeliest(kinds) == DATE
        } | reading.dates
        if not (flags or dates):
            return reading
        instants = {atom.name for atom in atoms if atom.name in dates and has_time(atom)}
        with_times = frozenset(n for n in dates if timed.get(n, n in instants or self.timed[n]))
        return Reading(reading.flags | flags, frozenset(dates), with_times)

    def typing(self, formula: Formula) -> Typing:
        """Give the types of the attributes here and in a formula that has passed `check`."""
        self.reading()
        atoms = formula.atoms()
        narrowed, _ = self._narrowed(atoms, {})
        narrowed |= self._with_relations(relations(formula), narrowed)
        instants = {atom.name for atom in atoms if has_time(atom)}
        return lambda name: (
            likeliest(narrowed.get(name) or self.kinds_of(name)),
            name in instants or self.timed[name] > 0,
        )

    def kinds_of(self, name: str) -> Kinds:
        """Give the types that an attribute can have, with what the relations show."""
        kinds = self.kinds.get(name, ANY)
        return kinds & self._inferred[name] if name in self._inferred else kinds

    def _narrowed(
        self, atoms: Sequence[Atom], declared: Mapping[str, Kinds]
    ) -> tuple[dict[str, Kinds], set[str]]:
        """Narrow the types by new atoms. Also give the yes/no attributes that they spell anew."""
        uses: list[tuple[str, Kinds, object]] = [
            (name, kinds, "its declaration") for name, kinds in declared.items()
        ]
        uses += [
            (atom.name, allowed_kinds(atom), atom)
            for atom in atoms
            if atom not in self._atoms and type(atom) is not Missing
        ]
        narrowed: dict[str, Kinds] = {}
        spelt = set()
        for name, here, use in uses:
            before, is_first = narrowed.get(name) or self.kinds_of(name), name not in narrowed
            after = narrowed[name] = before & here
            if not after:
                clash = TypeClash(name, before, here, use)
                for other in (u for n, kinds, u in uses if n == name and not kinds & here):
                    clash.locate(f"in {other}")
                raise clash
            if after == FLAG and before != here and (not is_first or any(self._uses.get(name, ()))):
                spelt.add(name)
        return narrowed, spelt

    def _with_relations(
        self, new: Sequence[Relation], narrowed: Mapping[str, Kinds]
    ) -> dict[str, Kinds]:
        """Pass types along relations until none changes. Give those of the attributes on the way."""
        kinds: dict[str, Kinds] = {}
        added: dict[str, list[Relation]] = {}
        for relation in new:
            for quantity in quantities(relation):
                added.setdefault(quantity.name, []).append(relation)

        def kinds_of(name: str) -> Kinds:
            if name not in kinds:
                kinds[name] = narrowed.get(name) or self.kinds_of(name)
            return kinds[name]

        waiting = list(new)
        for name, allowed in narrowed.items():
            if NUMBER not in allowed and allowed != self.kinds_of(name):
                waiting += self.related.get(name, ())
        while waiting:
            for name, demanded in demands(waiting.pop(), kinds_of).items():
                if demanded != kinds[name]:
                    kinds[name] = demanded
                    waiting += *self.related.get(name, ()), *added.get(name, ())
        return kinds

    def reading(self) -> Reading:
        """Say how to read the formulas that were counted."""
        if self._reading is None:
            while self._unsettled:
                with suppress(Error):  # `forget` can leave open which attribute is a date
                    related = self._with_relations([self._unsettled.pop()], {})
                    self._inferred |= {n: k for n, k in related.items() if NUMBER not in k}
            flags = [name for name, kinds in self._inferred.items() if kinds == FLAG]
            dates = frozenset(n for n, kinds in self._inferred.items() if likeliest(kinds) == DATE)
            timed = frozenset(filter(self.timed.__getitem__, dates))
            self._reading = Reading(frozenset([*self._spelt_flags, *flags]), dates, timed)
        return self._reading

    def count(self, formula: Formula, atoms: Iterable[Atom], change: int) -> None:
        """Add (1) or remove (-1) one use of a formula, which has these atoms."""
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
            if type(atom) is Predicate:
                self.count_type(atom.name, FLAG, change)
                continue
            if has_time(atom):
                self.timed[atom.name] += change
            if type(atom) is Membership:
                self._sets.setdefault(atom.name, set()).symmetric_difference_update([atom])
            self.count_type(
                atom.name, None if type(atom) is Missing else allowed_kinds(atom), change
            )
        for relation in relations(formula) if formula.traits & RELATED else ():
            for name in {quantity.name for quantity in quantities(relation)}:
                uses = self.related.setdefault(name, Counter())
                uses[relation] += change
                if not uses[relation]:
                    del uses[relation]
                if not uses:
                    del self.related[name]
            self._unsettle([relation], change)

    def count_type(self, name: str, kinds: Kinds | None, change: int) -> None:
        """Add or remove one use of an attribute that allows these types, such as a declaration."""
        uses, before = self._uses.setdefault(name, {}), self.kinds.get(name)
        if self._lexicons is not None:
            self._lexicons["name",].add(name)
        uses[kinds] = uses.get(kinds, 0) + change
        if not uses[kinds]:
            del uses[kinds]
        if kinds is FLAG and len(uses) == 1 and not self.valued:
            self.kinds[name] = FLAG  # the usual case, made quick
            return
        self.valued += change * (kinds is not FLAG)
        self._spelt_flags.discard(name)
        self._reading = None
        if not uses:
            del self.kinds[name], self._uses[name]
            return
        after = self.kinds[name] = ANY.intersection(*filter(None, uses))
        if after == FLAG and self.is_compared(name):
            self._spelt_flags.add(name)
        if name in self.related and after != before and (change < 0 or NUMBER not in after):
            self._unsettle(self.related[name], change)

    def _unsettle(self, changed: Iterable[Relation], change: int) -> None:
        """Note relations to infer from. After a removal, all that was inferred is in doubt."""
        self._reading = None
        if change < 0:
            if not (self._inferred or self._unsettled):
                return
            self._inferred, self._unsettled = {}, []
            changed = {relation: None for uses in self.related.values() for relation in uses}
        self._unsettled += changed

    def typos(self, formula: Formula) -> tuple[str, ...]:
        """A warning for each new name, individual or value that nearly matches a known one."""
        new = [
            atom for atom in formula.atoms() if atom not in self._atoms and self._has_new_word(atom)
        ]
        if new and self._lexicons is None:
            self._lexicons = {("name",): Lexicon(self.kinds)}
            for atom in self._atoms:
                self._index(self._lexicons, atom)
        corrections, lexicons = {}, self._lexicons or {}
        for atom in new:
            for role, word in _words(atom):
                meant = lexicons[role].resembling(word) if role in lexicons else None
                if meant is not None and (role != ("name",) or meant in self.kinds):
                    said = spell_name(word) if len(role) == 1 else Comparison(atom.name, "=", word)
                    corrections[said] = spell_value(meant)
        return self.hyphenated(new) + tuple(
            f"the knowledge says nothing of {said}; did you mean {meant}?"
            for said, meant in corrections.items()
        )

    def _has_new_word(self, atom: Atom) -> bool:
        return atom.name not in self.kinds or atom.term != IT or str in map(type, values_of(atom))

    def hyphenated(self, atoms: Iterable[Atom], columns: Container[str] = ()) -> tuple[str, ...]:
        """A warning for each new name that looks like a difference of known ones: `end-start`."""

        def is_known(word: str) -> bool:
            return word in columns or self.is_compared(word)

        names = {a.name: a.name.split("-") for a in atoms if "-" in a.name and a.traits & VALUED}
        return tuple(
            f"{name} is one name; for a difference write {' - '.join(words)}"
            for name, words in names.items()
            if not is_known(name)
            and is_known(words[0])
            and all(is_known(w) or w.isdigit() for w in words)
        )

    @staticmethod
    def _index(lexicons: dict[tuple[str, ...], Lexicon], atom: Atom) -> None:
        for role, word in _words(atom):
            (lexicons.get(role) or lexicons.setdefault(role, Lexicon())).add(word)

    def is_compared(self, name: str) -> bool:
        """Whether some atom compares the attribute with a value."""
        uses = self._uses.get(name, ())
        return len(uses) > (FLAG in uses) + (None in uses)

    def atoms(self) -> list[Atom]:
        return list(self._atoms)

    def sets_of(self, name: str) -> list[Membership]:
        """List the sets of values that atoms give an attribute."""
        return list(self._sets.get(name, ()))
