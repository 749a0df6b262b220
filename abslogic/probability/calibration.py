"""Choosing mu by leave-one-out likelihood."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.errors import Error
from abslogic.probability.batch import UNKNOWN, Memory
from abslogic.rows.checker import QueryChecker
from abslogic.table import bits
from abslogic.table.bits import Array

HELD_OUT = 1000
_FIRST_TRIES = (0.5, 0.52, 0.56, 0.65, 0.8, 0.9, 0.97, 0.995, 0.9999)
_REFINEMENTS = 3


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Answer):
    """The answer to `calibrate`.

    Attributes:
        mu: The value under which held-out rows are predicted best.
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
    fields = ("mu", "log_likelihood", "rows")
    views = "probability"

    curve: dict[float, float]
    rows: int

    @property
    def mu(self) -> float:
        return max(self.curve, key=self.curve.__getitem__)

    @property
    def log_likelihood(self) -> float:
        return self.curve[self.mu]


def leave_one_out(
    memory: Memory, codes: Array, outcomes: Array, weights: Array, deadline: Deadline
) -> Calibration:
    """Predict each of up to `HELD_OUT` rows from all the others."""
    size = int(outcomes.max(initial=0)) + 1
    left_out = np.minimum(weights, 1)  # a row of weight 3 is three rows, of which two stay
    # An outcome that no other row has is impossible at every mu, and so tells nothing.
    usable = np.flatnonzero(np.bincount(outcomes, weights, size)[outcomes] > left_out)
    if not len(usable):
        raise Error("mu cannot be chosen, since no two rows have the same outcome")
    held = np.random.default_rng(0).permutation(usable)[:HELD_OUT]
    tallies = memory.tallies(codes, outcomes, held, deadline)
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
    return Calibration(dict(sorted(curve.items())), len(held))


def calibrate(checker: QueryChecker, name: str, given: Sequence[str] | None) -> Calibration:
    """Choose the mu at which a row's cells in the `given` columns best predict its `name`."""
    table, evaluator = checker.table, checker.evaluator
    others = [c for c in table.columns if c != name and c not in table.roles.values()]

    def coded(column: str) -> Array:
        unknown = len(table.column(column).levels()[1])
        codes = evaluator.completed(column).astype(np.int32)
        return np.where(codes == unknown, UNKNOWN, codes)

    outcomes = coded(name)
    rows = np.flatnonzero((outcomes >= 0) & bits.unpack(table.present, table.size))
    names = others if given is None else given
    if not len(rows) or not names or name in names:
        raise Error(
            "calibrate needs rows, and evidence in columns other than the outcome", about=name
        )
    codes = np.stack([coded(column)[rows] for column in names], axis=1)
    weights = np.ones(len(rows))
    if table.weights:
        weights = table.weights.of(rows).astype(float) / table.weights.scale
    deadline = evaluator.background.deadline
    return leave_one_out(Memory(codes, weights), codes, outcomes[rows], weights, deadline)
