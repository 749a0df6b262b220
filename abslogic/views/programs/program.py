"""A theory's order of decision, as circuits that any language can spell."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from abslogic.argumentation.framework import Framework, members
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.errors import Error
from abslogic.formula import FALSE, And, Comparison, Formula
from abslogic.formula.rewrite import conjoin, disjoin
from abslogic.induction.theory import Theory
from abslogic.rows.background import Background
from abslogic.table.schema import Schema
from abslogic.views.programs.circuits import Circuits, invert


class Program:
    """The first of the `conditions` that holds gives its one of the `values`, or else `default`.

    `tests` has the comparisons that they make on each column, and `kinds` that column's type.
    """

    def __init__(self, theory: Theory, background: Background, columns: Schema) -> None:
        self.columns, self.default = columns, theory.default
        _refuse_constraints(theory, background)
        circuits = Circuits(background, columns, hidden=theory.column)
        decisions = [d for d in _decisions(theory, background, circuits) if d[0] is not FALSE]
        self.conditions = [condition for condition, _ in decisions]
        self.values = [value for _, value in decisions]
        self.kinds = circuits.kinds
        self.tests: dict[str, list[Comparison]] = {}
        for test in And(*self.conditions).atoms():
            assert isinstance(test, Comparison)
            self.tests.setdefault(test.name, []).append(test)
        for name in filter(columns.__contains__, self.tests):
            if doubt := columns[name].doubt:
                raise type(doubt)(doubt.message, hint=doubt.hint, about=name)


def _refuse_constraints(theory: Theory, background: Background) -> None:
    used = set(background.unfold([theory.target, *[rule.condition for rule in theory]])[0])
    declared = {  # the circuits allow for these
        part
        for premise in background.premises
        if premise.declaration
        for part in [
            premise.miniscoped,
            premise.declaration.domain.formula(premise.declaration.name),
        ]
    }
    for constraint in background.constraints:
        if constraint not in declared and not used.isdisjoint(background.unfold([constraint])[0]):
            raise Error(
                f"the knowledge can settle cells that this theory tests: {constraint}",
                hint="a program can hold only definitions (<->) that do not nest too deeply: "
                "forget the rest, or export to .abl",
            )


def _decisions(
    theory: Theory, background: Background, circuits: Circuits
) -> Iterator[tuple[Formula, Any]]:
    """Yield conditions with the values that they give, in the order that `predict` tries."""
    rules, values = theory.rules, theory.values
    if theory.column in background.definitions:
        for value in True, False:
            yield circuits.entailed(circuits.unfold(theory.claim(value))), value
    bodies = [circuits.unfold(rule.condition) for rule in rules]
    covers = [circuits.entailed(body) for body in bodies]
    framework = Framework(rules, BackgroundTheory(background.premises, background.deadline))

    def rank(index: int) -> tuple[float, float]:
        return -rules[index].confidence, -(rules[index].covers or 0)

    rounds = [_accepted(theory, framework, covers)]
    if any(framework.blockers):  # then it can be that none is accepted
        rounds.append(covers)
    for candidates in rounds:
        for _, equals in groupby(sorted(range(len(rules)), key=rank), rank):
            by_value: dict[Any, list[Formula]] = {}
            for index in equals:
                by_value.setdefault(values[index], []).append(candidates[index])
            claims = {v: disjoin(by_value[v]) for v in sorted(by_value, key=theory.precedence)}
            if theory.default is None:
                yield _two_of(list(claims.values())), None
            yield from ((claim, value) for value, claim in claims.items())
    if theory.default is None and theory.is_binary:
        yield conjoin(circuits.entailed(body, False) for body in bodies), False


def _accepted(theory: Theory, framework: Framework, covers: Sequence[Formula]) -> list[Formula]:
    """Build each rule's circuit for being accepted among the rules that cover a row."""
    # Where each value has one head, whatever beats a rule's defeater agrees with the rule. So a
    # rule falls just if an unrivalled one defeats it, and the circuit has a fixed depth.
    is_shallow = len({rule.head for rule in theory}) == len(set(theory.values))
    blocked = {index for index, blockers in enumerate(framework.blockers) if blockers}

    def none_of(rules: int, circuit: Callable[[int], Formula]) -> Formula:
        return invert(disjoin(map(circuit, members(rules))))

    def unblocked(index: int) -> Formula:
        return FALSE if index in blocked else covers[index]

    @cache
    def unrivalled(index: int) -> Formula:
        return conjoin([unblocked(index), none_of(framework.defeaters[index], unblocked)])

    @cache
    def standing(index: int) -> Formula:
        winner = unrivalled if is_shallow else accepted
        return conjoin([covers[index], none_of(framework.defeaters[index], winner)])

    @cache
    def accepted(index: int) -> Formula:
        return conjoin([standing(index), none_of(framework.blockers[index], standing)])

    return [accepted(index) for index in range(len(covers))]


def _two_of(circuits: Sequence[Formula]) -> Formula:
    """Build the circuit for at least two of them holding."""
    if len(circuits) < 2:
        return FALSE
    halves = circuits[: len(circuits) // 2], circuits[len(circuits) // 2 :]
    one_in_each = [disjoin(half) for half in halves]
    return disjoin([*map(_two_of, halves), conjoin(one_in_each)])
