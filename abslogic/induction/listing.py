"""`rules`: the most general derivable rules, shortest first, found as they are asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from abslogic.answer import Answer
from abslogic.argumentation.specificity import Generalities
from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.data.evaluator import Evaluator
from abslogic.formula import And
from abslogic.formula.rules import Literal, Rule
from abslogic.induction.covering import Body, Covering
from abslogic.induction.exact import tidy
from abslogic.induction.literals import Literals, complete_cells
from abslogic.induction.obstacles import Obstacles
from abslogic.induction.task import Task

_MOST_CELLS = 2**30


@dataclass(frozen=True, repr=False, eq=False)
class RuleList(Answer):
    """`complete` says that there are no more."""

    query = "rules"
    fields = ("rules", "complete")

    rules: list[Rule]
    complete: bool
    evaluator: Evaluator


def most_general(evaluator: Evaluator, heads: Sequence[Literal], limit: int) -> RuleList:
    hidden, table = evaluator.without(heads[0].column), evaluator.table
    whole = complete_cells(hidden) < _MOST_CELLS
    pool = Literals(hidden, most=table.size if whole else None)
    listers = [_Lister(Task.of(evaluator, head), pool) for head in heads]

    def everything() -> Iterator[Rule]:
        for length in count():
            for lister in listers:
                yield from lister.of_length(length)
            if not any(lister.goes_deeper for lister in listers):
                return

    found = list(islice(everything(), limit + 1))
    shown = sorted(found[:limit], key=lambda rule: (len(rule.body), -(rule.covers or 0)))
    return RuleList(shown, whole and len(found) <= limit, evaluator)


class _Lister:
    """Bodies as minimal hitting sets: each negative must fail some literal."""

    def __init__(self, task: Task, pool: Literals) -> None:
        self._task, self._pool = task, pool
        self._covering = Covering(pool, task.negatives)
        background = task.evaluator.background
        self._knowledge = Generalities(background.premises, background.clock)
        self._consequences = Obstacles(pool, self._knowledge)
        self._weaker: dict[int, Array] = {}
        self.goes_deeper = bits.some(task.positives)

    def of_length(self, length: int) -> Iterator[Rule]:
        task, going = self._task, self.goes_deeper
        self.goes_deeper = False
        usable = np.ones(len(self._pool.literals), bool)
        for body in (
            self._bodies([], task.positives, task.negatives, usable, length) if going else ()
        ):
            if self._is_most_general(body):
                literals = tidy([self._pool.literals[index] for index in body])
                yield Rule.joining(
                    literals,
                    task.head,
                    covers=task.table.weigh(self._pool.rows(body) & task.positives),
                )

    def _bodies(
        self, body: Body, positives: Bits, negatives: Bits, usable: Array, more: int
    ) -> Iterator[Body]:
        self._task.evaluator.background.clock.check()
        if not bits.some(negatives):
            yield from [body] * (not more)
            return
        if not more:
            self.goes_deeper = True
            return
        row = int(bits.rows(negatives, 1)[0])
        kept, _ = self._pool.counts(positives)
        choices = usable & (kept > 0) & ~self._pool.truths(row)
        if more == 1 and choices.any():
            pure = self._pool.counts(negatives)[0] == 0
            self.goes_deeper |= bool((choices & ~pure).any())
            choices &= pure
        usable = usable.copy()
        for index in sorted(np.flatnonzero(choices).tolist(), key=lambda i: -kept[i]):
            usable[index] = False  # later branches do without it, so no body comes twice
            longer = [*body, index]
            if len(self._covering.shortened(longer)) == len(longer):
                column = self._pool.column(index)
                yield from self._bodies(
                    longer, positives & column, negatives & column, usable, more - 1
                )

    def _is_most_general(self, body: Body) -> bool:
        """Whether no literal can give way to a weaker one, as `age > 40` can to `age > 30`."""
        literals = self._pool.literals
        condition = And(*[literals[index].formula for index in body])
        for index in body:
            if index not in self._weaker:
                own = self._consequences.add(literals[index].formula)
                self._weaker[index] = self._consequences.matrix[own].copy()
            rest = [other for other in body if other != index]
            admitted, _ = self._pool.counts(self._pool.rows(rest) & self._task.negatives)
            for other in np.flatnonzero(self._weaker[index] & (admitted == 0)).tolist():
                wider = And(*[literals[at].formula for at in (*rest, other)])
                if other != index and self._knowledge.allows(wider >> condition, False):
                    return False
        return True
