"""Whether a policy decides every case, and whether two versions of K agree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from abslogic.answer import Decision
from abslogic.errors import Error
from abslogic.formula import FALSE, Formula, Iff, Implies, Quantity
from abslogic.formula.rewrite import conjuncts
from abslogic.logic.counterexample import situation
from abslogic.logic.enumeration import different
from abslogic.logic.knowledge import premises_of
from abslogic.logic.monadic import signed
from abslogic.logic.policies import GOAL, Policy
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import minimal_reason
from abslogic.logic.scope import Scope
from abslogic.logic.valuation import Model, ModelValue, Variable, has_value

Relation = Literal["equivalent", "stronger", "weaker", "incomparable"]
MOST_OUTCOMES = 5  # that are shown


@dataclass(frozen=True)
class Outcome:
    """What some premises make of the goal in one case.

    Attributes:
        values: The first few values that the goal can have. There are none in a clash.
        premises: The rules that give the one value, or that collide.
    """

    values: list[ModelValue]
    premises: list[Premise]


def outcome(scope: Scope, premises: Sequence[Premise], goal: Formula, case: Model) -> Outcome:
    """Run one case."""
    variable = goal if isinstance(goal, Quantity) else GOAL
    given = premises_of([*case.literals, *[Iff(GOAL, goal)] * (variable is GOAL)], scope.deadline)
    reasoner = scope.reasoner([variable], [*premises, *given])
    literals, valued = (
        ([], [goal]) if isinstance(goal, Quantity) else ([reasoner.encoder.literal(GOAL)], [])
    )
    valuations = islice(different(scope, reasoner, literals, valued), MOST_OUTCOMES + 1)
    values = [scope.model(valuation, [variable])[variable] for valuation in valuations]
    if len(values) > 1:
        return Outcome(values if variable is GOAL else sorted(values), [])
    claim = (
        FALSE
        if not values
        else has_value(goal, values[0])
        if isinstance(goal, Quantity)
        else signed(goal, bool(values[0]))
    )
    reason = minimal_reason(Reasoner(scope.deadline, premises), given[: len(case)], claim, False)
    return Outcome(values, reason)


@dataclass(frozen=True, repr=False, eq=False)
class Completeness(Decision):
    """The answer to `decides`.

    Attributes:
        goal: What is to be decided.
        gap_case: A case that leaves the goal open, if there is one.
        clash_case: A case that contradicts K, if there is one.
        scope: The question.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know age < 18 -> minor\\nknow age > 18 -> ~minor")
        >>> answer = engine.decides("minor", "age")
        >>> answer.holds, answer.gap, answer.clash
        (False, {'age': 18}, None)
    """

    query = "decides"
    fields = ("holds", "gap", "clash", "because")
    views = "policies"

    holds: bool
    goal: Formula
    gap_case: Model | None
    clash_case: Model | None
    scope: Scope

    @property
    def gap(self) -> dict[str, ModelValue] | None:
        """The values of `gap_case`, by the inputs' names."""
        return None if self.gap_case is None else self.gap_case.to_dict()

    @property
    def clash(self) -> dict[str, ModelValue] | None:
        """The values of `clash_case`, by the inputs' names."""
        return None if self.clash_case is None else self.clash_case.to_dict()

    @property
    def because(self) -> list[str]:
        """The rules that collide in the clash."""
        colliding = [] if self.clash_case is None else self.outcome(self.clash_case).premises
        return [str(premise) for premise in colliding if premise.serial > 0]

    def outcome(self, case: Model) -> Outcome:
        """Run one case, such as the gap or the clash."""
        with self.scope.deadline:
            return outcome(self.scope, self.scope.premises, self.goal, case)

    def near_misses(self) -> list[tuple[Premise, list[Formula]]]:
        """List the rules for the goal, each with its conditions that the gap lacks, fewest first."""
        names, scope, misses = {atom.name for atom in self.goal.atoms()}, self.scope, []
        with scope.deadline:
            given = premises_of((self.gap_case or Model()).literals, scope.deadline)
            reasoner = scope.reasoner([], [*scope.premises, *given])
            for premise in scope.premises:
                rule = premise.formula
                if isinstance(rule, Implies) and any(
                    a.name in names for a in rule.parts[1].atoms()
                ):
                    lacking = [
                        part for part in conjuncts(rule.parts[0]) if reasoner.possible(part, False)
                    ]
                    misses += [(premise, lacking)] * bool(lacking)
        return sorted(misses, key=lambda miss: len(miss[1]))


def decides(scope: Scope, goal: Formula, inputs: Sequence[Variable]) -> Completeness:
    """Look for a gap and for a clash."""
    policy = Policy(scope, scope.premises, goal, inputs)
    if policy.find(policy.allowed, []) is None:
        raise Error(
            "the formulas about the inputs allow no case at all", hint="see why with: conflicts"
        )
    gap, clash = policy.gap(), policy.clash()
    return Completeness(gap is None and clash is None, goal, gap, clash, scope)


@dataclass(frozen=True)
class Breach:
    """A model of one version in which a premise of the other is false."""

    model: Model
    premise: Premise


@dataclass(frozen=True, repr=False, eq=False)
class Agreement(Decision):
    """The answer to `compare`.

    Attributes:
        file: The name of the other version.
        only_here: A model of K that breaks a formula of the file, if there is one.
        only_there: A model of the file that breaks a formula of K, if there is one.
        goal: What was to be decided, or None if all of K was compared.
        case: With a goal, a case that the two decide differently, if there is one.
        outcomes: What K and what the file make of that case.
        unshared: The labels of the arguments that only one side has. They play no part in `holds`.
    Example:
        >>> import pathlib
        >>> size = pathlib.Path("old.abl").write_text("know a -> b")
        >>> engine = Engine()
        >>> engine.know("a | c -> b")
        >>> answer = engine.compare("old.abl")
        >>> answer.relation, answer.example["c"]
        ('stronger', True)
    """

    query = "compare"
    fields = ("holds", "relation", "example", "unshared")
    views = "policies"

    holds: bool
    file: str
    only_here: Breach | None
    only_there: Breach | None
    goal: Formula | None = None
    case: Model | None = None
    outcomes: Sequence[Outcome] = ()
    unshared: Sequence[str] = ()

    @property
    def relation(self) -> Relation:
        """What all of K is to all of the file: `equivalent`, `stronger`, `weaker` or `incomparable`."""
        if self.only_here is None:
            return "stronger" if self.only_there else "equivalent"
        return "incomparable" if self.only_there else "weaker"

    @property
    def example(self) -> dict[str, ModelValue] | None:
        """The case that they decide differently, or with no goal a model of just one of them."""
        breach = self.only_here or self.only_there
        model = self.case if self.goal is not None or breach is None else breach.model
        return None if model is None else model.to_dict()


def compare_versions(
    scope: Scope,
    theirs: Sequence[Premise],
    file: str,
    goal: Formula | None,
    inputs: Sequence[Variable],
) -> Agreement:
    """Compare K with other premises, as a whole and on any goal."""
    ours = scope.premises
    only_here, only_there = _breach(scope, ours, theirs), _breach(scope, theirs, ours)
    if goal is None or not (only_here or only_there):
        return Agreement(not (only_here or only_there), file, only_here, only_there, goal)
    one, other = (Policy(scope, premises, goal, inputs) for premises in (ours, theirs))
    case = one.decides_unlike(other) or other.decides_unlike(one)
    outcomes = [outcome(scope, premises, goal, case) for premises in (ours, theirs)] if case else []
    return Agreement(case is None, file, only_here, only_there, goal, case, outcomes)


def _breach(scope: Scope, premises: Sequence[Premise], others: Sequence[Premise]) -> Breach | None:
    """Find the first of the others that does not follow from the premises. Declarations come last."""
    reasoner, stated = Reasoner(scope.deadline, premises), {premise.formula for premise in premises}
    for other in sorted(others, key=lambda premise: premise.declaration is not None):
        if other.formula not in stated and reasoner.possible(other.formula, False):
            example = situation(reasoner, [(other.formula, False)], scope.typing)
            assert example is not None
            return Breach(example.values, other)
    return None
