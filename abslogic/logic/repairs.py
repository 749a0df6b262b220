"""Contradiction: its conflicts, its repairs, and what follows in spite of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from abslogic.answer import Answer
from abslogic.formula import And, Formula, Implies
from abslogic.logic.entailment import Question
from abslogic.logic.knowledge import Knowledge, premises_of
from abslogic.logic.maxsat import MaxSat
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import Selectable, minimal_reason
from abslogic.logic.solver import Solver, holds_in

_MOST_DEAD_ENDS = 2000


@dataclass(frozen=True, repr=False, eq=False)
class PremiseSets(Answer):
    """Sets of premises. `complete` says that there are no more."""

    views = "logic"
    sets: list[list[Premise]]
    complete: bool

    @property
    def names(self) -> list[list[str]]:
        return [[str(premise) for premise in premises] for premises in self.sets]


class Conflicts(PremiseSets):
    """Subset-minimal sets of formulas that have no model."""

    query = "conflicts"
    fields = ("conflicts", "complete")
    conflicts = PremiseSets.names


class Repairs(PremiseSets):
    """Smallest sets of formulas without which the rest have a model."""

    query = "repairs"
    fields = ("repairs", "complete")
    repairs = PremiseSets.names


def conflicts(reasoner: Reasoner, limit: int) -> Conflicts:
    """As in MARCO: leave out a little of every known conflict, and look for one in the rest."""
    problem = Selectable(reasoner)
    solver = problem.solver(problem.premises)
    found: list[list[int]] = []
    omissions, suspects = Solver(reasoner.deadline), dict[int, int]()  # numbered for that solver
    containing: dict[int, list[int]] = {}  # for each suspect, its places in `found`
    complete = False
    for _ in range(limit + _MOST_DEAD_ENDS):
        if complete := not omissions.solve():
            break
        model = omissions.model()
        omitted = {selector for selector, number in suspects.items() if holds_in(model, number)}
        hits = [len(omitted.intersection(conflict)) for conflict in found]
        for selector in sorted(omitted):
            if all(hits[index] > 1 for index in containing[selector]):
                omitted.remove(selector)
                for index in containing[selector]:
                    hits[index] -= 1
        if solver.solve([selector for selector in problem.premises if selector not in omitted]):
            omissions.add([-suspects[selector] for selector in omitted])
        elif len(found) == limit:
            break
        else:
            found.append(problem.minimal_conflict(solver.core()))
            for selector in found[-1]:
                containing.setdefault(selector, []).append(len(found) - 1)
            omissions.add([suspects.setdefault(s, len(suspects) + 1) for s in found[-1]])
    found.sort(key=lambda conflict: (len(conflict), conflict))
    return Conflicts([[problem.premises[s] for s in conflict] for conflict in found], complete)


def _optimum(problem: Selectable) -> MaxSat:
    search = MaxSat(
        problem.solver(problem.premises), dict.fromkeys(problem.premises, 1), problem.top
    )
    search.solve()
    return search


def _given_up(
    problem: Selectable, search: MaxSat, goal: Sequence[int] = ()
) -> Iterator[list[Premise]]:
    """The premises that each best model (of the goal) leaves false."""
    solver = search.solver
    while solver.solve([*goal, *search.assumptions]):
        model = solver.model()
        dropped = [selector for selector in problem.premises if not holds_in(model, selector)]
        yield [problem.premises[selector] for selector in dropped]
        solver.add(dropped)


def repairs(reasoner: Reasoner, limit: int, given: Sequence[Premise] = ()) -> Repairs:
    problem = Selectable(reasoner, given)
    found = list(islice(filter(None, _given_up(problem, _optimum(problem))), limit + 1))
    shown = sorted(
        found[:limit], key=lambda repair: [(p.serial < 0, abs(p.serial)) for p in repair]
    )
    return Repairs(shown, len(found) <= limit)


class Consequence(Question):
    query = "follows"
    fields = ("holds", "given_up", "because")

    @property
    def _given(self) -> list[Premise]:
        return premises_of(self.given, self._knowledge.deadline)

    @cached_property
    def repair(self) -> list[Premise]:
        """What one best model gives up: one in which the formula is false, if there is any."""
        with self._knowledge.deadline:
            problem = Selectable(self._reasoner, self._given, (self.formula, self.holds))
            return next(_given_up(problem, _optimum(problem), problem.goal))

    @property
    def given_up(self) -> list[str]:
        return [str(premise) for premise in self.repair]

    def repairs(self, limit: int) -> Repairs:
        """The ways to give up as few premises as possible."""
        with self._knowledge.deadline:
            return repairs(self._reasoner, limit, self._given)

    @cached_property
    def premises(self) -> list[Premise]:
        """Where it follows: a minimal reason among the premises that `repair` keeps."""
        if not self.holds:
            return []
        with self._knowledge.deadline as deadline:
            lost = set(self.repair)
            kept = [p for p in self._knowledge.ledger.at(self._version) if p not in lost]
            given = [p for p in self._given if p not in lost]
            return minimal_reason(Reasoner(deadline, kept), given, self.formula, False)


def follows(knowledge: Knowledge, formula: Formula, given: tuple[Formula, ...]) -> Consequence:
    """A formula follows when it holds in every model that satisfies as many premises as any can."""
    claim = Implies(And(*given), formula)
    knowledge.check(claim)
    reasoner = knowledge.reasoner()
    if reasoner.possible(And(*given)):
        holds = not reasoner.possible(claim, False)
    else:
        problem = Selectable(reasoner, premises_of(given, knowledge.deadline), (formula, False))
        search = _optimum(problem)
        holds = not search.solver.solve([*problem.goal, *search.assumptions])
    return Consequence(holds, formula, given, knowledge).note_typos()
