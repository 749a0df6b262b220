"""A theory's order of decision, as circuits that any language can spell."""

from __future__ import annotations

from collections.abc import Iterator

from abslogic.argumentation.framework import Framework
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.errors import Error
from abslogic.formula import FALSE, And, Comparison, Formula
from abslogic.formula.rewrite import conjoin, disjoin
from abslogic.induction.decision import Algebra, DecisionOrder, Verdict
from abslogic.induction.theory import Theory
from abslogic.rows.background import Background
from abslogic.table.schema import Schema
from abslogic.views.programs.circuits import Circuits, invert


class Program:
    """The first of the `conditions` that holds gives its one of the `values`, or else `default`.

    `verdicts` and `last` also say what gave each value. `tests` has the comparisons that the
    conditions make on each column, and `kinds` that column's type.
    """

    def __init__(self, theory: Theory, background: Background, columns: Schema) -> None:
        self.theory, self.columns, self.default = theory, columns, theory.default
        _refuse_constraints(theory, background)
        circuits = Circuits(background, columns, hidden=theory.column)
        general = BackgroundTheory(background.premises, background.deadline)
        order = DecisionOrder(theory, Framework(theory.rules, general))
        steps = [s for s in _steps(theory, order, background, circuits) if s[0] is not FALSE]
        self.conditions = [condition for condition, _ in steps]
        self.verdicts, self.last = [verdict for _, verdict in steps], order.last
        self.values = [verdict.value for verdict in self.verdicts]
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
                "forget the rest, learn again with ignore for a derived number, or export to .abl",
            )


def _steps(
    theory: Theory, order: DecisionOrder, background: Background, circuits: Circuits
) -> Iterator[tuple[Formula, Verdict]]:
    known = (True, False) if theory.column in background.definitions else ()
    settled = [(v, circuits.entailed(circuits.unfold(theory.claim(v)))) for v in known]
    bodies = [circuits.unfold(rule.condition) for rule in theory]
    covers = {index: circuits.entailed(body) for index, body in enumerate(bodies)}
    refuted = conjoin(circuits.entailed(body, False) for body in bodies if order.denies)
    return order.steps(Algebra(conjoin, disjoin, invert), settled, covers, refuted)
