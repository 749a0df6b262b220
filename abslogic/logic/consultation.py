"""What a partial case settles, which values remain, and what to ask next."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean
from weakref import WeakKeyDictionary

from abslogic.answer import Answer
from abslogic.formula import IT, Formula, Quantity
from abslogic.formula.nodes import NAMED
from abslogic.formula.rewrite import (
    as_literal,
    attributes,
    conjuncts,
    constants,
    propositions,
    rename_terms,
)
from abslogic.logic.backbone import Backbones
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.ledger import Version
from abslogic.logic.monadic import signed
from abslogic.logic.policies import Policy
from abslogic.logic.premise import Premise
from abslogic.logic.projection import variables_in
from abslogic.logic.ranges import Range, remaining, settled_values
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.scope import Scope, require_possible, variables_of
from abslogic.logic.valuation import Model, ModelValue, Variable, has_value, key_of

_MOST_TRIED = 8  # values of an input, and of the goal, to rank that input by


class _Session:
    """A solver for one version of K, with what it has learnt. A consultation has many steps."""

    def __init__(
        self, scope: Scope, premises: Sequence[Premise], variables: list[Variable]
    ) -> None:
        self.variables, self.known = variables, set(variables)
        self.reasoner = scope.reasoner(variables, premises)
        self.backbones = Backbones(self.reasoner)
        self.valued = [variable for variable in variables if isinstance(variable, Quantity)]
        flags = (variable for variable in variables if not isinstance(variable, Quantity))
        self.flags = {self.reasoner.encoder.literal(flag): flag for flag in flags}

    def assumed(self, formulas: Sequence[Formula]) -> list[int]:
        grounded, _ = self.reasoner.grounded([(formula, True) for formula in formulas])
        return self.reasoner.assumptions((part, True) for f in grounded for part in conjuncts(f))

    def settled(self, scope: Scope, assumed: list[int]) -> Model | None:
        """Find the values that all models share. Give None if there is no model."""
        if (forced := self.backbones.forced(self.flags, assumed)) is None:
            return None
        values = Model(
            (self.flags[abs(literal)], literal > 0) for literal in sorted(forced, key=abs)
        )
        if not self.valued:
            return values
        merged = values | settled_values(scope, self.reasoner, self.valued, assumed)
        return Model(
            (variable, merged[variable]) for variable in self.variables if variable in merged
        )


_sessions: WeakKeyDictionary[Knowledge, tuple[Version[Premise], _Session]] = WeakKeyDictionary()


def _session(scope: Scope) -> _Session:
    """Give K's session, or a new one if the question has an attribute or an individual that it lacks."""
    knowledge = scope.knowledge
    version, session = _sessions.pop(knowledge, (None, None))
    if session is None or version is not knowledge.ledger.version or session.reasoner.spent:
        session = _Session(scope, knowledge.ledger.at(), Scope(knowledge).variables)
    _sessions[knowledge] = knowledge.ledger.version, session
    if session.known.issuperset(variables_of(scope.asked)):
        return session
    return _Session(scope, knowledge.ledger.at(), scope.variables)


@dataclass(frozen=True, repr=False, eq=False)
class Consultation(Answer):
    """The answer to `consult`. `remaining` is worked out when it is read.

    Attributes:
        certain: The values that K and the case settle, the case's own too.
        by_default: The further values that the arguments' conclusions settle.
        goal: What is to be decided, or None.
        verdict: The goal's value, if K and the case settle it.
        questions: The inputs that can still change the goal, the most telling first.
        scope: The question.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("declare gears: whole from 1 to 3\\nknow rack -> gears >= 2 & ~race")
        >>> answer = engine.consult(given="rack")
        >>> answer.settled, answer.remaining
        ({'rack': True, 'race': False}, {'gears': [2, 3]})
    """

    query = "consult"
    fields = ("settled", "remaining", "presumed", "next")
    views = "policies"

    certain: Model
    by_default: Model
    goal: Formula | None
    verdict: ModelValue | None
    questions: Sequence[Variable]
    scope: Scope
    _session: _Session
    _assumed: list[int]

    @cached_property
    def open(self) -> dict[Variable, list[ModelValue] | Range]:
        """The values that remain to each attribute that is not settled."""
        with self.scope.deadline:
            return {
                variable: remaining(self.scope, self._session.reasoner, variable, self._assumed)
                if isinstance(variable, Quantity)
                else [False, True]
                for variable in self._session.variables
                if variable not in self.certain
            }

    @property
    def settled(self) -> dict[str, ModelValue]:
        """The values of `certain`, by the attributes' names."""
        return self.certain.to_dict()

    @property
    def remaining(self) -> dict[str, list[ModelValue | None]]:
        """Each open attribute's values, or `[low, high]`, in which None stands for no bound."""
        return {key_of(v): [*(x[:2] if isinstance(x, Range) else x)] for v, x in self.open.items()}

    @property
    def presumed(self) -> dict[str, ModelValue]:
        """The values of `by_default`, by the attributes' names."""
        return self.by_default.to_dict()

    @property
    def next(self) -> list[str]:
        """The names of the `questions`."""
        return list(map(key_of, self.questions))


def consult(
    scope: Scope,
    goal: Formula | None,
    inputs: Sequence[Variable],
    conclusions: Callable[[], Sequence[Formula]],
) -> Consultation:
    """Work out a partial case. `conclusions` gives what the arguments add to it."""
    session = _session(scope)
    assumed = session.assumed([premise.formula for premise in scope.given])
    if (certain := session.settled(scope, assumed)) is None:
        require_possible(scope.knowledge, scope.given)
    assert certain is not None
    by_default = Model()
    if heads := list(map(scope.reading, conclusions())):
        known = [head for head in heads if session.known.issuperset(variables_in(head))]
        presumed = session.settled(scope, [*assumed, *session.assumed(known)]) or Model()
        for head in set(heads).difference(known):  # K says nothing of these
            cell = as_literal(rename_terms(head, dict.fromkeys(constants(head), IT)))
            if cell and cell[1] == "=":
                presumed[variables_in(head)[0]] = cell[2]
        by_default.update(
            (variable, value) for variable, value in presumed.items() if variable not in certain
        )
    verdict, questions = None, []
    if goal is not None:
        verdict = _verdict(session, assumed, goal, certain)
        policy = Policy(scope, scope.premises, goal, inputs)
        if verdict is None:
            questions = [v for v in inputs if v not in certain and policy.can_change(v)]
            questions.sort(key=lambda variable: _left_open(scope, session, assumed, goal, variable))
    return Consultation(certain, by_default, goal, verdict, questions, scope, session, assumed)


def _verdict(
    session: _Session, assumed: list[int], goal: Formula, certain: Model
) -> ModelValue | None:
    if isinstance(goal, Quantity):
        return certain.get(goal)
    options = [
        x
        for x in (True, False)
        if session.reasoner.solve([*assumed, *session.assumed([signed(goal, x)])])
    ]
    return None if options[1:] else options[0]


def _left_open(
    scope: Scope, session: _Session, assumed: list[int], goal: Formula, variable: Variable
) -> float:
    """Estimate how many values the goal keeps, on average, once an input is known."""
    reasoner, sizes = session.reasoner, []
    values: Sequence[ModelValue] = [False, True]
    if isinstance(variable, Quantity):
        values = _samples(scope, reasoner, variable, assumed)
    for value in values:
        case = [*assumed, *session.assumed([has_value(variable, value)])]
        if not isinstance(goal, Quantity):
            sizes.append(
                sum(
                    reasoner.solve([*case, *session.assumed([signed(goal, x)])])
                    for x in (True, False)
                )
            )
            continue
        sizes.append(0)
        while sizes[-1] < _MOST_TRIED and reasoner.solve(case):
            (seen,) = scope.model(reasoner.valuation(case), [goal]).literals
            case, sizes[-1] = [*case, *session.assumed([~seen])], sizes[-1] + 1
    return mean([size for size in sizes if size] or [_MOST_TRIED])


def _samples(
    scope: Scope, reasoner: Reasoner, variable: Quantity, assumed: list[int]
) -> list[ModelValue]:
    """Pick a few values of an attribute: named ones, and those at and beside the premises' bounds."""
    left = remaining(scope, reasoner, variable, assumed)
    if not isinstance(left, Range):
        return left[:_MOST_TRIED]
    parts = [
        part
        for p in scope.premises
        for part in propositions(p.formula)
        if variable.name in attributes(part)
    ]
    values: dict[ModelValue, None] = {}
    for part in [part for part in parts if not part.traits & NAMED][:_MOST_TRIED]:
        for sign in True, False:
            if reasoner.solve(case := [*assumed, *reasoner.assumptions([(part, sign)])]):
                values[scope.model(reasoner.valuation(case), [variable])[variable]] = None
    return list(values)
