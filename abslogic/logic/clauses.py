"""Skolemized formulas as clauses, with the instances of their universals."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from math import inf

from abslogic.deadline import Deadline
from abslogic.formula import And, Atom, Comparison, Forall, Formula, Iff, Membership, Not, Or, Xor
from abslogic.formula.arithmetic import (
    as_number,
    is_equation,
    linear_form,
    pairwise_unequal,
    quantities,
)
from abslogic.formula.declarations import Domain
from abslogic.formula.expansion import expand, finite_domains
from abslogic.formula.nodes import IT, Distinct, Implies, Leaf, Linear, Quantity, Relation, as_node
from abslogic.formula.recursion import Recursion, trampoline
from abslogic.formula.rewrite import rename_terms
from abslogic.formula.values import MIRRORED
from abslogic.logic.arithmetic import Condition
from abslogic.logic.cardinality import at_least, counter
from abslogic.logic.limits import check_instances
from abslogic.logic.monadic import ANYONE, Signed, operands
from abslogic.logic.orders import TRUE_LITERAL
from abslogic.logic.variables import AtomEncoder

_GENERIC = 2**30  # variables from here on speak of ANYONE, and never reach a solver
_MOST_STEPS_FOR_WEIGHTS = 20_000  # past which a weighted count is left to z3
_MOST_STEPS_FOR_DOMAINS = 1000
_MOST_VALUES_IN_SUMS, _MOST_VALUES_IN_EQUATIONS = 32, 250


class Encoder(AtomEncoder):
    """Turns skolemized formulas into clauses, with a variable for each atom and named subformula.

    Any of the clauses that `clauses` returns can be solved together with all the `definitions`.

    Attributes:
        individuals: For each term, its copies of the variables in `templates`.
        domains: What is declared of attributes. It only makes solving quicker, and is not assumed.
    """

    def __init__(self, deadline: Deadline) -> None:
        super().__init__(deadline)
        self.individuals: dict[str, dict[int, int]] = {IT: {}}
        self.domains: dict[str, Domain] = {}
        self._names: dict[Formula, int] = {}
        self._defined: set[int] = set()
        self._simpler: dict[Formula, Formula | None] = {}
        # Clauses about ANYONE, which `instantiate` copies for each individual.
        self.templates: list[list[int]] = []
        # Their variables for atoms and relations, and for helpers.
        self.generic: dict[int, Atom | Relation | None] = {}
        self.template_size = 0
        self._has_generic_relation = False
        self._instantiated: dict[str, int] = {}  # how many templates each individual has
        self.stale = False  # whether there are new templates, or new individuals for them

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
            if type(formula) is Not and isinstance(formula.parts[0], Atom):
                known = self.atoms[formula] = self.literal(formula.parts[0], False)
            elif isinstance(formula, Atom):
                known = self.atoms[formula] = self._atom(formula)
            else:
                return trampoline(self._compound(formula, positive))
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
        elif isinstance(node, Relation):
            if (bounded := at_least(node, positive)) is None:
                return (yield from self._relation(node, positive))
            literals = yield from self._literals(bounded.parts)
            clauses = counter(literals, bounded.number, lambda: self._fresh_like([literals]))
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

    def _relation(self, node: Relation, positive: bool) -> Recursion[int]:
        """Encode a relation that is no plain bound on a count: by clauses if that is small."""
        if node not in self._simpler:
            self._simpler[node] = _simplified(node)
        if (simpler := self._simpler[node]) is not None:
            (literal,) = yield from self._literals([(simpler, positive)])
            return literal
        if any(atom.term == ANYONE for atom in node.atoms()):
            literal = self.atoms[node] = self._fresh_generic(node)
            self._has_generic_relation = True
            return literal if positive else -literal
        unknowns: dict[Formula, int] = {}
        for part in dict.fromkeys(node.parts):
            if isinstance(part, Quantity):
                self.meet(part.term)
                unknowns[part] = self.unknown(part)
            elif part.parts or isinstance(part, Atom):
                _, indicator = yield from self._literals([(part, False), (part, True)])
                unknowns[part] = self.unknown(indicator)
        if isinstance(node, Distinct):
            literal = self._all_different([unknowns[part] for part in node.parts])
        else:
            weights, constant = linear_form(node)
            terms = [(unknowns[part], weight) for part, weight in weights.items()]
            literal = self._compared(terms, node.operator, -constant)
        self.atoms[node] = literal
        self._define_within_domains(node)
        return literal if positive else -literal

    def condition(self, formula: Formula, positive: bool) -> Condition | None:
        domains = (self.domains.get(atom.name) for atom in formula.atoms())
        if all(domain and (domain.size or inf) <= _MOST_VALUES_IN_SUMS for domain in domains):
            return None  # clauses will settle it
        return super().condition(formula, positive)

    def _define_within_domains(self, node: Relation) -> None:
        """Say what a relation is while its attributes keep to small domains, which spares z3."""
        most = _MOST_VALUES_IN_EQUATIONS if is_equation(node) else _MOST_VALUES_IN_SUMS
        domains = {q: self.domains[q.name] for q in quantities(node) if q.name in self.domains}
        members = finite_domains({q.name: domain for q, domain in domains.items()}, most)
        steps = most**2 if is_equation(node) else _MOST_STEPS_FOR_DOMAINS
        if members and (expanded := expand(node, members, steps)) is not None:
            inside = And(*[domain.formula(q.name, q.term) for q, domain in domains.items()])
            clauses = self.clauses(Implies(inside, Iff(node, expanded)))
            self.definitions += clauses

    def _parity(self, formula: Xor) -> Recursion[int]:
        """Give a literal that is equivalent to an xor, by adding one part at a time."""
        total = -TRUE_LITERAL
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

    def _fresh_generic(self, atom: Atom | Relation | None) -> int:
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
            self.deadline.check()
            copies = self.individuals[term]
            for template in self.templates[self._instantiated.get(term, 0) :]:
                self.definitions.append(
                    [copies.get(literal) or self._copy(literal, term) for literal in template]
                )
            self._instantiated[term] = len(self.templates)
        self.stale = False

    def relates(self) -> bool:
        """Whether there is arithmetic, or will be once the templates are copied."""
        return bool(self.arithmetic) or self._has_generic_relation

    def is_instantiated(self, term: str) -> bool:
        return self._instantiated.get(term, 0) == len(self.templates)

    def _copy(self, literal: int, term: str) -> int:
        """Give an individual's copy of a template's literal."""
        variable = abs(literal)
        if variable < _GENERIC:
            return literal
        atom = self.generic[variable]
        copies = self.individuals[term]
        if atom is None:
            copies[variable] = self.fresh()
        elif isinstance(atom, Relation):
            copies[variable] = self.literal(rename_terms(atom, {ANYONE: term}))
        else:
            copies[variable] = self.literal(atom.replace(term=term))
        copies[-variable] = -copies[variable]
        return copies[literal]

    def _atom(self, atom: Atom) -> int:
        if atom.term == ANYONE:
            return self._fresh_generic(atom)
        if atom.term not in self.individuals:
            self.meet(atom.term)
        return super()._atom(atom)

    def meet(self, term: str) -> None:
        """Count an individual among those that universals speak of."""
        if term not in self.individuals:
            self.individuals[term] = {}
            self.stale = bool(self.templates)


def _simplified(node: Relation) -> Formula | None:
    """Rewrite a relation that needs no arithmetic of its own, or else give None."""
    if isinstance(node, Distinct):
        return None if is_equation(node) and len(node.parts) > 2 else pairwise_unequal(node)
    form = linear_form(node)
    if not form.quantities:
        if node.operator not in ("=", "!=") or not form.weights:
            return expand(node, {}, _MOST_STEPS_FOR_WEIGHTS)
        equal = And(form.comparing("<="), form.comparing(">="))
        return equal if node.operator == "=" else Not(equal)
    (operand, weight), *others = form.weights.items()
    has_dates = isinstance(node, Linear) and any(day for _, day in node.layout)
    if others or has_dates or (value := as_number(Fraction(-form.constant) / weight)) is None:
        return None
    assert isinstance(operand, Quantity)
    operator = node.operator if weight > 0 else MIRRORED[node.operator]
    return Comparison(operand.name, operator, value, operand.term)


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
