"""`distribution`: the probability of each value of an attribute."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from abslogic.errors import Error
from abslogic.formula import Formula
from abslogic.formula.nodes import TIMED
from abslogic.formula.values import spell_name
from abslogic.probability.inference import Inference
from abslogic.probability.outcomes import Outcomes
from abslogic.probability.probability import exact_text
from abslogic.probability.query import prepare
from abslogic.probability.tally import Mu
from abslogic.rows.checker import QueryChecker


@dataclass(frozen=True, repr=False, eq=False)
class Distribution(Inference):
    """The answer to `distribution`. It also has what every `Inference` has.

    Attributes:
        values: The probability of each value, as a float.
        exact: The same as fractions.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> engine.distribution("wet", given=["rain"]).exact
        {'false': Fraction(1, 3), 'true': Fraction(2, 3)}
    """

    query = "distribution"
    fields = ("values", "exact", "missed", "skipped", "rows", "unseen")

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
    return Distribution(query, query.tally(coding.counter), coding, outcomes, time)
