"""The one adapter to PySAT."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from time import monotonic

# PySAT's Python classes let the C code catch Ctrl-C with a jump that ruins the solver, in
# solve_limited too. Its extension module can be told to leave signals to Python.
import pysolvers

from abslogic.deadline import Deadline

Clause = Sequence[int]

_LEAVE_SIGNALS = 0
_FIRST_BUDGET = 200
_SLICE_SECONDS = 0.1
# Off at first, since they slow down the many solves that need no search.
_FOR_LONG_SEARCHES = ("chrono", "inprocessing")

_add = pysolvers.cadical300_add_cl
_budget = pysolvers.cadical300_cbudget
_solve = pysolvers.cadical300_solve_lim


class Solver:
    """An incremental CaDiCaL that searches in short slices, so that it can be stopped."""

    def __init__(self, deadline: Deadline, clauses: Iterable[Clause] = ()) -> None:
        self._deadline = deadline
        self._handle = pysolvers.cadical300_new()
        self._delete = pysolvers.cadical300_del
        self._assumed: Sequence[int] = ()
        self._result = 0
        # Factoring invents variables that would collide with ours, and lucky phases ignore ours.
        for option in ("factor", "lucky", "preprocesslight", *_FOR_LONG_SEARCHES):
            pysolvers.cadical300_set(self._handle, option, 0)
        self.extend(clauses)

    def __del__(self) -> None:
        self._delete(self._handle, None)

    def add(self, clause: Clause) -> None:
        self.extend([clause])

    def extend(self, clauses: Iterable[Clause]) -> None:
        self._result = 0
        handle = self._handle
        for clause in clauses:
            _add(handle, clause)

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        """Tell whether the clauses have a model with these literals. Raise at the deadline."""
        self._assumed = assumptions
        _budget(self._handle, _FIRST_BUDGET)
        self._result = _solve(self._handle, assumptions, _LEAVE_SIGNALS) or self._search()
        self._deadline.check()
        return self._result > 0

    @classmethod
    def easy_model(cls, deadline: Deadline, clauses: Iterable[Clause]) -> list[int] | None:
        """Find a model that makes early variables true first, if that takes almost no search."""
        solver = cls(deadline)
        pysolvers.cadical300_set(solver._handle, "reverse", 1)
        solver.extend(clauses)
        _budget(solver._handle, _FIRST_BUDGET)
        solver._result = _solve(solver._handle, (), _LEAVE_SIGNALS)
        return solver.model() if solver._result > 0 else None

    def _search(self) -> int:
        """Go on searching in slices of about 0.1 s, between which Python can handle signals."""
        self._result, budget = 0, _FIRST_BUDGET
        for option in _FOR_LONG_SEARCHES:
            pysolvers.cadical300_set(self._handle, option, 1)
        while True:
            self._deadline.check()
            began = monotonic()
            _budget(self._handle, budget)
            result: int = _solve(self._handle, self._assumed, _LEAVE_SIGNALS)
            if result:
                return result
            budget = budget * 2 if monotonic() - began < _SLICE_SECONDS else budget // 2 + 1

    def model(self) -> list[int]:
        """After a satisfiable solve: variable v is at index v - 1, if any clause has reached it."""
        if self._result <= 0:  # CaDiCaL would abort the process
            raise RuntimeError("the solver holds no model")
        return pysolvers.cadical300_model(self._handle) or []

    def false_among(self, literals: list[int]) -> list[int]:
        """After a satisfiable solve: those of the literals that its model does not have."""
        model = self.model() if literals else []
        return [literal for literal in literals if not holds_in(model, literal)]

    def core(self) -> list[int]:
        """After an unsatisfiable solve: assumptions that suffice for it, not always minimal."""
        if self._result >= 0:
            raise RuntimeError("the solver holds no core")
        return pysolvers.cadical300_core(self._handle, self._assumed) or []

    def prefer(self, literals: list[int]) -> None:
        """Try these literals first in decisions."""
        pysolvers.cadical300_setphases(self._handle, literals)


def holds_in(model: Sequence[int], literal: int) -> bool:
    """Tell whether a literal is true. A variable that the solver has never met counts as false."""
    index = abs(literal) - 1
    return model[index] == literal if index < len(model) else literal < 0
