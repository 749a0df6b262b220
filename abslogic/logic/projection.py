"""The cases of some inputs for which a formula has a model, found a region at a time.

This is counterexample-guided refinement for "there is a case with no model". From one model, each
hidden attribute gets a Skolem function: the value that the first rule which applies gives it, and
else a default. Putting those into the formula leaves one on the inputs alone, which is true of that
case and only of cases that have a model.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from abslogic.errors import LimitError
from abslogic.formula.arithmetic import linear_form, signed_summands
from abslogic.formula.nodes import (
    TRUE,
    And,
    Comparison,
    Day,
    Formula,
    Iff,
    Implies,
    Linear,
    Not,
    Predicate,
    Quantity,
    Whole,
)
from abslogic.formula.rewrite import conjoin, conjuncts, disjoin, negate, propositions, substitute
from abslogic.formula.values import TEXT
from abslogic.logic.substitution import Replacement, with_values
from abslogic.logic.valuation import Model, Variable, variable_of
from abslogic.logic.vocabulary import Typing


class Assignment(NamedTuple):
    """A part of the formula that says that an attribute has a value if a condition holds."""

    condition: Formula
    value: Replacement
    sources: Formula  # has all the attributes that the two depend on


def variables_in(formula: Formula) -> list[Variable]:
    return list(dict.fromkeys(map(variable_of, formula.atoms())))


class Projection:
    """A formula with no quantifier and no `distinct`, of which all but the `inputs` is hidden."""

    def __init__(self, formula: Formula, inputs: Collection[Variable], typing: Typing) -> None:
        self.formula, self._typing = formula, typing
        self.hidden = [variable for variable in variables_in(formula) if variable not in inputs]
        self._whole = {variable_of(part) for part in conjuncts(formula) if isinstance(part, Whole)}
        self._maybe_whole = {variable_of(a) for a in formula.atoms() if isinstance(a, Whole | Day)}
        self._assignments: dict[Variable, list[Assignment]] = {
            variable: [] for variable in self.hidden
        }
        for condition, head in _rules(formula):
            for variable, value in self._values(head):
                self._assignments[variable].append(
                    Assignment(condition, value, And(condition, head))
                )
                break
        self._order = self._acyclic()
        self._defaults = Model()

    def _values(self, head: Formula) -> Iterator[tuple[Variable, Replacement]]:
        """Yield each hidden attribute to which a rule's head gives a value, with that value."""
        atom = head.parts[0] if isinstance(head, Not) else head
        if isinstance(atom, Predicate) and atom in self._assignments:
            yield atom, atom is head
        elif isinstance(head, Comparison) and head.operator == "=":
            if variable_of(head) in self._assignments and not self._typing(head.name)[1]:
                yield variable_of(head), head.value
        elif isinstance(head, Linear) and head.operator == "=":
            form = linear_form(head)
            for quantity in form.quantities:
                variable, (kind, has_times) = variable_of(quantity), self._typing(quantity.name)
                factor = Fraction(-1) / form.weights[quantity]
                root = [(factor * w, o) for w, o in signed_summands(head) if o is not quantity]
                is_whole = all(w.denominator == 1 and self._is_whole(o) for w, o in root)
                fits = (
                    kind != TEXT
                    and not has_times
                    and (is_whole or variable not in self._maybe_whole)
                )
                if fits and variable in self._assignments:
                    yield variable, list(root)

    def _is_whole(self, operand: object) -> bool:
        return type(operand) is not Quantity or operand in self._whole

    def _acyclic(self) -> list[Variable]:
        """Order the hidden attributes so that each comes before its sources. Break any cycle."""
        while True:
            graph = {
                variable: {
                    v for each in rules for v in _sources(variable, each) if v in self._assignments
                }
                for variable, rules in self._assignments.items()
            }
            try:
                return list(TopologicalSorter(graph).static_order())[::-1]
            except CycleError as error:
                source, variable = error.args[1][:2]
                rules = self._assignments[variable]
                rules[:] = [each for each in rules if source not in _sources(variable, each)]

    def region(self, model: Model) -> Formula:
        """Generalise a model, which has a value for every attribute, to a formula on the inputs."""
        for variable, rules in self._assignments.items():
            if not any(with_values(each.condition, model) is TRUE for each in rules):
                self._defaults[variable] = model[variable]
            else:
                is_flag = isinstance(model[variable], bool)
                self._defaults.setdefault(
                    variable, not model[variable] if is_flag else model[variable]
                )
        with suppress(LimitError):  # a long chain of rules can nest too deeply
            region = self.formula
            for variable in self._order:
                region = self._eliminated(region, variable)
            if with_values(region, model) is TRUE:
                return region
        return with_values(self.formula, {variable: model[variable] for variable in self.hidden})

    def _eliminated(self, formula: Formula, variable: Variable) -> Formula:
        """Replace an attribute by its Skolem function."""
        rules, default = self._assignments[variable], {variable: self._defaults[variable]}
        by_value: dict[object, tuple[Replacement, list[Formula]]] = {}
        for condition, value, _ in rules:
            key = tuple(value) if isinstance(value, list) else value
            by_value.setdefault(key, (value, []))[1].append(condition)
        replaced = {}
        for part in propositions(formula):
            if variable in map(variable_of, part.atoms()):
                result = with_values(part, default)
                for value, conditions in by_value.values():
                    applies, outcome = disjoin(conditions), with_values(part, {variable: value})
                    if outcome is not result:
                        result = disjoin(
                            [conjoin([applies, outcome]), conjoin([negate(applies), result])]
                        )
                replaced[part] = result
        return substitute(formula, replaced.get)


def _sources(variable: Variable, assignment: Assignment) -> list[Variable]:
    in_head = [source for source in variables_in(assignment.sources) if source is not variable]
    return [*variables_in(assignment.condition), *in_head]


def _rules(formula: Formula) -> Iterator[tuple[Formula, Formula]]:
    """Yield pairs of a condition and a part that must be true if it is."""
    waiting: list[tuple[Formula, Formula]] = [(TRUE, formula)]
    while waiting:
        condition, head = waiting.pop()
        if isinstance(head, And):
            waiting += [(condition, part) for part in reversed(head.parts)]
        elif isinstance(head, Implies):
            waiting.append((conjoin([condition, head.parts[0]]), head.parts[1]))
        elif isinstance(head, Iff):
            name, body = sorted(head.parts, key=lambda part: part.depth)
            waiting += (
                (conjoin([condition, body]), name),
                (conjoin([condition, negate(body)]), negate(name)),
            )
        else:
            yield condition, head
