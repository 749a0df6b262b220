"""Search for a rule set that makes few errors with few literals, much as RIPPER does.

Bodies are first grown nearly pure. They are then revised in stages, and at each a covered negative
costs less, until it costs what a positive gains. The price of a literal follows the noise: by
minimum description length, it is the literal's bits over the bits of one error.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from abslogic.deadline import Deadline
from abslogic.induction import kernel
from abslogic.induction.pricing import literal_price
from abslogic.table import bits
from abslogic.table.bits import Array, Bits

_NEGATIVE_COSTS = (4.0, 1.7, 1.0, 1.0)
# A literal's bits are a share of its naive code length, since literals overlap and have no order.
USUAL, STRICT, EXACT = 0.6, 0.9, 0.0
_EXACT_PRICE, _LAST_EXACT_PRICE = 0.05, 0.3
_EFFORT = 2**19  # literals times words times the width of the beam
_MANY_LITERALS = 1500  # among more literals, near-equal cuts fill the beam, so it earns less effort
_SMALL_WORK = 2**14
_WIDEST_BEAM = 6
_FOLDS = 3
_SIGNIFICANCE = 1.2  # standard deviations, in McNemar's test
_TRIMMING_SHARE = 0.025  # of the errors, which dropping weak rules may add


@dataclass
class Draft:
    """For each class, its bodies with the rows under them. The default class has none."""

    default: int
    rules: dict[int, list[tuple[Array, Bits]]] = field(default_factory=dict)

    @property
    def literals(self) -> int:
        return sum(len(body) for rules in self.rules.values() for body, _ in rules)


class StagedRuleSearch:
    """Learns rules for every class but a default one.

    `matrix` has the rows of each literal, and `classes` those of each class. `fixed` has, for each
    class, the rows that given rules cover already. `planes` pairs a weight with the rows that have
    it. No body gets more than `longest` literals.
    """

    def __init__(
        self,
        matrix: Array,
        classes: Sequence[Bits],
        fixed: Sequence[Bits],
        planes: Sequence[tuple[float, Bits]],
        longest: int,
        deadline: Deadline,
    ) -> None:
        self._matrix, self._classes, self._fixed = matrix, classes, fixed
        self._scales = np.array([scale for scale, _ in planes])
        self._planes = np.array([plane for _, plane in planes])
        self._longest, self._deadline = longest, deadline
        self._labelled = reduce(or_, classes)
        self._rows = self.weigh(self._labelled)
        work = max(matrix.size * len(planes), 1)
        self._is_small = work < _SMALL_WORK
        effort = _EFFORT if len(matrix) <= _MANY_LITERALS else _EFFORT // 4
        self._width = min(max(effort // work, 1), _WIDEST_BEAM)
        self._swaps = work < _EFFORT

    def weigh(self, rows: Bits) -> float:
        return sum(
            scale * bits.count(plane, rows) for scale, plane in zip(self._scales, self._planes)
        )

    def _covered(self, draft: Draft, label: int) -> Bits:
        return reduce(or_, (rows for _, rows in draft.rules.get(label, ())), self._fixed[label])

    def _right(self, draft: Draft, without: int | None = None) -> Bits:
        """Return the rows that the draft predicts correctly, `without` the rules of one class."""
        right = once = twice = self._labelled & ~self._labelled
        for label, members in enumerate(self._classes):
            if label not in (draft.default, without):
                claimed = self._covered(draft, label)
                right, once, twice = (
                    right | claimed & members,
                    once | claimed,
                    twice | once & claimed,
                )
        by_default: Bits = self._classes[draft.default] & ~once
        return right | by_default

    def errors(self, draft: Draft) -> float:
        return self._rows - self.weigh(self._right(draft))

    def cost(self, draft: Draft) -> float:
        """Estimate the errors on as many new rows, taking each literal to fit one row by luck."""
        return self.errors(draft) + draft.literals

    def best(self, defaults: Sequence[int]) -> Draft:
        """Return the best draft whose default is among the first `defaults`.

        On a small table, cross-validation chooses the price of a literal: strict, usual or none.
        """
        if not self._is_small:
            return self._trimmed(self._learn(defaults[0], USUAL))
        draft = min((self._learn(default, USUAL) for default in defaults[:2]), key=self.cost)
        if not self.errors(draft):
            return draft
        budget = 1.5 * self.cost(draft) + 30
        pure = min((self._learn(default, EXACT, budget) for default in defaults[:2]), key=self.cost)
        drafts = {STRICT: self._learn(draft.default, STRICT), USUAL: draft}
        if pure.literals < budget:
            drafts[EXACT] = pure
        chosen, wrong = STRICT, self._held_out_errors(drafts[STRICT].default, STRICT, budget)
        for share in list(drafts)[1:]:
            theirs = self._held_out_errors(drafts[share].default, share, budget)
            gained, lost = self.weigh(wrong & ~theirs), self.weigh(theirs & ~wrong)
            if gained - lost > _SIGNIFICANCE * math.sqrt(
                gained + lost
            ):  # more than chance would give
                chosen, wrong = share, theirs
        return drafts[chosen]

    def _trimmed(self, draft: Draft) -> Draft:
        """Drop the weakest rules, while that adds only a small share to the errors."""
        errors, gains = self.errors(draft), []
        for label, rules in draft.rules.items():
            negatives = self._right(draft, label) & ~self._classes[label]
            _, twice = bits.overlap([rows for _, rows in rules], self._fixed[label])
            for body, rows in rules:
                alone = rows & ~twice
                gain = self.weigh(alone & self._classes[label]) - self.weigh(alone & negatives)
                gains.append((gain / len(body), label, id(body)))
        allowed = errors + min(_TRIMMING_SHARE * errors, 2 * math.sqrt(errors))
        for _, label, weakest in sorted(gains, key=lambda entry: entry[0]):
            before = draft.rules[label]
            draft.rules[label] = [rule for rule in before if id(rule[0]) != weakest]
            if not draft.rules[label]:  # a class keeps its last rule
                draft.rules[label] = before
            elif self.errors(draft) > allowed:
                draft.rules[label] = before
                break
        return draft

    def _held_out_errors(self, default: int, share: float, budget: float) -> Bits:
        """Return the rows that cross-validation gets wrong at this price of a literal."""
        size = 64 * len(self._labelled)
        folds, wrong = np.random.default_rng(0).permutation(size) % _FOLDS, bits.empty(size)
        for fold in range(_FOLDS):
            held, part = bits.pack(folds == fold), copy(self)
            part._planes = self._planes & ~held
            part._rows = part.weigh(self._labelled)
            wrong |= held & self._labelled & ~self._right(part._learn(default, share, budget))
        return wrong

    def _learn(self, default: int, share: float, budget: float = math.inf) -> Draft:
        """Run the stages. `share` sets the price of a literal, and `budget` caps their number."""
        draft = Draft(default)
        if share == EXACT:  # pricing never gets there in a concept like parity
            self._sweep(draft, self._rows, _EXACT_PRICE, budget=budget)
            if draft.literals < budget:  # a long rule for one row is a guess
                self._sweep(draft, self._rows, _LAST_EXACT_PRICE, budget=budget)
            return draft
        errors = self.errors(draft) / 2
        for stage, negative_cost in enumerate(_NEGATIVE_COSTS, start=1):
            price = literal_price(share * math.log2(len(self._matrix) + 2), errors, self._rows)
            self._sweep(draft, negative_cost, price, is_final=stage == len(_NEGATIVE_COSTS))
            errors = self.cost(draft)
        return draft

    def _sweep(
        self,
        draft: Draft,
        negative_cost: float,
        price: float,
        *,
        is_final: bool = False,
        budget: float = math.inf,
    ) -> None:
        """For each class, revise its rules and then add new ones."""
        for label, members in enumerate(self._classes):
            if label != draft.default:
                # In the end, a row that is wrong anyway may be covered at no cost.
                negatives = (self._right(draft, label) if is_final else self._labelled) & ~members
                self._revise(draft, label, negatives, negative_cost, price)
                self._extend(draft, label, negatives, negative_cost, price, budget)

    def _problem(
        self, label: int, negatives: Bits, covered: Bits, negative_cost: float, price: float
    ) -> Any:
        """Pack what the kernel needs to find a body for the rows that are not yet `covered`."""
        sides = (
            self._planes & (self._classes[label] & ~covered),
            self._planes & (negatives & ~covered),
        )
        return *sides, self._scales, float(negative_cost), float(price), self._longest

    def _grow(self, problem: Any) -> Array:
        # The beam finds short bodies that greed misses, and greed long ones that the beam loses.
        grown = [kernel.grow(self._matrix, problem, width) for width in {1, self._width}]
        body: Array = max(
            grown, key=lambda body: self._worth(body, problem) if len(body) else -math.inf
        )
        return kernel.climb(self._matrix, body, problem, self._swaps) if len(body) else body

    def _worth(self, body: Array, problem: Any) -> float:
        return kernel.worth(self._matrix, body, -1, problem) if len(body) else 0.0

    def _extend(
        self,
        draft: Draft,
        label: int,
        negatives: Bits,
        negative_cost: float,
        price: float,
        budget: float,
    ) -> None:
        """Add bodies for a class, while they are worth their price."""
        rules, covered = draft.rules.setdefault(label, []), self._covered(draft, label)
        while bits.some(self._classes[label] & ~covered) and (
            budget == math.inf or draft.literals < budget
        ):
            self._deadline.check()
            # So that a rare class is not ignored, its first rule need only do more good than harm.
            first = not rules and negative_cost == _NEGATIVE_COSTS[-1] and len(self._classes) > 2
            problem = self._problem(
                label, negatives, covered, negative_cost, min(price, 0.7) if first else price
            )
            body = self._grow(problem)
            if self._worth(body, problem) <= 0:
                return
            rules.append((body, kernel.cover(self._matrix, body, -1)))
            covered = covered | rules[-1][1]

    def _revise(
        self, draft: Draft, label: int, negatives: Bits, negative_cost: float, price: float
    ) -> None:
        """Improve, replace or drop each body of a class in turn, given all the others."""
        old, kept = draft.rules.get(label, []), []
        later = np.bitwise_or.accumulate([self._fixed[label], *[rows for _, rows in old[::-1]]])[
            ::-1
        ]
        earlier = later[-1]
        for position, (body, _) in enumerate(old):
            self._deadline.check()
            problem = self._problem(
                label, negatives, earlier | later[position + 1], negative_cost, price
            )
            body = kernel.climb(self._matrix, body, problem, self._swaps)
            if self._is_small:
                body = max(body, self._grow(problem), key=lambda b: self._worth(b, problem))
            if self._worth(body, problem) > 0:
                kept.append((body, kernel.cover(self._matrix, body, -1)))
                earlier = earlier | kept[-1][1]
        draft.rules[label] = kept
