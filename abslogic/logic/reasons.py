"""Which premises an answer rests on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from abslogic.formula import Formula
from abslogic.logic.instances import LazySolver
from abslogic.logic.monadic import Signed
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.rotation import Rotation
from abslogic.logic.smt import solver_for
from abslogic.logic.solver import Solver

_FEW_PREMISES = 30


class Selectable:
    """A solver on which each premise can be switched on by assuming its selector.

    The premises are the reasoner's, then the `given` ones. `goal` assumes one more formula.
    """

    def __init__(
        self, reasoner: Reasoner, given: Sequence[Premise] = (), goal: Signed | None = None
    ) -> None:
        self.reasoner, self._goal = reasoner, goal
        goals = [(premise.formula, True) for premise in given] + ([goal] if goal else [])
        literals = reasoner.assumptions((f, True) for f in reasoner.grounded(goals)[0])
        self.goal = literals[len(given) :]
        serials = sorted(reasoner.premises)
        first = reasoner.encoder.size + 1
        premises = [*map(reasoner.premises.__getitem__, serials), *given]
        clauses = [*map(reasoner.clauses.__getitem__, serials), *[[[lit]] for lit in literals]]
        self.premises = dict(enumerate(premises, first))
        self.clauses = dict(zip(self.premises, clauses))
        self.definitions = list(reasoner.encoder.definitions)
        self.top = first + len(premises)

    def solver(self, soft: Iterable[int], hard: Iterable[int] = ()) -> Solver:
        """Make a solver in which the `hard` premises hold, and the `soft` ones if selected."""
        deadline, instances = self.reasoner.deadline, self.reasoner.instances
        solver = (
            LazySolver(deadline, (), instances) if instances else solver_for(self.reasoner.encoder)
        )
        solver.extend(self.definitions)
        solver.extend(clause for selector in hard for clause in self.clauses[selector])
        solver.extend([*c, -selector] for selector in soft for c in self.clauses[selector])
        return solver

    def minimal_conflict(self, core: Iterable[int]) -> list[int]:
        """Shrink a core to a minimal unsatisfiable subset, by deletion with model rotation."""
        untested = dict.fromkeys(sorted(set(core) & self.premises.keys()))
        if self.reasoner.instances and len(untested) < len(self.premises):
            return self._minimal_apart(list(untested))
        units = [[literal] for literal in self.goal]
        solver = self.solver(untested)
        solver.extend(units)
        rotation = None
        # Rotation needs all that constrains a model to be in the clauses.
        if len(untested) > _FEW_PREMISES and type(solver) is Solver:
            rotation = Rotation([*self.definitions, *units], {s: self.clauses[s] for s in untested})
        needed: set[int] = set()
        dropped: set[int] = set()
        while untested:
            selector, _ = untested.popitem()
            if solver.solve(list(untested)):
                decided = {selector}
                if rotation:
                    decided.update(rotation.needed(solver.model(), selector, dropped))
                solver.extend([other] for other in decided - needed)
                needed |= decided
            else:
                decided = {selector} | untested.keys() - set(solver.core())
                solver.extend([-other] for other in decided)
                dropped |= decided
            for other in decided:
                untested.pop(other, None)
        return sorted(needed)

    def _minimal_apart(self, core: list[int]) -> list[int]:
        """Shrink a core as a separate problem, which is cheaper as it names few individuals."""
        premises = [self.premises[s]._replace(serial=s) for s in core]
        apart = Selectable(Reasoner(self.reasoner.deadline, premises), goal=self._goal)
        return [apart.premises[s].serial for s in apart.minimal_conflict(apart.premises)]


def minimal_reason(
    reasoner: Reasoner, given: Sequence[Premise], denied: Formula, positive: bool
) -> list[Premise]:
    """Find a subset-minimal set of premises with which `denied` cannot be true (or false)."""
    problem = Selectable(reasoner, given, (denied, positive))
    solver = problem.solver(problem.premises)
    if solver.solve([*problem.goal, *problem.premises]):
        raise RuntimeError("there is no conflict to explain")
    reason = [problem.premises[s] for s in problem.minimal_conflict(solver.core())]
    return sorted(reason, key=lambda premise: premise.declaration is not None)  # they say least
