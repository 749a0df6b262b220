"""What scikit-learn's callers pass: arrays, data frames, labels and weights."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    column_or_1d,
    validate_data,
)

from abslogic.data.bits import Array
from abslogic.errors import DataError

# A matrix of numbers or Booleans, or else one Arrow array for each column.
Cells = Array | list[Any]


class CellClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Tells scikit-learn what `read_cells` takes: text and missing cells too."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def read_cells(estimator: Any, X: Any, *, reset: bool, only: list[int] | None = None) -> Cells:
    """Check X as scikit-learn does, but keep its text and its missing cells. `only` picks columns."""
    if hasattr(X, "columns") and hasattr(X, "shape"):
        import pyarrow as pa

        from abslogic.data.readers import read_frame

        # As Arrow, since some versions of scikit-learn miss the names of a Polars frame.
        is_pandas = hasattr(X, "iloc")
        X = X if is_pandas else pa.table(X)
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        if not all(X.shape):
            raise DataError(f"X is empty: its shape is {X.shape}")
        if only is not None:
            X = X.iloc[:, only] if is_pandas else X.select(only)
        return read_frame(X).arrays[-X.shape[1] :]  # without a pandas index
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US":
        X = np.array(X, object)  # numpy would turn the numbers in it into text
    matrix: Array = validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite=False)
    matrix = matrix if only is None else matrix[:, only]
    if matrix.dtype.kind in "biuf":
        return matrix
    from abslogic.data.readers import to_arrow

    return [to_arrow(column) for column in matrix.T]


def row_count(cells: Cells) -> int:
    return len(cells[0] if isinstance(cells, list) else cells)


def column_names(estimator: Any) -> list[str]:
    default = [f"x{index}" for index in range(estimator.n_features_in_)]
    return list(getattr(estimator, "feature_names_in_", default))


def read_labels(y: Any, sample_weight: Any, rows: int) -> tuple[Array, Array, Array]:
    """The classes, and each row's class and weight. A row of weight 0 has no class of its own."""
    if y is None:
        raise DataError("this estimator requires y to be passed, but the target y is None")
    labels = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
    weights = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, float)
    if weights.shape != (rows,) or not (weights >= 0).all() or not np.isfinite(weights).all():
        raise DataError(f"sample_weight must be {rows} numbers, none of them negative")
    if not weights.any():
        raise DataError("sample_weight must not be all zero")
    check_consistent_length(labels, weights)
    if labels.dtype == object:  # sorting objects is slow, so only the distinct ones are sorted
        index: dict[Any, int] = {}
        codes = np.array([index.setdefault(label, len(index)) for label in labels.tolist()])
        if None in index:
            raise DataError(f"row {int((codes == index[None]).argmax()) + 1} of y has no label")
        labels = np.array(list(index), object)
    else:
        labels, codes = np.unique(labels, return_inverse=True)
    check_classification_targets(labels[codes[:1000]] if labels.dtype == object else labels[codes])
    classes = np.unique(labels[np.bincount(codes, weights) > 0])
    return classes, np.searchsorted(classes, labels).clip(max=len(classes) - 1)[codes], weights
