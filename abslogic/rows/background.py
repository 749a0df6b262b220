"""What K says about the case at hand, in a table's terms."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Container, Hashable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from datetime import datetime
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any

from abslogic.errors import Error
from abslogic.formula import (
    IT,
    And,
    Atom,
    Comparison,
    Forall,
    Formula,
    Iff,
    Predicate,
    Truth,
    Value,
    Whole,
)
from abslogic.formula.arithmetic import quantities, relations
from abslogic.formula.nodes import NAMED, QUANTIFIED, RELATED, TRUE
from abslogic.formula.rewrite import attributes, rename_terms
from abslogic.formula.values import DATE, TEXT, identity, spell_name
from abslogic.logic.kinds import FLAG, ONLY, Kinds, Reading, TypeClash, values_of
from abslogic.logic.knowledge import Knowledge, premises_of
from abslogic.logic.monadic import ANYONE, operands, signed, skolemize
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import WITNESS, Reasoner
from abslogic.logic.vocabulary import Vocabulary
from abslogic.rows.spelling import respell, respell_premise
from abslogic.table.table import Table

_DEEPEST_DEFINITION = 40


class Background:
    """A snapshot of K for one table.

    `constraints` are skolemized formulas that say of `it` exactly what K says. They speak of other
    individuals too (`entangled`) only where K ties those to `it`, as `p(bob) -> q` does. Those that only
    define an attribute are kept apart as `definitions`, which can be evaluated and need no solving.
    """

    def __init__(self, knowledge: Knowledge, table: Table, further: Sequence[Formula] = ()) -> None:
        """`further` are formulas to add to K, which must not make it contradict itself."""
        self.deadline = knowledge.deadline
        is_empty = not knowledge.ledger.entries
        self.is_satisfiable = is_empty or knowledge.resolved().reasoner().possible(TRUE)
        # Which dates have times is for the table to say.
        knowledge = knowledge.resolved(Reading(knowledge.vocabulary.reading().flags))
        for name in filter(table.schema.__contains__, knowledge.vocabulary.kinds):
            table.require(name)
        stated = [*knowledge.ledger.at(), *premises_of(further, self.deadline)]
        self.premises = [respell_premise(p, table.schema) for p in stated]
        self.vocabulary = _vocabulary(self.premises, table)
        if reading := self.vocabulary.reading():
            self.premises = [premise.read_as(reading) for premise in self.premises]
        # A value that respelling folded away still makes its attribute known.
        self.names = {*knowledge.vocabulary.kinds, *attributes(And(*further))}
        self._columns = set(table.schema)
        # Cells that `add` had to round would break the equation that gave them.
        self.rederived = {
            name
            for name in self._columns.intersection(self.vocabulary.related)
            if table.schema[name].notation.is_rounded
        }
        self._localize()

    def only(self, premises: Sequence[Premise]) -> Background:
        """Keep some of the `premises`, and the types that all of K gives."""
        part = copy(self)
        part.premises = list(premises)
        part._localize()
        return part

    def only_definitions(self) -> Background:
        """Keep just the `definitions`, which no row can contradict."""
        part = copy(self)
        part.constraints, part.entangled = [], False
        return part

    def _localize(self) -> None:
        witnesses = (f"{WITNESS}{number}" for number in count(1))
        parts = [
            signed(*part)
            for premise in self.premises
            for part in operands(
                skolemize(premise.miniscoped, True, witnesses.__next__), True, True
            )
        ]
        # Respelling can leave a part with no atom: `flag > 5` is false.
        parts = [p if p.atoms() else Truth(Reasoner(self.deadline).possible(p)) for p in parts]
        local = [_about_it(part) for part in parts]
        self.entangled = any(formula is None for formula in local)
        self.constraints = parts if self.entangled else [f for f in local if f not in (None, TRUE)]
        self.definitions = {} if self.entangled else _definitions(self.constraints, self._columns)
        defining = set(self.definitions.values())
        self.constraints = [f for f in self.constraints if f not in defining]

    def read(self, formula: Formula, table: Table) -> Formula:
        """Put a formula in the table's terms. One whose types clash is an error."""
        formula = respell(formula, table.schema)
        reading = _checked(self.vocabulary, formula, table)
        for name in reading.flags - self.vocabulary.reading().flags:  # yes/no, but also compared
            if name not in self.vocabulary.kinds or self.vocabulary.is_compared(name):
                kinds = self.vocabulary.kinds_of(name) - FLAG
                clash = TypeClash(
                    name, kinds if name in self.vocabulary.kinds else ONLY[TEXT], FLAG, formula
                )
                clash.locate("in the knowledge" if name in self.vocabulary.kinds else "elsewhere")
                raise clash
        return reading(formula)

    def body(self, name: str) -> Formula:
        """What a defined attribute stands for."""
        left, right = self.definitions[name].parts
        return right if left is Predicate(name) else left

    def unfold(self, formulas: Iterable[Formula]) -> tuple[list[str], list[Formula]]:
        """The undefined attributes beneath the formulas, and the definitions that lead to them."""
        names = list(dict.fromkeys(name for formula in formulas for name in attributes(formula)))
        seen = set(names)
        for name in names:  # it grows
            below = attributes(self.definitions[name]) if name in self.definitions else []
            names += [other for other in below if other not in seen]
            seen.update(below)
        used = [self.definitions[name] for name in names if name in self.definitions]
        return [name for name in names if name not in self.definitions], used

    def basis(self, name: str, columns: Container[str]) -> list[str]:
        """The columns from which K derives an attribute that is no column."""
        names = [name]
        for reached in names:  # it grows
            if reached in self.definitions:
                names += [other for other in attributes(self.body(reached)) if other not in names]
            elif reached not in columns:
                linked = (used for used in map(attributes, self.constraints) if reached in used)
                names += dict.fromkeys(
                    other for used in linked for other in used if other not in names
                )
        return [reached for reached in names if reached in columns]

    @cached_property
    def atoms(self) -> dict[str, list[Atom]]:
        """For each attribute, K's atoms on it, as atoms on the case at hand."""
        by_name: dict[str, dict[Atom, None]] = {}
        for atom in self.vocabulary.atoms():
            by_name.setdefault(atom.name, {})[atom.replace(term=IT)] = None
        return {name: list(atoms) for name, atoms in by_name.items()}

    @cached_property
    def values(self) -> dict[str, dict[Any, Value]]:
        """For each attribute, the values that K mentions, by their identity."""
        return {
            name: {identity(value): value for atom in atoms for value in values_of(atom)}
            for name, atoms in self.atoms.items()
        }

    def region(self, atom: Atom) -> Hashable:
        """A key shared by comparisons that K cannot tell apart, such as two between its bounds."""
        if not isinstance(atom, Comparison) or atom.name in self.vocabulary.related:
            return atom
        if Whole(atom.name) in self.atoms.get(atom.name, ()):
            return atom
        key, named = identity(atom.value), self.values.get(atom.name, {})
        if key in named or isinstance(key, datetime):  # days and instants overlap
            return atom
        if isinstance(atom.value, str):
            return atom.name, atom.operator
        alike = [k for k in named if isinstance(k, int | float)]
        return atom.name, atom.operator, bisect(sorted(alike), key)


def _vocabulary(premises: list[Premise], table: Table) -> Vocabulary:
    """Type K's attributes. Those in relations take their types from the columns."""
    vocabulary = Vocabulary()
    for name, domain in (premise.declaration for premise in premises if premise.declaration):
        vocabulary.count_type(name, ONLY[domain.kind], 1)
    kinds, timed = _column_types(
        And(*[p.formula for p in premises if p.formula.traits & RELATED]), table
    )
    for name, kind in kinds.items():
        vocabulary.count_type(name, kind, 1)
    for premise in premises:
        if premise.formula.traits & RELATED:
            _checked(vocabulary, premise.formula, table)
        vocabulary.count(premise.formula, premise.formula.atoms(), 1)
    for name, has_times in timed.items():
        vocabulary.timed[name] = has_times
    return vocabulary


def _checked(vocabulary: Vocabulary, formula: Formula, table: Table) -> Reading:
    try:
        return vocabulary.check(formula, *_column_types(formula, table))
    except TypeClash as clash:
        if clash.name in table.schema:
            clash.locate(f"in the table {spell_name(table.name)}")
            clash.hint = table.schema[clash.name].stray or clash.hint
        raise


def _column_types(formula: Formula, table: Table) -> tuple[dict[str, Kinds], dict[str, bool]]:
    """Give the type of each column that a relation reads, and for dates whether they have times."""
    names = {quantity.name for node in relations(formula) for quantity in quantities(node)}
    columns = {name: table.schema[name] for name in sorted(names) if name in table.schema}
    kinds = {name: ONLY[c.kind] for name, c in columns.items() if c.unknowns < c.size}
    return kinds, {name: table.has_times(name) for name in kinds if DATE in kinds[name]}


def _definitions(constraints: Iterable[Formula], columns: Container[str]) -> dict[str, Formula]:
    """Each `name <-> body` for an attribute that is no column, where no circle results."""
    stated: dict[str, tuple[Formula, Formula]] = {}
    for formula in constraints:
        for head, body in (formula.parts, formula.parts[::-1]) if isinstance(formula, Iff) else ():
            if isinstance(head, Predicate) and head.name not in columns and head.name not in stated:
                stated[head.name] = formula, body
                break
    order = TopologicalSorter({name: attributes(body) for name, (_, body) in stated.items()})
    with suppress(CycleError):  # what depends on a circle just never gets ready
        order.prepare()
    depths: dict[str, int] = {}
    while ready := order.get_ready():
        for name in stated.keys() & ready:
            body = stated[name][1]
            depth = 1 + body.depth + max([depths.get(n, 0) for n in attributes(body)], default=0)
            if depth <= _DEEPEST_DEFINITION:
                depths[name] = depth
        order.done(*ready)
    return {name: stated[name][0] for name in depths}


def name_clash(name: str, formula: Formula) -> Error:
    return Error(
        f"{spell_name(name)} names both an example and an individual in: {formula}",
        hint="an example's name is only a label, so put that fact in the example, or rename it",
        about=name,
    )


def _about_it(formula: Formula) -> Formula | None:
    """What a conjunct of a satisfiable K says of `it`, or None if that involves others."""
    if not formula.traits & (NAMED | QUANTIFIED):
        return formula
    terms = {atom.term for atom in formula.atoms()}
    if not formula.traits & QUANTIFIED:
        return None if IT in terms else TRUE
    if isinstance(formula, Forall) and terms <= {ANYONE}:
        body = formula.parts[0]
        return None if body.traits & QUANTIFIED else rename_terms(body, {ANYONE: IT})
    return None
