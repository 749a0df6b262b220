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
    """The training rows behind one prediction, the weightiest first.

    Attributes:
        rows: Their positions in the X of `fit`.
        shares: Each one's share of the weight.
        misses: How many of the case's known cells each one does not match.
    """

    rows: Array
    shares: Array
    misses: Array


class AbstractionClassifier(CellClassifier):
    """A scikit-learn classifier that gives the `distribution` of the class.

    Each known cell of a case is one piece of evidence. A training row's weight is multiplied by
    (1 - mu) / mu for each piece that it misses.

    Args:
        mu: A number from 0.5 to 1; "limit", with which only the nearest rows count; or "auto", to
            choose it by leave-one-out likelihood. At 1 only rows that miss nothing count.
        bins: A column of numbers, dates or durations with more values than this is cut into this
            many bins of equal weight.

    Attributes:
        mu_: The mu that is used: a number, or "limit".
        classes_: The class labels, sorted.
        n_features_in_: How many columns `fit` saw.
        feature_names_in_: Their names, if X had any. Otherwise they are called x0, x1 and so on.

    Example:
        >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
        >>> model = AbstractionClassifier().fit(X, y)
        >>> model.mu_, model.score(X, y)
        ('limit', 1.0)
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
        """Store the training rows, and choose mu if it is "auto".

        Args:
            X: An array, or a pandas, Polars or Arrow table. Cells may be yes/no, text, numbers, dates
                or missing.
            y: The class of each row.
            sample_weight: A weight for each row, by default 1.

        Returns:
            The estimator itself.

        Raises:
            DataError: A column can be read in two ways, or a label, a weight or `bins` is not valid.
            Error: `mu` is not valid.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = AbstractionClassifier().fit(X, y)
            >>> model.classes_.tolist()
            [0, 1]
        """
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
        """Work out each outcome's share of the weight: NaN where mu is 1 and no row fits."""
        totals, missed = memory.weigh(cases, outcomes, size, self._numeric_mu)
        totals *= len(outcomes) / totals.sum(axis=1, keepdims=True)
        if self.mu_ == 1:
            totals[missed > 0] = np.nan
        return totals

    @property
    def _numeric_mu(self) -> float:
        return 1.0 if isinstance(self.mu_, str) else self.mu_

    def predict_proba(self, X: Any) -> Array:
        """Give the probability of each class for each case.

        Args:
            X: The cases, with the columns of `fit`.

        Returns:
            A row for each case, with a column for each of `classes_`. At mu = 1, a case that no
            training row fits gets NaN, with a warning.

        Raises:
            NotFittedError: `fit` has not been called.
            DataError: A cell does not fit the type that its column had in `fit`.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = AbstractionClassifier().fit(X, y)
            >>> model.predict_proba([["blue", 2.0], [None, 2.0]]).tolist()
            [[1.0, 0.0], [0.5, 0.5]]
        """
        cases = self._cases(X)
        shares = self._shares(self._memory, cases, self._labels, len(self.classes_))
        if self.mu_ == 1 and np.isnan(shares).any():
            warnings.warn(_undefined(shares), RuntimeWarning, stacklevel=2)
        return shares

    def predict(self, X: Any) -> Array:
        """Predict the likeliest class of each case.

        Args:
            X: The cases, with the columns of `fit`.

        Returns:
            One of `classes_` for each case, the first if several tie.

        Raises:
            NotFittedError: `fit` has not been called.
            DataError: A cell does not fit the type that its column had in `fit`, or mu is 1
                and no training row fits a case.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = AbstractionClassifier().fit(X, y)
            >>> model.predict([["blue", 2.0]]).tolist()
            [0]
        """
        cases = self._cases(X)
        shares = self._shares(self._memory, cases, self._labels, len(self.classes_))
        if self.mu_ == 1 and np.isnan(shares).any():
            raise DataError(_undefined(shares))
        # Rounding keeps the order of a sum from deciding a tie.
        return self.classes_[shares.round(12).argmax(axis=1)]  # type: ignore[no-any-return]

    def evidence(self, X: Any) -> list[list[Formula]]:
        """State each case as the evidence that gives `distribution` the same answer.

        Args:
            X: The cases, with the columns of `fit`.

        Returns:
            For each case, a formula for each of its known cells.

        Raises:
            NotFittedError: `fit` has not been called.
            DataError: A cell does not fit the type that its column had in `fit`.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = AbstractionClassifier().fit(X, y)
            >>> model.evidence([["blue", 2.0]])
            [[x0 = blue, x1 > 1.5]]
        """
        return [self._coding.evidence(case) for case in self._cases(X)]

    def explain(self, X: Any, *, most: int | None = 10) -> list[Support]:
        """Find the training rows that each prediction rests on.

        Args:
            X: The cases, with the columns of `fit`.
            most: The most rows to give for a case, or None for all.

        Returns:
            For each case, the `rows` with their `shares` and `misses`.

        Raises:
            NotFittedError: `fit` has not been called.
            DataError: A cell does not fit the type that its column had in `fit`.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = AbstractionClassifier().fit(X, y)
            >>> model.explain([["blue", 2.0]])[0].rows.tolist()
            [3, 7, 11]
        """
        supports = []
        for case in self._cases(X):
            misses = self._memory.misses(case)
            steps = decay(self._numeric_mu, len(case))
            least = 0 if self.mu_ == 1 else misses.min()
            weights = self._weights * steps.take(misses - least, mode="clip")
            rows = np.flatnonzero(weights)
            rows = rows[np.argsort(-weights[rows], kind="stable")[:most]]
            supports.append(Support(self._rows[rows], weights[rows] / weights.sum(), misses[rows]))
        return supports

    def complete(self, X: Any) -> Array:
        """Set each unknown cell to its likeliest value, given the case's known cells.

        Args:
            X: The cases, with the columns of `fit`.

        Returns:
            X as an array of floats, or of objects if there is text. A binned number is filled in
            as its bin's median.

        Raises:
            NotFittedError: `fit` has not been called.
            DataError: A cell does not fit the type that its column had in `fit`.

        Example:
            >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
            >>> model = AbstractionClassifier().fit(X, y)
            >>> model.complete([["blue", None]]).tolist()
            [['blue', 1]]
        """
        check_is_fitted(self)
        cells = read_cells(self, X, reset=False)
        cases = self._coding.codes(cells)
        types, unknown = self._coding.types, cases == UNKNOWN
        values = [list(map(kind.cell, coded)) for kind, coded in zip(types, self._coding.values)]
        if isinstance(cells, list):
            filled = np.array([column.to_pylist() for column in cells], object).T
        else:
            is_numeric = all(isinstance(cell, Real) for options in values for cell in options)
            filled = cells.astype(float if is_numeric else object)
        gaps = np.flatnonzero(unknown.any(axis=0) & (self._codes.max(axis=0) >= 0))
        # A training row that lacks the cell is left out, so such a column is filled in alone.
        whole = self._codes[:, gaps].min(axis=0) >= 0
        for columns in filter(len, [gaps[whole], *gaps[~whole, None]]):
            rows = self._codes[:, columns[0]] >= 0
            memory = self._memory if rows.all() else Memory(self._codes[rows], self._weights[rows])
            offsets = np.cumsum([0, *[len(values[column]) for column in columns]])
            outcomes = memory.arranged(self._codes[:, columns][rows] + offsets[:-1])
            (asking,) = np.nonzero(unknown[:, columns].any(axis=1))
            shares = self._shares(memory, cases[asking], outcomes, int(offsets[-1])).round(12)
            for column, chances in zip(columns, np.split(shares, offsets[1:-1], axis=1)):
                wanted = unknown[asking, column] & ~np.isnan(chances[:, 0])
                best = np.array(values[column], filled.dtype)[chances[wanted].argmax(axis=1)]
                filled[asking[wanted], column] = best
        return filled


def _undefined(shares: Array) -> str:
    row = int(np.isnan(shares[:, 0]).argmax())
    return f'at mu = 1 no training row fits case {row}, so it has no probabilities; try mu="limit"'
