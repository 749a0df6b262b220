"""`distribution A, B`: the probability of each combination of values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from abslogic.formula import Formula
from abslogic.formula.values import value_text
from abslogic.probability.axes import Axis
from abslogic.probability.crossing import (
    Keys,
    Level,
    axes_of,
    cross,
    latest_time,
    levels,
    values_at,
)
from abslogic.probability.inference import Inference
from abslogic.probability.query import Query, prepare
from abslogic.probability.shares import Group
from abslogic.probability.tally import Mu, Tally, is_sharp
from abslogic.probability.weighing import weighed
from abslogic.rows.checker import QueryChecker
from abslogic.table.bits import Array


@dataclass(frozen=True, repr=False, eq=False)
class JointDistribution(Inference):
    """The answer to `distribution` of several columns. It also has what every `Inference` has.

    Attributes:
        groups: A `Group` for each combination of values that has weight, in their order.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> last = engine.distribution(["rain", "wet"]).groups[-1]
        >>> last.group, last.exact
        ({'rain': True, 'wet': True}, Fraction(1, 2))
    """

    views = "groups"
    query = "distribution"
    fields = ("groups", "missed", "skipped", "rows", "unseen")

    axes: Sequence[Axis]
    coding: Keys
    keys: Array  # for each outcome of the tally

    @cached_property
    def groups(self) -> list[Group]:
        return self.likeliest(None)

    def likeliest(self, most: int | None) -> list[Group]:
        """List the most probable combinations.

        Args:
            most: How many to list at most, or None for all in the order of their values.

        Returns:
            A `Group` for each, the most probable first.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
            >>> engine.distribution("rain, wet").likeliest(1)[0].group
            {'rain': True, 'wet': True}
        """
        return [
            self._group(values_at(self.axes, self.coding, int(self.keys[at])), share, [at])
            for at, share in self.tally.shares(self.asked.mu, most).items()
        ]

    @property
    def subject(self) -> str:
        return ", ".join(axis.title for axis in self.axes)

    def _outcome_text(self, outcome: Any) -> str:
        return ", ".join(map(value_text, values_at(self.axes, self.coding, outcome).values()))


def joint_distribution(
    checker: QueryChecker, columns: Sequence[Formula], given: Sequence[Formula], mu: Mu
) -> JointDistribution:
    length = latest_time(columns, given)
    # Bins are made for the rows that satisfy the evidence, unless others turn out to count.
    for evidence in [given, ()] if given and is_sharp(mu) else [()]:
        axes = axes_of(checker, columns, evidence)
        query = prepare(checker, [f for axis in axes for f in axis.samples], given, mu, length)
        coding = Keys.of(axes)
        keys, counts = cross(query, _levels, coding)
        known = np.all([index >= 0 for index in coding.indices(keys)], axis=0)
        groups = ((v, [*n[known].tolist(), int(n[~known].sum())]) for v, n in counts.items())
        tally = Tally.of(groups, len(given), query.mu)
        if tally.missed == 0:
            break
    tally = weighed(query, tally, coding, keys[known].searchsorted)
    return JointDistribution(query, tally, coding, axes, coding, keys[known])


def _levels(query: Query, coding: Keys) -> list[Level]:
    return levels(query, coding.planes(query), coding.size, lambda: coding.known(query))
