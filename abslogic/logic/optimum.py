"""The least value of a sum in the models.

A sum of formulas and small whole ranges is a MaxSAT problem. Other whole sums are searched by
bisection, and real ones by z3's optimizer, whose result is then checked.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import inf, lcm
from typing import Any, Literal

from abslogic.answer import Answer
from abslogic.errors import OutOfTime
from abslogic.formula import Comparison, Formula, Iff, Predicate, Quantity, Whole
from abslogic.formula.arithmetic import LinearForm, as_moment, exact, magnitude
from abslogic.formula.nodes import QUANTIFIED
from abslogic.formula.relations import Rational
from abslogic.logic.arithmetic import Condition
from abslogic.logic.knowledge import premises_of
from abslogic.logic.maxsat import MaxSat
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.scope import Scope
from abslogic.logic.smt import ArithmeticSolver
from abslogic.logic.valuation import Model, ModelValue, Valuation, as_value

Outcome = Literal["optimal", "no model", "unbounded", "not reached", "out of time"]
_MOST_STEPS = 200  # values of an attribute in a MaxSAT problem
_LONGEST_STRIDE = 2**100  # past which z3 is asked whether there is a bound at all


@dataclass(frozen=True, repr=False, eq=False)
class Optimum(Answer):
    """The base of the answers to `minimize` and `maximize`.

    Attributes:
        outcome: `optimal`, `no model`, `unbounded`, `not reached` or `out of time`.
        value: The best value, or at the time limit the best so far. None unless `valuation` has it.
        valuation: A model with that value.
        bound: Where the outcome is `not reached`, the value that models come ever closer to.
        term: The text of the sum.
        claim: The formula that says that no model is better, if that was shown.
        scope: The question.
    """

    fields = ("value", "model", "optimal", "outcome", "bound")
    views = "models"

    outcome: Outcome
    value: ModelValue | None
    valuation: Model | None
    bound: ModelValue | None
    term: str
    claim: Formula | None
    scope: Scope

    @property
    def optimal(self) -> bool:
        """Whether the value is the best there is."""
        return self.outcome == "optimal"

    @property
    def model(self) -> dict[str, ModelValue] | None:
        """The model's values, by the attributes' names."""
        return None if self.valuation is None else self.valuation.to_dict()


class Minimum(Optimum):
    """The answer to `minimize`.

    Example:
        >>> Engine().minimize("2 * x + y", given="x >= 1, x + y >= 5, y <= 3").value
        7
    """

    query = "minimize"


class Maximum(Optimum):
    """The answer to `maximize`.

    Example:
        >>> answer = Engine().maximize("x", given="x < 3")
        >>> answer.outcome, answer.bound
        ('not reached', 3)
    """

    query = "maximize"


def optimum(scope: Scope, form: LinearForm, term: str, *, largest: bool, is_date: bool) -> Optimum:
    """Find the least or the largest value of a sum, which for a date is its days since 1970."""
    sign = -1 if largest else 1
    search = Search(scope, scope.reasoner(scope.variables), LinearForm.of(form.summands(sign)))
    try:
        outcome, least = search.run()
    except OutOfTime:
        if search.best is None:
            raise
        outcome, least = "out of time", search.best[0]
    value: ModelValue | None = None
    claim = None
    if least is not None:
        value = as_moment(sign * least).date() if is_date else as_value(sign * least)
        operator = ("<" if largest else ">") + "=" * (outcome == "optimal")
        shifted = form._replace(constant=form.constant - sign * least)
        claim = None if outcome == "out of time" or is_date else shifted.comparing(operator)
    kind = Maximum if largest else Minimum
    if search.best is None or outcome in ("unbounded", "not reached"):
        return kind(outcome, None, None, value, term, claim, scope)
    return kind(
        outcome, value, scope.model(search.best[1], scope.variables), None, term, claim, scope
    )


class Search:
    """Looks for the least value of a sum. `best` is the least so far, with its model."""

    def __init__(
        self, scope: Scope, reasoner: Reasoner, form: LinearForm, assumed: Sequence[int] = ()
    ) -> None:
        self._scope, self._reasoner, self._form, self._assumed = (
            scope,
            reasoner,
            form,
            list(assumed),
        )
        self.best: tuple[Rational, Valuation] | None = None

    def run(self) -> tuple[Outcome, Rational | None]:
        """Give the outcome, and the least value or bound."""
        domains = self._scope.knowledge.domains
        if not self._assumed and all(
            type(q) is Quantity
            and q.name in domains
            and (domains[q.name].size or inf) <= _MOST_STEPS
            for q in self._form.quantities
        ):
            return self._by_maxsat()
        return self.by_arithmetic()

    def _exact_literal(self, formula: Formula) -> int:
        """Give a literal that is equivalent to a formula."""
        if not formula.traits & QUANTIFIED:
            return self._reasoner.assumptions([(formula, False), (formula, True)])[1]
        name = Predicate(f"\0{formula}")
        (definition,) = premises_of([Iff(name, formula)], self._scope.deadline)
        self._reasoner.add(definition._replace(serial=min(self._reasoner.premises, default=0) - 1))
        return self._reasoner.encoder.literal(name)

    def _note(self, value: Rational, valuation: Valuation) -> None:
        if self.best is None or value < self.best[0]:
            self.best = value, valuation

    def _by_maxsat(self) -> tuple[Outcome, Rational | None]:
        """Charge for each formula, and for each step up that an attribute takes."""
        base, steps = self._form.constant, list[tuple[int, Rational]]()
        for operand, weight in self._form.weights.items():
            if not isinstance(operand, Quantity):
                steps.append((self._exact_literal(operand), weight))
                continue
            values: Sequence[Any] = self._scope.knowledge.domains[operand.name].members()
            base += weight * exact(values[0])
            for low, high in pairwise(values):
                reached = self._exact_literal(Comparison(operand.name, ">=", high, operand.term))
                steps.append((reached, weight * (exact(high) - exact(low))))
        scale, soft = lcm(*[cost.denominator for _, cost in steps]), Counter[int]()
        for literal, cost in steps:
            soft[-literal if cost > 0 else literal] += int(magnitude(cost) * scale)
        encoder, solver = self._reasoner.encoder, self._reasoner.solver()

        def note() -> None:
            valuation = Valuation(encoder, solver)
            self._note(
                base + sum(cost for literal, cost in steps if valuation.has(literal)), valuation
            )

        solver.prefer(list(soft))
        if not solver.solve():
            return "no model", None
        note()
        MaxSat(solver, soft, encoder.size, on_model=note).solve()
        assert self.best is not None
        return "optimal", self.best[0]

    def by_arithmetic(self) -> tuple[Outcome, Rational | None]:
        """Search with bounds on the sum. That adds no clause which constrains later questions."""
        reasoner, form = self._reasoner, self._form
        terms = [
            (
                reasoner.encoder.unknown(o if isinstance(o, Quantity) else self._exact_literal(o)),
                weight,
            )
            for o, weight in form.weights.items()
        ]
        is_whole = all(
            type(q) is not Quantity
            or not reasoner.solve(
                [*self._assumed, *reasoner.assumptions([(Whole(q.name, q.term), False)])]
            )
            for q in form.quantities
        )
        solver = reasoner.solver()
        assert isinstance(solver, ArithmeticSolver)

        def can_be(operator: str, value: Rational) -> bool:
            bound = Condition(terms, operator, value - form.constant)
            if not solver.solve_with(self._assumed, [bound]):
                return False
            note()
            return True

        def note() -> None:
            total = form.constant + sum(weight * solver.point[unknown] for unknown, weight in terms)
            self._note(total, Valuation(reasoner.encoder, solver))

        if not solver.solve(self._assumed):
            return "no model", None
        note()
        step = Fraction(1, lcm(*[weight.denominator for _, weight in terms]))
        if is_whole and self._bisect(can_be, step):
            return "optimal", self._least
        while True:
            bound = solver.z3().infimum(terms, self._assumed, self._least - form.constant)
            if bound is None:
                return "unbounded", None
            if not can_be("<", least := bound + form.constant):
                return "optimal" if self._least == least or can_be(
                    "=", least
                ) else "not reached", least

    @property
    def _least(self) -> Rational:
        assert self.best is not None
        return self.best[0]

    def _bisect(self, can_be: Callable[[str, Rational], bool], step: Rational) -> bool:
        """Gallop down and then bisect. Return False if there seems to be no bound."""
        stride = 1
        while can_be("<=", too_low := self._least - stride * step):
            if (stride := 4 * stride) > _LONGEST_STRIDE:
                return False
        while (gap := (self._least - too_low) // step) > 1:
            if not can_be("<=", middle := too_low + gap // 2 * step):
                too_low = middle
        return True
