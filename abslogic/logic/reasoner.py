"""Satisfiability with a set of premises, on one incremental solver."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, count
from math import inf
from weakref import proxy

from abslogic.deadline import Deadline
from abslogic.formula import IT, And, Formula, Implies, Not, Or
from abslogic.formula.nodes import NAMED, QUANTIFIED
from abslogic.formula.rewrite import constants, rename_terms
from abslogic.logic.clauses import Encoder
from abslogic.logic.components import components
from abslogic.logic.consequences import Consequences, is_worth_closing
from abslogic.logic.instances import Instances, LazySolver
from abslogic.logic.limits import check_size
from abslogic.logic.monadic import ANYONE, Signed, miniscope, skolemize
from abslogic.logic.premise import Premise
from abslogic.logic.smt import ArithmeticSolver, solver_for
from abslogic.logic.solver import Solver
from abslogic.logic.valuation import Valuation
lazy from abslogic.logic.models import Models

WITNESS, SPARE = "\0witness ", "\0spare "
_SOLVES_BEFORE_STORING = 24  # a few queries do not repay the import of numpy
_SOLVES_BEFORE_SPLITTING = 400
_MOST_PROBES = 2000
_MISSES_BEFORE_CLOSING = 24  # a miss is a goal that reaches the solver
_CLAUSES_PER_MISS = 256  # a larger closure waits for more misses
_LIKELY_FORGOTTEN = 4  # so many of the latest labelled premises stay out of a closure
_WAIT_AFTER_FAILURE = 64  # times the usual misses, after a closure that settled too few goals
_DEEPEST_SPLIT = 50  # `_split` recurses on Python's stack, which is quickest
_DEAD_CLAUSES_ALLOWED = 2000
# Templates are copied for every individual up to the first size, and for some up to the second.
_FEW_INSTANCES = 200_000
_MOST_LATE_INSTANCES = 400_000


class Reasoner:
    """Answers `possible`: has K a model in which this holds?

    Most answers come from each literal's consequences, or from the stored models of earlier ones.
    The rest are solved under assumptions, so nothing that a query adds constrains the next.
    """

    def __init__(self, deadline: Deadline, premises: Iterable[Premise] = ()) -> None:
        self.deadline = deadline
        self.encoder = Encoder(deadline)
        self.premises: dict[int, Premise] = {}
        self.clauses: dict[int, list[list[int]]] = {}
        # True once queries have left more clauses behind than a fresh start would cost.
        self.spent = False
        self.met_new_parts = False  # set by a goal that may have an atom never seen before
        self.instances: Instances | None = None  # once there are too many to make them all
        self._late_instances = 0
        self._witnesses = count(1)
        self._solver: Solver | None = None
        self._synced = 0
        self._models: Models | None = None
        self._impossible: set[int] = set()  # literals that the unguarded clauses rule out
        self._solves = 0
        self._consequences: Consequences | None = None
        self._closed_definitions = 0  # how many of the definitions they cover
        self._misses = self._closings = 0  # goals left to the solver, and calls of `_close`
        self._has_forgotten = False
        self._split_at: float = _SOLVES_BEFORE_SPLITTING
        self._dead_clauses = self._clause_count = 0
        # A labelled premise is assumed through a guard, so that forgetting it is one clause. When
        # the guards have cost as much as a new solver would, they are made permanent.
        self._guards: dict[int, int] = {}
        self._guard_cost = 0
        self._by_attribute: dict[tuple[str, str], dict[int, None]] | None = None
        premises = list(premises)
        self.encoder.domains.update(p.declaration for p in premises if p.declaration)
        for premise in premises:
            self.add(premise)
        self._patience = self._misses_to_wait()

    def add(self, premise: Premise) -> None:
        """Encode a premise, and tell the solver and the stored models of it."""
        formula = premise.miniscoped
        if formula.traits & QUANTIFIED:
            formula = skolemize(formula, True, lambda: f"{WITNESS}{next(self._witnesses)}")
        self.premises[premise.serial] = premise
        if premise.declaration:
            self.encoder.domains.update([premise.declaration])
        if self._by_attribute is not None:
            _index(self._by_attribute, premise)
        clauses = self.clauses[premise.serial] = self.encoder.clauses(formula)
        self._clause_count += len(clauses)
        check_size(self._clause_count + self.encoder.size + len(self.encoder.definitions))
        if not premise.serial % 1024:
            self.deadline.check()
        if self._consequences:
            # A clause can rest on a new definition of an old variable.
            is_plain = self._closed_definitions == len(self.encoder.definitions)
            self._consequences.add(premise.serial, clauses if is_plain else None)
        if self._models:
            self._models.restrict(premise.serial, formula)
            self._split_at = self._solves + _SOLVES_BEFORE_SPLITTING
        if self._solver:
            self._solver.extend(self._guarded(premise))

    def remove(self, premise: Premise) -> None:
        """Take a premise back: by its guard if it has one, and otherwise by dropping the solver."""
        del self.premises[premise.serial]
        guard = self._guards.pop(premise.serial, None)
        if guard and self._solver:
            self._solver.add([-guard])
        else:
            self._solver, self._impossible, self._consequences = None, set(), None
        if self._consequences and not self._consequences.remove(premise.serial):
            self._consequences = None
        self._has_forgotten = True
        if self._models:
            self._models.release(premise.serial)
        self._guard_cost = 0
        self._clause_count -= len(self.clauses[premise.serial])
        self._discard(len(self.clauses.pop(premise.serial)) + len(premise.formula.atoms()))

    def _guarded(self, premise: Premise) -> list[list[int]]:
        clauses = self.clauses[premise.serial]
        if premise.label is None:
            return clauses
        guard = self._guards[premise.serial] = self.encoder.fresh()
        return [[*clause, -guard] for clause in clauses]

    def _discard(self, amount: int) -> None:
        """Count clauses that serve no premise, and set `spent` once they are over half of all."""
        self._dead_clauses += amount
        size = len(self.encoder.definitions) + self.encoder.size + len(self.clauses)
        if 2 * self._dead_clauses > size + _DEAD_CLAUSES_ALLOWED:
            self.spent = True

    def possible(self, formula: Formula, positive: bool = True) -> bool:
        """Whether the premises have a model in which the formula is true (or false)."""
        literals, rest = self._goal(formula, positive)
        if not self._impossible.isdisjoint(literals):
            return False
        if self._consequences:
            verdict = self._consequences.possible(literals, is_whole=not rest)
            if verdict is not None:
                return verdict
        if self._models and self._models.any(literals, rest):
            return True
        self._misses += 1
        # A closure comes before the first stored model, since it may make them needless.
        is_due = self._solves + 1 >= _SOLVES_BEFORE_STORING and not self._closings
        if is_due or self._misses > self._patience:
            self._close()
        if rest and self.encoder.arithmetic:
            return self._possible_with_numbers(literals, rest)
        return self.solve(literals + self.assumptions(rest) if rest else literals)

    def _misses_to_wait(self) -> int:
        """Each closure waits twice as long as the last, in case K changes too often for it to pay."""
        return (_MISSES_BEFORE_CLOSING + self._clause_count // _CLAUSES_PER_MISS) << self._closings

    def _close(self) -> None:
        """Work out the consequences of each literal, unless those at hand are up to date."""
        self._closings += 1
        self._misses, self._patience = 0, self._misses_to_wait()
        if self._consequences and not self._consequences.is_outdated:
            if not self._consequences.pays:
                self._consequences = None
                self._patience *= _WAIT_AFTER_FAILURE
            return
        encoder, solver = self.encoder, self.solver()
        # What is in the closure cannot be taken back, so the latest labelled premises stay out.
        recent = list(self._guards)[-_LIKELY_FORGOTTEN:] if self._has_forgotten else []
        lasting = (clauses for serial, clauses in self.clauses.items() if serial not in recent)
        clauses = [*encoder.definitions, *chain.from_iterable(lasting)]
        self._consequences = None
        # Arithmetic, and instances that were never made, constrain a model beyond the clauses.
        if type(solver) is not Solver or not is_worth_closing(encoder.size, clauses):
            return
        # A new solver makes as much true as it can. One that has been asked things can have
        # switched off whole regions, which every repair would have to switch on again.
        if (model := Solver.easy_model(self.deadline, clauses)) is None:
            return
        consequences = Consequences(self.deadline, encoder.size, clauses, model)
        for serial in recent:
            consequences.add(serial, self.clauses[serial])
        for literal in self._impossible:
            consequences.rule_out(literal)
        self._closed_definitions = len(encoder.definitions)
        self._consequences = consequences

    def _possible_with_numbers(self, literals: list[int], rest: list[Signed]) -> bool:
        """Pass a goal's comparisons to the solver as they are. As clauses they would pile up."""
        conditions = {goal: self.encoder.condition(*goal) for goal in rest}
        literals += self.assumptions(goal for goal in rest if not conditions[goal])
        if not any(conditions.values()):
            return self.solve(literals)
        solver = self.solver()
        assert isinstance(solver, ArithmeticSolver)
        literals = self._with_guards(solver, literals) if self._guards else literals
        return solver.solve_with(literals, list(filter(None, conditions.values())))

    def denial(self, formula: Formula) -> list[int]:
        """Give assumptions that make the formula false."""
        literals, rest = self._goal(formula, False)
        return literals + self.assumptions(rest)

    def _goal(self, formula: Formula, positive: bool) -> tuple[list[int], list[Signed]]:
        """Split a goal into literals that exist already, and conjuncts that need encoding."""
        if formula.traits & (QUANTIFIED | NAMED):
            (formula,), _ = self.grounded([(formula, positive)])
            positive = self.met_new_parts = True
        literals: list[int] = []
        rest: list[Signed] = []
        if formula.depth <= _DEEPEST_SPLIT:
            self._split(formula, positive, literals, rest)
        else:
            rest.append((formula, positive))
        if rest:
            self.met_new_parts = True
        return literals, rest

    def _split(self, node: Formula, sign: bool, literals: list[int], rest: list[Signed]) -> None:
        """Part a conjunction into the literals that have variables already, and the rest."""
        kind, atoms = type(node), self.encoder.atoms
        if kind is (And if sign else Or):
            for part in node.parts:
                known = atoms.get(part)
                if known is None:
                    self._split(part, sign, literals, rest)
                else:
                    literals.append(known if sign else -known)
        elif kind is Implies and not sign:
            body, head = node.parts
            self._split(body, True, literals, rest)
            if head in atoms:
                literals.append(-atoms[head])
            else:
                self._split(head, False, literals, rest)
        elif node in atoms:
            literals.append(atoms[node] if sign else -atoms[node])
        elif kind is Not:
            self._split(node.parts[0], not sign, literals, rest)
        else:
            rest.append((node, sign))

    def grounded(self, goals: Sequence[Signed]) -> tuple[list[Formula], dict[str, str]]:
        """Miniscope and skolemize goals. Also give the spare individual for each new constant.

        All queries share the spares, since each new individual is a copy of every universal.
        """
        spares = (f"{SPARE}{n}" for n in count(1))
        named = dict.fromkeys(c for formula, _ in goals for c in constants(formula))
        new = {c: next(spares) for c in named if c not in self.encoder.individuals}
        ready = [
            skolemize(
                miniscope(rename_terms(f, new) if new else f, self.deadline), sign, spares.__next__
            )
            for f, sign in goals
        ]
        return ready, new

    def assumptions(self, goals: Iterable[Signed]) -> list[int]:
        """Encode grounded goals, and give a literal for each."""
        encoder, spent = self.encoder, self.spent
        self.spent = True  # stays so if an interrupt leaves a definition half made
        if encoder.stale:
            self._instantiate()
        before = len(encoder.definitions) + encoder.size
        literals = [encoder.literal(*goal) for goal in goals]
        if encoder.stale or (self.instances and encoder.arithmetic):
            self._instantiate()
        self.spent = spent
        self._discard(len(encoder.definitions) + encoder.size - before)
        return literals

    def _instantiate(self) -> None:
        """Copy the universals for every individual, or if that is too much, go over to `Instances`."""
        encoder = self.encoder
        terms = list(encoder.individuals)
        if encoder.relates():  # then values matter, and not just which atoms are true
            if self.instances:
                self.instances = self._solver = self._models = None
            encoder.instantiate()
            return
        if len(terms) > 2 and encoder.template_size * len(terms) > _FEW_INSTANCES:
            if self.instances is None:
                self.instances = Instances(encoder, self.deadline)
                self._solver = self._models = None
            # An individual of which nothing is said can be like the case at hand.
            terms = [term for term in (IT, f"{SPARE}1") if term in encoder.individuals]
        encoder.instantiate(terms)

    def _instantiate_for(self, term: str) -> None:
        """Give the solver an individual's instances after all, while there is room."""
        if self._late_instances < _MOST_LATE_INSTANCES:
            self._late_instances += self.encoder.template_size
            spent, self.spent = self.spent, True  # stays so if an interrupt leaves them half made
            self.encoder.instantiate([term])
            self.spent = spent
            self.solver()

    def solve(self, assumptions: list[int]) -> bool:
        """Solve under assumptions, and offer a model to the stored ones."""
        solver = self._solver
        if solver is None or self._synced != len(self.encoder.definitions) or self.encoder.stale:
            solver = self.solver()
        if self._guards:
            assumptions = self._with_guards(solver, assumptions)
        if not solver.solve(assumptions):
            core = solver.core()
            if len(core) == 1:
                self._impossible.add(core[0])
                if self._consequences:
                    self._consequences.rule_out(core[0])
            return False
        if self._consequences and self._consequences.repairs_most:
            return True  # stored models would cost more than they save on the few that are left
        self._solves += 1
        if self._solves >= _SOLVES_BEFORE_STORING:
            if self._models is None:
                self._models = Models(self.encoder.atoms)
            self._models.offer(solver)
            if self._solves >= self._split_at and not self.instances:
                self._split_at = inf
                self._find_parts(solver, self._models)
        return True

    def _find_parts(self, solver: Solver, models: Models) -> None:
        """Find the independent parts of the clauses, once the forced literals are taken out."""
        guards, impossible = list(self._guards.values()), set(self._impossible)
        for literal in models.unseen()[:_MOST_PROBES]:
            if literal not in impossible and not solver.solve([*guards, literal]):
                impossible.add(literal)
        forced = {-literal for literal in impossible}
        clauses = chain(self.encoder.definitions, *self.clauses.values())
        links = (
            [abs(literal) for literal in clause if literal not in impossible]
            for clause in clauses
            if forced.isdisjoint(clause)
        )
        related = self.encoder.arithmetic.variables() if self.encoder.arithmetic else []
        part = components(chain(links, [related]))
        size = self.encoder.size
        models.parts = {lit: part.get(abs(lit), abs(lit)) for lit in range(-size, size + 1)}
        if not guards:
            self._impossible = impossible

    def valuation(self, assumptions: list[int]) -> Valuation:
        """Find a model under assumptions that are known to have one."""
        solver = self.solver()
        solver.solve([*self._guards.values(), *assumptions])
        return Valuation(self.encoder, solver)

    def premises_on(self, name: str, term: str) -> list[Premise]:
        """List the premises that read an attribute of one individual, or of anyone."""
        if self._by_attribute is None:
            by_attribute: dict[tuple[str, str], dict[int, None]] = {}
            for premise in self.premises.values():
                _index(by_attribute, premise)
            self._by_attribute = by_attribute
        serials = [s for key in (term, ANYONE) for s in self._by_attribute.get((name, key), ())]
        return [self.premises[serial] for serial in sorted(serials) if serial in self.premises]

    def solver(self) -> Solver:
        """Give the solver, made anew if need be, with all the clauses so far."""
        self.assumptions([])
        solver, self._solver = self._solver, None
        if solver is None or (self.encoder.arithmetic and not isinstance(solver, ArithmeticSolver)):
            self._guards, self._synced, self._guard_cost = {}, 0, 0
            clauses = (c for premise in self.premises.values() for c in self._guarded(premise))
            if self.instances:
                instantiate = partial(
                    Reasoner._instantiate_for, proxy(self)
                )  # no cycle keeps the solver
                solver = LazySolver(self.deadline, clauses, self.instances, instantiate)
            else:
                solver = solver_for(self.encoder, clauses)
            self._dead_clauses += len(self._guards) // 4
        solver.extend(self.encoder.definitions[self._synced :])
        self._solver, self._synced = solver, len(self.encoder.definitions)
        return solver

    def _with_guards(self, solver: Solver, assumptions: list[int]) -> list[int]:
        """Add the guards to the assumptions, or make them unit clauses once that is cheaper."""
        self._guard_cost += len(self._guards)
        if self._guard_cost < 8 * (len(self.clauses) + self._synced):
            return [*self._guards.values(), *assumptions]
        self._solver = None
        solver.extend([guard] for guard in self._guards.values())
        self._solver, self._guards = solver, {}
        return assumptions


def _index(by_attribute: dict[tuple[str, str], dict[int, None]], premise: Premise) -> None:
    for atom in premise.miniscoped.atoms():
        by_attribute.setdefault((atom.name, atom.term), {})[premise.serial] = None
