"""Subgroups as a picture: each rate with its interval, against the base rate."""

from __future__ import annotations

import sys

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from abslogic.errors import counted, display_width
from abslogic.formula.rewrite import conjuncts
from abslogic.induction.drivers import Driver, Drivers
from abslogic.views.drivers import heading, lift_text, percent
from abslogic.views.plots import BLUE, GREY, MOST_BARS, ORANGE, bars, draw, set_title
from abslogic.views.plots.labels import Label, label

_LETTERS_A_LINE = 48


def _label(rule: Driver, with_head: bool) -> Label:
    first, *others = conjuncts(rule.condition)
    lines = [first, *[f"& {part}" for part in others], *[f"→ {rule.head}"] * with_head]
    return label(*lines, most=sys.maxsize, width=_LETTERS_A_LINE)


@draw.register
def _(answer: Drivers, figure: Figure) -> None:
    rules, several = answer.rules[:MOST_BARS], len(answer.bases) > 1
    if not rules:
        bases = answer.bases
        labels = [label(name, most=sys.maxsize, width=_LETTERS_A_LINE) for name in bases]
        bars(figure, "no subgroup stands out from chance", labels, list(bases.values()), "rate")
        return
    labels = [_label(rule, several) for rule in rules]
    lines = [text.split("\n") for text in labels]
    heights = [0.17 * max(len(each), 2) + 0.2 for each in lines]  # inches
    places = [sum(heights[:index]) + height / 2 for index, height in enumerate(heights)]
    widest = max(display_width(line) for each in lines for line in each)
    figure.set_size_inches(6.5 + 0.085 * widest, 1.4 + sum(heights))
    axes = figure.subplots()
    for rule, place, height in zip(rules, places, heights):
        colour = ORANGE if rule.lift > 1 else BLUE
        ends = place - height / 2, place + height / 2
        axes.plot([rule.base] * 2, ends, color=GREY, linewidth=1.2)
        axes.plot([rule.base, rule.confidence], [place] * 2, ":", color=GREY, linewidth=0.8)
        axes.plot(rule.interval, [place] * 2, "|-", color=colour, linewidth=2, clip_on=False)
        axes.plot(rule.confidence, place, "o", color=colour, markersize=5, clip_on=False)
    axes.set_yticks(places, labels, fontsize=9)
    notes = [
        f"{percent(rule.confidence)}, lift {lift_text(rule)}\n{counted(rule.covers or 0, 'row')}"
        for rule in rules
    ]
    right = axes.secondary_yaxis("right")
    right.set_yticks(places, notes, fontsize=9)
    right.spines["right"].set_visible(False)
    axes.spines["left"].set_visible(False)
    for side in axes, right:
        side.tick_params(axis="y", length=0, pad=8)
    reach = max(max(rule.interval[1], rule.base) for rule in rules)
    axes.set(xlim=(0, min(1.06 * reach, 1)), ylim=(sum(heights), 0))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    keys = [Line2D([], [], color=GREY, marker="|", markersize=12, linestyle="", label="base rate")]
    for name, colour, is_higher in ("higher", ORANGE, True), ("lower", BLUE, False):
        if any((rule.lift > 1) == is_higher for rule in rules):
            text = f"{name} rate, with 95% interval"
            keys.append(Line2D([], [], color=colour, marker="o", markersize=5, label=text))
    figure.legend(handles=keys, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    cut = f": the first {len(rules)} of {len(answer.rules):,} subgroups"
    set_title(figure, heading(answer) + cut * (len(rules) < len(answer.rules)))
