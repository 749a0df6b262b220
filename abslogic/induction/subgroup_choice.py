"""Which candidates chance does not explain, nor a shorter body, nor those chosen before."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from abslogic.deadline import Deadline
from abslogic.induction.dependence import Dependence
from abslogic.induction.kernel import cover
from abslogic.induction.subgroup_kernel import surprise, surprises
from abslogic.induction.subgroup_literals import Selectors
from abslogic.induction.subgroup_search import Body, Search, padded, sides_of
from abslogic.induction.subgroup_shuffles import relief
from abslogic.table import bits
from abslogic.table.bits import Array, Bits

# The chance of a false alarm from all bodies of one literal, of two and of three. Each further
# length has half of the last, which makes 4.5% in all.
_FALSE_ALARMS = 0.01, 0.025, 0.005
# The chance that some needless literal passes, in a body of two and in a longer one.
_NEEDLESS = 0.15, 0.02
_WORTHWHILE = 1.02  # in a large table even a trifling literal passes, so it must add this much
_NEAR_COPY = 0.5  # the share of two groups' rows that are in both
_NEAR_MISS = 5.0  # shuffles hardly ever lower a bar by more
# Each literal has also beaten its near rivals. By simulation, that is worth so many deviations.
_LUCK_OF_A_LITERAL = 0.2


class Test(NamedTuple):
    """The `surprise` in a comparison, and the `bar` that it must reach."""

    surprise: float
    bar: float

    @property
    def margin(self) -> float:
        return self.surprise - self.bar


class Choice(NamedTuple):
    """A subgroup. `tests` compare it with all rows, and then with its body less each literal."""

    head: int
    body: Body
    side: int
    rows: Bits
    tests: list[Test]


def _bars(longest: int, heads: int) -> Array:
    """The surprise that a body of each length needs, beyond the costs of its literals."""
    lengths = range(1, longest + 1)
    shares = [_FALSE_ALARMS[min(n, 3) - 1] / 2.0 ** max(n - 3, 0) for n in lengths]
    # There are two sides. A body can be written in length! orders, and has the share of each.
    bars: Array = np.log(2 * heads / np.array(shares)) - np.log(lengths).cumsum()
    return bars


class _Candidates:
    """One head's candidates, and the strata into which the chosen subgroups cut the rows.

    Plain counts give each candidate a hope in each stratum. The tests that allow for dependence
    cost more, and are made only while a hope is above the best result.
    """

    def __init__(self, search: Search, bodies: list[Body], costs: Array, bars: Array) -> None:
        self.search, self.bodies = search, bodies
        self._padded = padded(bodies)
        self.lengths = (self._padded >= 0).sum(axis=1)
        self.bars = np.append(costs, 0)[self._padded].sum(axis=1) + bars[self.lengths - 1]
        rows = search.positives | search.negatives
        counts = search.counts(self._padded, rows)
        # A literal ties with its opposite, and the smaller side is the unusual one.
        self.bars += 1e-4 * counts.sum(axis=1) / search.whole(rows).sum()
        self.sides = sides_of(counts, search.whole(rows))
        self.ceilings = surprises(counts, search.whole(rows), self.sides) - self.bars
        self.alive = np.flatnonzero(self.ceilings >= 0)
        self._counts = [counts[self.alive]]
        self.strata, self.hopes = [rows], [self.ceilings[self.alive]]

    def split(self, stratum: int, rows: Bits) -> None:
        inside, outside = self.strata[stratum] & rows, self.strata[stratum] & ~rows
        if bits.some(inside) and bits.some(outside):
            counts = self.search.counts(self._padded[self.alive], inside)
            self._counts[stratum] = self._counts[stratum] - counts
            self.strata[stratum] = outside
            self._counts.append(counts)
            self.strata.append(inside)
            self.hopes[stratum] = self._hopes(stratum)
            self.hopes.append(self._hopes(-1))

    def _hopes(self, stratum: int) -> Array:
        whole, alive = self.search.whole(self.strata[stratum]), self.alive
        hopes = surprises(self._counts[stratum], whole, self.sides[alive]) - self.bars[alive]
        return np.minimum(hopes, self.ceilings[alive])  # type: ignore[no-any-return]

    def hopeful(self) -> Iterator[tuple[float, int, int]]:
        """Each hope that is left, the highest first, with its candidate and stratum."""
        hopes = np.array(self.hopes)
        strata, best = hopes.argmax(axis=0), hopes.max(axis=0)
        for place in np.argsort(-best, kind="stable")[: np.count_nonzero(best >= 0)].tolist():
            yield best[place], self.alive[place], strata[place]


class Chooser:
    """Picks subgroups one by one, each time the one that adds the most evidence."""

    def __init__(self, selectors: Selectors, dependence: Dependence, deadline: Deadline) -> None:
        self._selectors, self._dependence, self._deadline = selectors, dependence, deadline
        self._refused: set[tuple[int, int]] = set()

    def choose(self, searches: Sequence[Search], longest: int, most: int) -> list[Choice]:
        heads, costs = len(searches), self._selectors.costs
        bodies = [search.candidates(longest, most, heads, self._deadline) for search in searches]
        bars = _bars(max(2, *[len(each[-1]) for each in bodies]), heads)
        pools = [_Candidates(*pair, costs, bars) for pair in zip(searches, bodies)]
        chosen = self._pick(pools, most)
        if chosen or heads > 1 or not (lowered := self._relief(pools[0], bars)):
            return chosen
        bars[:2] -= lowered
        self._refused.clear()
        return self._pick([_Candidates(searches[0], bodies[0], costs, bars)], most)

    def _relief(self, pool: _Candidates, bars: Array) -> float:
        """Put a near miss to the permutation test, if the rows can be shuffled one by one."""
        sides, dependence = (pool.search.positives, pool.search.negatives), self._dependence
        margin, sizes = pool.ceilings[pool.lengths <= 2].max(), list(map(bits.count, sides))
        is_plain = np.allclose(dependence.independent(*sides), sizes, rtol=0.1)
        if dependence.is_serial or not (is_plain and -_NEAR_MISS < margin < 0):
            return 0.0
        return relief(self._selectors, dependence.size, min(sizes), bars, margin, self._deadline)

    def _pick(self, pools: list[_Candidates], most: int) -> list[Choice]:
        chosen: list[Choice] = []
        while len(chosen) < most and (best := self._next(pools, chosen)):
            choice, stratum = best
            chosen.append(choice)
            for pool in pools if len(chosen) < most else ():
                for index in {0, stratum} if pool is pools[choice.head] else {0}:
                    pool.split(index, choice.rows)
        return chosen

    def _next(self, pools: list[_Candidates], chosen: list[Choice]) -> tuple[Choice, int] | None:
        best, least = None, 0.0
        for head, pool in enumerate(pools):
            for hope, index, stratum in pool.hopeful():
                if hope <= least + 1e-6:
                    break
                if (head, index) in self._refused:
                    continue
                self._deadline.check()
                if (choice := self._judge(head, pool, index, chosen)) is None:
                    self._refused.add((head, index))
                    continue
                overall = choice.tests[0]
                added = self._surprise(pool.search, choice.rows, pool.strata[stratum], choice.side)
                margin = min(overall.surprise, added) - overall.bar
                if margin > least + 1e-6:
                    best, least = (choice, stratum), margin
        return best

    def _judge(self, head: int, pool: _Candidates, index: int, old: list[Choice]) -> Choice | None:
        body, side, search = pool.bodies[index], int(pool.sides[index]), pool.search
        matrix, indices = self._selectors.matrix, np.array(body)
        rows = cover(matrix, indices, -1)
        for other in old:
            if bits.count(rows, other.rows) >= _NEAR_COPY * bits.count(rows | other.rows):
                return None
        everything = search.positives | search.negatives
        tests = [Test(self._surprise(search, rows, everything, side), pool.bars[index])]
        for skip in range(len(body) if len(body) > 1 else 0):
            if tests[-1].margin < 0:
                return None
            bar = self._selectors.costs[body[skip]] - math.log(_NEEDLESS[len(body) > 2])
            wider = cover(matrix, indices, skip)
            if tests[0].surprise < _WORTHWHILE * self._surprise(search, wider, everything, side):
                return None
            tests.append(Test(self._surprise(search, rows, wider, side), bar))
        return Choice(head, body, side, rows, tests) if tests[-1].margin >= 0 else None

    def _surprise(self, search: Search, rows: Bits, among: Bits, side: int) -> float:
        sides = search.positives & among, search.negatives & among
        return surprise(*self._dependence.contrast(rows, sides[side], sides[1 - side]))  # type: ignore[no-any-return]


def deviations(choice: Choice) -> float:
    """How many standard errors the interval reaches toward the base rate.

    A subgroup is seen only if it passes its tests, so its score has a truncated normal
    distribution. The narrower the pass, the more of the score may be luck: at most as much as
    luck can give in the whole search.
    """
    reach = _score(-math.log(0.025)) + _LUCK_OF_A_LITERAL * len(choice.body)
    for test in choice.tests:
        bar = _score(test.bar)
        margin, luck = _score(test.surprise) - bar, reach
        while luck < bar and _tail(luck) > 0.025 * _tail(luck - margin):
            luck += 0.02
        reach = luck
    return reach


def _tail(score: float) -> float:
    return math.erfc(score / math.sqrt(2)) / 2


def _score(surprise: float) -> float:
    """The normal score that is as surprising."""
    return -NormalDist().inv_cdf(math.exp(-min(max(surprise, 1.0), 700)))
