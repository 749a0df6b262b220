"""The values that a number, a date or a text can still have."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from abslogic.formula import Comparison, Membership, Quantity
from abslogic.formula.arithmetic import LinearForm, as_moment
from abslogic.formula.nodes import FALSE, Day, Formula
from abslogic.formula.relations import Rational
from abslogic.formula.values import DATE, TEXT, Value, value_text
from abslogic.logic.enumeration import named_values
from abslogic.logic.optimum import Search
from abslogic.logic.orders import Interval
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.scope import Scope
from abslogic.logic.smt import ArithmeticSolver
from abslogic.logic.valuation import Model, ModelValue, as_value, has_value


class Range(NamedTuple):
    """The least and the greatest value, or None for no bound, and whether a model reaches each.

    A text that can be anything has no bounds, and lists the values that are `excluded`.
    """

    low: ModelValue | None
    high: ModelValue | None
    reaches_low: bool
    reaches_high: bool
    excluded: Sequence[ModelValue] = ()


def is_possible(
    reasoner: Reasoner, assumed: Sequence[int], formula: Formula, positive: bool = True
) -> bool:
    """Whether a formula with no quantifier can be true (or false) under some assumptions."""
    if (condition := reasoner.encoder.condition(formula, positive)) is None:
        return reasoner.solve([*assumed, *reasoner.assumptions([(formula, positive)])])
    solver = reasoner.solver()
    assert isinstance(solver, ArithmeticSolver)
    return solver.solve_with(assumed, [condition])


def settled_values(
    scope: Scope, reasoner: Reasoner, variables: Sequence[Quantity], assumed: list[int]
) -> Model:
    """Find the attributes that have the same value in every model, of which there must be one."""
    values = scope.model(reasoner.valuation(assumed), variables) if variables else Model()
    return Model(
        (variable, value)
        for variable, value in values.items()
        if not is_possible(reasoner, assumed, has_value(variable, value), False)
    )


def remaining(
    scope: Scope, reasoner: Reasoner, variable: Quantity, assumed: list[int]
) -> list[ModelValue] | Range:
    """List the values that remain to a member of a set, and else give the range."""
    name = variable.name
    (kind, has_times), named = scope.typing(name), named_values(reasoner, variable)
    listed = getattr(scope.knowledge.domains.get(name), "values", ())
    if kind == TEXT or listed:
        return _members(scope, reasoner, variable, assumed, [*(listed or named)])
    by_day = kind == DATE and not has_times
    ends = [_end(scope, reasoner, variable, assumed, sign, by_day) for sign in (1, -1)]
    low, high = (
        None
        if number is None
        else as_moment(number).date()
        if by_day
        else as_moment(number)
        if kind == DATE
        else as_value(number)
        for number, _ in ends
    )
    return Range(low, high, ends[0][1], ends[1][1])


def _members(
    scope: Scope, reasoner: Reasoner, variable: Quantity, assumed: list[int], options: list[Value]
) -> list[ModelValue] | Range:
    """Find which of some values remain, and those that it can take from another attribute."""
    kind, has_times = scope.typing(variable.name)
    options = [value_text(value) if kind == TEXT else value for value in options]
    excluded = [v for v in options if not is_possible(reasoner, assumed, has_value(variable, v))]
    while True:
        among = Membership(variable.name, options, variable.term) if options else FALSE
        beyond = [*assumed, *reasoner.assumptions([(among, False)])]
        if not reasoner.solve(beyond):
            return [value for value in options if value not in excluded]
        valuation = reasoner.valuation(beyond)
        value = valuation.value(variable, kind, has_times)
        if not isinstance(value, str) or valuation.is_invented(value):
            return Range(None, None, False, False, excluded)
        options.append(value)


def _end(
    scope: Scope,
    reasoner: Reasoner,
    variable: Quantity,
    assumed: list[int],
    sign: int,
    by_day: bool,
) -> tuple[Rational | None, bool]:
    """Find the lower (1) or the upper (-1) end of a range, and whether it is reached."""
    order = reasoner.encoder.attributes.get((variable.name, variable.term))
    if order is None:
        return None, False
    if order.sum_index is not None:
        form = LinearForm({Day(variable.name, variable.term) if by_day else variable: sign}, 0)
        outcome, least = Search(scope, reasoner, form, assumed).by_arithmetic()
        return None if least is None else sign * least, outcome == "optimal"
    for value in order.values.values() if not order.is_ordered else ():
        reasoner.assumptions([(Comparison(variable.name, "<", value, variable.term), True)])
        break  # that puts all its values in order
    bounds = (order.bounds[True] or order.bounds[False])[::sign]
    # The first bound that a model can lie beyond. The one before it is the end.
    index = bisect_left(
        bounds, True, key=lambda b: reasoner.solve([*assumed, sign * order.below[b]])
    )
    if not index:
        return None, False
    stretch = Interval.between(*[bounds[index - 1], None][::sign])
    number, is_after = stretch[sign < 0] or (0, False)
    is_reached = is_after == (sign < 0)
    beyond = [sign * order.below[bound] for bound in bounds[index : index + 1]]
    if by_day or (order.whole and not reasoner.solve([*assumed, *beyond, -order.whole])):
        return stretch.multiples()[sign < 0], True
    return number, is_reached
