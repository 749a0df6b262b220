"""AUC and log loss, from groups of rows that were given the same probabilities."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from itertools import groupby
from math import log
from typing import Any, NamedTuple

from abslogic.induction.shares import Shares

_LEAST = sys.float_info.epsilon  # as in scikit-learn, so that one sure mistake is not infinite


class Group(NamedTuple):
    """The probabilities that some rows were given, and the weight of those rows in each class."""

    shares: Shares
    actual: dict[Any, int]


def log_loss(groups: Sequence[Group]) -> float | None:
    """Average minus the natural logarithm of the probability of each row's own class."""
    total = sum(sum(group.actual.values()) for group in groups)
    losses = [
        -log(max(group.shares.get(value, 0.0), _LEAST)) * (weight / total)
        for group in groups
        for value, weight in group.actual.items()
    ]
    return sum(losses) if total else None


def auc(groups: Sequence[Group]) -> float | None:
    """Average each class's area under the ROC curve against the rest. It takes two classes."""
    classes = list(dict.fromkeys(value for group in groups for value in group.actual))
    return sum(_area(groups, v) for v in classes) / len(classes) if len(classes) > 1 else None


def _area(groups: Sequence[Group], value: Any) -> float:
    """Give the chance that a row of the class outranks a row of another, with a tie as half."""

    def score(group: Group) -> float:
        return round(group.shares.get(value, 0.0), 12)  # so that rounding breaks no tie

    positives = negatives = doubled_wins = 0
    for _, equals in groupby(sorted(groups, key=score), score):
        tied = [group.actual for group in equals]
        inside = sum(actual.get(value, 0) for actual in tied)
        outside = sum(sum(actual.values()) for actual in tied) - inside
        doubled_wins += inside * (2 * negatives + outside)
        positives, negatives = positives + inside, negatives + outside
    return doubled_wins / (2 * positives * negatives)
