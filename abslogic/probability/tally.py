"""The tally from which every probability follows, and what each mu makes of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from heapq import nlargest
from itertools import chain, compress, islice
from numbers import Real
from operator import add
from typing import Any, Literal

import numpy as np
lazy import sympy

from abslogic.errors import Error, suggest
from abslogic.table import bits
from abslogic.table.bits import Bits
lazy from abslogic.probability.weighing import Weighing

type Mu = Fraction | Literal["limit", "symbolic", "auto"] | None


def read_mu(mu: object) -> Mu:
    """None is the default. A number is taken as it is spelt, so 0.9 is 9/10."""
    if mu is None or mu == "limit" or mu == "symbolic" or mu == "auto":
        return mu
    usage = "mu is 1, limit, auto, symbolic or a number from 0.5 to 1"
    try:
        number = Fraction(str(mu)) if isinstance(mu, Real | str) and len(str(mu)) < 40 else None
    except ValueError, ZeroDivisionError:
        number = None
    if number is None or not Fraction(1, 2) <= number <= 1:
        hint = suggest(mu, ["limit", "auto", "symbolic"], usage)
        raise Error(f"mu cannot be {mu}", hint=hint, about=mu)
    return number


def is_sharp(mu: Mu) -> bool:
    """Whether only the data that miss the least evidence have weight."""
    return mu is None or mu == "limit" or mu == 1


def by_misses(
    data: Bits | None, evidence: Callable[[], Iterable[Bits]], everything: Bits
) -> Iterator[tuple[int, Bits]]:
    """The data grouped by how much of the evidence is not true of them, the least first.

    `data` is None where every row is one. The group for 0 comes first even if it is empty, and
    the rest cost nothing until they are asked for.
    """
    exact = bits.meet(evidence() if data is None else chain([data], evidence()), everything)
    yield 0, exact
    data = everything if data is None else data
    digits: list[Bits] = []  # each datum's count of misses, one column for each binary digit
    for number, satisfied in enumerate(evidence(), start=1):
        carry = ~satisfied
        for digit in digits:
            digit ^= carry
            carry &= ~digit
        if number.bit_length() > len(digits):
            digits.append(carry)
    stack = [(0, data ^ exact, len(digits))]
    while stack:
        misses, group, left = stack.pop()
        if not bits.some(group):
            continue
        if not left:
            yield misses, group
            continue
        high = group & digits[left - 1]
        stack += (misses | 1 << left - 1, high, left - 1), (misses, group ^ high, left - 1)


@dataclass(frozen=True)
class Tally:
    """Data counted by misses (v) and outcome. In each list the last count is of unknown outcomes.

    For a sharp mu it stops at the first v that has a known outcome. With `mu auto`, a datum's
    weight does not follow from v, and `masses` has the weight of each outcome.
    """

    evidence: int
    counts: dict[int, Sequence[int]]
    masses: Sequence[int] = ()
    weighing: Weighing | None = None

    @classmethod
    def of(cls, groups: Iterable[tuple[int, Sequence[int]]], evidence: int, mu: Mu) -> Tally:
        counts = {}
        for misses, outcomes in groups:
            if any(outcomes):
                counts[misses] = outcomes
            if is_sharp(mu) and any(outcomes[:-1]):
                break
        return cls(evidence, counts)

    @property
    def missed(self) -> int | None:
        """The smallest v among the data with a known outcome."""
        return next((v for v, outcomes in self.counts.items() if any(outcomes[:-1])), None)

    def levels(self, mu: Mu) -> list[int]:
        """The values of v that have weight. There are none where the answer is undefined."""
        least = self.missed
        if least is None or not self._may_count(least, mu):
            return []
        return [least] if is_sharp(mu) else [v for v, n in self.counts.items() if any(n[:-1])]

    def unknown(self, mu: Mu) -> int:
        """The data with an unknown outcome that would have had weight, had it been known."""
        return sum(counts[-1] for v, counts in self.counts.items() if self._may_count(v, mu))

    def _may_count(self, misses: int, mu: Mu) -> bool:
        return not misses or (mu != 1 and (mu is not None or misses < self.evidence))

    def weights(self, mu: Mu) -> dict[int, Any]:
        """The weight of one datum at each of those, up to a common factor."""
        levels = self.levels(mu)
        if is_sharp(mu):
            return dict.fromkeys(levels, 1)
        hit, miss = _odds(mu)
        return {v: hit ** (levels[-1] - v) * miss ** (v - levels[0]) for v in levels}

    def totals(self, mu: Mu) -> Sequence[Any]:
        """Each known outcome's weight, up to a common factor. Empty where the answer is undefined."""
        if mu == "auto":
            return self.masses[:-1] if any(self.masses[:-1]) else []
        weights = self.weights(mu)
        if is_sharp(mu):
            return self.counts[min(weights)][:-1] if weights else []
        if mu == "symbolic":
            rows = [[weight * n for n in self.counts[v][:-1]] for v, weight in weights.items()]
            return [_total(column, mu) for column in zip(*rows)]
        small = sum(weight * sum(self.counts[v]) for v, weight in weights.items()) < 2**63
        counts = [np.array(self.counts[v][:-1], np.int64 if small else object) for v in weights]
        return (
            np.dot(np.array([*weights.values()], counts[0].dtype), counts).tolist()
            if weights
            else []
        )

    def shares(self, mu: Mu, most: int | None = None) -> dict[int, Any]:
        """The share of each known outcome that has weight, in their order; or of the `most` likeliest."""
        totals = self.totals(mu)
        whole, chosen = _total(totals, mu), compress(range(len(totals)), totals)
        if most is not None and mu != "symbolic":
            chosen = iter(nlargest(most, chosen, key=totals.__getitem__))  # type: ignore[assignment]
        return {index: _ratio(totals[index], whole, mu) for index in islice(chosen, most)}

    def probability(self, mu: Mu) -> Any:
        """For a tally of (true, false, unknown): a stated mu blurs the outcome too."""
        totals = self.totals(mu)
        if not totals:
            return None
        whole = _total(totals, mu)
        shares = [_ratio(total, whole, mu) for total in totals]
        if is_sharp(mu) or mu == "auto":
            return shares[0]
        hit, miss = _odds(mu)
        noisy = (hit * shares[0] + miss * shares[1]) / (hit + miss)
        return _tidy(noisy) if mu == "symbolic" else noisy

    def plus(self, other: Tally, mu: Mu) -> Tally:
        """The tally of both their data."""
        counts = self.counts | other.counts
        for v in self.counts.keys() & other.counts.keys():
            counts[v] = list(map(add, self.counts[v], other.counts[v]))
        return Tally.of(sorted(counts.items()), self.evidence, mu)

    def counting_unknown_as(self, outcome: int) -> Tally:
        def moved(counts: Sequence[int]) -> list[int]:
            return [n + counts[-1] * (at == outcome) for at, n in enumerate(counts[:-1])] + [0]

        counts = self.counts.items()
        return Tally(self.evidence, {v: moved(n) for v, n in counts}, moved(self.masses))


def _odds(mu: Mu) -> tuple[Any, Any]:
    """mu and 1 - mu, up to a common factor. Whole numbers cannot underflow."""
    if isinstance(mu, Fraction):
        return mu.numerator, mu.denominator - mu.numerator

    symbol = sympy.Symbol("mu")
    return symbol, 1 - symbol


def _total(terms: Sequence[Any], mu: Mu) -> Any:
    if mu != "symbolic":
        return sum(terms)

    return sympy.Add(*terms)  # adding one at a time is quadratic


def _tidy(expression: Any) -> Any:
    """In lowest terms, unless that would turn a short sum of high powers into a long one."""
    degree = max((abs(power.exp) for power in expression.atoms(sympy.Pow)), default=1)
    return sympy.factor(sympy.cancel(expression)) if degree <= 12 else expression


def _ratio(part: Any, whole: Any, mu: Mu) -> Any:
    return _tidy(part / whole) if mu == "symbolic" else Fraction(part, whole)
