"""Contradiction: its conflicts, its repairs, and what follows in spite of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from abslogic.answer import Answer
from abslogic.formula import And, Formula, Implies
from abslogic.logic.entailment import Question, with_typo_warnings
from abslogic.logic.knowledge import Knowledge, premises_of
from abslogic.logic.maxsat import MaxSat
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import Selectable, minimal_reason
from abslogic.logic.solver import Solver, holds_in

_MOST_DEAD_ENDS = 2000


@dataclass(frozen=True, repr=False, eq=False)
class PremiseSets(Answer):
    """The base of the answers to `conflicts` and `repairs`.

    Attributes:
        sets: The sets of premises, up to the limit that was asked for.
        complete: Whether there are no more.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> answer = engine.repairs(limit=1)
        >>> len(answer.names), answer.complete
        (1, False)
    """

    views = "logic"
    sets: list[list[Premise]]
    complete: bool

    @property
    def names(self) -> list[list[str]]:
        """The sets, with each premise as its label, or as its text if it has none."""
        return [[str(premise) for premise in premises] for premises in self.sets]


class Conflicts(PremiseSets):
    """The answer to `conflicts`: subset-minimal sets of formulas that have no model.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> engine.conflicts().conflicts
        [['a', 'b']]
    """

    query = "conflicts"
    fields = ("conflicts", "complete")
    conflicts = PremiseSets.names


class Repairs(PremiseSets):
    """The answer to `repairs`: smallest sets of formulas without which the rest have a model.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> engine.repairs().repairs
        [['a'], ['b']]
    """

    query = "repairs"
    fields = ("repairs", "complete")
    repairs = PremiseSets.names


def conflicts(reasoner: Reasoner, limit: int) -> Conflicts:
    """Enumerate minimal unsatisfiable subsets (MARCO): omit a hitting set of the known ones."""
    problem = Selectable(reasoner)
    solver = problem.solver(problem.premises)
    minimal_sets: list[list[int]] = []
    seeds = Solver(reasoner.deadline)  # its models are sets of premises to omit (MARCO's map)
    variables: dict[int, int] = {}  # for each selector in a conflict, its variable in `seeds`
    containing: dict[int, list[int]] = {}  # and its places in `minimal_sets`
    complete = False
    for _ in range(limit + _MOST_DEAD_ENDS):
        if complete := not seeds.solve():
            break
        model = seeds.model()
        omitted = {selector for selector, number in variables.items() if holds_in(model, number)}
        hits = [len(omitted.intersection(conflict)) for conflict in minimal_sets]
        for selector in sorted(omitted):  # shrink it to a minimal hitting set
            if all(hits[index] > 1 for index in containing[selector]):
                omitted.remove(selector)
                for index in containing[selector]:
                    hits[index] -= 1
        if solver.solve([selector for selector in problem.premises if selector not in omitted]):
            seeds.add([-variables[selector] for selector in omitted])
        elif len(minimal_sets) == limit:
            break
        else:
            minimal_sets.append(problem.minimal_conflict(solver.core()))
            for selector in minimal_sets[-1]:
                containing.setdefault(selector, []).append(len(minimal_sets) - 1)
            seeds.add([variables.setdefault(s, len(variables) + 1) for s in minimal_sets[-1]])
    minimal_sets.sort(key=lambda conflict: (len(conflict), conflict))
    return Conflicts(
        [[problem.premises[s] for s in conflict] for conflict in minimal_sets], complete
    )


def _optimum(problem: Selectable) -> MaxSat:
    """Solve the MaxSAT problem of keeping as many premises as possible."""
    search = MaxSat(
        problem.solver(problem.premises), dict.fromkeys(problem.premises, 1), problem.top
    )
    search.solve()
    return search


def _given_up(
    problem: Selectable, search: MaxSat, goal: Sequence[int] = ()
) -> Iterator[list[Premise]]:
    """Yield the premises that each optimal model (of the goal) leaves false."""
    solver = search.solver
    while solver.solve([*goal, *search.assumptions]):
        model = solver.model()
        dropped = [selector for selector in problem.premises if not holds_in(model, selector)]
        yield [problem.premises[selector] for selector in dropped]
        solver.add(dropped)


def repairs(reasoner: Reasoner, limit: int, given: Sequence[Premise] = ()) -> Repairs:
    problem = Selectable(reasoner, given)
    smallest = list(islice(filter(None, _given_up(problem, _optimum(problem))), limit + 1))
    shown = sorted(
        smallest[:limit], key=lambda repair: [(p.serial < 0, abs(p.serial)) for p in repair]
    )
    return Repairs(shown, len(smallest) <= limit)


class Consequence(Question):
    """The answer to `follows`: whether a formula holds in all models that keep the most premises.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> answer = engine.follows("wet")
        >>> answer.holds, answer.because
        (True, ['c'])
        >>> engine.follows("rain").given_up
        ['a']
    """

    query = "follows"
    fields = ("holds", "given_up", "because")

    @cached_property
    def repair(self) -> list[Premise]:
        """The premises that one best model gives up: one that falsifies the formula, if any does."""
        with self._knowledge.deadline:
            problem = Selectable(self._reasoner, self._given, (self.formula, self.holds))
            return next(_given_up(problem, _optimum(problem), problem.goal))

    @property
    def given_up(self) -> list[str]:
        """The labels of `repair`, or the text of a premise that has none."""
        return [str(premise) for premise in self.repair]

    def repairs(self, limit: int) -> Repairs:
        """List the ways to give up as few premises as possible, the given ones included.

        Args:
            limit: The most ways to list.

        Returns:
            The repairs.

        Raises:
            OutOfTime: The time limit passed.

        Example:
            >>> engine = Engine()
            >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
            >>> engine.follows("wet").repairs(5).repairs
            [['a'], ['b']]
        """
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
    """Decide whether a formula holds in every model that satisfies as many premises as any can."""
    claim = Implies(And(*given), formula)
    knowledge.check(claim)
    reasoner = knowledge.reasoner()
    if reasoner.possible(And(*given)):
        holds = not reasoner.possible(claim, False)
    else:
        problem = Selectable(reasoner, premises_of(given, knowledge.deadline), (formula, False))
        search = _optimum(problem)
        holds = not search.solver.solve([*problem.goal, *search.assumptions])
    return with_typo_warnings(Consequence(holds, formula, given, knowledge))
