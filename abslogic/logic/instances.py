"""Lazy instantiation: universals applied to many individuals, without a copy of them for each.

Individuals affect each other only through the ground clauses and the closed parts of the templates.
So a model of the ground clauses is checked one individual at a time, on a single copy of the
templates, and individuals of which it says the same need one check. A failed check gives a lemma,
a ground clause that rules the model out.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from abslogic.deadline import Deadline
from abslogic.formula import IT, Atom
from abslogic.formula.nodes import Relation
from abslogic.logic.clauses import Encoder
from abslogic.logic.monadic import ANYONE
from abslogic.logic.solver import Clause, Solver

_DEAD_CLAUSES_ALLOWED = 500
_MOST_FAILURES = 8

# What a model says of one individual: the numbers of its tests, negative for those that it fails.
Description = tuple[int, ...]
# Closed literals, and places in a description, that cannot all stay as they are.
Core = tuple[list[int], list[int]]


class _GenericInstance:
    """One copy of the templates in a solver, on which each individual is checked in turn."""

    def __init__(self, source: Encoder, deadline: Deadline) -> None:
        self._encoder = encoder = Encoder(deadline)
        self.closed: dict[int, int] = {}  # the source's ground literals that occur, and ours
        ours: dict[int, int] = {}
        for literal in dict.fromkeys(x for template in source.templates for x in template):
            if literal not in ours:
                atom = source.generic.get(abs(literal))
                assert not isinstance(atom, Relation)
                variable = (
                    encoder.fresh() if atom is None else encoder.literal(atom.replace(term=IT))
                )
                ours[abs(literal)], ours[-abs(literal)] = variable, -variable
            if abs(literal) not in source.generic:
                self.closed[literal] = ours[literal]
        self.solver = Solver(
            deadline, ([ours[x] for x in template] for template in source.templates)
        )
        self._synced, self._first_size = 0, encoder.size
        self.spent = False

    def literals(self, tests: Iterable[tuple[Atom, bool]]) -> list[int]:
        self.spent = True  # stays so if an interrupt leaves a definition half made
        literals = [self._encoder.literal(*test) for test in tests]
        self.solver.extend(self._encoder.definitions[self._synced :])
        self._synced = len(self._encoder.definitions)
        # Each individual may bring values of its own, which slow down all later checks.
        self.spent = self._encoder.size > 2 * self._first_size + _DEAD_CLAUSES_ALLOWED
        return literals


class Instances:
    """Checks models against the instances of universals that an encoder has not made."""

    def __init__(self, encoder: Encoder, deadline: Deadline) -> None:
        self._encoder, self._deadline = encoder, deadline
        self._templates = 0

    def _start(self) -> None:
        self._generic = _GenericInstance(self._encoder, self._deadline)
        atoms = [atom for atom in self._encoder.generic.values() if isinstance(atom, Atom)]
        self._names = {name for atom in atoms for name in atom.attributes}
        self._atoms_seen = 0
        self._tests: list[Atom] = []  # atoms with the individual left out, numbered from 1
        self._numbers: dict[Atom, int] = {}
        self._said: dict[str, list[tuple[int, int]]] = defaultdict(list)  # (variable, number)
        # For each description that fits, the closed literals on whose truth that may depend.
        self._fitting: dict[Description, frozenset[int]] = {}
        # Closed literals that some check could not do without, or that occur with both signs.
        self._needed = {x for x in self._generic.closed if -x in self._generic.closed}
        self._templates = len(self._encoder.templates)

    def _catch_up(self) -> None:
        """Take in the templates and atoms that the encoder has gained since the last check."""
        if self._templates != len(self._encoder.templates):
            self._templates = 0  # stays so if an interrupt leaves the start half made
            self._start()
        for atom, literal in islice(self._encoder.atoms.items(), self._atoms_seen, None):
            if isinstance(atom, Atom) and atom.term != ANYONE and atom.name in self._names:
                test = atom.replace(term=IT)
                if test not in self._numbers:
                    self._tests.append(test)
                    self._numbers[test] = len(self._tests)
                number = self._numbers[test]
                self._said[atom.term].append((abs(literal), number if literal > 0 else -number))
        self._atoms_seen = len(self._encoder.atoms)

    def lemmas(self, model: list[int]) -> Iterator[tuple[str, list[list[int]]]]:
        """Yield each individual that breaks the templates in this model, with clauses that say why."""
        self._catch_up()
        model = [0, *model, *range(-len(model) - 1, -self._encoder.size - 1, -1)]
        false = {literal for literal in self._generic.closed if model[abs(literal)] != literal}
        # Supposing more of them false makes a check that passes hold for other models too.
        needs = frozenset(self._needed - false)
        assumed: dict[int, int] | None = None
        met = cache(false.isdisjoint)
        cores_of: dict[Description, list[Core]] = {}
        for term, said in self._said.items():
            description = tuple([number if model[v] > 0 else -number for v, number in said])
            known = self._fitting.get(description)
            if (known is not None and met(known)) or self._encoder.is_instantiated(term):
                continue
            while description not in cores_of:
                if self._generic.spent:
                    self._generic, assumed = _GenericInstance(self._encoder, self._deadline), None
                if assumed is None:
                    pairs = self._generic.closed.items()
                    assumed = {-ours: x for x, ours in pairs if x not in needs}
                cores = list(self._cores(description, assumed))
                if supposed := {x for core, _ in cores for x in core} - false:
                    self._needed |= supposed
                    needs, assumed = needs | supposed, None
                else:
                    cores_of[description] = cores
            if cores := cores_of[description]:
                denials = [-model[variable] for variable, _ in said]
                yield term, [[*closed, *[denials[i] for i in places]] for closed, places in cores]
            else:
                self._fitting[description] = needs

    def _cores(self, description: Description, assumed: dict[int, int]) -> Iterator[Core]:
        """Yield disjoint unsatisfiable cores of a description. There are none if it fits the templates.

        `assumed` maps each literal to assume to the closed literal that it makes false.
        """
        generic = self._generic
        literals = generic.literals((self._tests[abs(n) - 1], n > 0) for n in description)
        places = {literal: place for place, literal in enumerate(literals)}
        while not generic.solver.solve([*assumed, *places]):
            core = dict.fromkeys(generic.solver.core())
            in_core = [places.pop(literal) for literal in core if literal in places]
            yield [assumed[literal] for literal in core if literal in assumed], in_core
            if not in_core:
                return


class LazySolver(Solver):
    """A solver whose models also fit the instances that were never made.

    Lemmas can converge slowly, so `instantiate` is called for an individual that keeps failing.
    """

    def __init__(
        self,
        deadline: Deadline,
        clauses: Iterable[Clause],
        instances: Instances,
        instantiate: Callable[[str], None] = lambda _: None,
    ) -> None:
        super().__init__(deadline, clauses)
        self._instances, self._instantiate = instances, instantiate

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        failures = Counter[str]()
        while super().solve(assumptions):
            violations = dict(self._instances.lemmas(self.model()))
            if not violations:
                return True
            failures.update(violations.keys())
            for term, lemmas in violations.items():
                self.extend(lemmas)
                if failures[term] == _MOST_FAILURES:
                    self._instantiate(term)
        return False
