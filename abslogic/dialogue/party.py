"""A party: an object that sees its own table, and the messages."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.deadline import Deadline
from abslogic.dialogue.messages import Introduction, Message, Peer, Terms
from abslogic.dialogue.private.schema import PublicSchema
from abslogic.dialogue.strategies import Cooperative, Paper, Strategy
from abslogic.errors import Error
from abslogic.formula import Formula, Predicate
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import TEXT, YES_NO, kind_of
from abslogic.induction.limits import Limits
from abslogic.induction.task import Task, column_classes
from abslogic.logic.kinds import values_of
from abslogic.logic.knowledge import Knowledge
from abslogic.rows.background import Background
from abslogic.rows.checker import QueryChecker
from abslogic.rows.evaluator import Evaluator
from abslogic.rows.spelling import respell
from abslogic.table import bits
from abslogic.table.columns import YesNoColumn
from abslogic.table.conforming import conform, readings
from abslogic.table.converting import blank
from abslogic.table.table import Table
lazy from abslogic.dialogue.private.party import PrivateParty
lazy from abslogic.induction.graded import induce_graded


class Party(Peer):
    """A party to a dialogue, whose rows are in this process. `Engine.party` makes one.

    Its methods are those of `Peer`, and the dialogue calls them.

    Args:
        name: What the others call it.
        table: Its rows.
        knowledge: K, which all the parties must share.
        target: What it agrees to learn rules for.

    Attributes:
        withheld: Its columns that have a role, such as an id. No rule may test them.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"rash": [True], "measles": [True]}, name="north")
        >>> report = engine.load({"rash": [False], "measles": [False]}, name="south")
        >>> party = engine.party("measles", "south", name="clinic")
        >>> engine.dialogue("measles", ["north", party]).left
        {'north': 0, 'clinic': 0}
    """

    def __init__(self, name: str, table: Table, knowledge: Knowledge, target: Formula) -> None:
        self.name, self.deadline = name, knowledge.deadline
        self.withheld = set(table.roles.values())
        self._table, self._knowledge, self.target = table, knowledge, target
        self._kinds: Mapping[str, str] | None = None  # by which `_evaluator` reads the table
        self._evaluator: Evaluator
        self._strategy: Strategy

    def connected(self, deadline: Deadline) -> AbstractContextManager[object]:
        return nullcontext()

    def introduce(self) -> Introduction:
        table, target = self._table, Literal.of(self.target)
        if target is None:
            raise Error(f"a target is a literal or a column, not: {self.target}")
        classes: list[Any] = []
        flag, name = None, target.column
        is_derived = name not in table.columns and name in self._knowledge.vocabulary.kinds
        if is_derived:
            classes = self._values_in_knowledge(name)
        elif table.size:
            classes, flag = self._classes_in_table(name)
        columns = {n: readings(table.require(n)) for n in table.columns if n not in self.withheld}
        if is_derived:
            columns[name] = [kind_of(classes[0]) if classes else YES_NO]
        formulas = sorted({str(p.declaration or p.formula) for p in self._knowledge.ledger.at()})
        digest = hashlib.sha256("\n".join(formulas).encode()).hexdigest()
        return Introduction(digest, str(self.target), columns, classes, flag)

    def private(self) -> PrivateParty:

        return PrivateParty(
            self.name, self._table, PublicSchema.of(self._knowledge.domains, self.target)
        )

    def _values_in_knowledge(self, name: str) -> list[Any]:
        """List the values that K gives an attribute, which are none if it is yes/no."""
        atoms = [atom for atom in self._knowledge.vocabulary.atoms() if atom.name == name]
        if any(isinstance(atom, Predicate) for atom in atoms):
            return []
        return list(dict.fromkeys(value for atom in atoms for value in values_of(atom)))

    def _classes_in_table(self, name: str) -> tuple[list[Any], Literal | None]:
        """Work out the `classes` and the `flag` of the introduction from the target's column."""
        column, flag = self._table.column(name), None
        if isinstance(column, YesNoColumn):
            with suppress(Error):  # the others may have seen that it is not yes/no
                flag = Literal.of(respell(self.target, self._table.schema))
            words = [word for word in column.words if word] if column.spelling else []
            return [0, 1] if column.is_numeric else words, flag
        if isinstance(self.target, Predicate):
            column_classes(self._table, name)  # refuses a column that cannot serve as classes
        elif column.kind != TEXT:
            return [], None
        codes, values = column.levels()
        return [values[code] for code in np.unique(codes).tolist() if code < len(values)], None

    def begin(self, terms: Terms) -> None:
        if self._kinds != terms.kinds:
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
            self._kinds, self._evaluator = terms.kinds, checker.evaluator
        general = BackgroundTheory(self._evaluator.background.premises, self.deadline)
        task, strategy = Task.of(self._evaluator, terms.head), Paper if terms.paper else Cooperative
        self._strategy = strategy(self.name, task, general, terms.support)

    def speak(self, log: Sequence[Message]) -> list[Message]:
        return self._strategy.speak(log)

    def holds(self) -> list[Rule]:
        return self._strategy.theory

    def propose(self, theory: Sequence[Rule]) -> list[Rule]:

        head, precise = self._strategy.task.head, self._strategy.support <= 1
        limits = Limits(start=tuple(Rule(rule.condition, rule.head) for rule in theory))
        learned = induce_graded(self._evaluator, head.formula, [head], limits, own_values=precise)
        known = {rule.condition for rule in theory}
        return [r for r in learned.rules if r.condition not in known and self._strategy.may_send(r)]

    def count(
        self, rules: Sequence[Rule], others: Sequence[Rule] = ()
    ) -> list[tuple[int | float, int | float]]:
        task, free = self._strategy.task, ~self._strategy.union(others)
        covered = (self._strategy.covered(rule) & free for rule in rules)
        weigh = task.table.weigh
        return [(weigh(rows & task.positives), weigh(rows & task.negatives)) for rows in covered]

    def uncovered(self, rules: Sequence[Rule]) -> int | float:
        task = self._strategy.task
        return task.table.weigh(task.positives & ~self._strategy.union(rules))

    def needs(self, rules: Sequence[Rule]) -> list[bool]:
        task, covered = self._strategy.task, list(map(self._strategy.covered, rules))
        alone = task.positives & ~bits.overlap(covered, task.table.nothing)[1]
        return [bits.some(rows & alone) for rows in covered]
