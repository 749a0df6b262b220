"""Subgroup discovery: where a target is more or less common than chance explains."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Any, ClassVar

import numpy as np

from abslogic.answer import Answer
from abslogic.formula import And, Formula
from abslogic.formula.rewrite import attributes
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.dependence import Dependence
from abslogic.induction.subgroup_choice import Choice, Chooser, deviations
from abslogic.induction.subgroup_literals import Selectors
from abslogic.induction.subgroup_search import Search
from abslogic.induction.task import Task, described_by
from abslogic.probability.intervals import wilson
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits

SAMPLE = 2**18  # rows on which subgroups are searched and tested; they are counted on all
_ENOUGH = 25  # independent rows on each side; with fewer, only a stark subgroup could show


@dataclass(frozen=True, repr=False, kw_only=True)
class Driver(Rule):
    """A subgroup, as a rule. Its `confidence` is the rate of the head in the subgroup.

    Attributes:
        base: The rate of the head in all the rows that were asked about.
        interval: A 95% interval for the subgroup's rate on new rows, which allows for the search.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"age": list(range(100)), "ill": [n > 80 for n in range(100)]})
        >>> driver = engine.drivers("ill").rules[0]
        >>> driver.base, sorted(driver.to_dict())
        (0.19, ['body', 'covers', 'head', 'interval', 'lift', 'text', 'wrong'])
    """

    base: float
    interval: tuple[float, float]

    @property
    def lift(self) -> float:
        """The rate in the subgroup over the base rate."""
        return self.confidence / self.base

    def to_dict(self) -> dict[str, Any]:
        """Give the fields of a rule, and then `lift` and `interval`."""
        return super().to_dict() | {"lift": self.lift, "interval": self.interval}


@dataclass(frozen=True, repr=False, eq=False)
class Drivers(Answer):
    """The answer to `drivers`.

    Attributes:
        rules: The subgroups, each a `Driver`, in the order of the evidence that they add.
        rows: The number, or weight, of the rows that meet the evidence and settle the target.
        too_few: Whether nothing was found, and the rows are too few for that to mean much.
        bases: The rate of each head in those rows.
        independent: About how many independent rows those that were searched are worth.
        searched: How many rows were searched.
        is_sample: Whether those are only some of the rows.
        literals: How many literals the search could use.
        longest: The most literals in a body.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False], "wet": [True, False]})
        >>> answer = engine.drivers("wet")
        >>> answer.rules, answer.too_few
        ((), True)
    """

    views = "drivers"
    query = "drivers"
    fields: ClassVar[tuple[str, ...]] = ("rules", "rows", "too_few")

    target: Formula
    given: tuple[Formula, ...]
    tasks: dict[Literal, Task]
    rows: int | float
    longest: int
    bases: dict[Literal, float] = field(default_factory=dict)
    rules: tuple[Driver, ...] = ()
    too_few: bool = True
    independent: float = 0
    searched: int = 0
    literals: int = 0
    is_sample: bool = False

    def counts(self, condition: Formula, head: Literal) -> tuple[int | float, int | float]:
        """Weigh the rows asked about of which a condition is true, and the negatives among them."""
        return _counts(self.tasks[head], condition)


def _counts(task: Task, condition: Formula) -> tuple[int | float, int | float]:
    rows, weigh = task.evaluator.where(condition), task.table.weigh
    return weigh(rows & (task.positives | task.negatives)), weigh(rows & task.negatives)


def find_drivers(
    evaluator: Evaluator,
    target: Formula,
    heads: Sequence[Literal],
    given: tuple[Formula, ...],
    ignore: Collection[str],
    longest: int,
    most: int,
) -> Drivers:
    """Find at most so many subgroups, among the rows of which all that is given is true."""
    table, tasks = evaluator.table, _tasks(evaluator, heads, given)
    asked = reduce(or_, (t.positives | t.negatives for t in tasks), table.nothing)
    bases = {
        task.head: table.count(task.positives) / table.count(task.positives | task.negatives)
        for task in tasks
        if bits.some(task.positives | task.negatives)
    }
    known = target, given, {task.head: task for task in tasks}, table.weigh(asked), longest, bases
    tasks = [task for task in tasks if bits.some(task.positives) and bits.some(task.negatives)]
    if not tasks:
        return Drivers(*known, too_few=bits.count(asked) < 2 * _ENOUGH)

    rows = _sample(tasks, asked)
    sample = tasks[0].evaluator.on_rows(rows)
    sides = [[bits.at(side, rows) for side in (t.positives, t.negatives)] for t in tasks]
    outcomes = np.zeros(len(rows), int)
    for number, (positives, _) in enumerate(sides, start=1):
        outcomes[positives] = number
    dependence = Dependence(sample.table, described_by(sample, ignore), outcomes)
    selectors = Selectors(sample, ignore)
    searches = [Search(selectors, dependence, *map(bits.pack, pair)) for pair in sides]
    chooser = Chooser(selectors, dependence, evaluator.background.deadline)
    choices = chooser.choose(searches, longest, most) if selectors.formulas else []

    sampled, order = len(rows) / bits.count(asked), {n: i for i, n in enumerate(table.schema)}
    rules = []
    for choice in choices:
        task, search = tasks[choice.head], searches[choice.head]
        parts = [selectors.formulas[literal] for literal in choice.body]
        parts.sort(key=lambda part: order.get(next(iter(attributes(part))), -1))
        effect = dependence.effect(choice.rows, search.positives, search.negatives, sampled)
        rules.append(_driver(task, And(*parts), bases[task.head], choice, effect))
    sizes = [dependence.independent(s.positives, s.negatives) for s in searches]
    too_few = not rules and all(size.min() < _ENOUGH for size in sizes)
    independent = max(float(size.sum()) for size in sizes)
    scope = len(rows), len(selectors.formulas), sampled < 1
    return Drivers(*known, tuple(rules), too_few, independent, *scope)


def _tasks(evaluator: Evaluator, heads: Sequence[Literal], given: Sequence[Formula]) -> list[Task]:
    met, table = evaluator.where(And(*given)), evaluator.table
    tasks = [Task.of(evaluator, head) for head in heads]
    tasks = [Task(t.evaluator, t.head, t.positives & met, t.negatives & met) for t in tasks]
    if len(tasks) > 1:
        tasks = [task for task in tasks if bits.some(task.positives)]
    if len(tasks) == 2:  # each mirrors the other
        return [min(tasks, key=lambda task: table.count(task.positives))]
    return tasks


def _sample(tasks: Sequence[Task], asked: Bits) -> Array:
    """The rows asked about, or a sample of them in which a rare outcome keeps more."""
    size = bits.count(asked)
    if size <= SAMPLE:
        return bits.rows(asked)
    classes = [task.positives for task in tasks]
    classes.append(asked & ~reduce(or_, classes))
    chance, drawn = np.random.default_rng(0), []
    for rows in classes:
        if count := bits.count(rows):
            quota = min(count, max(count * SAMPLE // size, SAMPLE // 4 // len(classes)))
            drawn.append(bits.nth(rows, np.sort(chance.choice(count, quota, replace=False))))
    return np.unique(np.concatenate(drawn))


def _driver(task: Task, condition: Formula, base: float, choice: Choice, effect: float) -> Driver:
    covers, wrong = _counts(task, condition)
    counts, rate = ((covers - wrong) / effect, covers / effect), 1 - wrong / covers
    plain, wide = wilson(*counts), wilson(*counts, deviations(choice))
    low, high = (max(wide[0], base), plain[1]) if rate > base else (plain[0], min(wide[1], base))
    interval = min(low, rate), max(high, rate)
    return Driver(condition, task.head, covers, wrong, base=base, interval=interval)
