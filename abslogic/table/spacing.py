"""Whether the times of a sequence are evenly spaced. A step is a pair: a time and the next.

Times with a zone are told by two clocks, UTC and the local one, and others by one.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from abslogic.formula.values import spell_name, spell_value
from abslogic.table.bits import Array
from abslogic.table.ordered import Values

_TYPICAL = 256  # the first steps, which show the usual one


def telling_steps(groups: Array, clocks: Sequence[Array]) -> Array:
    """Sample the steps, in order, so that `unevenness` judges them as it would judge all.

    The axes are the step, the clock, and the step's two ends.
    """
    same = groups[1:] == groups[:-1]
    starts = np.flatnonzero(same)
    measures = []
    for times in clocks:
        measures.append(_lengths(times[:-1], times[1:])[same])
        if times.dtype.kind == "M":
            months, into, left = _in_months(times)
            measures += [
                np.diff(months)[same],
                *[m[side][same] for m in (into, left) for side in (np.s_[:-1], np.s_[1:])],
            ]
    extremes = [end for m in measures if len(m) for end in (m.argmin(), m.argmax())]
    chosen = np.unique(np.array([*range(min(len(starts), _TYPICAL)), *extremes], np.intp))
    return np.stack([times[starts[chosen, None] + np.arange(2)] for times in clocks], axis=1)


def unevenness(name: str, steps: Array) -> str:
    """Write a warning that names the oddest step, or "" if the steps are even."""
    if not len(steps):
        return ""
    lengths, local = _spacing(steps[:, 0]), steps[:, -1]
    if _is_even(lengths):
        return ""
    # Noon to noon is one day, also when the clocks change in between.
    if steps.dtype.kind == "M" and np.diff(local).min() >= np.timedelta64(1, "D"):
        lengths = _spacing(local)
        if _is_even(lengths):
            return ""
    odd = np.abs(lengths - np.median(lengths[:_TYPICAL])).argmax()
    before, after = (spell_value(Values(local[odd])[side]) for side in (0, 1))
    return f"{spell_name(name)} has uneven steps, as from {before} to {after}; each counts as one"


def _spacing(steps: Array) -> Array:
    """Measure steps on one clock, in months if they go from month to month."""
    if steps.dtype.kind == "M":
        months, into, left = _in_months(steps)
        if (np.ptp(into) == 0 or np.ptp(left) == 0) and _lengths(*months.T).all():
            return _lengths(*months.T)
    return _lengths(*steps.T)


def _is_even(lengths: Array) -> bool:
    return bool(np.ptp(lengths) <= 1e-6 * lengths.max())


def _lengths(before: Array, after: Array) -> Array:
    wide = np.float64 if before.dtype.kind == "f" else np.int64
    return after.astype(wide) - before.astype(wide)


def _in_months(times: Array) -> list[Array]:
    """Each time's month, and how far it is from that month's start and from its end."""
    months = times.astype("datetime64[M]")
    return [
        part.view(np.int64)
        for part in (months, times - months, months + np.timedelta64(1, "M") - times)
    ]
