"""`rules`: the most general derivable rules, shortest first, found as they are asked for."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice, product

import numpy as np

from abslogic.answer import Answer
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.formula import And
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import boundary, identity
from abslogic.induction.covering import Body, foil_gain
from abslogic.induction.cuts import cut_between
from abslogic.induction.definitions import covers
from abslogic.induction.exact import tidy
from abslogic.induction.literals import Literals, can_be_complete
from abslogic.induction.neighbours import extent
from abslogic.induction.obstacles import Obstacles
from abslogic.induction.subsumption import without_repeats
from abslogic.induction.task import Task
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.table import Table

_MOST_CELLS = 2**30
_STEPS_FOR_A_SHARE = 200
_FEW_ROWS = 64  # negatives that rule out nearly every literal
_SHARES = (1 / 8, 1 / 128, 0)  # of the positives; rules that cover as many are looked for first


@dataclass(frozen=True, repr=False, eq=False)
class RuleList(Answer):
    """The answer to `rules`.

    Attributes:
        rules: The most general derivable rules, shortest first.
        complete: Whether there are no more.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False], "wet": [True, False]})
        >>> answer = engine.rules("wet")
        >>> [str(rule) for rule in answer.rules], answer.complete
        (['rain -> wet'], True)
    """

    query = "rules"
    fields = ("rules", "complete")
    views = "induction"

    rules: list[Rule]
    complete: bool
    is_cut_short: bool  # by the limit, and not for want of every threshold
    evaluator: Evaluator


def most_general(evaluator: Evaluator, heads: Sequence[Literal], limit: int) -> RuleList:
    hidden = without_repeats(evaluator.without(heads[0].column))
    whole = can_be_complete(hidden, _MOST_CELLS)
    pool = Literals(hidden, most=hidden.table.size if whole else None)
    bound_chains = _bound_chains(pool.literals)
    listers = [_Lister(Task.of(hidden, head), pool, bound_chains) for head in heads]

    def everything() -> Iterator[Rule]:
        for length in count():
            going = [lister for lister in listers if lister.goes_deeper]
            for share, lister in product(_SHARES, going):
                yield from lister.of_length(length, share)
            if not any(lister.goes_deeper for lister in listers):
                return

    listed = list(islice(everything(), limit + 1))
    shown = [replace(rule, covers=covers(evaluator, rule).positives) for rule in listed[:limit]]
    shown.sort(key=lambda rule: (len(rule.body), -(rule.covers or 0)))
    return RuleList(shown, whole and len(listed) <= limit, len(listed) > limit, evaluator)


def _bound_chains(literals: Sequence[Literal]) -> dict[int, Array]:
    """For each bound, all those on its side of its column, from the weakest to the strictest."""
    sides: dict[tuple[str, str], list[int]] = {}
    for index, (column, operator, _) in enumerate(literals):
        if operator in (">", "<="):
            sides.setdefault((column, operator), []).append(index)
    by_bound: dict[int, Array] = {}
    for (_, operator), bounds in sides.items():
        bounds.sort(key=lambda index: boundary(*literals[index][1:]), reverse=operator == "<=")
        by_bound |= dict.fromkeys(bounds, np.array(bounds))
    return by_bound


def _widest(bound: Literal, negatives: Bits, table: Table) -> Literal:
    """Return the weakest bound on that side that is false of all the negatives."""
    ends, values = extent(table, bound.column, negatives), table.values(bound.column)
    is_lower = bound.operator == ">"
    rank = bisect_left(values, identity(ends[is_lower]), key=identity) + is_lower if ends else 0
    if not 0 < rank < len(values):
        return bound
    return bound._replace(value=cut_between(values[rank - 1], values[rank]))


class _Lister:
    """Lists bodies as minimal hitting sets: each negative must fail some literal of a body."""

    def __init__(self, task: Task, pool: Literals, bound_chains: dict[int, Array]) -> None:
        self._task, self._pool, self._bound_chains = task, pool, bound_chains
        background = task.evaluator.background
        self._knowledge = BackgroundTheory(background.premises, background.deadline)
        self._consequences = Obstacles(pool, self._knowledge)
        self._floor = self._effort = 0.0
        self._seen: set[frozenset[Literal]] = set()
        self._weaker: dict[int, Array] = {}
        self.goes_deeper = bits.some(task.positives)

    def of_length(self, length: int, share: float) -> Iterator[Rule]:
        """The rules not yet listed that cover more than this share of the positives."""
        task = self._task
        self.goes_deeper, self._floor = False, share * task.table.weigh(task.positives)
        self._effort = _STEPS_FOR_A_SHARE if share else math.inf
        for body in self._bodies([], np.ones(len(self._pool.literals), bool), length):
            literals = self._widened(body)
            if frozenset(literals) not in self._seen and self._is_most_general(body):
                self._seen.add(frozenset(literals))
                yield Rule.joining(tidy(literals), task.head)

    def _widened(self, body: Body) -> list[Literal]:
        """Where a column is cut coarsely, its bound is moved right up to the nearest negative."""
        literals = [self._pool.literals[index] for index in body]
        for at, index in enumerate(body):
            if index in self._bound_chains and self._pool.is_coarse(index):
                rest = Rule.joining(literals[:at] + literals[at + 1 :], self._task.head)
                negatives = self._task.evaluator.where(rest.condition) & self._task.negatives
                literals[at] = _widest(literals[at], negatives, self._task.table)
        return literals

    def _bodies(self, body: Body, usable: Array, more: int) -> Iterator[Body]:
        """Yield the ways to complete a body with `more` of the `usable` literals, as in MMCS.

        It takes a negative that the body still covers, and branches on the literals that exclude it.
        Later branches leave out the literals of earlier ones, so no body comes twice. A bound starts
        weak: for a negative of age 35 it takes `age > 35`, and a later one of 40 turns that into
        `age > 40`, which adds no length.
        """
        task, pool = self._task, self._pool
        task.evaluator.background.deadline.check()
        if not all(
            self._is_needed(body, index) for index in body if index not in self._bound_chains
        ):
            return
        covered = pool.rows(body)
        negatives = covered & task.negatives
        if not bits.some(negatives):
            if not more and all(self._is_needed(body, index) for index in body):
                yield body
            return
        self._effort -= 1
        positives, usable = covered & task.positives, usable.copy()
        choices = usable & ~pool.truths(int(bits.rows(negatives, 1)[0]))
        for bound in filter(self._bound_chains.__contains__, body):
            chain = self._bound_chains[bound]
            usable[chain] &= pool.counts(positives, chain)[0] > self._floor
            for stricter in chain[choices[chain] & usable[chain]][:1].tolist():
                yield from self._bodies([stricter if i == bound else i for i in body], usable, more)
            usable[chain] &= ~choices[chain]
            choices[chain] = False
            negatives = negatives & pool.rows(chain[usable[chain]][-1:])
        if not more:
            self.goes_deeper |= bool(choices.any())
            return
        among = None
        if more == 1:  # the last literal must exclude all that no stricter bound can
            few = bits.of(bits.rows(negatives, _FEW_ROWS), task.table.size)
            (among,) = np.nonzero(choices & (pool.counts(few)[0] == 0))
            among = among[pool.counts(negatives, among)[0] == 0]
            self.goes_deeper |= bool(len(among) < np.count_nonzero(choices))
        (kept, whole), (admitted, against) = (
            pool.counts(rows, among) for rows in (positives, negatives)
        )
        order = np.arange(len(choices)) if among is None else among
        usable[order[kept <= self._floor]] = False
        useful = choices[order] & usable[order]
        gain = foil_gain(kept[useful], admitted[useful], whole, against)
        order, choices = order[useful], np.zeros_like(choices)
        choices[order] = True
        for index in order[np.argsort(-gain, kind="stable")].tolist():
            if choices[index] and self._effort > 0:
                chain = self._bound_chains.get(index, np.array([index]))
                candidates = chain[choices[chain]]
                yield from self._bodies([*body, int(candidates[0])], usable, more - 1)
                usable[candidates] = choices[candidates] = False

    def _is_needed(self, body: Body, index: int) -> bool:
        return bits.some(self._pool.rows(i for i in body if i != index) & self._task.negatives)

    def _is_most_general(self, body: Body) -> bool:
        """Whether no literal can give way to a weaker one, as `age > 40` can to `age > 30`."""
        literals = self._pool.literals
        condition = And(*[literals[index].formula for index in body])
        for index in body:
            if index not in self._weaker:
                row = self._consequences.add(literals[index].formula)
                self._weaker[index] = self._consequences.matrix[row].copy()
            rest = [other for other in body if other != index]
            admitted, _ = self._pool.counts(self._pool.rows(rest) & self._task.negatives)
            for other in np.flatnonzero(self._weaker[index] & (admitted == 0)).tolist():
                wider = And(*[literals[at].formula for at in (*rest, other)])
                if other != index and self._knowledge.allows(wider >> condition, False):
                    return False
        return True
