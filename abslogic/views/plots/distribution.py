"""The distribution of one attribute as a picture: bars for its values, or a histogram."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from fractions import Fraction
from itertools import pairwise
from typing import Any

from matplotlib.figure import Figure

from abslogic.formula.arithmetic import exact
from abslogic.formula.values import value_text
from abslogic.probability.bins import FEW_VALUES, edge_text
from abslogic.probability.distribution import Distribution
from abslogic.probability.spread import Spread
from abslogic.views.distribution import statistic_text
from abslogic.views.layout import PALE_BLUE
from abslogic.views.plots import BLUE, GREY, MOST_BARS, ORANGE, draw, set_title
from abslogic.views.plots.labels import label
from abslogic.views.plots.probability import estimates, title_of
from abslogic.views.probability import data_text

_MOST_BINS, _MOST_TICKS = 40, 9


@draw.register
def _(answer: Distribution, figure: Figure) -> None:
    title = title_of(answer.subject, answer)
    if answer.spread is not None and len(answer.spread) > FEW_VALUES:
        _histogram(answer, answer.spread, figure)
        return set_title(figure, f"{title}, from {data_text(answer)}")
    groups = answer.histogram or answer.leading(MOST_BARS + 1)
    if len(groups) > MOST_BARS:
        title += f" (the likeliest {MOST_BARS} of {len(answer.exact):,} values)"
    lines = [(value_text(*group.group.values()), group) for group in groups[:MOST_BARS]]
    estimates(figure, title, lines, as_bars=True)


def _histogram(answer: Distribution, spread: Spread, figure: Figure) -> None:
    """Draw bin n from n - 1 to n, so that dates and numbers of any size need no scale."""
    bins = spread.bins(min(_MOST_BINS, max(10, round(2 * answer.size ** (1 / 3)))))
    shares = [float(spread.share(*ends)) for ends in pairwise(spread.cuts(bins))]
    edges, axes = bins.edges, figure.subplots()
    axes.bar(range(len(edges) - 1), shares[1:-1], 1, align="edge", color=BLUE, edgecolor="white")
    for at, end in (0, spread.value(0)), (len(edges), spread.value(-1)):
        if shares[at]:
            tail = f"{bins[at]}, as far as {statistic_text(end)}"
            axes.bar(at - 1, shares[at], 1, align="edge", color=GREY, edgecolor="white", label=tail)
    first, median, third = (spread.quantile(Fraction(n, 4)) for n in (1, 2, 3))
    half = f"middle half: {statistic_text(first)} to {statistic_text(third)}"
    axes.axvspan(_place(edges, first), _place(edges, third), color=PALE_BLUE, zorder=0, label=half)
    for name, value, style in ("median", median, "-"), ("mean", spread.mean, "--"):
        legend = f"{name}: {statistic_text(value)}"
        axes.axvline(_place(edges, value), color=ORANGE, linestyle=style, label=legend)
    ticks = _round_ticks(edges)
    texts = [label(edge_text(edges[tick]), most=24) for tick in ticks]
    slant: Any = {"rotation": 30, "ha": "right"} if max(map(len, texts)) > 7 else {}
    axes.set_xticks(ticks, texts, **slant)
    axes.set(xlabel=label(answer.subject, most=70), ylabel="probability")
    figure.set_figheight(4.6)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)


def _round_ticks(edges: Sequence[Any]) -> range:
    """Choose every so many edges, and among those the run that is the roundest."""
    stride = next(n for n in (1, 2, 5, 10) if len(edges) <= n * _MOST_TICKS)
    if isinstance(edges[0], date):
        return range(0, len(edges), stride)
    steps = Fraction(exact(edges[0])) / (exact(edges[1]) - exact(edges[0]))
    return range(-round(steps) % stride, len(edges), stride)


def _place(edges: Sequence[Any], value: Any) -> float:
    """Find where a value lies among the edges. One beyond them is in the middle of its tail."""
    ends, point = [*map(exact, edges)], exact(value)
    at = bisect_right(ends, point)
    if not 0 < at < len(ends):
        return at - 0.5
    return at - 1 + float(Fraction(point - ends[at - 1]) / (ends[at] - ends[at - 1]))
