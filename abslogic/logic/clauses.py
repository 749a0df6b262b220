"""Skolemized formulas as clauses, with the axioms of values, order and instantiation."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable
from datetime import datetime
from typing import Any, assert_never

from abslogic.deadline import Deadline
from abslogic.formula import (
    And,
    Atom,
    Comparison,
    Forall,
    Formula,
    Iff,
    Membership,
    Not,
    Or,
    Predicate,
    Xor,
)
from abslogic.formula.nodes import FALSE, IT, TRUE, Implies, Leaf, as_node
from abslogic.formula.recursion import Recursion, trampoline
from abslogic.formula.values import Value, boundary, identity
from abslogic.logic.limits import check_instances, check_size
from abslogic.logic.monadic import ANYONE, Signed, operands

_TRUE = 1
_GENERIC = 2**30  # variables from here on speak of ANYONE, and never reach a solver


class _Attribute:
    """The variables for one attribute of one individual."""

    def __init__(self) -> None:
        self.equals: dict[Any, int] = {}
        self.values: dict[int, Value] = {}  # for each of those variables
        self.any_value = -_TRUE
        # By type of value: sorted (value, inclusive) bounds, and "is below that bound" for each.
        self.bounds: dict[bool, list[tuple[Any, bool]]] = {False: [], True: []}
        self.below: dict[tuple[Any, bool], int] = {}


class Encoder:
    """Turns skolemized formulas into clauses, with a variable for each atom and named subformula.

    Attributes:
        atoms: The literal of each atom met so far, and of negated atoms.
        definitions: Clauses that define the names and relate the values of an attribute. The list
            only grows. It constrains no atom beyond that, so any of the clauses that `clauses`
            returns can be solved together with all of it.
        individuals: For each term, its copies of the variables in `templates`.
        size: The highest variable.
    """

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self.size = _TRUE
        self.definitions: list[list[int]] = [[_TRUE]]
        self.atoms: dict[Formula, int] = {TRUE: _TRUE, FALSE: -_TRUE}
        self.individuals: dict[str, dict[int, int]] = {IT: {}}
        self._attributes: dict[tuple[str, str], _Attribute] = {}
        self._names: dict[Formula, int] = {}
        self._defined: set[int] = set()
        # Clauses about ANYONE, which `instantiate` copies for each individual.
        self.templates: list[list[int]] = []
        self.generic: dict[int, Atom | None] = {}  # their variables for atoms, and for helpers
        self.template_size = 0
        self._instantiated: dict[str, int] = {}  # how many templates each individual has
        self.stale = False  # whether there are new templates, or new individuals for them

    def fresh(self) -> int:
        """Make a new variable."""
        self.size += 1
        if not self.size % 4096:
            self._deadline.check()
            check_size(self.size + len(self.definitions))
        return self.size

    def clauses(self, formula: Formula, positive: bool = True) -> list[list[int]]:
        """Give clauses that, with the definitions, say the formula or its negation."""
        if type(formula) is Or and positive:
            clause = [*map(self.atoms.get, formula.parts)]
            if all(clause):
                return [clause]  # type: ignore[list-item]
        return [
            [self.literal(*part) for part in parts] for parts in _top_clauses(formula, positive)
        ]

    def literal(self, formula: Formula, positive: bool = True) -> int:
        """Give a literal that implies the formula, or its negation (Plaisted and Greenbaum)."""
        known = self.atoms.get(formula)
        if known is None:
            if not isinstance(formula, Atom):
                return trampoline(self._compound(formula, positive))
            known = self.atoms[formula] = self._atom(formula)
        return known if positive else -known

    def _literals(self, parts: Iterable[Signed]) -> Recursion[list[int]]:
        """Do as `literal` for each part, under the trampoline."""
        literals = []
        for part, positive in parts:
            if part.parts and part not in self.atoms:
                literals.append((yield self._compound(part, positive)))
            else:
                literals.append(self.literal(part, positive))
        return literals

    def _compound(self, formula: Formula, positive: bool) -> Recursion[int]:
        """Name a subformula by a new variable, and define the direction that is asked for."""
        sign, node = 1 if positive else -1, as_node(formula)
        name = self._names.get(node)
        if name is not None and sign * name in self._defined:
            return sign * name
        if isinstance(node, Not):
            (literal,) = yield from self._literals([(node.parts[0], not positive)])
            if node.parts[0] in self.atoms:
                self.atoms[node] = sign * literal
            return literal
        if isinstance(node, Xor):
            clauses = [[sign * (yield from self._parity(node))]]
        else:
            clauses = []
            for parts in _defining_clauses(node, positive):
                clauses.append((yield from self._literals(parts)))
        if name is None:
            closed = isinstance(node, Forall)
            name = self._names[node] = self.fresh() if closed else self._fresh_like(clauses)
        self._defined.add(sign * name)
        for clause in clauses:
            self._define([-sign * name, *clause])
        return sign * name

    def _parity(self, formula: Xor) -> Recursion[int]:
        """Give a literal that is equivalent to an xor, by adding one part at a time."""
        total = -_TRUE
        for part in formula.parts:
            _, b = yield from self._literals([(part, False), (part, True)])
            a, total = total, self._fresh_like([[total, b]])
            for clause in [-total, a, b], [-total, -a, -b], [total, -a, b], [total, a, -b]:
                self._define(clause)
        return total

    def _fresh_like(self, clauses: list[list[int]]) -> int:
        """Make a variable to name these clauses: a generic one if they speak of ANYONE."""
        if self.generic and any(map(_is_template, clauses)):
            return self._fresh_generic(None)
        return self.fresh()

    def _fresh_generic(self, atom: Atom | None) -> int:
        variable = _GENERIC + len(self.generic)
        self.generic[variable] = atom
        if isinstance(atom, Membership):
            self.template_size += len(atom.values)
        return variable

    def _define(self, clause: list[int]) -> None:
        if self.generic and _is_template(clause):
            self.templates.append(clause)
            self.template_size += len(clause) - 1
            self.stale = True
        else:
            self.definitions.append(clause)

    def instantiate(self, terms: Iterable[str] | None = None) -> None:
        """Make every universal speak of these individuals, by default of all met so far."""
        if terms is None:
            terms = self.individuals
            check_instances(self.template_size, len(terms))
        for term in terms:
            self._deadline.check()
            copies = self.individuals[term]
            for template in self.templates[self._instantiated.get(term, 0) :]:
                self.definitions.append(
                    [copies.get(literal) or self._copy(literal, term) for literal in template]
                )
            self._instantiated[term] = len(self.templates)
        self.stale = False

    def is_instantiated(self, term: str) -> bool:
        return self._instantiated.get(term, 0) == len(self.templates)

    def orders(self) -> list[list[int]]:
        """For each ordered attribute, the variables for "is below this bound", lowest first."""
        return [
            [attribute.below[bound] for bound in bounds]
            for attribute in self._attributes.values()
            for bounds in attribute.bounds.values()
            if bounds
        ]

    def _copy(self, literal: int, term: str) -> int:
        """Give an individual's copy of a template's literal."""
        variable = abs(literal)
        if variable < _GENERIC:
            return literal
        atom = self.generic[variable]
        copies = self.individuals[term]
        copies[variable] = self.fresh() if atom is None else self.literal(atom.replace(term=term))
        copies[-variable] = -copies[variable]
        return copies[literal]

    def _atom(self, atom: Atom) -> int:
        """Give an atom a literal, with the axioms that relate it to others on its attribute."""
        if atom.term == ANYONE:
            return self._fresh_generic(atom)
        if atom.term not in self.individuals:
            self.individuals[atom.term] = {}
            self.stale = bool(self.templates)
        if isinstance(atom, Predicate):
            return self.fresh()
        attribute = self._attributes.get((atom.name, atom.term))
        if attribute is None:
            attribute = self._attributes[atom.name, atom.term] = _Attribute()
        if isinstance(atom, Membership):
            options = [self._equals(attribute, atom, value) for value in atom.values]
            member = self.fresh()
            self.definitions += [[-member, *options], *[[member, -option] for option in options]]
            return member
        if not isinstance(atom, Comparison):
            assert_never(atom)
        if atom.operator in ("=", "!="):
            variable = self._equals(attribute, atom, atom.value)
        else:
            variable = self._below(attribute, atom, atom.value, atom.operator in ("<=", ">"))
        return variable if atom.operator in ("=", "<", "<=") else -variable

    def _equals(self, attribute: _Attribute, atom: Atom, value: Value) -> int:
        """Give the variable for `attribute = value`. A ladder encoding allows at most one value."""
        key = identity(value), isinstance(value, datetime)  # a day is not its own midnight
        if key not in attribute.equals:
            equal = attribute.equals[key] = self.fresh()
            attribute.values[equal] = value
            self.atoms[Comparison(atom.name, "=", value, atom.term)] = equal
            if isinstance(value, datetime):
                # An instant lies in its day, and the order keeps it apart from other instants.
                day = self._equals(attribute, atom, value.date())
                self.definitions.append([-equal, day])
                self._place(attribute, atom, equal)
                return equal
            # A ladder says "at most one value" in linear size, and can grow a rung at a time.
            earlier, attribute.any_value = attribute.any_value, self.fresh()
            later = attribute.any_value
            self.definitions += [-earlier, -equal], [-earlier, later], [-equal, later]
            self.definitions.append([-later, earlier, equal])
            if attribute.below:
                self._place(attribute, atom, equal)
        return attribute.equals[key]

    def _place(self, attribute: _Attribute, atom: Atom, equal: int) -> None:
        """Tie an equality to the order encoding, which exists once the attribute is first ordered."""
        value = attribute.values[equal]
        if isinstance(value, str):
            key = identity(value)
            if isinstance(key, str):
                return
            value = key.date() if isinstance(key, datetime) else key
        under, up_to = [
            self._below(attribute, atom, value, inclusive) for inclusive in (False, True)
        ]
        self.definitions += [-equal, -under], [-equal, up_to], [equal, under, -up_to]

    def _below(self, attribute: _Attribute, atom: Atom, value: Value, inclusive: bool) -> int:
        """Give the variable for `attribute < value`, or `<=`, in the order encoding."""
        operator = "<=" if inclusive else "<"
        bound = boundary(operator, value)
        if bound not in attribute.below:
            first = not attribute.below
            below = attribute.below[bound] = self.fresh()
            self.atoms[Comparison(atom.name, operator, value, atom.term)] = below
            # The order is dense, so any assignment that respects the chain has a value.
            bounds = attribute.bounds[isinstance(bound[0], int | float)]
            index = bisect(bounds, bound)
            if index:
                self.definitions.append([-attribute.below[bounds[index - 1]], below])
            if index < len(bounds):
                self.definitions.append([-below, attribute.below[bounds[index]]])
            bounds.insert(index, bound)
            for equal in attribute.values if first else ():
                self._place(attribute, atom, equal)
        return attribute.below[bound]


def _top_clauses(formula: Formula, positive: bool) -> list[list[Signed]]:
    """Write the top of a formula, or of its negation, as clauses of signed subformulas."""
    clauses = []
    for node, sign in operands(formula, positive, conjunctive=True):
        if type(node) is Iff:
            left, right = node.parts
            clauses.append(_disjuncts(left, False) + _disjuncts(right, sign))
            clauses.append(_disjuncts(left, True) + _disjuncts(right, not sign))
        else:
            clauses.append(_disjuncts(node, sign))
    return clauses


def _disjuncts(formula: Formula, positive: bool) -> list[Signed]:
    if type(formula) is Or and positive:
        return [(part, True) for part in formula.parts]
    return operands(formula, positive, conjunctive=False)


def _defining_clauses(node: And | Or | Implies | Iff | Leaf, positive: bool) -> list[list[Signed]]:
    """Give what a subformula's name implies. Conjuncts stay whole, so a shared one is named once."""
    if isinstance(node, Forall):
        return _top_clauses(node.parts[0], True)
    if isinstance(node, Leaf):
        raise TypeError(f"{node} is not skolemized")
    if isinstance(node, And if positive else Or):
        return [[(part, positive)] for part in node.parts]
    if isinstance(node, Implies) and not positive:
        return [[(node.parts[0], True)], [(node.parts[1], False)]]
    return _top_clauses(node, positive)


def _is_template(clause: list[int]) -> bool:
    return max(map(abs, clause), default=0) >= _GENERIC
