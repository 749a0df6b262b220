"""Sequences that cross from one part of a table to another.

A bridge is a step from a row of one part to a row of another: to the next row, or back to the start
of a cyclic sequence. The rows around the bridges are the seam.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from abslogic.table import bits
from abslogic.table.arranging import clocks, link, sort_keys
from abslogic.table.bits import Array
from abslogic.table.spacing import telling_steps, unevenness
from abslogic.table.table import Table
from abslogic.table.timeline import Timeline


class Edges(NamedTuple):
    """A part's first and last row, and how far the sequence of each reaches inside it."""

    rows: Array
    groups: Array
    times: Array  # by each clock
    first_ends: int
    last_starts: int
    steps: Array


def edges_of(part: Table) -> Edges | None:
    groups, _ = sort_keys(part)
    if not part.size:
        return None
    start, ends = part.start, np.array([0, part.size - 1])
    reach = groups.searchsorted(groups[0], "right") - 1, groups.searchsorted(groups[-1])
    by_clock = clocks(part)
    return Edges(
        start + ends,
        groups[ends],
        np.stack([clock[ends] for clock in by_clock], axis=1),
        start + reach[0],
        start + reach[1],
        telling_steps(groups, by_clock),
    )


def between(edges: Sequence[Edges], time: str, cyclic: bool) -> tuple[Timeline, set[int], set[int]]:
    """Find the bridges, as the `wraps` of a timeline that has no rows.

    Also return the parts whose last sequence is continued, and those that continue one, each by
    its first row.
    """
    steps, bridges, continued, continuing = [edge.steps for edge in edges[:1]], [], set(), set()
    start = None  # of the sequence that is crossing parts
    for one, other in pairwise([*edges, None]):
        assert one is not None
        goes_on = other is not None and one.groups[1] == other.groups[0]
        if start is not None and not (goes_on and one.first_ends == one.rows[1]):
            if cyclic:
                bridges.append((one.first_ends, start))
            start = None
        if other and goes_on:
            start = one.last_starts if start is None else start
            bridges.append((one.rows[1], other.rows[0]))
            steps.append(np.stack([one.times[1], other.times[0]], axis=1)[None])
            continued.add(one.rows[0])
            continuing.add(other.rows[0])
        if other:
            steps.append(other.steps)
    uneven = unevenness(time, np.concatenate(steps)) if steps else ""
    wraps = np.array(bridges, np.intp).reshape(-1, 2)
    return Timeline(0, bits.empty(0), wraps, uneven), continued, continuing


def link_part(part: Table, continued: set[int], continuing: set[int]) -> Timeline:
    """Link a part's rows. A cyclic sequence that crosses to another part does not wrap in this one."""
    timeline = link(part, *sort_keys(part))
    first, last = part.start in continuing, len(timeline.wraps) - (part.start in continued)
    return replace(timeline, wraps=timeline.wraps[first:last])


def around(bridges: Array, reach: int, starts: Array) -> Array:
    """List the rows within reach of a bridge, given the first row of each part."""
    owners = starts.searchsorted(bridges, "right") - 1
    low = np.maximum(bridges - [reach - 1, 0], starts[owners])
    high = np.minimum(bridges + np.array([1, reach]), starts[owners + 1])
    return np.unique(np.concatenate([np.arange(a, b) for a, b in zip(low.flat, high.flat)]))


def stretches(part: Table, length: int, rows: Array) -> tuple[Timeline, Array]:
    """Return the timeline of the rows, and whether a stretch from each stays in the part."""
    assert part.timeline is not None
    return part.timeline.take(rows), bits.at(part.timeline.starts(length), rows)


def bridged(parts: Sequence[Timeline], whole: Timeline, bridges: Array) -> Timeline:
    """Join timelines, and add the bridges from one to another."""
    sizes = [part.size for part in parts]
    onward = bridges[:, 1] == bridges[:, 0] + 1
    linked = bits.join([part.linked for part in parts], sizes) | bits.of(
        bridges[onward, 0], sum(sizes)
    )
    wraps = [part.wraps + start for part, start in zip(parts, np.cumsum([0, *sizes]))]
    return Timeline(sum(sizes), linked, np.concatenate([*wraps, bridges[~onward]]), whole.uneven)
