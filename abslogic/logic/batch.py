"""One set of clauses under many sets of assumptions at once, one bit for each case.

Unit propagation and a few greedy descents run on all cases together. The solver sees only the
distinct cases that they leave unsettled.
"""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from abslogic.deadline import Deadline
from abslogic.formula import IT, Atom, Formula
from abslogic.logic.clauses import Encoder
from abslogic.logic.models import Models
from abslogic.logic.smt import solver_for
from abslogic.logic.solver import Solver

_MOST_DESCENTS = 24


class Outcome(NamedTuple):
    """Sets of cases. The lists are indexed by literal, negative ones from the end."""

    satisfiable: int
    allowed: list[int]  # where propagation did not rule the literal out
    witnessed: list[int]  # where a model was found that has it


class Batch:
    """Clauses to be solved for many cases. A set of cases is an int with one bit for each."""

    def __init__(
        self, formulas: Iterable[Formula], deadline: Deadline, also: Iterable[Atom] = ()
    ) -> None:
        """`formulas` are skolemized. `also` are atoms that need a variable all the same."""
        encoder = Encoder(deadline)
        clauses = [clause for formula in formulas for clause in encoder.clauses(formula)]
        for atom in also:
            encoder.literal(atom)
        encoder.instantiate()
        self.atoms = {
            atom: literal
            for atom, literal in encoder.atoms.items()
            if isinstance(atom, Atom) and atom.term == IT
        }
        self._deadline, self._encoder = deadline, encoder
        self._size = encoder.size
        self._clauses = [list(dict.fromkeys(clause)) for clause in encoder.definitions + clauses]
        self._containing: list[list[int]] = [[] for _ in range(2 * self._size + 1)]
        for index, clause in enumerate(self._clauses):
            for literal in clause:
                self._containing[literal].append(index)
        # Once the atoms have values, the defined variables follow.
        first = [abs(literal) for literal in self.atoms.values()]
        self._order = list(dict.fromkeys([*first, *range(1, self._size + 1)]))

    @cached_property
    def solver(self) -> Solver:
        return solver_for(self._encoder, self._clauses)

    def solve(self, cases: int, assumed: Mapping[int, int], descents: int = 0) -> Outcome:
        """Find which of the cases have a model.

        Args:
            cases: The cases to solve.
            assumed: For each literal, the cases that assume it.
            descents: How many greedy descents run on all cases, to fill `Outcome.witnessed`.
        """
        allowed = [cases] * (2 * self._size + 1)
        alive = cases
        for literal, where in assumed.items():
            allowed[-literal] ^= allowed[-literal] & where
            alive &= allowed[literal] | allowed[-literal]
        alive = self._propagate(allowed, alive, range(len(self._clauses)))

        witnessed = [0] * len(allowed)
        left, rng = alive, random.Random(0)
        # A descent sees only the clauses, so with arithmetic its models may be none.
        for attempt in range(0 if self._encoder.arithmetic else max(_MOST_DESCENTS, descents)):
            exploring = attempt < descents
            # A descent costs about what the solver spends on a few dozen cases.
            if not exploring and left.bit_count() <= (32 if attempt else 0):
                break
            bias = attempt if attempt < 2 else rng.random()  # all false, all true, then mixed
            values = allowed.copy()
            solved = self._descend(values, alive if exploring else left, bias, rng)
            left ^= left & solved
            if descents:
                witnessed = [seen | solved & value for seen, value in zip(witnessed, values)]
        return Outcome(alive ^ self._refuted(left, assumed), allowed, witnessed)

    def entailing(
        self, cases: Sequence[Sequence[int]], candidates: Mapping[int, int]
    ) -> dict[int, int]:
        """Find, for each literal, which of its candidate cases (lists of assumptions) entail it."""
        if not any(candidates.values()):
            return {}
        literals, width = np.array(list(candidates)), len(cases) // 8 + 1
        is_candidate = np.array(
            [_unpacked(where, width) for where in candidates.values()], bool
        ).T.copy()
        entailed_in = dict.fromkeys(candidates, 0)
        models = Models({})
        for case in np.flatnonzero(is_candidate.any(axis=1)).tolist():
            left = models.lacking(cases[case], (-literals[is_candidate[case]]).tolist())
            while left:
                self.solver.prefer(left)
                denial = left.pop()
                if self.solver.solve([*cases[case], denial]):
                    left = self.solver.false_among(left)
                    models.keep(self.solver)
                else:
                    entailed_in[-denial] |= 1 << case
        return entailed_in

    def _descend(self, allowed: list[int], alive: int, bias: float, rng: random.Random) -> int:
        """Give each variable a value, never backtracking. Returns the cases that got a model."""
        for variable in self._order:
            free = allowed[variable] & allowed[-variable] & alive
            if free:
                denied = -variable if rng.random() < bias else variable
                allowed[denied] ^= free
                alive = self._propagate(allowed, alive, self._containing[denied])
        return alive

    def _propagate(self, allowed: list[int], alive: int, changed: Iterable[int]) -> int:
        """Run unit propagation from the `changed` clauses. Return the cases that met no conflict."""
        self._deadline.check()
        queue = deque(changed)
        queued = set(queue)
        while queue and alive:
            index = queue.popleft()
            queued.remove(index)
            clause = self._clauses[index]
            one = two = 0  # the cases that allow at least one of its literals, and at least two
            for literal in clause:
                two |= one & allowed[literal]
                one |= allowed[literal]
            alive &= one
            unit = (one ^ two) & alive
            for literal in clause if unit else ():
                forced = unit & allowed[literal] & allowed[-literal]
                if forced:
                    allowed[-literal] ^= forced
                    affected = [i for i in self._containing[-literal] if i not in queued]
                    queued.update(affected)
                    queue += affected
        return alive

    def _refuted(self, cases: int, assumed: Mapping[int, int]) -> int:
        """Ask the solver which of the cases have no model, once for each distinct case."""
        if not cases:
            return 0
        width = (cases.bit_length() + 7) // 8
        positions = np.flatnonzero(_unpacked(cases, width))
        literals = np.array(list(assumed), np.int64)
        patterns = np.zeros((len(positions), len(literals)), bool)
        for index, where in enumerate(assumed.values()):
            patterns[:, index] = _unpacked(where & cases, width)[positions]
        answers: dict[bytes, bool] = {}
        refuted = np.zeros(8 * width, bool)
        for position, pattern in zip(positions.tolist(), patterns):
            key = pattern.tobytes()
            if key not in answers:
                answers[key] = not self.solver.solve(literals[pattern].tolist())
            refuted[position] = answers[key]
        return int.from_bytes(np.packbits(refuted, bitorder="little").tobytes(), "little")


def _unpacked(cases: int, width: int) -> np.ndarray:
    octets = np.frombuffer(cases.to_bytes(width, "little"), np.uint8)
    return np.unpackbits(octets, bitorder="little")
