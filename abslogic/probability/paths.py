"""`path`: the most probable run of values over a span of times."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.data.questions import Examiner
from abslogic.errors import Error
from abslogic.formula import Formula
from abslogic.probability.distribution import Outcomes
from abslogic.probability.probability import exact_text
from abslogic.probability.query import Inference, Query, prepare
from abslogic.probability.tally import Mu, Tally, is_sharp


@dataclass(frozen=True, repr=False, eq=False)
class Path(Inference):
    """The mode of the joint distribution, which the most probable value at each time need not be."""

    query = "path"
    fields = ("path", "value", "exact", "ties", "missed", "skipped", "rows")

    outcomes: Outcomes
    times: range
    examples: Array  # for each outcome of the tally, a start that has it

    @cached_property
    def _shares(self) -> list[Fraction]:
        return self.tally.shares(self.asked.mu) or []

    def best(self, most: int) -> list[tuple[list[str], Fraction]]:
        """The most probable paths, each with its probability."""
        shares = self._shares
        order = heapq.nlargest(most, range(len(shares)), key=shares.__getitem__)
        return [(self._values(int(self.examples[i])), shares[i]) for i in order if shares[i]]

    @property
    def path(self) -> list[str] | None:
        return self.best(1)[0][0] if self._shares else None

    @property
    def exact(self) -> Fraction | None:
        return max(self._shares, default=None)

    @property
    def value(self) -> float | None:
        return None if self.exact is None else float(self.exact)

    @property
    def ties(self) -> int:
        """How many other paths are as probable."""
        return max(self._shares.count(self.exact) - 1, 0)  # type: ignore[arg-type]

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return super().to_dict(exact=exact_text(self.exact))

    def _values(self, datum: int) -> list[str]:
        at, outcomes = np.array([datum]), self.outcomes
        return [outcomes.text(int(outcomes.of(self.asked, at, time)[0])) for time in self.times]

    def _known(self) -> Bits:
        return _known(self.asked, self.outcomes, self.times)

    def _outcome(self, datum: int) -> str:
        return " ".join(self._values(datum))


def _known(query: Query, outcomes: Outcomes, times: range) -> Bits:
    return bits.meet((outcomes.known(query, time) for time in times), query.space.table.everything)


def path(examiner: Examiner, name: str, times: range, given: Sequence[Formula], mu: Mu) -> Path:
    if mu == "symbolic":
        raise Error("the most probable path depends on mu, so mu cannot be symbolic", about=mu)
    outcomes = Outcomes(examiner, name)
    query = prepare(examiner, outcomes.samples(times[-1]), given, mu, length=times[-1])
    table, known = query.space.table, _known(query, outcomes, times)
    groups = {}
    for misses, data in query.groups():
        if len(starts := bits.rows(data & known)):
            groups[misses] = starts
            if is_sharp(mu):
                break
    starts = np.concatenate([np.zeros(0, np.intp), *groups.values()])
    keys, spread = np.zeros(len(starts), np.int64), 1
    for time in times:
        if spread * len(outcomes.values) >= 2**62:
            keys, spread = np.unique(keys, return_inverse=True)[1], len(starts)
        keys = keys * len(outcomes.values) + outcomes.of(query, starts, time)
        spread *= len(outcomes.values)
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    parts = np.split(codes, np.cumsum([len(rows) for rows in groups.values()]))
    counts = {v: table.count_by(c, groups[v], len(first) + 1) for v, c in zip(groups, parts)}
    return Path(query, Tally(len(given), dict(counts)), outcomes, times, starts[first])
