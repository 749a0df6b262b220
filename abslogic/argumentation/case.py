"""K and a case on a solver of their own, to which conclusions can be added."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from abslogic.errors import Error, listing
from abslogic.formula import FALSE, Formula
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.monadic import Signed
from abslogic.logic.premise import Premise
from abslogic.logic.reasons import Selectable, minimal_reason
from abslogic.logic.solver import Solver


class Case:
    """Answers questions about some `goals`, which must all be named at the start.

    Raises:
        Error: K and the given formulas contradict each other.
    """

    def __init__(
        self, knowledge: Knowledge, given: Sequence[Premise], goals: Iterable[Signed]
    ) -> None:
        self.deadline, reasoner = knowledge.deadline, knowledge.reasoner()
        stated = [(premise.formula, True) for premise in given]
        every = list(dict.fromkeys([*stated, *goals]))
        literals = reasoner.assumptions((goal, True) for goal in reasoner.grounded(every)[0])
        self._literals = dict(zip(every, literals))
        self._facts = [[self._literals[goal]] for goal in stated]
        self._problem = Selectable(reasoner)
        self._models_are_whole = reasoner.instances is None
        self.restart()
        if not self._solver.solve():
            raise _contradiction(minimal_reason(reasoner, given, FALSE, False))

    def _new_solver(self) -> Solver:
        solver = self._problem.solver((), self._problem.premises)
        solver.extend(self._facts)
        return solver

    @cached_property
    def _bare(self) -> Solver:
        """A solver that never has the conclusions."""
        return self._new_solver()

    def _true(self, formulas: Iterable[Formula]) -> list[int]:
        return [self._literals[formula, True] for formula in formulas]

    def restart(self) -> None:
        """Forget the conclusions."""
        self._solver = self._new_solver()

    def conclude(self, heads: Iterable[Formula]) -> None:
        """Take some heads as true from now on."""
        self._solver.extend([literal] for literal in self._true(heads))

    def impossible(self, goals: Iterable[Signed]) -> set[Signed]:
        """Find the goals that the case and the conclusions rule out. One model clears many."""
        literals = {goal: self._literals[goal] for goal in goals}
        left, refuted = list(dict.fromkeys(literals.values())), set()
        self._solver.prefer(left)
        while left:
            if not self._solver.solve([literal := left.pop()]):
                refuted.add(literal)
            elif self._models_are_whole:
                left = self._solver.false_among(left)
                self._solver.prefer(left)
        return {goal for goal, literal in literals.items() if literal in refuted}

    def allows(self, goal: Signed, heads: Iterable[Formula] = ()) -> bool:
        """Whether the case and the conclusions allow a goal together with some more heads."""
        return self._solver.solve([self._literals[goal], *self._true(heads)])

    def are_compatible(self, heads: Iterable[Formula]) -> bool:
        """Whether the case and the conclusions allow some more heads together."""
        return self._solver.solve(self._true(heads))

    def against(self, goal: Signed, heads: Sequence[Formula]) -> list[Formula] | None:
        """Find a minimal set of the heads with which the case alone rules out a goal, if any does."""
        return self._minimal(self._bare, [self._literals[goal]], heads)

    def _minimal(
        self, solver: Solver, fixed: list[int], heads: Sequence[Formula]
    ) -> list[Formula] | None:
        by_literal = dict(zip(self._true(heads), heads))
        if solver.solve([*fixed, *by_literal]):
            return None
        core = set(solver.core())
        kept = [literal for literal in by_literal if literal in core]
        for literal in kept[::-1]:
            rest = [other for other in kept if other != literal]
            if not solver.solve([*fixed, *rest]):
                kept = rest
        return [by_literal[literal] for literal in kept]

    def conflicts(self, heads: Sequence[Formula]) -> dict[Formula, list[Formula]]:
        """For each head in a minimal set of them that cannot be concluded together, one such set.

        This is MARCO: a second solver proposes the subsets that are still unexplored.
        """
        conflicts: dict[Formula, list[Formula]] = {}
        if len(heads) < 2 or self.are_compatible(heads):
            return conflicts
        numbers = {head: number for number, head in enumerate(heads, start=1)}
        unexplored = Solver(self.deadline, [[-number for number in numbers.values()]])
        seed = list(heads)
        while True:
            if conflict := self._minimal(self._solver, [], seed):
                conflicts = dict.fromkeys(conflict, conflict) | conflicts
                unexplored.add([-numbers[head] for head in conflict])
            else:
                unexplored.add([numbers[head] for head in heads if head not in seed])
            unexplored.prefer(list(numbers.values()))
            if len(conflicts) == len(heads) or not unexplored.solve():
                return conflicts
            left_out = set(unexplored.false_among(list(numbers.values())))
            seed = [head for head in heads if numbers[head] not in left_out]


def _contradiction(premises: Sequence[Premise]) -> Error:
    has_case = any(premise.serial < 0 for premise in premises)
    texts = [f"{'given ' * (premise.serial < 0)}{premise.statement}" for premise in premises]
    return Error(
        f"{'the case is impossible' if has_case else 'the knowledge contradicts itself'}, "
        f"so nothing can be presumed: {listing(texts)}",
        hint="leave out or change one of these" if has_case else "conflicts and repairs show more",
    )
