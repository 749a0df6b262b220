"""`prob`: the probability of one formula."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from abslogic.formula import Formula
from abslogic.probability.inference import Inference
from abslogic.probability.query import Query, prepare
from abslogic.probability.shares import exact_text
from abslogic.probability.tally import Mu, Tally
from abslogic.probability.weighing import weighed
from abslogic.rows.checker import QueryChecker
from abslogic.table import bits
from abslogic.table.bits import Array, Bits


class Probability(Inference):
    """The answer to `prob`. It also has what every `Inference` has.

    Attributes:
        value: The probability as a float. None where it is undefined, or symbolic.
        exact: The same as a fraction.
        interval: Its 95% Wilson interval, or None where the data are not independent counts.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> engine.prob("wet", given=["rain"]).exact
        Fraction(2, 3)
    """

    query = "prob"
    fields: ClassVar[tuple[str, ...]] = (
        "value",
        "exact",
        "interval",
        "missed",
        "skipped",
        "rows",
        "bounds",
        "unseen",
    )

    @cached_property
    def exact(self) -> Any:
        """A Fraction, a sympy expression for `mu symbolic`, or None where it is undefined."""
        return self.tally.probability(self.asked.mu)

    @property
    def value(self) -> float | None:
        return float(self.exact) if isinstance(self.exact, Fraction) else None

    @property
    def counts(self) -> tuple[int, int] | None:
        """The data of which the formula is true, and all that count. None if it is no such ratio."""
        return self._counts(self.tally.counts[self.missed or 0][0]) if self.rows else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return self._interval(self.counts)

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The values that counting the skipped data as false and as true would give."""
        if not self.skipped or self.asked.mu == "symbolic":
            return None
        low, high = (self.tally.counting_unknown_as(i).probability(self.asked.mu) for i in (1, 0))
        return None if low is None or high is None else (float(low), float(high))

    @property
    def unblurred(self) -> Any:
        """The formula's share of the weights, as `distribution` gives it: with no noise on itself."""
        return self.tally.shares(self.asked.mu).get(0, Fraction(0))

    def whole_tally(self) -> Tally:
        """The tally at every v, from which the answer at any mu follows."""
        return replace(self.asked, mu="symbolic").tally(truth_counter)

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return super().to_dict(exact=exact_text(self.exact))

    def _outcome_text(self, outcome: Any) -> bool:
        return bool(outcome)


class Truths:
    """Reads whether the query's one formula is true of a datum."""

    def known(self, query: Query) -> Bits:
        space, (formula,) = query.space, query.outcomes
        return (
            space.data
            if space.is_total(formula)
            else space.where(formula) | space.where(formula, False)
        )

    def outcomes(self, query: Query, data: Array) -> Array:
        return bits.at(query.space.where(query.outcomes[0]), data)


def probability(
    checker: QueryChecker, formula: Formula, given: Sequence[Formula], mu: Mu
) -> Probability:
    """Tally the data by the formula's truth and by how much of the evidence they miss."""
    query = prepare(checker, [formula], given, mu)
    return Probability(query, truth_tally(query), Truths())


def truth_tally(query: Query) -> Tally:
    return weighed(query, query.tally(truth_counter), Truths(), np.logical_not)


def truth_counter(query: Query) -> Callable[[Bits], tuple[int, int, int]]:
    """Weighs the data of which the formula is true, false and unknown."""
    space, (outcome,) = query.space, query.outcomes
    true = space.where(outcome)
    false = None if space.is_total(outcome) else space.where(outcome, False)
    weigh = space.table.count

    def count(data: Bits) -> tuple[int, int, int]:
        whole, yes = weigh(data), weigh(data, true)
        no = whole - yes if false is None else weigh(data, false)
        return yes, no, whole - yes - no

    return count
