"""Listing models, and telling whether an attribute has finitely many values in them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

from abslogic.answer import Answer
from abslogic.formula import FALSE, Comparison, Formula, Membership, Or, Quantity, Whole
from abslogic.formula.arithmetic import relations
from abslogic.formula.rewrite import rename_terms
from abslogic.formula.values import DATE, TEXT, Value, is_day
from abslogic.logic.arithmetic import Condition
from abslogic.logic.monadic import ANYONE
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.scope import Scope
from abslogic.logic.smt import ArithmeticSolver
from abslogic.logic.valuation import Model, ModelValue, Valuation, Variable, key_of

_FAR = 10**200  # a number that can be past this is taken to have no bound
_MOST_PROBED = 200  # values, of an attribute that is not whole


@dataclass(frozen=True, repr=False, eq=False)
class ModelList(Answer):
    """The answer to `models`.

    Attributes:
        valuations: The models, up to the limit.
        complete: Whether there are no more.
        endless: The attributes that have endless values, and so only some examples.
        scope: The question.

    Example:
        >>> Engine().models(given="a xor b").models
        [{'a': False, 'b': True}, {'a': True, 'b': False}]
    """

    query = "models"
    fields = ("models", "complete")
    views = "models"

    valuations: list[Model]
    complete: bool
    endless: Sequence[Variable]
    scope: Scope

    @property
    def models(self) -> list[dict[str, ModelValue]]:
        """Each model's values, by the attributes' names."""
        keys = [key_of(variable) for model in self.valuations[:1] for variable in model]
        return [dict(zip(keys, model.values())) for model in self.valuations]


def models(scope: Scope, variables: Sequence[Variable], limit: int) -> ModelList:
    """List models that differ in a value or, where values are endless, in an atom's truth."""
    reasoner = scope.reasoner(variables)
    endless = [
        v for v in variables if isinstance(v, Quantity) and not is_finite(scope, reasoner, v)
    ]
    tests = [test for variable in endless for test in _tests(scope.premises, variable)]
    reasoner.assumptions((test, False) for test in tests)  # so that each literal is exact
    literals = reasoner.assumptions((test, True) for test in tests)
    flags = [variable for variable in variables if not isinstance(variable, Quantity)]
    of_flags = reasoner.assumptions((flag, True) for flag in flags)
    valued = [variable for variable in variables if isinstance(variable, Quantity)]
    finite = [variable for variable in valued if variable not in endless]
    listed, blank = [], dict.fromkeys(variables, False)
    for valuation in islice(different(scope, reasoner, [*literals, *of_flags], finite), limit + 1):
        model, truths = Model(blank), valuation.model
        model.update(zip(flags, [truths[literal - 1] > 0 for literal in of_flags]))
        model.update(scope.model(valuation, valued))
        listed.append(model)

    def rank(model: Model) -> list[Any]:
        return list((model | {v: _rank(scope, v, model[v]) for v in valued}).values())

    return ModelList(sorted(listed[:limit], key=rank), len(listed) <= limit, endless, scope)


def _rank(scope: Scope, variable: Variable, value: ModelValue) -> tuple[int, object]:
    """Make a sort key that follows the order of a declared set."""
    listed = getattr(scope.knowledge.domains.get(variable.name), "values", ())
    if value in listed:
        return 0, listed.index(value)
    return (1, str(value)) if isinstance(value, str | date) else (2, value)


def different(
    scope: Scope, reasoner: Reasoner, literals: Sequence[int], valued: Sequence[Quantity]
) -> Iterator[Valuation]:
    """Yield models of which no two agree on all the literals and values. It spoils the reasoner."""
    encoder, indices = reasoner.encoder, [abs(literal) - 1 for literal in literals]
    while (solver := reasoner.solver()).solve():
        valuation = Valuation(encoder, solver)
        values, truths = scope.model(valuation, valued).literals, valuation.model
        yield valuation
        clause = [-truths[index] for index in indices]
        clause += [encoder.literal(value, False) for value in values]
        encoder.definitions.append(clause)


def _tests(premises: Sequence[Premise], variable: Variable) -> Iterator[Formula]:
    """Yield the atoms and the relations that read an attribute of one individual."""
    for premise in premises:
        for part in *premise.miniscoped.atoms(), *relations(premise.miniscoped):
            if not isinstance(part, Quantity) and any(
                atom.name == variable.name and atom.term in (variable.term, ANYONE)
                for atom in part.atoms()
            ):
                yield rename_terms(part, {ANYONE: variable.term})


def named_values(reasoner: Reasoner, variable: Quantity) -> list[Value]:
    """List the values that equalities name for an attribute."""
    order = reasoner.encoder.attributes.get((variable.name, variable.term))
    return list(order.values.values()) if order else []


def is_finite(scope: Scope, reasoner: Reasoner, variable: Quantity) -> bool:
    """Whether an attribute has finitely many values in the models. A day counts as one value."""
    name, term = variable.name, variable.term
    (kind, has_times), domain = scope.typing(name), scope.knowledge.domains.get(name)
    if domain and domain.size and not has_times:
        return True
    named = [
        value for value in named_values(reasoner, variable) if not (has_times and is_day(value))
    ]
    if not reasoner.possible(Membership(name, named, term) if named else FALSE, False):
        return True
    low, high = (date.min, date.max) if kind == DATE else (-_FAR, _FAR)
    outside = Or(Comparison(name, "<=", low, term), Comparison(name, ">=", high, term))
    if kind == TEXT or reasoner.possible(outside):
        return False
    if not has_times and (kind == DATE or not reasoner.possible(Whole(name, term), False)):
        return True
    return not _can_slide(scope, variable)


def _can_slide(scope: Scope, variable: Quantity) -> bool:
    """Look for a model in which a number can move while no atom and no whole number changes."""
    reasoner = scope.reasoner([variable])
    unknown = reasoner.encoder.unknown(variable)
    for valuation in islice(different(scope, reasoner, [], [variable]), _MOST_PROBED):
        solver, point = reasoner.solver(), valuation.point
        assert isinstance(solver, ArithmeticSolver)
        wholes = [
            u for u in range(len(point)) if (w := solver.arithmetic.whole(u)) and valuation.has(w)
        ]
        fixed = [Condition([(whole, 1)], "=", point[whole]) for whole in wholes]
        moved = Condition([(unknown, 1)], "!=", point[unknown])
        if solver.solve_with(valuation.model, [*fixed, moved]):
            return True
    return False
