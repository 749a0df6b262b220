"""`distribution`: the probability of each value of an attribute."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from abslogic.errors import Error
from abslogic.formula import Formula
from abslogic.formula.nodes import TIMED
from abslogic.formula.values import spell_name
from abslogic.probability.bins import FEW_VALUES
from abslogic.probability.inference import Inference
from abslogic.probability.outcomes import Outcomes
from abslogic.probability.query import prepare
from abslogic.probability.shares import Group, exact_text
from abslogic.probability.spread import Spread
from abslogic.probability.tally import Mu
from abslogic.probability.weighing import weighed
from abslogic.rows.checker import QueryChecker

_QUANTILES = ("0", "0.05", "0.25", "0.5", "0.75", "0.95", "1")
_MOST_BINS = 14


@dataclass(frozen=True, repr=False, eq=False)
class Distribution(Inference):
    """The answer to `distribution`. It also has what every `Inference` has.

    Attributes:
        values: The probability of each value, as a float.
        exact: The same as fractions.
        interval: The 95% Wilson interval of each, or None where the data are not independent counts.
        mean: The mean of numbers or dates. For other values it is None, and so are the next two.
        quantiles: The value at each share, from "0" for the least to "1" for the greatest.
        histogram: A `Group` for each round bin in order, or for each value if they are few.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> engine.distribution("wet", given=["rain"]).exact
        {'false': Fraction(1, 3), 'true': Fraction(2, 3)}
    """

    views = "distribution"
    query = "distribution"
    fields = (
        *("values", "exact", "interval", "mean", "quantiles", "histogram"),
        *("missed", "skipped", "rows", "unseen"),
    )

    outcomes: Outcomes
    time: int | None

    @cached_property
    def exact(self) -> dict[str, Any]:
        """Each value that has weight, as text, with its exact share. Empty where undefined."""
        shares = self.tally.shares(self.asked.mu)
        return {self.outcomes.text(index): share for index, share in shares.items()}

    def likeliest(self, most: int) -> list[tuple[str, Any]]:
        """List the most probable values.

        Args:
            most: How many to list at most.

        Returns:
            Each value as text, with its exact probability, the most probable first.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
            >>> engine.distribution("wet", given=["rain"]).likeliest(1)
            [('true', Fraction(2, 3))]
        """
        shares = self.tally.shares(self.asked.mu, most)
        return [(self.outcomes.text(index), share) for index, share in shares.items()]

    @property
    def values(self) -> dict[str, float | None]:
        return {k: float(v) if isinstance(v, Fraction) else None for k, v in self.exact.items()}

    @property
    def interval(self) -> dict[str, tuple[float, float] | None] | None:
        if not self.rows or self._interval(self._counts(0)) is None:
            return None
        counts = filter(None, self.tally.totals(self.asked.mu))
        return {text: self._interval(self._counts(n)) for text, n in zip(self.exact, counts)}

    @cached_property
    def spread(self) -> Spread | None:
        """The weighted numbers or dates. None for other values, and where no weight is a number."""
        values = self.outcomes.ordered()
        if values is None or not self.rows or self.asked.mu == "symbolic":
            return None
        return Spread(values, self.tally.totals(self.asked.mu))

    @property
    def mean(self) -> Any:
        return None if self.spread is None else self.spread.mean

    @property
    def quantiles(self) -> dict[str, Any] | None:
        spread = self.spread
        return None if spread is None else {q: spread.quantile(Fraction(q)) for q in _QUANTILES}

    @cached_property
    def histogram(self) -> list[Group] | None:
        spread = self.spread
        if spread is None:
            return None
        labels: Any
        if len(spread) <= FEW_VALUES:
            labels, cuts = [*map(spread.value, range(len(spread)))], [*range(len(spread) + 1)]
        else:
            labels = spread.bins(_MOST_BINS)
            cuts = spread.cuts(labels)
        return [
            self._group(
                {self._name: labels[at]}, spread.share(*ends), spread.places[slice(*ends)].tolist()
            )
            for at, ends in enumerate(pairwise(cuts))
            if ends[1] > 0 and ends[0] < len(spread)  # an empty bin shows only between others
        ]

    def leading(self, most: int) -> list[Group]:
        """List the most probable values with their counts and intervals.

        Args:
            most: How many to list at most.

        Returns:
            A `Group` for each value, the most probable first.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
            >>> engine.distribution("rain").leading(1)[0].counts
            (3, 4)
        """
        return [
            self._group({self._name: self.outcomes.text(index)}, share, [index])
            for index, share in self.tally.shares(self.asked.mu, most).items()
        ]

    @property
    def _name(self) -> str:
        return self.outcomes.name + ("" if self.time is None else f"@{self.time}")

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return super().to_dict(exact={key: exact_text(share) for key, share in self.exact.items()})

    @property
    def subject(self) -> str:
        return spell_name(self.outcomes.name) + ("" if self.time is None else f"@{self.time}")

    def _outcome_text(self, outcome: Any) -> str:
        return self.outcomes.text(*outcome)


def distribution(
    checker: QueryChecker, name: str, time: int | None, given: Sequence[Formula], mu: Mu
) -> Distribution:
    if time is None and any(formula.traits & TIMED for formula in given):
        hint = f"mark it too, as in: distribution {spell_name(name)}@2"
        raise Error(
            f"{spell_name(name)} has no time, though the evidence has", hint=hint, about=name
        )
    outcomes = Outcomes(checker, name, [time])
    query, coding = prepare(checker, outcomes.samples(), given, mu, time), outcomes.coding
    values = outcomes.ordered() if query.mu == "auto" else None
    tally = weighed(query, query.tally(coding.counter), coding, np.ravel, values)
    return Distribution(query, tally, coding, outcomes, time)
