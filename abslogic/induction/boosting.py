"""Choosing the rules of one score, by fully corrective boosting.

Each step adds the body that gains most log likelihood beyond its price, and refits all the points.
A rule that later ones have made needless is dropped again.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from abslogic.deadline import Deadline
from abslogic.induction import score_kernel
from abslogic.induction.logistic import RIDGE, Logistic
from abslogic.induction.score_literals import ScoreLiterals
from abslogic.table.bits import Array

Body = tuple[int, ...]
_BEAM, _SHORTLIST = 2, 8  # bodies of each length
_KEEPING = 0.8  # of its price, which a rule must stay worth


class Prices(NamedTuple):
    """What a rule's `first` literal and each `further` one must gain, in log likelihood."""

    first: float
    further: float

    def of(self, lengths: Array) -> Array:
        prices: Array = self.first + self.further * (lengths - 1)
        return prices


class Boosting:
    """The `bodies` of one score, in the order of the features of its `model`."""

    def __init__(self, literals: ScoreLiterals, model: Logistic, given: list[Body]) -> None:
        self.literals, self.model, self._given = literals, model, given
        self.bodies: list[Body] = []
        self._tried: set[Body] = set()
        for body in given:
            self._add(body, self._features(np.array([body]))[0])

    def _features(self, bodies: Array) -> Array:
        literals, size = self.literals, len(self.model.targets)
        features: Array = score_kernel.features(literals.true, literals.possible, bodies, size)
        return features

    def _add(self, body: Body, feature: Array) -> None:
        self.bodies.append(body)
        self._tried.add(body)
        self.model.add(feature)
        self.model.fit()

    def drop(self, index: int) -> None:
        del self.bodies[index]
        self.model.drop(index)
        self.model.fit()

    def run(self, prices: Prices, longest: int, most: int, deadline: Deadline) -> None:
        """Add rules of at most `longest` literals while they pay, up to `most` in all."""
        self.keep_signs()
        while len(self.bodies) < most and self._add_best(prices, longest):
            deadline.check()
            self.keep_signs()
            surplus = self.losses() - _KEEPING * prices.of(np.array(list(map(len, self.bodies))))
            if len(surplus) > 1 and surplus[:-1].min() < 0:
                self.drop(int(surplus[:-1].argmin()))

    @property
    def size(self) -> int:
        """The number of literals in the rules that were not given."""
        return sum(len(body) for body in self.bodies if body not in self._given)

    def losses(self) -> Array:
        """Estimate what dropping each rule would lose. A given one must stay."""
        return np.where([body in self._given for body in self.bodies], np.inf, self.model.losses())

    def keep_signs(self) -> None:
        """Drop each rule whose points have come to go against `rising` or `falling`."""
        signs = self.literals.signs
        while signs.any() and self.bodies:
            wanted = [signs[list(body)].sum() for body in self.bodies]
            agreement = self.model.coefficients[1:] * np.sign(wanted)
            if agreement.min() >= 0:
                return
            self.drop(int(agreement.argmin()))

    def _add_best(self, prices: Prices, longest: int) -> bool:
        literals, model = self.literals, self.model
        listed = score_kernel.shortlist(
            literals.true[: literals.searched],
            (literals.stands_alone, literals.signs, literals.complements),
            model.gradients,
            model.curvatures,
            RIDGE,
            (longest, _SHORTLIST),
            _BEAM,
        )
        listed = listed[listed[:, 0] >= 0]
        features = self._features(listed)
        gains, signs = model.gains(features)
        gains -= prices.of((listed >= 0).sum(axis=1))
        for index in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]:
            body = tuple(sorted({literal for literal in listed[index].tolist() if literal >= 0}))
            if body not in self._tried and signs[index] * literals.signs[list(body)].sum() >= 0:
                self._add(body, features[index])
                return True
        return False
