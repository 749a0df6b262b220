"""Choosing mu by leave-one-out likelihood."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.errors import Error
from abslogic.formula.values import spell_name
from abslogic.probability.batch import Memory
from abslogic.probability.cells import cells_of, metric_for, title, weights_of
from abslogic.probability.spaces import Rows
from abslogic.probability.time import Stretches
from abslogic.rows.checker import QueryChecker
from abslogic.table import bits
from abslogic.table.bits import Array

Attribute = tuple[str, int | None]  # a name and a time

HELD_OUT = 1000
_FIRST_TRIES = (0.5, 0.52, 0.56, 0.65, 0.8, 0.9, 0.97, 0.995, 0.9999)
_REFINEMENTS = 3


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Answer):
    """The answer to `calibrate`.

    Attributes:
        mus: The mu of each column, as `mu auto` chooses them. At 0.5 a column has no say.
        mu: The one value for all columns under which held-out rows are predicted best.
        log_likelihood: The mean log-likelihood of a held-out row's outcome, at that value.
        curve: The same at each value that was tried.
        rows: How many rows were held out.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, True, True, False], "wet": [True, True, False, False]})
        >>> answer = engine.calibrate("wet")
        >>> 0.5 <= answer.mu < 1, answer.rows
        (True, 4)
    """

    query = "calibrate"
    fields = ("mu", "log_likelihood", "rows", "mus")
    views = "probability"

    curve: dict[float, float]
    rows: int
    mus: dict[str, float]
    outcome: str

    @property
    def mu(self) -> float:
        return max(self.curve, key=self.curve.__getitem__)

    @property
    def log_likelihood(self) -> float:
        return self.curve[self.mu]


def _one_mu(
    codes: Array, outcomes: Array, weights: Array, deadline: Deadline
) -> tuple[dict[float, float], int]:
    """Predict each of up to `HELD_OUT` rows from all the others. Return the curve, and how many."""
    size = int(outcomes.max(initial=0)) + 1
    left_out = np.minimum(weights, 1)  # a row of weight 3 is three rows, of which two stay
    # An outcome that no other row has is impossible at every mu, and so tells nothing.
    usable = np.flatnonzero(np.bincount(outcomes, weights, size)[outcomes] > left_out)
    if not len(usable):
        raise Error("mu cannot be chosen, since no two rows have the same outcome")
    held = np.random.default_rng(0).permutation(usable)[:HELD_OUT]
    tallies = Memory(codes, weights).tallies(codes, outcomes, held, deadline)
    tallies[:, 0, 1] += (weights - left_out)[held]
    # Misses are counted from the least, so that no weight underflows.
    excess = np.arange(tallies.shape[1]) - tallies.any(axis=2).argmax(axis=1)[:, None]
    excess = excess.clip(min=0)
    curve: dict[float, float] = {}

    def score(mu: float) -> None:
        decay = (((1 - mu) / mu) ** np.arange(tallies.shape[1]))[excess]
        unlike, alike = np.einsum("cv,cvo->oc", decay, tallies)
        shares = np.maximum(alike / (alike + unlike), 1e-300)
        curve[mu] = float(np.average(np.log(shares), weights=weights[held]))

    for mu in _FIRST_TRIES:
        score(mu)
    for _ in range(_REFINEMENTS):
        tried = sorted(curve)
        best = tried.index(max(curve, key=curve.__getitem__))
        neighbours = tried[max(best - 1, 0) : best] + tried[best + 1 : best + 2]
        for other in neighbours:  # bisect, on the scale of log odds
            odds = math.sqrt(math.prod(mu / (1 - mu) for mu in (other, tried[best])))
            score(round(odds / (1 + odds), 4))
    return dict(sorted(curve.items())), len(held)


def calibrate(
    checker: QueryChecker, outcome: Attribute, given: Sequence[Attribute] | None
) -> Calibration:
    """Choose the mus at which a datum's cells in the `given` columns best predict its `outcome`."""
    table, (name, time) = checker.table, outcome
    if given is None:
        names = [column for column in table.columns if column not in table.roles.values()]
        times = [None] if time is None else range(1, time + 1)
        given = [(column, at) for at in times for column in names if (column, at) != outcome]
    for column, at in outcome, *given:
        table.require(column)
        if (at is None) != (time is None):
            hint = f"give each column a time, as in: calibrate {spell_name(name)}@2 given ...@1"
            raise Error("only some of these columns have a time", hint=hint, about=column)
    space = Rows(checker.evaluator)
    if time is not None:
        space = Stretches(checker.evaluator, (), max(at or 1 for _, at in (outcome, *given)))
    data = bits.rows(space.data)
    data = data[cells_of(space, data, *outcome).codes >= 0]
    if not len(data) or not given or outcome in given:
        raise Error(
            "calibrate needs rows, and evidence in columns other than the outcome", about=name
        )
    deadline, weights = checker.evaluator.background.deadline, weights_of(space, data)
    outcomes, columns = cells_of(space, data, *outcome), []
    for attribute in dict.fromkeys(given):
        deadline.check()
        columns.append(cells_of(space, data, *attribute))
    codes = np.stack([column.codes for column in columns], axis=1)
    curve, held = _one_mu(codes, outcomes.codes.astype(np.intp), weights, deadline)
    codes = np.array([column.binned(weights) for column in columns]).T
    ordered = [column.values is not None for column in columns]
    metric = metric_for(space, codes, ordered, outcomes.as_outcomes(weights), weights)
    mus = dict(zip([column.name for column in columns], metric.mus.tolist()))
    return Calibration(curve, held, mus, title(*outcome))
