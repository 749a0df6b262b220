"""A solver whose models also respect arithmetic.

CaDiCaL goes first: where the clauses alone have no model, there is none. Otherwise values are
picked, and it solves again with every bound as those values make it. Each failure names bounds that
the next pick must not repeat. z3 is asked only if a few picks fail.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from abslogic.deadline import Deadline
from abslogic.logic.arithmetic import Arithmetic, Condition, Point
from abslogic.logic.solver import Clause, Solver
from abslogic.logic.variables import AtomEncoder
lazy from abslogic.logic.sampling import MOST_UNKNOWNS, Candidates
lazy from abslogic.logic.z3_adapter import Z3

_MOST_PICKS = 10


def solver_for(encoder: AtomEncoder, clauses: Iterable[Clause] = ()) -> Solver:
    """Make the kind of solver that clauses over an encoder's variables need."""
    if encoder.arithmetic is None:
        return Solver(encoder.deadline, clauses)
    return ArithmeticSolver(encoder.deadline, clauses, encoder.arithmetic)


class ArithmeticSolver(Solver):
    """After a satisfiable solve, `point` has values for the unknowns that give its model."""

    def __init__(
        self, deadline: Deadline, clauses: Iterable[Clause], arithmetic: Arithmetic
    ) -> None:
        self.arithmetic = arithmetic
        self.point: Point = []
        self._clauses: list[Clause] = []
        self._z3: Z3 | None = None
        super().__init__(deadline, clauses)

    def extend(self, clauses: Iterable[Clause]) -> None:
        new = list(clauses)
        self._clauses += new
        super().extend(new)

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        if not super().solve(assumptions):
            return False
        if self._solve_at(self.arithmetic.guess(self.model()), assumptions):
            return True
        if self._sample(assumptions, (), self.point) or self._ask_z3(assumptions, ()):
            return True
        super().extend([[-literal for literal in self._z3.core()]])  # type: ignore[union-attr]
        if super().solve(assumptions):  # which leaves a core
            raise RuntimeError("the solvers disagree on a conflict")
        return False

    def solve_with(self, assumptions: Sequence[int], conditions: Sequence[Condition]) -> bool:
        """Solve under further conditions, which leave nothing behind. There is no core after it."""
        if len(self.point) < len(self.arithmetic.unknowns) and not self.solve(assumptions):
            return False
        verdict = self._sample(assumptions, conditions, self.point)
        return self._ask_z3(assumptions, conditions) if verdict is None else verdict

    def _sample(
        self, assumptions: Sequence[int], conditions: Sequence[Condition], start: Point
    ) -> bool | None:
        """Try a few points. Give False if fixed values rule out a model, and None if unsure."""
        point, pinned, candidates = list(start), set(), None
        for terms, operator, value in conditions:
            if operator == "=" and len(terms) == 1 and terms[0][1] == 1:
                point[terms[0][0]] = value
                pinned.add(terms[0][0])
        required = [[each] for each in (*conditions, *self.arithmetic.conditions(assumptions))]
        for _ in range(_MOST_PICKS):
            broken = next(([each] for each in conditions if not each.holds_at(point)), None)
            if broken is None:
                if self._solve_at(point, assumptions):
                    return True
                core = set(self.core()).difference(assumptions)
                broken = self.arithmetic.conditions(-literal for literal in core)
                counted = {
                    abs(source) for source in self.arithmetic.unknowns if isinstance(source, int)
                }
                if len(broken) < len(core) or not counted.isdisjoint(map(abs, core)):
                    return None  # it rests on more than the numbers
            if all(unknown in pinned for each in broken for unknown, _ in each.terms):
                return False
            if len(point) > MOST_UNKNOWNS:
                return None
            candidates = candidates or Candidates(self.arithmetic, point, pinned)
            for options in *required, broken:
                if not pinned.issuperset(u for each in options for u, _ in each.terms):
                    candidates.require_one(options)
            required = []
            if (taken := candidates.take()) is None:
                return None
            point = taken
        return None

    def _ask_z3(self, assumptions: Sequence[int], conditions: Sequence[Condition]) -> bool:
        z3, self._z3 = self.z3(), None  # one that was stopped may stay so
        point, self._z3 = z3.solve(assumptions, conditions), z3
        if point is not None and not self._solve_at(point, assumptions):
            raise RuntimeError("the solvers disagree on a model")
        return point is not None

    def _solve_at(self, point: Point, assumptions: Sequence[int]) -> bool:
        self.point = point
        return super().solve([*assumptions, *self.arithmetic.literals_at(point)])

    def z3(self) -> Z3:
        """Give z3, with all the clauses so far."""
        z3, self._z3 = self._z3, None  # an interrupted update must not be reused
        if z3 is None or z3.is_outdated():
            z3 = Z3(self._deadline, self.arithmetic)
        z3.catch_up(self._clauses, self._is_forced)
        self._z3 = z3
        return z3

    def _is_forced(self, literal: int) -> bool:
        return not super().solve([-literal])
