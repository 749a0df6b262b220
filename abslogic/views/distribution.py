"""The distribution of one attribute."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import Any

from abslogic.answer import Records, html, records, summary
from abslogic.formula.values import value_text
from abslogic.probability.bins import FEW_VALUES
from abslogic.probability.distribution import Distribution
from abslogic.probability.shares import Group
from abslogic.views.layout import SHOWN, brief, cut, grid
from abslogic.views.notebook import html_table
from abslogic.views.probability import data_text, notes_on, share_cells, share_grid, undefined

_LONGEST_BAR = 20
_QUANTILE_NAMES = {"0": "min", "0.5": "median", "1": "max"}


def statistic_text(value: Any) -> str:
    """Spell a mean or a quantile, with six digits or all those before the point."""
    if not isinstance(value, float):
        return brief(value_text(value))
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"


def _lines(groups: Sequence[Group]) -> list[list[str]]:
    return [[*(brief(value_text(v)) for v in g.group.values()), *share_cells(g)] for g in groups]


def _numeric(answer: Distribution, histogram: list[Group], quantiles: dict[str, Any]) -> list[str]:
    cells = _lines(histogram)
    if min(quantiles.values()) == max(quantiles.values()):
        return share_grid([answer.subject], cells)
    tallest = max(group.exact for group in histogram)
    bars = ["█" * round(_LONGEST_BAR * group.exact / tallest) for group in histogram]
    lines = share_grid([answer.subject], [[*line, bar] for line, bar in zip(cells, bars)])
    if len(answer.spread or ()) <= FEW_VALUES:  # the lines show them all
        mean, median = map(statistic_text, (answer.mean, quantiles["0.5"]))
        return [*lines, f"mean {mean}, median {median}"]
    names = [_QUANTILE_NAMES.get(share, f"{float(share):.0%}") for share in quantiles]
    statistics = [*map(statistic_text, [answer.mean, *quantiles.values()])]
    if len("  ".join(statistics)) > 90:  # times are too long to stand side by side
        return [*grid(list(zip(["mean", *names], statistics))), "", *lines]
    return [*grid([["mean", *names], statistics]), "", *lines]


@summary.register
def _(answer: Distribution) -> list[str]:
    if answer.histogram and answer.quantiles:
        lines = _numeric(answer, answer.histogram, answer.quantiles)
    elif groups := answer.leading(2 * SHOWN):
        totals = answer.tally.totals(answer.asked.mu)
        lines = share_grid([answer.subject], _lines(groups))
        lines = cut(lines, len(totals) - totals.count(0), "value", len(groups))
    else:
        return undefined(answer)
    return [*lines, f"from {data_text(answer)}", *notes_on(answer)]


@html.register
def _(answer: Distribution) -> str:
    if answer.histogram:
        return f"<pre>{escape(str(answer))}</pre>"
    return html_table(answer, f"from {data_text(answer)}", *notes_on(answer))


@records.register
def _(answer: Distribution) -> Records:
    return [{"value": value, "probability": p} for value, p in answer.values.items()]
