"""A party: an object that sees its own table, and the messages."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.deadline import Deadline
from abslogic.dialogue.messages import Introduction, Message, Terms
from abslogic.dialogue.strategies import Cooperative, Paper, Strategy
from abslogic.errors import Error
from abslogic.formula import IT, Formula, Predicate
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import TEXT, YES_NO, kind_of
from abslogic.induction.limits import Limits
from abslogic.induction.task import Task, column_classes
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.vocabulary import values_of
from abslogic.rows.background import Background
from abslogic.rows.checker import QueryChecker
from abslogic.rows.evaluator import Evaluator
from abslogic.rows.spelling import respell
from abslogic.table import bits
from abslogic.table.columns import YesNoColumn
from abslogic.table.conforming import conform, readings
from abslogic.table.converting import blank
from abslogic.table.table import Table


class Party:
    """A `Peer` whose rows are in this process. `withheld` are its columns that have a role."""

    def __init__(self, name: str, table: Table, knowledge: Knowledge, target: Formula) -> None:
        self.name, self.deadline, self.withheld = (
            name,
            knowledge.deadline,
            set(table.roles.values()),
        )
        self._table, self._knowledge, self.target = table, knowledge, target
        self._conformed: tuple[object, Evaluator] | None = None
        self._strategy: Strategy

    def connected(self, deadline: Deadline) -> AbstractContextManager[object]:
        return nullcontext()

    def introduce(self) -> Introduction:
        table, target = self._table, Literal.of(self.target)
        if target is None:
            raise Error(f"a target is a literal or a column, not: {self.target}")
        shown: list[Any] = []
        flag = None
        vocabulary = self._knowledge.vocabulary
        is_derived = target.column not in table.columns and target.column in vocabulary.kinds
        column = table.column(target.column) if table.size and not is_derived else None
        if isinstance(column, YesNoColumn):
            shown = [word for word in column.words if word] if column.spelling else []
            shown = [0, 1] if column.is_numeric else shown
            with suppress(Error):  # the others may have seen that it is not yes/no
                flag = Literal.of(respell(self.target, table.columns))
        elif column and (isinstance(self.target, Predicate) or column.kind == TEXT):
            codes, values = column.levels()
            if isinstance(self.target, Predicate):
                column_classes(table, target.column)
            shown = [values[code] for code in np.unique(codes).tolist() if code < len(values)]
        formulas = sorted({str(premise.formula) for premise in self._knowledge.ledger.at()})
        digest = hashlib.sha256("\n".join(formulas).encode()).hexdigest()
        columns = {
            name: readings(table.column(name))
            for name in table.columns
            if name not in self.withheld
        }
        if is_derived:
            atoms = [atom for atom in vocabulary.atoms() if atom.name == target.column]
            if Predicate(target.column) not in (atom.replace(term=IT) for atom in atoms):
                shown = list(dict.fromkeys(value for atom in atoms for value in values_of(atom)))
            columns[target.column] = [kind_of(shown[0]) if shown else YES_NO]
        return Introduction(digest, str(self.target), columns, shown, flag)

    def begin(self, terms: Terms) -> None:
        if self._conformed is None or self._conformed[0] != terms.kinds:
            table = conform(self._table, terms.kinds)
            derived = {terms.head.column} & self._knowledge.vocabulary.kinds.keys()
            lacking = {
                name: blank(kind, table.size)
                for name, kind in terms.kinds.items()
                if name not in table.columns and name not in derived
            }
            table = replace(table, columns={**table.columns, **lacking})
            checker = QueryChecker(Evaluator(table, Background(self._knowledge, table)))
            checker.refuse_conflicts()
            self._conformed = terms.kinds, checker.evaluator
        evaluator = self._conformed[1]
        general = BackgroundTheory(evaluator.background.premises, self._knowledge.deadline)
        strategy = Paper if terms.paper else Cooperative
        self._strategy = strategy(self.name, Task.of(evaluator, terms.head), general, terms.support)

    def speak(self, log: Sequence[Message]) -> list[Message]:
        return self._strategy.speak(log)

    def holds(self) -> list[Rule]:
        return self._strategy.theory

    def propose(self, theory: Sequence[Rule]) -> list[Rule]:
        from abslogic.induction.graded import induce_graded

        task, support = self._strategy.task, self._strategy.support
        assert self._conformed is not None
        evaluator = self._conformed[1]
        limits = Limits(start=tuple(Rule(rule.condition, rule.head) for rule in theory))
        found = induce_graded(
            evaluator, task.head.formula, [task.head], limits, own_values=support <= 1
        )
        known = {rule.condition for rule in theory}
        return [
            rule
            for rule in found.rules
            if rule.condition not in known and (support <= 1 or (rule.covers or 0) >= support)
        ]

    def count(
        self, rules: Sequence[Rule], others: Sequence[Rule] = ()
    ) -> list[tuple[int | float, int | float]]:
        task, free = self._strategy.task, ~self._strategy.union(others)
        covered = (self._strategy.covered(rule) & free for rule in rules)
        return [
            (task.table.weigh(c & task.positives), task.table.weigh(c & task.negatives))
            for c in covered
        ]

    def uncovered(self, rules: Sequence[Rule]) -> int | float:
        task = self._strategy.task
        return task.table.weigh(task.positives & ~self._strategy.union(rules))

    def needs(self, rules: Sequence[Rule]) -> list[bool]:
        task, covered = self._strategy.task, list(map(self._strategy.covered, rules))
        alone = task.positives & ~bits.overlap(covered, task.table.nothing)[1]
        return [bits.some(rows & alone) for rows in covered]
