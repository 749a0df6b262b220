"""AUC and log loss, from groups of rows that were given the same probabilities."""

from __future__ import annotations

import sys
from typing import NamedTuple

import numpy as np

from abslogic.table.bits import Array

_LEAST = sys.float_info.epsilon  # as in scikit-learn, so that one sure mistake is not infinite


class Groups(NamedTuple):
    """For each group and class: the probability that was `given`, and the `actual` rows' weight."""

    given: Array
    actual: Array


def log_loss(groups: Groups) -> float | None:
    """Average minus the natural logarithm of the probability of each row's own class."""
    if not (total := groups.actual.sum()):
        return None
    return float(0 - (np.log(groups.given.clip(_LEAST)) * groups.actual).sum() / total)


def auc(groups: Groups) -> float | None:
    """Average each class's area under the ROC curve against the rest. It takes two classes."""
    present = np.flatnonzero(groups.actual.sum(axis=0)).tolist()
    return float(np.mean([_area(groups, label) for label in present])) if len(present) > 1 else None


def _area(groups: Groups, label: int) -> float:
    """Give the chance that a row of the class outranks a row of another, with a tie as half."""
    _, ranks = np.unique(
        groups.given[:, label].round(12), return_inverse=True
    )  # noise breaks no tie
    inside = np.bincount(ranks, groups.actual[:, label])
    outside = np.bincount(ranks, groups.actual.sum(axis=1) - groups.actual[:, label])
    return float(inside @ (outside.cumsum() - outside / 2) / (inside.sum() * outside.sum()))
