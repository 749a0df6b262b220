"""MaxSAT on our own solver, so that it stops at the deadline and on Ctrl-C."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

lazy from pysat.card import ITotalizer

from abslogic.logic.solver import Solver


class MaxSat:
    """Core-guided search with totalizers (OLL, as in PySAT's RC2).

    `soft` gives the cost of making each literal false, and variables above `top` are free to use.
    `on_model` is called while the solver holds each model on the way.
    After `solve`, the solver's models under `assumptions` are exactly those of least `cost`.
    """

    def __init__(
        self,
        solver: Solver,
        soft: Mapping[int, int],
        top: int,
        on_model: Callable[[], None] = lambda: None,
    ) -> None:
        self.solver = solver
        self.cost = 0
        self._on_model = on_model
        self.top = top
        self._weights = dict(soft)
        # For a literal that says "at most k of a core are false": their counter, and k.
        self._bounds: dict[int, tuple[Any, int]] = {}

    @property
    def assumptions(self) -> list[int]:
        return list(self._weights)

    def solve(self) -> bool:
        """Find the least cost, or return False if the hard clauses have no model. It can resume."""
        least = max(self._weights.values(), default=1)
        while self._solve_stratum(least):
            if not (lighter := [weight for weight in self._weights.values() if weight < least]):
                return True
            least = (max(lighter) + 1) // 2  # the heavy literals go first (stratification)
        return False

    def _solve_stratum(self, least: int) -> bool:
        """Relax cores until the soft literals of at least this weight have a model."""

        def is_satisfiable() -> bool:
            heavy = [literal for literal, weight in self._weights.items() if weight >= least]
            if has_model := self.solver.solve(heavy):
                self._on_model()
            return has_model

        while not is_satisfiable():
            # Disjoint cores are found before any is relaxed, which keeps them small.
            relaxed: list[tuple[list[int], int]] = []
            while True:
                core = self._minimised(self.solver.core())
                if not core:
                    return False
                relaxed.append((core, self._charge(core)))
                if is_satisfiable():
                    break
            for core, weight in relaxed:
                self._relax(core, weight)
        return True

    def at_most(self, literals: list[int], most: int) -> None:
        """Add a hard limit on how many of the literals are true."""
        if most < len(literals):
            counter = ITotalizer(literals, ubound=max(most, 1), top_id=self.top)
            self.top = counter.top_id
            self.solver.extend([*counter.cnf.clauses, [-counter.rhs[most]] if most >= 0 else []])

    def _minimised(self, core: list[int]) -> list[int]:
        """Trim a core by solving it again a few times, in reverse order."""
        for _ in range(3):
            if len(core) < 3 or self.solver.solve(core[::-1]):
                break
            smaller = self.solver.core()
            if len(smaller) == len(core):
                break
            core = smaller
        return core

    def _charge(self, core: Sequence[int]) -> int:
        """Move a core's least weight from its literals into `cost`, and return that weight."""
        weight = min(self._weights[literal] for literal in core)
        self.cost += weight
        for literal in core:
            self._weights[literal] -= weight
            if not self._weights[literal]:
                del self._weights[literal]
        return weight

    def _relax(self, core: Sequence[int], weight: int) -> None:
        """Let one literal of a core be false, with a totalizer that charges for each further one."""
        for literal in core:
            if literal in self._bounds:
                counter, allowed = self._bounds[literal]
                self._allow(counter, allowed + 1, weight)
        if len(core) == 1:
            self.solver.add([-core[0]])
        else:
            counter = ITotalizer([-literal for literal in core], ubound=1, top_id=self.top)
            self.top = counter.top_id
            self.solver.extend(counter.cnf.clauses)
            self._allow(counter, 1, weight)

    def _allow(self, counter: Any, allowed: int, weight: int) -> None:
        """Add the soft literal that at most `allowed` of the inputs of a totalizer are true."""
        if allowed >= len(counter.lits):
            return
        if allowed > counter.ubound:
            known = len(counter.cnf.clauses)
            counter.increase(ubound=allowed, top_id=self.top)
            self.top = max(self.top, counter.top_id)
            self.solver.extend(counter.cnf.clauses[known:])
        bound = -counter.rhs[allowed]
        self._bounds[bound] = counter, allowed
        self._weights[bound] = self._weights.get(bound, 0) + weight
