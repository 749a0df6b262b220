"""Definitions 1 to 3 of the induction paper: covering, derivation and consistency."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import ClassVar

from abslogic.answer import Answer, Decision
from abslogic.formula import Formula
from abslogic.formula.rewrite import attributes
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.subsumption import Clashes, clashes
from abslogic.induction.task import Task, defining_columns, read_head
from abslogic.rows.checker import QueryChecker
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Bits
from abslogic.table.table import Row


@dataclass(frozen=True, repr=False, eq=False)
class Coverage(Answer):
    """The answer to `covers`.

    Attributes:
        positives: The number, or weight, of the covered rows in which the head is true.
        negatives: The same for those in which it is false.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, False], "wet": [True, False, False]})
        >>> answer = engine.covers("rain -> wet")
        >>> answer.positives, answer.negatives
        (1, 1)
    """

    views = "induction"
    query = "covers"
    fields: ClassVar[tuple[str, ...]] = ("positives", "negatives")

    rule: Rule
    task: Task
    covered: Bits

    @property
    def positives(self) -> int | float:
        return self.task.table.weigh(self.covered & self.task.positives)

    @property
    def negatives(self) -> int | float:
        return self.task.table.weigh(self.covered & self.task.negatives)

    def rows(self, positive: bool, most: int | None = None) -> list[Row]:
        """List rows that the rule covers.

        Args:
            positive: Whether to list the positive rows, or the negative ones.
            most: How many to list at most. By default all.

        Returns:
            The rows, each with the cells that the rule reads.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"rain": [True, True, False], "wet": [True, False, False]})
            >>> [str(row) for row in engine.covers("rain -> wet").rows(positive=False)]
            ['row 2']
        """
        task = self.task
        chosen = self.covered & (task.positives if positive else task.negatives)
        columns = task.evaluator.sources(attributes(self.rule.condition))
        columns += defining_columns(task.evaluator) or [task.head.column]
        return task.table.rows(bits.rows(chosen, most), columns)


@dataclass(frozen=True, repr=False, eq=False)
class Derivation(Coverage, Decision):
    """The answer to `derivable`. `holds` says that the rule covers a positive and no negative.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, False], "wet": [True, False, False]})
        >>> engine.derivable("~rain -> ~wet").holds
        True
    """

    query = "derivable"
    fields = ("holds", "positives", "negatives")

    holds: bool


@dataclass(frozen=True, repr=False, eq=False)
class Consistency(Decision):
    """The answer to `consistent`. `holds` says that rules can tell the positives from the negatives.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, False], "wet": [True, False, False]})
        >>> answer = engine.consistent("wet")
        >>> answer.holds, answer.clashes
        (False, 2)
    """

    query = "consistent"
    fields = ("holds", "clashes")
    views = "induction"

    holds: bool
    evaluator: Evaluator
    clashing: Clashes

    @property
    def clashes(self) -> int:
        """How many rows have a description that a row on the other side entails."""
        return bits.count(self.clashing.rows)


def read_rule(checker: QueryChecker, formula: Formula) -> Rule:
    rule = Rule.of(formula)
    head = read_head(checker, rule.head.formula)
    return replace(rule, condition=checker.about_rows(rule.condition), head=head)


def covers(evaluator: Evaluator, rule: Rule) -> Coverage:
    """Definition 1: a rule covers the rows whose description, with K, entails its body."""
    task = Task.of(evaluator, rule.head)
    return Coverage(rule, task, task.evaluator.where(rule.condition))


def derivable(evaluator: Evaluator, rule: Rule) -> Derivation:
    """Definition 2: a rule is derivable when it covers a positive and no negative."""
    coverage = covers(evaluator, rule)
    holds = coverage.positives > 0 and coverage.negatives == 0
    return Derivation(rule, coverage.task, coverage.covered, holds)


def consistent(evaluator: Evaluator, heads: Sequence[Literal]) -> Consistency:
    """Definition 3: no positive's description entails a negative's, nor the other way round."""
    task, *others = [Task.of(evaluator, head) for head in heads]
    sides = [(task.positives, task.negatives), (task.negatives, task.positives)]
    if others and task.head.column in evaluator.table.schema:  # every value against every other
        labelled = reduce(or_, (other.positives for other in others), task.positives)
        sides = [(labelled, labelled)]
    elif others:
        sides = [(each.positives, each.negatives) for each in (task, *others)]
    clashing = Clashes.of(evaluator.table, [clashes(task.evaluator, *side) for side in sides])
    return Consistency(not clashing.pairs, evaluator, clashing)
