"""What declarations and columns make of a formula as it was typed.

They tell an attribute from a value in `a = b`, give `size > medium` its meaning, and show which
values and names are mistyped.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from functools import partial

from abslogic.errors import Error, listing, suggest
from abslogic.formula.arithmetic import compare, quantities
from abslogic.formula.declarations import Domain
from abslogic.formula.flags import yes_or_no
from abslogic.formula.nodes import (
    FALSE,
    IT,
    VALUED,
    At,
    Atom,
    Comparison,
    Formula,
    Linear,
    Membership,
    Quantity,
    QuotedComparison,
)
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import disjoin, unquoted
from abslogic.formula.values import MIRRORED, OPERATORS, TEXT, YES_NO, Value, identity, spell_name
from abslogic.logic.kinds import FLAG, is_ordering, values_of
from abslogic.logic.knowledge import is_bare
from abslogic.workspace import Workspace


class Reader:
    """Reads formulas by a workspace's declarations and, unless told not to, by its tables."""

    def __init__(self, workspace: Workspace, *, with_tables: bool = True) -> None:
        self._knowledge = workspace.knowledge
        self._domains: Mapping[str, Domain] = workspace.knowledge.domains
        self._tables = list(workspace.tables.values()) if with_tables else []

    def is_attribute(self, word: str) -> bool:
        """Whether the word is declared, or is a column."""
        return word in self._domains or any(entry.has_column(word) for entry in self._tables)

    def has_value(self, name: str, word: str) -> bool:
        """Whether an attribute's declaration or column has a word, or a set in K lists it."""
        if name in self._domains and self._domains[name].size:
            domain = self._domains[name]
            return word in domain.values or (domain.kind == YES_NO and yes_or_no(word) is not None)
        for column in (e.table.schema[name] for e in self._tables if e.has_column(name)):
            if word in column or (column.kind == YES_NO and yes_or_no(word) is not None):
                return True
        vocabulary = self._knowledge.vocabulary
        if vocabulary.kinds.get(name) == FLAG:
            return yes_or_no(word) is not None
        return any(word in atom.values for atom in vocabulary.sets_of(name))

    def read(self, typed: Formula, values: Container[Formula] = ()) -> Formula:
        """Give a formula's meaning, with no record of quotes. `values` have no attribute as word."""
        if not (self._domains or self._tables) or not typed.traits & VALUED:
            return unquoted(typed)
        if not typed.parts:
            return unquoted(self._atom(values, typed))  # type: ignore[arg-type]
        return unquoted(fold(typed, self._relation, partial(self._atom, values)))

    def reads_as(self, typed: Formula, meant: Formula) -> bool:
        """Whether a formula has this meaning, and no error."""
        with suppress(Error):
            return self.read(typed) is meant
        return False

    def _atom(self, values: Container[Formula], node: Formula) -> Formula | None:
        if node.parts:
            return None if node.traits & VALUED else node
        if not isinstance(node, Comparison | Membership):
            return node
        if is_bare(node) and node not in values:
            name, word = node.name, str(node.value)
            if self.is_attribute(word) and not self.has_value(name, word):
                parts = [Quantity(name, node.term), Quantity(word)]
                return self._relation(
                    compare([(1, parts[0])], node.operator, [(1, parts[1])]), [*parts]
                )
        domain = self._domains.get(node.name)
        if domain is None or (is_ordering(node) and not _is_ranked(domain)):
            return node
        for value in node.values:
            domain.require(node.name, value)
        return _ranked(node, node.operator, node.values[0], domain) if is_ordering(node) else node

    def _relation(self, node: Formula, parts: list[Formula]) -> Formula:
        """Read `a < b` and `b = a` where `b` is a value of `a`, or both have one ordered set."""
        node = node.with_parts(parts)
        if not isinstance(node, Linear) or node.layout != ((1, None), (1, None)):
            return node
        if len(pair := quantities(node)) < 2:
            return node
        for index, operator in enumerate([node.operator, MIRRORED[node.operator]]):
            subject, other = pair[index], pair[1 - index]
            is_ranked = _is_ranked(self._domains.get(subject.name))
            is_word = other is parts[1 - index] and other.term == IT
            if not self.is_attribute(other.name):
                is_value = is_ranked or (bool(index) and self.has_value(subject.name, other.name))
            else:
                is_value = is_ranked and other.name in self._domains[subject.name].values
            if is_word and is_value:
                atom = QuotedComparison(subject.name, operator, other.name, subject.term)
                return _timed_as(parts[index], self._atom((), atom))  # type: ignore[arg-type]
        first, second = (self._domains.get(quantity.name) for quantity in pair)
        if node.operator in ("=", "!=") or not (first and _is_ranked(first) and _is_ranked(second)):
            return node
        if first != second:
            raise Error(f"the two sides of {node} have different orders: {first} and {second}")
        return disjoin(
            _timed_as(parts[1], Membership(pair[1].name, [value], pair[1].term))
            & _timed_as(parts[0], tests)
            for value in first.values
            if (tests := _ranked(pair[0], node.operator, value, first)) is not FALSE
        )

    def require_known(self, names: Iterable[str]) -> None:
        """Refuse a name that is neither declared nor a column, as `declare only` asks."""
        for name in names:
            if not self.is_attribute(name):
                known = [
                    *self._domains,
                    *[n for entry in self._tables for n in entry.loaded.schema],
                ]
                choice = (
                    "declare it"
                    + f", or choose from {listing(known, spell=spell_name)}" * bool(known)
                )
                words = name.split("-")
                if words[1:] and self.is_attribute(words[0]):
                    known, choice = [], f"for a difference write {' - '.join(words)}"
                raise Error(
                    f"{spell_name(name)} is neither declared nor a column",
                    hint=suggest(name, known, choice, spell_name),
                    about=name,
                )

    def require_values(self, atoms: Iterable[Atom]) -> None:
        """Refuse a value that is outside its attribute's declared set."""
        for atom in atoms:
            if atom.name in self._domains and not is_ordering(atom):
                for value in values_of(atom):
                    self._domains[atom.name].require(atom.name, value)


def _is_ranked(domain: Domain | None) -> bool:
    """Whether it is a set of texts that has its order from its declaration."""
    return domain is not None and domain.is_ordered and domain.kind == TEXT


def _ranked(subject: Atom, operator: str, value: Value, domain: Domain) -> Formula:
    """Write a comparison in an ordered set by listing the values that pass it."""
    rank = [identity(member) for member in domain.values].index(identity(value))
    passing = [m for index, m in enumerate(domain.values) if OPERATORS[operator](index, rank)]
    return Membership(subject.name, passing, subject.term) if passing else FALSE


def _timed_as(operand: Formula, formula: Formula) -> Formula:
    return At(operand.time, formula) if isinstance(operand, At) else formula
