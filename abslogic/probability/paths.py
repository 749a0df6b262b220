"""`path`: the most probable run of values over a span of times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import add
from typing import Any

import numpy as np

from abslogic.errors import Error
from abslogic.formula import Formula
from abslogic.probability.inference import Inference
from abslogic.probability.outcomes import Coding, Outcomes
from abslogic.probability.query import Query, prepare
from abslogic.probability.shares import exact_text
from abslogic.probability.tally import Mu, Tally, is_sharp
from abslogic.probability.weighing import weighed
from abslogic.rows.checker import QueryChecker
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.codes import kinds_of


@dataclass(frozen=True, repr=False, eq=False)
class Path(Inference):
    """The answer to `path`. It also has what every `Inference` has.

    The path is the mode of the joint distribution. It can differ from the most probable value at each
    time.

    Attributes:
        path: The value at each time, as text. None where the probability is undefined.
        value: Its probability, as a float.
        exact: The same as a fraction.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"t": [1, 2, 3, 4], "sky": ["sun", "rain", "sun", "rain"]}, time="t")
        >>> answer = engine.path("sky", 2, 3, given=["(sky = sun)@1"])
        >>> answer.path, answer.value
        (['rain', 'sun'], 1.0)
    """

    query = "path"
    fields = ("path", "value", "exact", "ties", "missed", "skipped", "rows")

    outcomes: Outcomes
    times: range
    runs: Array  # for each outcome of the tally, the index of its value at each time

    def best(self, most: int) -> list[tuple[list[str], Fraction]]:
        """List the most probable paths.

        Args:
            most: How many to list at most.

        Returns:
            Each path with its probability, the most probable first.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"t": [1, 2, 3, 4], "sky": ["sun", "rain", "sun", "rain"]}, time="t")
            >>> answer = engine.path("sky", 2, 3, given=["(sky = sun)@1"])
            >>> answer.best(2)
            [(['rain', 'sun'], Fraction(1, 1))]
        """
        shares = self.tally.shares(self.asked.mu, most)
        return [(self._values(self.runs[index]), share) for index, share in shares.items()]

    @cached_property
    def _first(self) -> tuple[list[str] | None, Fraction | None]:
        return next(iter(self.best(1)), (None, None))

    @property
    def path(self) -> list[str] | None:
        return self._first[0]

    @property
    def exact(self) -> Fraction | None:
        return self._first[1]

    @property
    def value(self) -> float | None:
        return None if self.exact is None else float(self.exact)

    @property
    def ties(self) -> int:
        """How many other paths are as probable."""
        totals = self.tally.totals(self.asked.mu)
        return totals.count(max(totals)) - 1 if totals else 0

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return super().to_dict(exact=exact_text(self.exact))

    def _values(self, run: Any) -> list[str]:
        return [self.outcomes.text(int(index)) for index in run]

    def _outcome_text(self, outcome: Any) -> str:
        return " ".join(self._values(outcome))


def path(checker: QueryChecker, name: str, times: range, given: Sequence[Formula], mu: Mu) -> Path:
    if mu == "symbolic":
        raise Error("the most probable path depends on mu, so mu cannot be symbolic", about=mu)
    outcomes = Outcomes(checker, name, times)
    query = prepare(checker, outcomes.samples(), given, mu, length=times[-1])
    parts = query.total(add, _runs, outcomes.coding)
    runs, codes = _distinct(np.concatenate([part[1] for part in parts]))
    counts: dict[int, Array] = {}
    codes_by_part = np.split(codes, np.cumsum([len(part[1]) for part in parts]))
    for (misses, _, weights, unknown), indices in zip(parts, codes_by_part):
        counts.setdefault(misses, np.zeros(len(runs) + 1, object))[indices] += weights
        counts[misses][-1] += unknown
    tally = Tally.of(((v, counts[v].tolist()) for v in sorted(counts)), len(given), query.mu)
    tally = weighed(query, tally, outcomes.coding, lambda read: _distinct(read)[1])
    return Path(query, tally, outcomes.coding, outcomes, times, runs)


def _runs(query: Query, coding: Coding) -> list[tuple[int, Array, Array, int]]:
    """For each number of misses: the runs that occur, the weight of each, and that of the rest."""
    known, levels = coding.known(query), []
    for misses, data in query.groups():
        starts = bits.rows(data & known)
        runs, codes = _distinct(coding.outcomes(query, starts))
        weights = query.space.table.count_by(codes, starts, len(runs))
        levels.append(
            (misses, runs, np.array(weights, object), query.space.table.count(data & ~known))
        )
        if len(starts) and is_sharp(query.mu):
            break
    return levels


def _distinct(runs: Array) -> tuple[Array, Array]:
    """The different runs in order, and the index of each run among those."""
    first, codes = kinds_of((column, int(column.max(initial=0)) + 1) for column in runs.T)
    return runs[first], codes
