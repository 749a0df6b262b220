"""A solver whose models also respect arithmetic.

CaDiCaL goes first: where the clauses alone have no model, there is none. Otherwise values are
picked from its model, and it solves again with every bound as those values make it. z3 is asked
only if that fails, and for reasons that the assumed bounds do not explain.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from abslogic.deadline import Deadline
from abslogic.logic.arithmetic import Arithmetic, Point
from abslogic.logic.solver import Clause, Solver
from abslogic.logic.variables import AtomEncoder

if TYPE_CHECKING:
    from abslogic.logic.z3_adapter import Z3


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
        lemmas = self.arithmetic.lemmas(set(self.core()).difference(assumptions), assumptions)
        if lemmas is None:
            z3 = self.z3()
            if (point := z3.solve(assumptions)) is not None:
                if not self._solve_at(point, assumptions):
                    raise RuntimeError("the solvers disagree on a model")
                return True
            lemmas = [[-literal for literal in z3.core()]]
        super().extend(lemmas)
        if super().solve(assumptions):  # which leaves a core
            raise RuntimeError("the solvers disagree on a conflict")
        return False

    def _solve_at(self, point: Point, assumptions: Sequence[int]) -> bool:
        self.point = point
        return super().solve([*assumptions, *self.arithmetic.literals_at(point)])

    def z3(self) -> Z3:
        """Give z3, with all the clauses so far."""
        from abslogic.logic.z3_adapter import Z3  # here, since it is slow to import

        z3, self._z3 = self._z3, None  # an interrupted update must not be reused
        if z3 is None or z3.is_outdated():
            z3 = Z3(self._deadline, self.arithmetic)
        z3.catch_up(self._clauses, self._is_forced)
        self._z3 = z3
        return z3

    def _is_forced(self, literal: int) -> bool:
        return not super().solve([-literal])
