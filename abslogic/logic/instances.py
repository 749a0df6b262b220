"""Universals applied to many individuals, without a copy of them for each.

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
from abslogic.logic.clauses import Encoder
from abslogic.logic.monadic import ANYONE
from abslogic.logic.solver import Clause, Solver

_DEAD_CLAUSES_ALLOWED = 500
_MOST_FAILURES = 8

# What a model says of one individual: the numbers of its tests, negative for those that it fails.
Description = tuple[int, ...]
# Closed literals, and places in a description, that cannot all stay as they are.
Misfit = tuple[list[int], list[int]]


class _Specimen:
    """The templates, said of one individual."""

    def __init__(self, source: Encoder, deadline: Deadline) -> None:
        self._encoder = encoder = Encoder(deadline)
        self.closed: dict[int, int] = {}  # the source's ground literals that occur, and ours
        ours: dict[int, int] = {}
        for literal in dict.fromkeys(x for template in source.templates for x in template):
            if literal not in ours:
                atom = source.generic.get(abs(literal))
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
        found = [self._encoder.literal(*test) for test in tests]
        self.solver.extend(self._encoder.definitions[self._synced :])
        self._synced = len(self._encoder.definitions)
        # Each individual may bring values of its own, which slow down all later checks.
        self.spent = self._encoder.size > 2 * self._first_size + _DEAD_CLAUSES_ALLOWED
        return found


class Instances:
    """Stands in for the instances that an encoder has not made."""

    def __init__(self, encoder: Encoder, deadline: Deadline) -> None:
        self._encoder, self._deadline = encoder, deadline
        self._templates = 0

    def _start(self) -> None:
        self._specimen = _Specimen(self._encoder, self._deadline)
        atoms = [atom for atom in self._encoder.generic.values() if atom is not None]
        self._names = {name for atom in atoms for name in atom.attributes}
        self._atoms_seen = 0
        self._tests: list[Atom] = []  # atoms with the individual left out, numbered from 1
        self._numbers: dict[Atom, int] = {}
        self._said: dict[str, list[tuple[int, int]]] = defaultdict(list)  # (variable, number)
        # For each description that fits, the closed literals on whose truth that may depend.
        self._fitting: dict[Description, frozenset[int]] = {}
        # Closed literals that some check could not do without, or that occur with both signs.
        self._needed = {x for x in self._specimen.closed if -x in self._specimen.closed}
        self._templates = len(self._encoder.templates)

    def _catch_up(self) -> None:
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
        """The individuals that do not fit the templates, each with clauses that say why."""
        self._catch_up()
        model = [0, *model, *range(-len(model) - 1, -self._encoder.size - 1, -1)]
        false = {literal for literal in self._specimen.closed if model[abs(literal)] != literal}
        # Supposing more of them false makes a check that passes hold for other models too.
        needs = frozenset(self._needed - false)
        assumed: dict[int, int] | None = None
        met = cache(false.isdisjoint)
        likely_typos: dict[Description, list[Misfit]] = {}
        for term, said in self._said.items():
            description = tuple([number if model[v] > 0 else -number for v, number in said])
            known = self._fitting.get(description)
            if (known is not None and met(known)) or self._encoder.is_instantiated(term):
                continue
            while description not in likely_typos:
                if self._specimen.spent:
                    self._specimen, assumed = _Specimen(self._encoder, self._deadline), None
                if assumed is None:
                    closed = self._specimen.closed
                    assumed = {-ours: x for x, ours in closed.items() if x not in needs}
                found = list(self._misfits(description, assumed))
                if supposed := {x for core, _ in found for x in core} - false:
                    self._needed |= supposed
                    needs, assumed = needs | supposed, None
                else:
                    likely_typos[description] = found
            if found := likely_typos[description]:
                yield term, [[*core, *[-model[said[i][0]] for i in own]] for core, own in found]
            else:
                self._fitting[description] = needs

    def _misfits(self, description: Description, assumed: dict[int, int]) -> Iterator[Misfit]:
        """`assumed` has the specimen's literals that make closed ones false, each with that one."""
        specimen = self._specimen
        literals = specimen.literals((self._tests[abs(n) - 1], n > 0) for n in description)
        places = {literal: place for place, literal in enumerate(literals)}
        while not specimen.solver.solve([*assumed, *places]):
            core = dict.fromkeys(specimen.solver.core())
            own = [places.pop(literal) for literal in core if literal in places]
            yield [assumed[literal] for literal in core if literal in assumed], own
            if not own:
                return


class LazySolver(Solver):
    """A solver whose models also fit the instances that were never made.

    Lemmas can be a long way round, so `spell_out` is told of an individual that keeps failing.
    """

    def __init__(
        self,
        deadline: Deadline,
        clauses: Iterable[Clause],
        instances: Instances,
        spell_out: Callable[[str], None] = lambda _: None,
    ) -> None:
        super().__init__(deadline, clauses)
        self._instances, self._spell_out = instances, spell_out

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        failures = Counter[str]()
        while super().solve(assumptions):
            likely_typos = dict(self._instances.lemmas(self.model()))
            if not likely_typos:
                return True
            failures.update(likely_typos.keys())
            for term, lemmas in likely_typos.items():
                self.extend(lemmas)
                if failures[term] == _MOST_FAILURES:
                    self._spell_out(term)
        return False
