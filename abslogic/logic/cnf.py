"""K as clauses that have exactly its models: the atoms settle every helper variable."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple, assert_never

from abslogic.deadline import Deadline
from abslogic.errors import Error, LimitError
from abslogic.formula import (
    IT,
    TRUE,
    Atom,
    Comparison,
    Forall,
    Formula,
    Membership,
    Missing,
    Not,
    Or,
    Predicate,
    Quantity,
    Whole,
)
from abslogic.formula.arithmetic import relations
from abslogic.formula.expansion import Domains, finite_domains, without_relations
from abslogic.formula.nodes import VALUED
from abslogic.formula.recursion import Recursion
from abslogic.formula.rewrite import map_atoms
from abslogic.formula.values import YES_NO
from abslogic.logic.clauses import Encoder
from abslogic.logic.grounding import ground
from abslogic.logic.knowledge import premises_of
from abslogic.logic.monadic import ANYONE
from abslogic.logic.premise import Premise
from abslogic.logic.solver import Solver, holds_in

MAX_LITERALS = 30_000_000
MAX_VALUES = 1000  # of a declared attribute, for each to have a variable


class Pattern:
    """Clauses over the variables 1 to `size`, of which some stand for `atoms`."""

    def __init__(self, size: int, clauses: list[list[int]], atoms: dict[Atom, int]) -> None:
        self.size, self.clauses, self.atoms = size, clauses, atoms
        self.literals = sum(map(len, clauses))


class Copy(NamedTuple):
    """A pattern said of one individual. Its variable `v` is the whole's `variables[v]`."""

    pattern: Pattern
    term: str
    variables: Sequence[int]
    first_new: int  # the lower variables belong to earlier copies


class Cnf:
    """Copies of a few patterns, so that many individuals take little memory.

    Unless it is `exact`, it has witnesses, and only the named individuals' atoms may be counted.
    """

    def __init__(self, premises: Sequence[Premise], deadline: Deadline) -> None:
        self.size = self._literals = 0
        self.copies: list[Copy] = []
        declared = dict(premise.declaration for premise in premises if premise.declaration)
        domains = finite_domains(declared, MAX_VALUES)
        spelt = propositional(premises, domains, deadline, "DIMACS")
        grounding = ground([*spelt, *premises_of(_lost(premises, spelt), deadline)], deadline)
        self.exact = not grounding.witnesses
        atoms = [atom for stated in grounding.atoms for atom in _plain(stated).atoms()]
        atoms += [Predicate(name, ANYONE) for name in declared if declared[name].kind == YES_NO]
        atoms += [Comparison(n, "=", value, ANYONE) for n in domains for value in domains[n]]
        facts = _pattern(grounding.facts, [a for a in atoms if a.term != ANYONE], deadline)
        rules = _pattern(grounding.rules, [a for a in atoms if a.term == ANYONE], deadline)
        self._copy(facts, IT, {})

        stated_of: dict[str, dict[Atom, int]] = defaultdict(dict)
        for atom, variable in facts.atoms.items():
            stated_of[atom.term][atom.replace(term=ANYONE)] = variable
        common = {atom: facts.atoms[atom] for atom in rules.atoms if atom.term != ANYONE}
        valued = {a: v for a, v in rules.atoms.items() if a.traits & VALUED and a not in common}
        values = cache(lambda atoms: _values(atoms, deadline))
        individuals = grounding.named + grounding.witnesses
        _check(len(individuals) * rules.literals)
        for term in individuals:
            deadline.check()
            variables = self._copy(rules, term, common | stated_of[term])
            variable_of = {atom: variables[v] for atom, v in valued.items()} | stated_of[term]
            attributes = defaultdict(list)
            for atom in variable_of:
                if atom.traits & VALUED:
                    attributes[atom.name].append(atom)
            for tests in attributes.values():
                if len(tests) > 1:
                    self._copy(
                        values(tuple(tests)), term, {atom: variable_of[atom] for atom in tests}
                    )

    def clauses(self) -> Iterator[list[int]]:
        """Yield all the clauses."""
        for pattern, _, variables, _ in self.copies:
            for clause in pattern.clauses:
                yield [variables[x] if x > 0 else -variables[-x] for x in clause]

    def _copy(self, pattern: Pattern, term: str, known: Mapping[Atom, int]) -> Sequence[int]:
        """Add a copy of a pattern. `known` atoms keep their variables, and the rest get new ones."""
        self._literals += pattern.literals
        _check(self._literals)
        variables, first_new = array("i", [0]) * (pattern.size + 1), self.size + 1
        for atom in known.keys() & pattern.atoms.keys():
            variables[pattern.atoms[atom]] = known[atom]
        for index in range(1, len(variables)):
            if not variables[index]:
                variables[index] = self.size = self.size + 1
        self.copies.append(Copy(pattern, term, variables, first_new))
        return variables


def propositional(
    premises: Sequence[Premise], domains: Domains, deadline: Deadline, target: str
) -> list[Premise]:
    """Spell out the relations for a format that has none, and refuse one that cannot be."""
    result = [p.read_as(lambda f: without_relations(f, deadline, domains)) for p in premises]
    for premise in result:
        for relation in relations(premise.formula):
            raise Error(
                f"{target} cannot hold the arithmetic in {premise}"
                + f": {relation}" * (premise.label is not None),
                hint='SMT-LIB can: export "FILE.smt2"',
            )
    return result


def _lost(premises: Sequence[Premise], spelt: Sequence[Premise]) -> Iterator[Formula]:
    """Yield a tautology for each atom that spelling out has simplified away."""
    for before, after in zip(premises, spelt):
        if before.formula is not after.formula:
            kept = set(after.miniscoped.atoms())
            for atom in before.miniscoped.atoms():
                if atom not in kept and not isinstance(atom, Quantity):
                    yield Forall(ANYONE, atom | ~atom) if atom.term == ANYONE else atom | ~atom


def _check(literals: int) -> None:
    if literals > MAX_LITERALS:
        raise LimitError(
            f"as clauses about each individual, the knowledge has over {MAX_LITERALS:,} literals",
            hint='TPTP keeps the quantifiers: export "FILE.p"',
        )


class _Tseitin(Encoder):
    """Takes atoms as unrelated, and makes each helper equivalent to its subformula."""

    def _atom(self, atom: Atom) -> int:
        return self.fresh()

    def _compound(self, formula: Formula, positive: bool) -> Recursion[int]:
        if not isinstance(
            formula, Not
        ):  # which has no variable, and leaves both directions to its part
            yield super()._compound(formula, not positive)
        return (yield from super()._compound(formula, positive))


def _plain(atom: Atom) -> Formula:
    """Write sets and `!=` with `=`, since each value makes a different model."""
    match atom:
        case Membership():
            return Or(*[Comparison(atom.name, "=", value, atom.term) for value in atom.values])
        case Comparison(operator="!="):
            return Not(Comparison(atom.name, "=", atom.value, atom.term))
        case Predicate() | Comparison() | Missing() | Whole() | Quantity():
            return atom
    assert_never(atom)


def _pattern(formulas: Iterable[Formula], atoms: Iterable[Atom], deadline: Deadline) -> Pattern:
    """Encode formulas by Tseitin's transformation, with a variable for each of `atoms` too."""
    encoder = _Tseitin(deadline)
    for atom in atoms:
        encoder.literal(atom)
    clauses = []
    for formula in formulas:
        deadline.check()
        clauses += encoder.clauses(map_atoms(formula, _plain) if formula.traits else formula)
    literals = {atom: v for atom, v in encoder.atoms.items() if isinstance(atom, Atom)}
    return _renumbered(encoder, clauses, literals)


def _values(atoms: Sequence[Atom], deadline: Deadline) -> Pattern:
    """Encode how the tests of one attribute depend on each other."""
    encoder = Encoder(deadline)
    literals = {atom: encoder.literal(atom.replace(term=IT)) for atom in atoms}
    solver, true = Solver(deadline, encoder.definitions), encoder.atoms[TRUE]
    # Of the stretches between bounds that make the same atoms true, only the first is allowed.
    seen, clauses = set(), []
    wholes = [literal for atom, literal in literals.items() if isinstance(atom, Whole)]
    for bounds in encoder.orders():
        stretches = pairwise([-true, *bounds, true])
        for (lower, upper), whole in product(stretches, [*wholes, *[-w for w in wholes]] or [true]):
            if solver.solve([-lower, upper, whole]):
                model = solver.model()
                truths = bytes([holds_in(model, literal) for literal in literals.values()])
                if truths in seen:
                    clauses.append([lower, -upper, -whole])
                seen.add(truths)
    return _renumbered(encoder, clauses, literals)


def _renumbered(encoder: Encoder, clauses: list[list[int]], literals: dict[Atom, int]) -> Pattern:
    """Number the atoms first and then the helpers, and leave out the encoder's `true`."""
    true, size = encoder.atoms[TRUE], len(literals)
    new: dict[int, int] = {}
    result: list[list[int]] = []
    for variable, literal in enumerate(literals.values(), start=1):
        if literal in new:
            result += [-variable, new[literal]], [variable, -new[literal]]
        else:
            new[literal], new[-literal] = variable, -variable
    for helper in range(true + 1, encoder.size + 1):
        if helper not in new:
            size += 1
            new[helper], new[-helper] = size, -size
    for clause in *clauses, *encoder.definitions:
        if true not in clause:
            result.append([new[literal] for literal in clause if literal != -true])
    # Some readers, ours too, know only the variables that occur in a clause.
    occurring = {abs(literal) for clause in result for literal in clause}
    result += [[v, -v] for v in range(1, size + 1) if v not in occurring]
    return Pattern(size, result, {atom: v for v, atom in enumerate(literals, start=1)})
