"""Statements that ask how likely something is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from abslogic.engine.state import (
    State,
    Text,
    Texts,
    as_formula,
    as_formulas,
    as_list,
    query,
    whole_number,
)
from abslogic.errors import Error
from abslogic.formula import IT, At, Predicate
from abslogic.syntax.parser import parse_outcome

if TYPE_CHECKING:
    from abslogic.probability.calibration import Calibration
    from abslogic.probability.distribution import Distribution
    from abslogic.probability.paths import Path
    from abslogic.probability.probability import Probability


class ProbabilityStatements(State):
    @query
    def prob(self, formula: Text, given: Texts | None = None, mu: object = None) -> Probability:
        """The probability of a formula in the current table, given a list of evidence."""
        from abslogic.probability.probability import probability
        from abslogic.probability.tally import read_mu

        evidence = as_formulas(given)
        read = parse_outcome if isinstance(formula, str) and not evidence else as_formula
        outcome, *parts = self._read(read(formula), *evidence)  # type: ignore[arg-type]
        return probability(self._examiner(), outcome, parts, read_mu(mu))

    @query
    def distribution(
        self,
        column: Text,
        given: Texts | None = None,
        mu: object = None,
    ) -> Distribution:
        """The probability of each value of a column: `"room"`, or `"room@3"` at a time."""
        from abslogic.probability.distribution import distribution
        from abslogic.probability.tally import read_mu

        name, time = self._column(column)
        evidence = self._read(*as_formulas(given))
        return distribution(self._examiner(), name, time, evidence, read_mu(mu))

    @query
    def path(
        self, column: Text, first: int, last: int, given: Texts | None = None, mu: object = None
    ) -> Path:
        """The most probable run of a column's values from one time to another."""
        from abslogic.probability.paths import path
        from abslogic.probability.tally import read_mu

        times = range(whole_number("a time", first), whole_number("a time", last) + 1)
        if not times:
            raise Error(f"time {last} comes before time {first}", about=last)
        name = self._column(column)[0]
        return path(self._examiner(), name, times, self._read(*as_formulas(given)), read_mu(mu))

    @query
    def calibrate(self, column: str, given: Sequence[str] | None = None) -> Calibration:
        """The mu that best predicts a column from the given ones, by leave-one-out likelihood."""
        from abslogic.probability.calibration import calibrate

        return calibrate(
            self._examiner(whole=True), column, None if given is None else as_list(given)
        )

    def _column(self, column: Text) -> tuple[str, int | None]:
        named, time = self._target(column), None
        if isinstance(named, At):
            time, named = named.time, named.parts[0]
        if not isinstance(named, Predicate) or named.term != IT:
            raise Error(f"expected a column, not {named}", hint="a formula's chance is its prob")
        return named.name, time
