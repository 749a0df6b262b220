"""Fitting a scorecard from noisy histograms. It sees no rows, so no guarantee rests on it.

The counts of the classes in every bin come first. They show which bins can be told apart through
the noise, and the others are merged into cells. Then the columns are backfitted: each in turn takes
a step from the sums of the residuals in its cells. Before the last sweep the model is cut down to
the tests that matter most, since fewer and larger cells get no more noise each.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from abslogic.dialogue.private.queries import SPREAD, Query
from abslogic.dialogue.private.schema import PublicSchema
from abslogic.dialogue.private.terms import Term
from abslogic.induction.scorecard import DOUBLING, MOST_POINTS, Scorecard, ScoredRule
from abslogic.table.bits import Array

# Gives a query's sums over all the parties, in rows, and the standard deviation of their noise.
Ask = Callable[[Query], tuple[Array, float]]

MOST_TESTS = 40
_TOTALS, _COUNTS, _SWEEPS = 0.02, 0.2, 3  # two shares of the budget; the sweeps divide the rest
_CLIP = 0.6 * math.sqrt(2)  # most residuals are shorter, and a longer limit would need more noise
_FEWEST_CELLS = 4
_LEAST_LOSS, _LEAST_LOSS_PER_ROW = 3.0, 0.0003
_LEAST_EVIDENCE = 2.0


class Learner:
    """Asks for the whole budget's worth of histograms, and makes a scorecard of them.

    Attributes:
        totals: The noisy number of rows in each class.
        noise: The standard deviation of the noise in one count of a bin.
    """

    def __init__(self, schema: PublicSchema, ask: Ask) -> None:
        self._schema, self._ask, self._classes = schema, ask, len(schema.heads)
        self._scores = self._classes if self._classes > 2 else 1
        first = next(iter(schema.axes.values()))
        totals, noise = ask(Query(_TOTALS, {first.name: [0] * first.size}))
        self.totals = totals.clip(1)
        self.noise = noise * math.sqrt(_TOTALS / _COUNTS * len(schema.axes))
        steadied = self.totals + noise  # so that noise makes no class seem impossible
        self._bases = np.log(steadied / steadied[-1])[: self._scores]
        self._terms: list[Term] = []

    def run(self) -> Scorecard:
        self._count()
        for sweep in range(_SWEEPS):
            if sweep == _SWEEPS - 1:
                self._prune()
            for term in self._terms:
                self._step(term, (1 - _TOTALS - _COUNTS) / _SWEEPS / len(self._terms))
        self._prune()
        return self._card()

    def _count(self) -> None:
        """Count the classes in each column's bins, and order the columns, the strongest first."""
        most_cells = max(int(self.totals.sum() / (4 * self.noise)), _FEWEST_CELLS)
        terms = [Term(axis, most_cells, self._scores) for axis in self._schema.axes.values()]
        cells = {term.axis.name: term.cells.tolist() for term in terms}
        sums, noise = self._ask(Query(_COUNTS, cells))
        ends = np.cumsum([max(numbers) + 1 for numbers in cells.values()])
        for term, counts in zip(terms, np.split(sums.reshape(-1, self._classes), ends)):
            term.choose_tests(counts, noise)
        shares = self.totals / self.totals.sum()
        self._terms = sorted(
            (t for t in terms if t.tests), key=lambda t: -t.strength(shares, noise)
        )

    def _step(self, term: Term, share: float) -> None:
        padding = 0, self._classes - self._scores  # of two classes, the second has a score of 0
        effects = {
            t.axis.name: np.pad(t.design @ t.points, [(0, 0), padding]).tolist()
            for t in self._terms
        }
        bases = np.pad(self._bases, padding).tolist()
        sums, noise = self._ask(
            Query(share, {term.axis.name: term.cells.tolist()}, bases, effects, _CLIP)
        )
        scale = _CLIP * math.hypot(1, SPREAD)
        slopes, sizes = scale * sums.reshape(-1, 2, self._classes).transpose(1, 0, 2)
        if self._scores == 1:  # then the two classes measure the same
            slopes, sizes = (slopes[:, :1] - slopes[:, 1:]) / 2, sizes.mean(axis=1, keepdims=True)
            noise /= math.sqrt(2)
        self._bases += term.update(slopes, sizes / SPREAD, scale * noise)

    def _prune(self) -> None:
        """Drop the test that matters least, until they are few and each shows through the noise."""

        def worths(term: Term) -> Array:
            return np.where(term.evidence() > _LEAST_EVIDENCE, term.losses(), 0)

        least = _LEAST_LOSS + _LEAST_LOSS_PER_ROW * self.totals.sum()
        worth = {term: worths(term) for term in self._terms}
        while worth:
            term = min(worth, key=lambda term: worth[term].min())
            if sum(map(len, worth.values())) <= MOST_TESTS and worth[term].min() > least:
                break
            self._bases += term.drop(int(worth[term].argmin()))
            if term.tests:
                worth[term] = worths(term)
            else:
                del worth[term]
        self._terms = list(worth)

    def _card(self) -> Scorecard:
        schema, order = self._schema, list(range(self._classes))
        if self._scores == 1 and not schema.is_literal and self.totals[1] < self.totals[0]:
            order.reverse()  # the points are for the rarer class
        scale = DOUBLING / math.log(2) * (-1 if order[0] else 1)
        bases, rules = scale * self._bases, list[ScoredRule]()
        for score in range(self._scores):
            for term, position, share, points in self._tests(score):
                whole = _whole(scale * points)
                bases[score] += (scale * points - whole) * share
                condition, expected = term.axis.tests[position].formula, round(whole * share, 2)
                head = schema.heads[order[score]]
                rules += [ScoredRule(condition, head, points=whole, expected=expected)] * bool(
                    whole
                )
        classes = () if schema.is_literal else [schema.heads[label].value for label in order]
        card = Scorecard.starting(schema.target, classes, list(map(_whole, bases)), ())
        return replace(card, rules=tuple(rules))

    def _tests(self, score: int) -> Iterator[tuple[Term, int, float, float]]:
        for term in self._terms:
            for test in zip(term.tests, term.design[0].tolist(), term.points[:, score].tolist()):
                yield term, *test


def _whole(points: float) -> int:
    return round(min(max(points, -MOST_POINTS), MOST_POINTS))
