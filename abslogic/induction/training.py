"""The rows and literals that a graded or a scored theory is searched on."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from abslogic.errors import Error
from abslogic.formula import Formula, Predicate
from abslogic.formula.rules import Literal
from abslogic.induction import kernel
from abslogic.induction.limits import Limits
from abslogic.induction.literals import Literals
from abslogic.induction.task import Task
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array

SAMPLE = 150_000  # rows on which bodies are searched; they are counted on all
_SAMPLED_PER_CLASS = 500
_CUTS = 16


class TrainingSet:
    """The classes of a target, and a sample of the rows with a pool of literals.

    Attributes:
        is_literal: Whether the target is one literal, so that the classes are it and its opposite.
        heads: What each class's rules conclude. A class is known by its position here.
        tasks: Each class's rows in the whole table.
        positive: Of two classes, the one that the rules describe. With more it is None.
        costs: What it costs to miss a row of each class.
        sample: The rows of the search, without the target's column.
        classes: Each class's rows in the sample.
        labels: Each sampled row's class, or -1 if that is unknown.
        sizes: The rows, or their weight, of each class in the whole table.
        weights: Each sampled row's weight. If any is a fraction, they are scaled to a mean of 1.
        unit: The weight in the table that counts as 1 in `weights`.
        has_repeats: Whether the weights are whole numbers, which stand for repeated rows.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        target: Formula,
        heads: Sequence[Literal],
        limits: Limits,
        most: int = SAMPLE,
    ) -> None:
        """The sample has about `most` rows, and some more of each class."""
        for rule in limits.start:
            if rule.head not in heads:
                raise Error(f"a rule to start from must conclude the target: {rule}")
        self.limits = limits
        is_column = isinstance(target, Predicate) and heads[0].value is not True
        self.is_literal = len(heads) == 1 and not is_column
        self.heads = [*heads, heads[0].opposite()] if self.is_literal else list(heads)
        self.tasks = [Task.of(evaluator, head) for head in self.heads]
        self.sizes = np.array([float(task.table.weigh(task.positives)) for task in self.tasks])
        self.positive = self._positive()
        self.costs = self._costs()
        self.sample = _sampled(self.tasks, min(most, SAMPLE))
        self.classes = [Task.of(self.sample, head).positives for head in self.heads]
        size = self.sample.table.size
        self.labels = np.full(size, -1, np.int64)
        for label, rows in enumerate(self.classes):
            self.labels[bits.unpack(rows, size)] = label
        self.weights, self.has_repeats, self.unit = np.ones(size), False, 1.0
        if size and (weights := self.sample.table.weights):
            self.weights, self.has_repeats = weights.floats(), evaluator.table.scale == 1
            if not self.has_repeats:
                self.unit = float(self.weights.mean())
                self.weights /= self.unit

    def _positive(self) -> int | None:
        if self.is_literal:
            return 0
        if self.limits.positive is not None:
            if len(self.heads) != 2:
                raise Error(f"positive chooses one of two classes, and there are {len(self.heads)}")
            return self.heads.index(self.limits.positive)
        if len(self.heads) != 2:
            return None
        return 0 if self.sizes[0] < self.sizes[1] else 1

    def _costs(self) -> Array:
        costs = np.array([self.limits.class_weights.get(head, 1.0) for head in self.heads], float)
        if self.limits.cost != 1:
            if self.positive is None:
                raise Error(
                    f"cost weighs one class against another, and there are {len(self.heads)}",
                    hint=f"learn one of them, as in: induce {self.heads[0]}",
                    about="cost",
                )
            costs[self.positive] *= self.limits.cost
        return costs

    def literals(self, *, own_values: bool = True) -> Literals:
        return Literals(
            self.sample,
            cuts=self.cuts(_CUTS),
            limits=self.limits,
            rarest=2,
            repeats=self.weights if self.has_repeats else None,
            own_values=own_values,
        )

    def cuts(self, most: int) -> Callable[[Array, int], Array]:
        """Make the function that cuts a numeric column where that best tells the classes apart."""
        known = np.flatnonzero(self.labels >= 0)
        labels, weights, classes = self.labels[known], self.weights[known], len(self.heads)

        def cuts(ranks: Array, size: int) -> Array:
            ranks = ranks[known].astype(np.int64)
            chosen: Array = kernel.cuts(ranks, labels, size, classes, most, weights)
            return np.sort(chosen)

        return cuts


def _sampled(tasks: Sequence[Task], most: int) -> Evaluator:
    evaluator = tasks[0].evaluator
    table = evaluator.table
    if table.size <= most:
        return _present(evaluator.on_rows(np.arange(table.size)))
    chance = np.random.default_rng(0)

    def drawn(size: int, wanted: int) -> Array:
        return chance.choice(size, min(size, wanted), replace=False)

    floor = min(_SAMPLED_PER_CLASS, most // len(tasks))
    rare = [bits.nth(t.positives, drawn(bits.count(t.positives), floor)) for t in tasks]
    rows = np.unique(np.concatenate([drawn(table.size, most), *rare]))
    return _present(evaluator.on_rows(rows))


def _present(sample: Evaluator) -> Evaluator:
    """Leave out the rows of weight 0."""
    table = sample.table
    return sample if table.weights is None else sample.on_rows(bits.rows(table.present))
