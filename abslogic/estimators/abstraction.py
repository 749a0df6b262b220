"""Abstractive probability as a classifier."""

from __future__ import annotations

import warnings
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from abslogic.deadline import Deadline
from abslogic.errors import DataError
from abslogic.estimators.coding import Coding
from abslogic.estimators.inputs import (
    CellClassifier,
    column_names,
    read_cells,
    read_labels,
    row_count,
)
from abslogic.formula import Formula
from abslogic.probability.batch import UNKNOWN, Memory, decay
from abslogic.probability.calibration import leave_one_out
from abslogic.probability.tally import read_mu
from abslogic.table.bits import Array


class Support(NamedTuple):
    """The training rows behind one prediction, the weightiest first."""

    rows: Array
    shares: Array
    misses: Array


class AbstractionClassifier(CellClassifier):
    """`distribution` of the class, given each known cell of a case as one piece of evidence.

    `mu` is "limit", 1, a number from 0.5 to 1, or "auto" to choose it by leave-one-out likelihood.
    A numeric column with more than `bins` values is cut into that many bins of equal weight.
    """

    classes_: Array
    _coding: Coding
    _memory: Memory
    _rows: Array
    _codes: Array
    _weights: Array
    _labels: Array

    def __init__(self, mu: Any = "limit", *, bins: int = 8) -> None:
        self.mu = mu
        self.bins = bins

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        mu = None if self.mu == "auto" else read_mu(self.mu or "limit")
        if mu == "symbolic" or not isinstance(self.bins, Integral) or self.bins < 2:
            raise DataError(f"mu must be a number, limit or auto, and bins 2 or more, in {self!r}")
        cells = read_cells(self, X, reset=True)
        self.classes_, labels, weights = read_labels(y, sample_weight, row_count(cells))
        self._coding, codes = Coding.fit(cells, weights, self.bins, column_names(self))
        self._rows = np.flatnonzero(weights)
        self._codes, self._weights = codes[self._rows], weights[self._rows]
        self._memory = Memory(self._codes, self._weights)
        self._labels = self._memory.arranged(labels[self._rows])
        if mu is None:
            data = self._codes, labels[self._rows], self._weights
            self.mu_: float | str = leave_one_out(self._memory, *data, Deadline()).mu
        else:
            self.mu_ = "limit" if mu == "limit" else float(mu)
        return self

    def _cases(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._coding.codes(read_cells(self, X, reset=False))

    def _shares(self, memory: Memory, cases: Array, outcomes: Array, size: int) -> Array:
        """Each outcome's share of the weight; NaN where mu is 1 and no row fits."""
        totals, missed = memory.weigh(cases, outcomes, size, self._number)
        totals *= len(outcomes) / totals.sum(axis=1, keepdims=True)
        if self.mu_ == 1:
            totals[missed > 0] = np.nan
        return totals

    @property
    def _number(self) -> float:
        return 1.0 if isinstance(self.mu_, str) else self.mu_

    def predict_proba(self, X: Any) -> Array:
        """At mu = 1, a case that no training row fits has no probabilities: NaN, with a warning."""
        cases = self._cases(X)
        shares = self._shares(self._memory, cases, self._labels, len(self.classes_))
        if self.mu_ == 1 and np.isnan(shares).any():
            warnings.warn(_undefined(shares), RuntimeWarning, stacklevel=2)
        return shares

    def predict(self, X: Any) -> Array:
        cases = self._cases(X)
        shares = self._shares(self._memory, cases, self._labels, len(self.classes_))
        if self.mu_ == 1 and np.isnan(shares).any():
            raise DataError(_undefined(shares))
        # Rounding keeps the order of a sum from deciding a tie.
        return self.classes_[shares.round(12).argmax(axis=1)]  # type: ignore[no-any-return]

    def evidence(self, X: Any) -> list[list[Formula]]:
        """For each case, the formulas that `distribution` needs to give the same answer."""
        return [self._coding.evidence(case) for case in self._cases(X)]

    def explain(self, X: Any, *, most: int | None = 10) -> list[Support]:
        """For each case, the training rows (by position) that its prediction rests on."""
        found = []
        for case in self._cases(X):
            misses = self._memory.misses(case)
            steps = decay(self._number, len(case))
            least = 0 if self.mu_ == 1 else misses.min()
            weights = self._weights * steps.take(misses - least, mode="clip")
            rows = np.flatnonzero(weights)
            rows = rows[np.argsort(-weights[rows], kind="stable")[:most]]
            found.append(Support(self._rows[rows], weights[rows] / weights.sum(), misses[rows]))
        return found

    def complete(self, X: Any) -> Array:
        """X with each unknown cell set to its most probable value, given the case's known cells.

        A binned number becomes its bin's median. The result holds floats, or objects if there is text.
        """
        check_is_fitted(self)
        cells = read_cells(self, X, reset=False)
        cases = self._coding.codes(cells)
        types, unknown = self._coding.types, cases == UNKNOWN
        values = [list(map(kind.cell, own)) for kind, own in zip(types, self._coding.values)]
        if isinstance(cells, list):
            filled = np.array([column.to_pylist() for column in cells], object).T
        else:
            is_numeric = all(isinstance(cell, Real) for own in values for cell in own)
            filled = cells.astype(float if is_numeric else object)
        gaps = np.flatnonzero(unknown.any(axis=0) & (self._codes.max(axis=0) >= 0))
        # A row whose own cell is unknown is left out, so such a column has its own memory.
        whole = self._codes[:, gaps].min(axis=0) >= 0
        for columns in filter(len, [gaps[whole], *gaps[~whole, None]]):
            rows = self._codes[:, columns[0]] >= 0
            memory = self._memory if rows.all() else Memory(self._codes[rows], self._weights[rows])
            offsets = np.cumsum([0, *[len(values[column]) for column in columns]])
            outcomes = memory.arranged(self._codes[:, columns][rows] + offsets[:-1])
            (asking,) = np.nonzero(unknown[:, columns].any(axis=1))
            shares = self._shares(memory, cases[asking], outcomes, int(offsets[-1])).round(12)
            for column, own in zip(columns, np.split(shares, offsets[1:-1], axis=1)):
                wanted = unknown[asking, column] & ~np.isnan(own[:, 0])
                best = np.array(values[column], filled.dtype)[own[wanted].argmax(axis=1)]
                filled[asking[wanted], column] = best
        return filled


def _undefined(shares: Array) -> str:
    row = int(np.isnan(shares[:, 0]).argmax())
    return f'at mu = 1 no training row fits case {row}, so it has no probabilities; try mu="limit"'
