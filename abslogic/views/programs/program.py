"""A theory's tests and its order of decision, as circuits that any language can spell."""

from __future__ import annotations

from abc import ABC, abstractmethod

from abslogic.argumentation.framework import Framework
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.errors import Error
from abslogic.formula import FALSE, And, Comparison, Formula
from abslogic.formula.rewrite import conjoin, disjoin
from abslogic.induction.decision import Algebra, DecisionOrder
from abslogic.induction.scorecard import Scorecard
from abslogic.induction.theory import Theory
from abslogic.rows.background import Background
from abslogic.table.schema import Schema
from abslogic.views.programs.circuits import Circuits, invert


class Tests(ABC):
    """Some `conditions` on a row's cells.

    `tests` has the comparisons that they make on each column, and `kinds` that column's type.
    """

    def __init__(self, theory: Theory, background: Background, columns: Schema) -> None:
        self.theory, self.columns = theory, columns
        _refuse_constraints(theory, background)
        circuits = Circuits(background, columns, hidden=theory.column)
        self.settleable = (True, False) if theory.column in background.definitions else ()
        settled = [circuits.entailed(circuits.unfold(theory.claim(v))) for v in self.settleable]
        bodies = [circuits.unfold(rule.condition) for rule in theory]
        self.conditions = self._conditions(background, circuits, settled, bodies)
        self.kinds = circuits.kinds
        self.tests: dict[str, list[Comparison]] = {}
        for test in And(*self.conditions).atoms():
            assert isinstance(test, Comparison)
            self.tests.setdefault(test.name, []).append(test)
        for name in filter(columns.__contains__, self.tests):
            if doubt := columns[name].doubt:
                raise type(doubt)(doubt.message, hint=doubt.hint, about=name)

    @abstractmethod
    def _conditions(
        self,
        background: Background,
        circuits: Circuits,
        settled: list[Formula],
        bodies: list[Formula],
    ) -> list[Formula]:
        """Build them, given the circuits for K to settle each value and the unfolded bodies."""


class Program(Tests):
    """The first of the `conditions` that holds gives its one of the `verdicts`, or else `last`."""

    def _conditions(
        self,
        background: Background,
        circuits: Circuits,
        settled: list[Formula],
        bodies: list[Formula],
    ) -> list[Formula]:
        general = BackgroundTheory(background.premises, background.deadline)
        order = DecisionOrder(self.theory, Framework(self.theory.rules, general))
        covers = {index: circuits.entailed(body) for index, body in enumerate(bodies)}
        refuted = conjoin(circuits.entailed(body, False) for body in bodies if order.denies)
        known, algebra = zip(self.settleable, settled), Algebra(conjoin, disjoin, invert)
        steps = [s for s in order.steps(algebra, known, covers, refuted) if s[0] is not FALSE]
        self.verdicts, self.last = [verdict for _, verdict in steps], order.last
        return [condition for condition, _ in steps]


class ScoreProgram(Tests):
    """The `conditions` say when K settles each value, and when each rule is true and is false."""

    theory: Scorecard

    def _conditions(
        self,
        background: Background,
        circuits: Circuits,
        settled: list[Formula],
        bodies: list[Formula],
    ) -> list[Formula]:
        return settled + [
            circuits.entailed(body, sign) for body in bodies for sign in (True, False)
        ]

    def split(self, texts: list[str]) -> tuple[list[str], list[str], list[str]]:
        """Sort the conditions' texts into those three kinds."""
        start = len(self.settleable)
        return texts[:start], texts[start::2], texts[start + 1 :: 2]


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
