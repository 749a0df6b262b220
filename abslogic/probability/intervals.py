"""Confidence intervals for shares."""

from __future__ import annotations

from math import sqrt


def wilson(true: float, total: float, z: float = 1.959964) -> tuple[float, float]:
    """Give Wilson's score interval for a share of independent counts, by default at 95%.

    With no data it is (0, 1).

    >>> [round(end, 4) for end in wilson(258, 580)]
    [0.4049, 0.4855]
    """
    if total <= 0:
        return 0.0, 1.0
    true, total = float(true), float(total)
    centre = (true + z * z / 2) / (total + z * z)
    half = z * sqrt(max(true * (1 - true / total), 0) + z * z / 4) / (total + z * z)
    return (0.0 if true <= 0 else centre - half), (1.0 if true >= total else centre + half)
