"""`prob ... by`: the probability of one formula in each group of the data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import add
from typing import Any

import numpy as np

from abslogic.formula import Formula
from abslogic.probability.axes import Axis, attribute_of
from abslogic.probability.crossing import (
    Keys,
    Level,
    axes_of,
    cross,
    latest_time,
    levels,
    values_at,
)
from abslogic.probability.planes import with_code
from abslogic.probability.probability import Probability, Truths, truth_tally
from abslogic.probability.query import Query, prepare
from abslogic.probability.shares import Group
from abslogic.probability.tally import Mu, Tally, is_sharp
from abslogic.rows.checker import QueryChecker
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.table import Row

_COLUMNS = np.array([1, 0, 2])  # of a tally, for the codes of false, true and unknown


@dataclass(frozen=True, repr=False, eq=False)
class GroupedProbability(Probability):
    """The answer to `prob ... by`. As a `Probability`, it is that of all the groups together.

    Attributes:
        groups: A `Group` for each combination of values that occurs, in their order.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> [(group.group, group.exact) for group in engine.prob("wet", by="rain").groups]
        [({'rain': False}, Fraction(0, 1)), ({'rain': True}, Fraction(2, 3))]
    """

    views = "groups"
    fields = (*Probability.fields, "groups")

    axes: Sequence[Axis]
    coding: Keys
    keys: Array  # of the groups
    tallies: dict[int, Array]  # by misses: for each group, the true, false and unknown
    masses: Array | None  # with mu auto, their weights

    @cached_property
    def groups(self) -> list[Group]:
        groups = []
        with self.asked.space.evaluator.background.deadline as deadline:
            for index in range(len(self.keys)):
                deadline.check()
                groups.append(self.group(index))
        return groups

    def group(self, index: int) -> Group:
        """Work out one of the groups.

        Args:
            index: Its place in `groups`.

        Returns:
            The group.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
            >>> engine.prob("wet", by="rain").group(1).counts
            (2, 3)
        """
        counts = ((v, rows[index].tolist()) for v, rows in self.tallies.items())
        tally = Tally.of(counts, len(self.asked.evidence), self.asked.mu)
        if self.masses is not None:
            tally = replace(tally, masses=self.masses[index].tolist())
        part = Probability(self.asked, tally, self.reader)
        values = values_at(self.axes, self.coding, int(self.keys[index]))
        return Group(values, part.exact, part.rows, part.interval, part.counts, part.skipped)

    @property
    def sizes(self) -> Array:
        """The weight of each group's data whose outcome is known."""
        nothing = np.zeros(len(self.keys), np.int64)
        return sum((rows[:, 0] + rows[:, 1] for rows in self.tallies.values()), nothing)


def largest(answer: GroupedProbability, most: int) -> list[int]:
    """List the places of the groups with the most data, in the groups' order."""
    return sorted(np.argsort(-answer.sizes, kind="stable")[:most].tolist())


def first_examples(answer: GroupedProbability, places: list[int]) -> dict[tuple[int, bool], Row]:
    """For some groups, find the first datum of which the formula is true, and the first false."""
    asked, keys = answer.asked, answer.keys[places].tolist()
    with asked.space.evaluator.background.deadline:
        candidates = asked.total(add, _firsts, answer.coding, keys, max(answer.tallies))
        firsts = {(places[at], sign): row for _, row, at, sign in sorted(candidates, reverse=True)}
        rows = asked.space.table.rows(np.array([*firsts.values()], int), [])
    return dict(zip(firsts, rows))


def _firsts(query: Query, coding: Keys, keys: list[int], most_misses: int) -> list[Any]:
    space, planes, firsts = query.space, coding.planes(query), []
    for misses, data in query.groups():
        if misses > most_misses:
            break
        for at, key in enumerate(keys):
            members = with_code(planes, key, data)
            for sign in True, False:
                first = bits.rows(members & space.where(query.outcomes[0], sign), 1)
                firsts += [(misses, row, at, sign) for row in space.placed(first).tolist()]
    return firsts


def grouped_probability(
    checker: QueryChecker, formula: Formula, by: Sequence[Formula], given: Sequence[Formula], mu: Mu
) -> GroupedProbability:
    """Split the data on which the formula's probability rests."""
    conditions = [axis for axis in by if attribute_of(axis) is None]
    query = prepare(checker, [formula], given, mu, latest_time(by, [formula, *given]), conditions)
    tally, mu = truth_tally(query), query.mu
    counted = tally.levels(mu)
    axes = axes_of(checker, by, given if counted == [0] and is_sharp(mu) else ())
    coding = Keys.of(axes)
    crossing = cross(query, _levels, coding)
    keys, places = np.unique(crossing.keys >> 2, return_inverse=True)
    tallies = {}
    for misses in tally.counts if counted else ():
        tallies[misses] = np.zeros((len(keys), 3), crossing.counts[misses].dtype)
        tallies[misses][places, _COLUMNS[crossing.keys & 3]] = crossing.counts[misses]
    weights = sum((rows.sum(axis=1) for rows in tallies.values()), np.zeros(len(keys), np.int64))
    # Along each axis, an unknown value goes last.
    order = np.lexsort([index.astype(np.uint64) for index in reversed(coding.indices(keys))])
    order = order[weights[order] > 0]
    tallies = {misses: rows[order] for misses, rows in tallies.items()}
    masses = None
    if weighing := tally.weighing:
        truths = np.where(weighing.is_known, ~Truths().outcomes(query, weighing.data), 2)
        places = keys.searchsorted(coding.outcomes(query, weighing.data))
        masses = weighing.masses(3 * places + truths, 3 * len(keys)).reshape(-1, 3)[order]
    return GroupedProbability(query, tally, Truths(), axes, coding, keys[order], tallies, masses)


def _levels(query: Query, coding: Keys) -> list[Level]:
    """Count by key, with two more digits below it: whether the formula is true, and unknown."""
    space, known = query.space, Truths().known(query)
    unknown = space.table.nothing if known is space.data else space.data & ~known
    planes = [space.where(query.outcomes[0]), unknown, *coding.planes(query)]
    return levels(query, planes, 2 * coding.size, lambda: known)
