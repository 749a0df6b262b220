"""Probabilities by group, and joint distributions."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from abslogic.answer import Records, detail, html, records, summary
from abslogic.errors import amount, counted
from abslogic.formula.values import value_text
from abslogic.probability.groups import GroupedProbability, first_examples, largest
from abslogic.probability.joint import JointDistribution
from abslogic.probability.shares import Group
from abslogic.views.layout import SHOWN, brief, cut, decimal, grid, indented
from abslogic.views.notebook import html_table
from abslogic.views.probability import data_text, notes_on, share_cells, share_grid, undefined

_MOST_LINES = 3 * SHOWN
_WIDEST_TABLE = 120  # characters
_STATISTICS = ("probability", "low", "high", "rows", "skipped")


def value_texts(group: Group) -> list[str]:
    return ["(unknown)" if v is None else brief(value_text(v)) for v in group.group.values()]


def _shown(answer: GroupedProbability) -> list[int]:
    return largest(answer, _MOST_LINES if len(answer.keys) <= _MOST_LINES else 2 * SHOWN)


def _folded(answer: GroupedProbability, shown: list[int]) -> list[str]:
    """Count the groups that are not shown, and their data."""
    if len(shown) == len(answer.keys):
        return []
    space, sizes = answer.asked.space, answer.sizes.copy()
    sizes[shown] = 0

    def data(weights: Any) -> str:
        return counted(space.table.amount(int(weights.sum())), space.unit)

    line = f"... and {counted(len(sizes) - len(shown), 'smaller group')}, with {data(sizes)}"
    for axis, indices in zip(answer.axes, answer.coding.indices(answer.keys)):
        if sizes[indices < 0].any():
            line += f"; {axis.title} is unknown in {data(sizes[indices < 0])} of those"
    return [line]


@summary.register
def _(answer: GroupedProbability) -> list[str]:
    if answer.exact is None:
        return undefined(answer)
    shown, titles = _shown(answer), [axis.title for axis in answer.axes]

    def line(values: list[str], share: Group | GroupedProbability) -> list[str]:
        size = "" if answer.counts else f"from {counted(share.rows, answer.asked.space.unit)}"
        return [*values, *share_cells(share), size]

    lines = [line(value_texts(group), group) for group in map(answer.group, shown)]
    overall = line(["(all)", *[""] * (len(titles) - 1)], answer)
    *table, last = share_grid(titles, [*lines, overall])
    basis = [f"from {data_text(answer)}"] if answer.counts else []
    return [*table, *_folded(answer, shown), last, *basis, *notes_on(answer)]


@detail.register
def _(answer: GroupedProbability) -> list[str]:
    if answer.exact is None:
        return undefined(answer)
    shown, table, width = _shown(answer), answer.asked.space.table, len(answer.axes)
    examples = first_examples(answer, shown)
    titles = [brief(axis.title) for axis in answer.axes]
    lines = [[*titles, "true", "false", "unknown", "first true", "first false"]]
    for place in shown:
        group = answer.group(place)
        true, false, _ = sum(rows[place] for rows in answer.tallies.values()).tolist()  # type: ignore[union-attr]
        counts = map(amount, [table.amount(true), table.amount(false), group.skipped])
        firsts = [brief(str(examples.get((place, sign), ""))) for sign in (True, False)]
        lines.append([*value_texts(group), *counts, *firsts])
    lead = f"it rests on {data_text(answer)}, in {counted(len(answer.keys), 'group')}"
    body = grid(lines, right=range(width, width + 3))
    return [lead, *indented([*body, *_folded(answer, shown)])]


class CrossTable(NamedTuple):
    """The shares of two attributes' values, as a matrix of fractions with a text for each line."""

    down: list[str]
    across: list[str]
    shares: Any


def cross_table(answer: JointDistribution, most: int) -> CrossTable | None:
    """Lay out a joint distribution of two attributes, if neither has more than so many values."""
    if len(answer.axes) != 2 or answer.asked.mu == "symbolic" or not answer.rows:
        return None
    totals = np.array(answer.tally.totals(answer.asked.mu), object)
    keys, totals = answer.keys[totals > 0], totals[totals > 0]
    lines = [np.unique(indices, return_inverse=True) for indices in answer.coding.indices(keys)]
    if max(len(values) for values, _ in lines) > most:
        return None
    down, across = (
        [brief(value_text(axis.values[index])) for index in values.tolist()]
        for axis, (values, _) in zip(answer.axes, lines)
    )
    shares = np.full((len(down), len(across)), Fraction(0), object)
    shares[lines[0][1], lines[1][1]] = totals * Fraction(1, totals.sum())
    return CrossTable(down, across, shares)


def _cross_lines(answer: JointDistribution, table: CrossTable) -> list[str]:
    """Write the table with its margins: each share, after its count if it has one."""
    is_counted = answer.likeliest(1)[0].counts is not None
    shares = np.vstack([table.shares, table.shares.sum(axis=0)])
    shares = np.column_stack([shares, shares.sum(axis=1)])

    def cell(share: Fraction) -> str:
        if not is_counted:
            return decimal(float(share))
        percent = "<0.1%" if 0 < share < 0.0005 else f"{float(share):.1%}"
        return f"{int(share * answer.rows):,} {f'({percent})':>8}"

    corner = " \\ ".join(brief(axis.title) for axis in answer.axes)
    lines = [[name, *map(cell, row)] for name, row in zip([*table.down, "(all)"], shares)]
    return grid([[corner, *table.across, "(all)"], *lines], right=range(1, shares.shape[1] + 1))


@summary.register
def _(answer: JointDistribution) -> list[str]:
    if not answer.rows:
        return undefined(answer)
    table = cross_table(answer, _MOST_LINES)
    lines = _cross_lines(answer, table) if table else []
    if not lines or max(map(len, lines)) > _WIDEST_TABLE:
        groups, totals = answer.likeliest(2 * SHOWN), answer.tally.totals(answer.asked.mu)
        cells = [[*value_texts(group), *share_cells(group)] for group in groups]
        lines = share_grid([axis.title for axis in answer.axes], cells)
        lines = cut(lines, len(totals) - totals.count(0), "combination", len(groups))
    return [*lines, f"from {data_text(answer)}", *notes_on(answer)]


def _records(groups: Sequence[Group], statistics: Sequence[str]) -> Records:
    """Give each group's values and figures. An attribute that is named like a figure gets "by "."""
    lines = []
    for group in groups:
        values = {f"by {n}" if n in statistics else n: v for n, v in group.group.items()}
        figures = group.value, *(group.interval or (None, None)), group.rows, group.skipped
        lines.append(values | dict(zip(statistics, figures)))
    return lines


@records.register
def _(answer: GroupedProbability) -> Records:
    return _records(answer.groups, _STATISTICS)


@records.register
def _(answer: JointDistribution) -> Records:
    return _records(answer.groups, _STATISTICS[:-1])


@html.register(GroupedProbability)
@html.register(JointDistribution)
def _(answer: GroupedProbability | JointDistribution) -> str:
    return html_table(answer, f"from {data_text(answer)}", *notes_on(answer))
