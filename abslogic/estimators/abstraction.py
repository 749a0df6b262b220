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
from abslogic.probability.fitting import fit_metric, kinds
from abslogic.probability.nearness import Metric, Neighbours
from abslogic.probability.scales import BINS
from abslogic.probability.tally import read_mu
from abslogic.progress import working
from abslogic.table.bits import Array

_BINS_FOR_ONE_MU = 8  # few, since a row in the next bin then misses as much as any other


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
        mu: "auto", for one mu for each column, chosen by leave-one-out likelihood; "limit", with
            which only the nearest rows count; or a number from 0.5 to 1. At 1 only rows that miss
            nothing count.
        bins: A column of numbers, dates or durations with more values than this is cut into this
            many bins of equal weight. By default 64 for "auto", and otherwise 8.

    Attributes:
        mu_: The mu that is used: a number, "limit" or "auto".
        mus_: With "auto", the mu of each column by its name. At 0.5 a column has no say.
        classes_: The class labels, sorted.
        n_features_in_: How many columns `fit` saw.
        feature_names_in_: Their names, if X had any. Otherwise they are called x0, x1 and so on.

    Example:
        >>> X, y = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["blue", 2.0]] * 3, [1, 1, 0, 0] * 3
        >>> model = AbstractionClassifier().fit(X, y)
        >>> model.mus_["x0"] > model.mus_["x1"], model.score(X, y)
        (True, 1.0)
    """

    classes_: Array
    _coding: Coding
    mus_: dict[str, float]
    _memory: Memory
    _metric: Metric
    _neighbours: Neighbours
    _rows: Array
    _codes: Array
    _weights: Array
    _labels: Array

    def __init__(self, mu: Any = "auto", *, bins: int | None = None) -> None:
        self.mu = mu
        self.bins = bins

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Store the training rows, and choose the mus if mu is "auto".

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
        mu = read_mu(self.mu or "limit")
        usual = BINS if mu == "auto" else _BINS_FOR_ONE_MU
        bins = usual if self.bins is None else self.bins
        if mu == "symbolic" or not isinstance(bins, Integral) or bins < 2:
            raise DataError(f"mu must be a number, limit or auto, and bins 2 or more, in {self!r}")
        cells = read_cells(self, X, reset=True)
        self.classes_, labels, weights = read_labels(y, sample_weight, row_count(cells))
        names = column_names(self)
        self._coding, codes = Coding.fit(cells, weights, bins, names, midway=mu == "auto")
        self._rows = np.flatnonzero(weights)
        self._codes, self._weights = codes[self._rows], weights[self._rows]
        self.mu_: float | str = float(mu) if isinstance(mu, Real) else str(mu)
        if mu == "auto":
            data = self._codes, labels[self._rows], self._weights
            with working("choosing the mus"):
                self._metric, self._neighbours = _learn(*data, self._coding.ordered)
            self.mus_ = dict(zip(names, self._metric.mus.tolist()))
        else:
            vars(self).pop("mus_", None)
            self._memory = Memory(self._codes, self._weights)
            self._labels = self._memory.arranged(labels[self._rows])
        return self

    def _class_shares(self, X: Any) -> Array:
        cases = self._cases(X)
        if self.mu_ == "auto":
            return self._neighbours.shares(self._metric, cases)
        return self._shares(self._memory, cases, self._labels, len(self.classes_))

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
            >>> model.predict_proba([["blue", 2.0], [None, 2.0]]).round(1).tolist()
            [[0.9, 0.1], [0.5, 0.5]]
        """
        shares = self._class_shares(X)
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
        shares = self._class_shares(X)
        if self.mu_ == 1 and np.isnan(shares).any():
            raise DataError(_undefined(shares))
        # Rounding keeps the order of a sum from deciding a tie.
        return self.classes_[shares.round(12).argmax(axis=1)]

    def evidence(self, X: Any) -> list[list[Formula]]:
        """State each case as the evidence that gives `distribution` the same answer.

        With "auto" that holds for the default `bins`, and a case whose cells are all known and
        were seen in `fit`. For any other, `distribution` chooses its mus for fewer columns.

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
            [[x0 = blue, x1 = 2]]
        """
        cases = self._cases(X)
        return [self._coding.evidence(case, medians=self.mu_ == "auto") for case in cases]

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
            >>> model.explain([["blue", 2.0]], most=3)[0].rows.tolist()
            [3, 7, 11]
        """
        cases, supports = self._cases(X), []
        blocks = self._metric.blocks(self._codes) if self.mu_ == "auto" else None
        for case in cases:
            if blocks is not None:
                misses = ((self._codes != case) & (case != UNKNOWN)).sum(axis=1)
                weights = self._metric.row_weights(blocks, self._weights, case)
            else:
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

        With "auto", mus are chosen anew for each column that has a gap.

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
        # A column is filled in alone if it has its own mus, or some training row lacks the cell.
        whole = (self._codes[:, gaps].min(axis=0) >= 0) & (self.mu_ != "auto")
        for columns in filter(len, [gaps[whole], *gaps[~whole, None]]):
            offsets = np.cumsum([0, *[len(values[column]) for column in columns]])
            (asking,) = np.nonzero(unknown[:, columns].any(axis=1))
            shares = self._cell_shares(cases[asking], columns, offsets).round(12)
            for column, chances in zip(columns, np.split(shares, offsets[1:-1], axis=1)):
                wanted = unknown[asking, column] & ~np.isnan(chances[:, 0])
                best = np.array(values[column], filled.dtype)[chances[wanted].argmax(axis=1)]
                filled[asking[wanted], column] = best
        return filled

    def _cell_shares(self, cases: Array, columns: Array, offsets: Array) -> Array:
        """Give the shares of the values of some columns, side by side from their `offsets`."""
        rows = self._codes[:, columns[0]] >= 0
        outcomes, weights = self._codes[:, columns][rows] + offsets[:-1], self._weights[rows]
        if self.mu_ == "auto":
            others = self._codes[rows]
            others[:, columns] = UNKNOWN
            metric, neighbours = _learn(others, outcomes[:, 0], weights, self._coding.ordered)
            return neighbours.shares(metric, cases)
        memory = self._memory if rows.all() else Memory(self._codes[rows], weights)
        return self._shares(memory, cases, memory.arranged(outcomes), int(offsets[-1]))


def _learn(
    codes: Array, outcomes: Array, weights: Array, ordered: list[bool]
) -> tuple[Metric, Neighbours]:
    rows = kinds(codes, outcomes, weights)
    metric = fit_metric(rows, ordered, Deadline())
    return metric, Neighbours(metric, rows.codes, rows.outcomes, rows.weights)


def _undefined(shares: Array) -> str:
    row = int(np.isnan(shares[:, 0]).argmax())
    return f'at mu = 1 no training row fits case {row}, so it has no probabilities; try mu="limit"'
