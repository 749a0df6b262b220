"""What scikit-learn's callers pass: arrays, data frames, labels and weights."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    column_or_1d,
    validate_data,
)

from abslogic.answer import warn_of
from abslogic.errors import DataError, listing
from abslogic.io.frames import arrow_table, to_arrow
from abslogic.syntax.lexer import normalized
from abslogic.table.bits import Array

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
    is_pandas = hasattr(X, "iloc")
    if hasattr(type(X), "collect") or (hasattr(X, "columns") and hasattr(X, "shape")):
        X = X if is_pandas else arrow_table(X)
        names = list(X.columns) if is_pandas else X.column_names
        if not reset and (kept := _fitted_columns(estimator, names)):
            X = X.iloc[:, kept] if is_pandas else X.select(kept)
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        if not all(X.shape):
            raise DataError(f"X is empty: its shape is {X.shape}")
        if only is not None:
            X = X.iloc[:, only] if is_pandas else X.select(only)
        return [_column(cells) for _, cells in X.items()] if is_pandas else X.columns
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US":
        X = np.array(X, object)  # numpy would turn the numbers in it into text
    matrix: Array = validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite=False)
    matrix = matrix if only is None else matrix[:, only]
    return matrix if matrix.dtype.kind in "biuf" else as_arrays(matrix)


def _fitted_columns(estimator: Any, names: list[Any]) -> list[int] | None:
    """Find the positions of `fit`'s columns, if they are all there and others are too."""
    fitted = set(getattr(estimator, "feature_names_in_", ()))
    if not fitted or not fitted < set(names):
        return None
    new = listing(name for name in names if name not in fitted)
    warn_of([f"columns that were not seen in fit are left out: {new}"])
    return [index for index, name in enumerate(names) if name in fitted]


def as_arrays(cells: Cells) -> list[Any]:
    """Convert to one Arrow array for each column."""
    if isinstance(cells, list):
        return cells
    return [_column(column) for column in np.asfortranarray(cells, cells.dtype.newbyteorder("=")).T]


def _column(cells: Any) -> Any:
    """Convert to Arrow. Mixed objects become a union, so that each cell keeps its own type."""
    if cells.dtype != object:
        return to_arrow(cells)
    cells = np.asarray(cells)
    with suppress(pa.ArrowException, TypeError, ValueError):
        return pa.array(cells, pa.string(), from_pandas=True)
    types = set(map(type, cells)) - {NoneType}
    if types <= {int, float} or (len(types) == 1 and not issubclass(types.pop(), datetime)):
        return to_arrow(cells)
    index: dict[Any, int] = {}
    keys = ((type(cell), str(getattr(cell, "tzinfo", ""))) for cell in cells)
    codes = np.array([index.setdefault(key, len(index)) for key in keys])
    if len(index) > np.iinfo(np.int8).max:  # more than a union holds
        return to_arrow(cells)
    offsets, parts = np.empty(len(cells), np.int32), []
    for code in range(len(index)):
        parts.append(to_arrow(cells[codes == code]))
        offsets[codes == code] = np.arange(len(parts[-1]))
    return pa.UnionArray.from_dense(pa.array(codes, pa.int8()), pa.array(offsets), parts)


def row_count(cells: Cells) -> int:
    return len(cells[0] if isinstance(cells, list) else cells)


def column_names(estimator: Any) -> list[str]:
    """Name the fitted columns: as in the frame, or else x0, x1 and so on."""
    default = [f"x{index}" for index in range(estimator.n_features_in_)]
    names = list(getattr(estimator, "feature_names_in_", default))
    normal = list(map(normalized, names))  # as the knowledge reads them
    return normal if len(set(normal)) == len(names) else names


def read_labels(y: Any, sample_weight: Any, rows: int) -> tuple[Array, Array, Array]:
    """Return the classes, and each row's class and weight. A row of weight 0 adds no class."""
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


def weights_as_rows(weights: Array) -> Array:
    """Keep whole weights. Scale others to a mean of 1, with few decimals, which count quickly."""
    if (weights == weights.round()).all():
        return weights
    relative = weights / weights.max()
    scaled = (relative / relative[weights > 0].mean()).round(4)
    return np.where(weights > 0, scaled.clip(1e-4), 0.0)
