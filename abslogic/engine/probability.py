"""Statements that ask how likely something is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from abslogic.engine.state import State, Text, Texts, as_formula, as_formulas, query
from abslogic.syntax.parser import parse_outcome

if TYPE_CHECKING:
    from abslogic.probability.distribution import Distribution
    from abslogic.probability.probability import Probability


class ProbabilityStatements(State):
    @query
    def prob(self, formula: Text, given: Texts | None = None, mu: object = None) -> Probability:
        """The probability of a formula in the current table, given a list of evidence."""
        from abslogic.probability.probability import probability
        from abslogic.probability.tally import read_mu

        evidence = as_formulas(given)
        read = parse_outcome if isinstance(formula, str) and not evidence else as_formula
        return probability(self._examiner(), read(formula), evidence, read_mu(mu))  # type: ignore[arg-type]

    @query
    def distribution(
        self, column: str, given: Texts | None = None, mu: object = None
    ) -> Distribution:
        """The probability of each value of a column."""
        from abslogic.probability.distribution import distribution
        from abslogic.probability.tally import read_mu

        return distribution(self._examiner(), column, None, as_formulas(given), read_mu(mu))
