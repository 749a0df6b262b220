"""The theory with the fewest rules, and then the fewest literals.

A MaxSAT solver chooses the literals of k rules. The search is counterexample-guided: a row's clauses
are added only once a candidate gets that row wrong.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import or_
from time import monotonic

import numpy as np

from abslogic.deadline import Deadline
from abslogic.errors import OutOfTime
from abslogic.formula import Formula
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.covering import Body, Covering, irredundant
from abslogic.induction.exact import Induction, as_rules, stated_target
from abslogic.induction.limits import Limits
from abslogic.induction.literals import Literals, can_be_complete
from abslogic.induction.subsumption import Clashes
from abslogic.induction.task import Task
from abslogic.induction.theory import Theory
from abslogic.logic.maxsat import MaxSat
from abslogic.logic.solver import Solver, holds_in
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Bits

SECONDS = 45.0  # where the engine has no time limit
_MOST_CELLS = 2**31  # literals times rows, for a pool that can prove a minimum
_ROWS_PER_REFINEMENT = 4  # rows that are added after each wrong candidate
_CLIQUE_TRIES, _CLIQUE_ROWS = 12, 4000


@dataclass(frozen=True, repr=False, eq=False)
class Smallest(Induction):
    """The answer to `induce ... smallest`.

    Attributes:
        optimal: Whether it is proved that no theory has fewer rules, or as many with fewer literals.
        lower_bound: No theory has fewer rules than this.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False], "wet": [True, False]})
        >>> answer = engine.induce("wet", smallest=True)
        >>> answer.optimal, answer.lower_bound
        (True, 1)
    """

    fields = ("rules", "uncovered", "optimal", "lower_bound")

    optimal: bool
    lower_bound: int


def induce_smallest(
    evaluator: Evaluator, target: Formula, heads: Sequence[Literal], limits: Limits
) -> Smallest:
    deadline, hidden = evaluator.background.deadline, evaluator.without(heads[0].column)
    complete = can_be_complete(hidden, _MOST_CELLS, limits.ignore)
    pool = Literals(hidden, limits=limits, complete=complete)
    searches = [_Search(Task.of(evaluator, head), pool) for head in heads]
    # A margin is left, since the best theory so far is an answer and must get out in time.
    until = monotonic() + (SECONDS if deadline.limit is None else 0.85 * deadline.remaining - 0.15)
    for number, search in enumerate(sorted(searches, key=lambda s: len(s.best))):
        search.run((until - monotonic()) / (len(searches) - number))
    rules: list[Rule] = [rule for s in searches for rule in as_rules(s.task, pool, s.best)]
    return Smallest(
        Theory(stated_target(target, heads), tuple(rules)),
        evaluator,
        Clashes.of(evaluator.table, [search.covering.hopeless for search in searches]),
        reduce(or_, (search.task.positives & ~search.positives for search in searches)),
        complete and all(search.is_proved for search in searches),
        sum(search.lower_bound if complete else bool(search.best) for search in searches),
    )


class _Search:
    """The search for one head. `best` starts as a greedy covering, and only gets smaller."""

    def __init__(self, task: Task, pool: Literals) -> None:
        self.task, self._pool = task, pool
        self.covering = Covering(pool, task.negatives)
        self.best: list[Body] = []
        bodies = list(self.covering.bodies(task.positives))
        self.positives = self._union(bodies) & task.positives
        self._keep(bodies)
        self.lower_bound, self.is_proved = int(bool(self.best)), not any(self.best)
        self._seeds: list[int] = []
        self._encoded_rows: dict[int, bool] = {}  # rows, each with whether it is positive
        self._random = np.random.default_rng(0)

    def _union(self, bodies: Sequence[Body]) -> Bits:
        return reduce(or_, map(self._pool.rows, bodies), self.task.table.nothing)

    def _keep(self, bodies: Sequence[Body]) -> None:
        short = [self.covering.shortened(body) for body in bodies]
        short = [
            short[i]
            for i in irredundant([self._pool.rows(body) & self.positives for body in short])
        ]
        if not self.best or _size(short) < _size(self.best):
            self.best = short

    def run(self, seconds: float) -> None:
        if self.is_proved or seconds <= 0:
            return
        end = monotonic() + seconds
        with suppress(OutOfTime), Deadline(0.6 * seconds) as deadline:
            self._find_seeds(deadline)
            while self.lower_bound < len(self.best):
                if not self._solve(len(self.best) - 1, deadline):
                    self.lower_bound = len(self.best)
        # A search from below proves the fewest literals. If it is too slow, one from above improves.
        with suppress(OutOfTime), Deadline(max((end - monotonic()) / 2, 1e-3)) as deadline:
            self._solve(len(self.best), deadline, cheapest=True)
            self.is_proved = self.lower_bound == len(self.best)
            return
        with suppress(OutOfTime), Deadline(max(end - monotonic(), 1e-3)) as deadline:
            while self._solve(len(self.best), deadline, most=_size(self.best)[1] - 1):
                pass
            self.is_proved = self.lower_bound == len(self.best)

    def _find_seeds(self, deadline: Deadline) -> None:
        """Find, greedily, a clique of positives of which no two can share a rule.

        Its size is a lower bound on the rules, and giving each its own rule breaks their symmetry.
        """
        rows = self._random.permutation(bits.rows(self.positives))[:_CLIQUE_ROWS]
        for _ in range(_CLIQUE_TRIES):
            seeds: list[int] = []
            for row in self._random.permutation(rows).tolist():
                deadline.check()
                true = self._pool.truths(row)
                shared = (
                    np.flatnonzero(true & self._pool.truths(seed)) for seed in reversed(seeds)
                )
                if all(bits.some(self._pool.rows(body) & self.task.negatives) for body in shared):
                    seeds.append(row)
            self._seeds = max(self._seeds, seeds, key=len)
            self.lower_bound = len(self._seeds)
            if self.lower_bound == len(self.best):
                return

    def _solve(
        self, size: int, deadline: Deadline, *, cheapest: bool = False, most: int | None = None
    ) -> bool:
        """Look for `size` rules, the `cheapest` or any with at `most` so many literals."""
        width = len(self._pool.literals)
        uses = np.arange(1, size * width + 1).reshape(size, width)
        solver = Solver(deadline)
        solver.prefer((-uses).ravel().tolist())
        for rule, seed in enumerate(self._seeds[:size]):
            solver.extend([-variable] for variable in uses[rule, ~self._pool.truths(seed)].tolist())
        search = MaxSat(
            solver, dict.fromkeys((-uses).ravel().tolist() if cheapest else (), 1), uses.size
        )
        if most is not None:
            search.at_most(uses.ravel().tolist(), most)
        new_rows = dict(self._encoded_rows)
        while True:
            for row, positive in new_rows.items():
                deadline.check()
                excluding = uses[:, ~self._pool.truths(row)].tolist()
                if positive:
                    covers = range(search.top + 1, search.top + size + 1)
                    search.top += size
                    solver.extend(
                        [-c, -x] for c, variables in zip(covers, excluding) for x in variables
                    )
                solver.extend([list(covers)] if positive else excluding)
            if not search.solve():
                return False
            model = solver.model()
            bodies = [
                [i for i, x in enumerate(variables) if holds_in(model, x)]
                for variables in uses.tolist()
            ]
            new_rows = self._counterexamples(self._shortened(bodies) if not cheapest else bodies)
            self._encoded_rows |= new_rows
            if not new_rows:
                self._keep(self._shortened(bodies))
                return True

    def _shortened(self, bodies: list[Body]) -> list[Body]:
        negatives = self.task.negatives
        return [
            b if bits.some(self._pool.rows(b) & negatives) else self.covering.shortened(b)
            for b in bodies
        ]

    def _counterexamples(self, bodies: Sequence[Body]) -> dict[int, bool]:
        covered = self._union(bodies)
        sides = (True, self.positives & ~covered), (False, self.task.negatives & covered)
        return {
            row: side
            for side, rows in sides
            for row in self._random.permutation(bits.rows(rows))[:_ROWS_PER_REFINEMENT].tolist()
        }


def _size(bodies: Sequence[Body]) -> tuple[int, int]:
    return len(bodies), sum(map(len, bodies))
