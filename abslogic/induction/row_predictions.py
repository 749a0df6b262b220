"""What every kind of theory finds out about the rows of a table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from abslogic.formula import And, Comparison, Formula
from abslogic.formula.rewrite import attributes
from abslogic.induction.metrics import Groups
from abslogic.induction.theory import Theory
from abslogic.rows.evaluator import Evaluator
from abslogic.rows.spelling import respell
from abslogic.table import bits
from abslogic.table.bits import Bits
from abslogic.table.table import Table


class RowPredictions(ABC):
    """The target's own cells count as unknown. `covered` has the rows that each rule covers."""

    def __init__(self, theory: Theory, evaluator: Evaluator, *, with_knowledge: bool) -> None:
        table, hidden = evaluator.table, evaluator.without(theory.column)
        self.theory, self.evaluator, self.table = theory, evaluator, table
        self._conditions = And(*[rule.condition for rule in theory])
        for name in filter(table.schema.__contains__, attributes(self._conditions)):
            table.require(name)
        known: list[Any] = []
        if with_knowledge and theory.column in evaluator.background.names:
            known = theory.outcomes(evaluator.background.values.get(theory.column, {}).values())
        settled = [hidden.where(respell(theory.claim(value), table.schema)) for value in known]
        bodies = [evaluator.background.read(rule.condition, table) for rule in theory]
        if table.part_count == 1:  # for parts it would be one more pass over the files
            table.map(Table.compare_together, table, And(*bodies).atoms())
        self._bodies, self._hidden = bodies, hidden
        self._known, self._settled = known, settled  # the values that K may give, and where
        self.covered = [hidden.where(body) for body in bodies]

    @property
    @abstractmethod
    def by_value(self) -> dict[Any, Bits]:
        """The rows that get each value."""

    @property
    @abstractmethod
    def unjudged(self) -> Bits:
        """The rows whose answer rests on a rule that their cells cannot judge."""

    @abstractmethod
    def grouped(self, actual: dict[Any, Bits]) -> Groups | None:
        """Group the rows of some classes by their probabilities, or give None if some have none."""

    @property
    def needs(self) -> list[str]:
        """The attributes of the rules that some `unjudged` row has no cell for."""
        table, names = self.table, attributes(self._conditions)
        return [
            name
            for name in names
            if name not in table.schema or bits.some(self.unjudged & ~table.known(name))
        ]

    @property
    def unseen(self) -> list[Formula]:
        """The rules' equalities that no row satisfies."""
        table = self.table
        atoms = respell(self._conditions, table.schema).atoms()
        equalities = [a for a in atoms if isinstance(a, Comparison) and a.operator == "="]
        return [a for a in equalities if a.name in table.schema and not bits.some(table.where(a))]

    @property
    def absent(self) -> list[str]:
        """Attributes of the rules that the table lacks, and that count as unknown."""
        known = {*self.table.schema, *self.evaluator.background.names}
        return [name for name in attributes(self._conditions) if name not in known]
