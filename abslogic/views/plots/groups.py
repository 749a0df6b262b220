"""Probabilities by group, and joint distributions, as pictures."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from abslogic.probability.groups import GroupedProbability, largest
from abslogic.probability.joint import JointDistribution
from abslogic.views.groups import CrossTable, cross_table, value_texts
from abslogic.views.plots import BLUE, GREY, LONGEST_TICK, MOST_BARS, ORANGE, draw, set_title
from abslogic.views.plots.labels import label
from abslogic.views.plots.probability import estimates, probability_axis, require_numbers, title_of
from abslogic.views.probability import data_text, share_text

_MOST_GROUPS = 30
_SERIES = [(BLUE, "o"), (ORANGE, "s"), ("#3a9a6b", "D"), ("#9b59b6", "^"), ("#444444", "v")]


@draw.register
def _(answer: GroupedProbability, figure: Figure) -> None:
    require_numbers([answer.exact])
    titles = ", ".join(axis.title for axis in answer.axes)
    title = title_of(f"{answer.asked.outcomes[0]} by {titles}", answer)
    values = [len(np.unique(indices)) for indices in answer.coding.indices(answer.keys)]
    if len(values) == 2 and values[0] <= MOST_BARS and values[1] <= len(_SERIES):
        axes = _series(answer, figure, title)
    else:
        groups = [*map(answer.group, largest(answer, _MOST_GROUPS))]
        if len(groups) < len(answer.keys):
            title += f" (the largest {len(groups)} of {len(answer.keys):,} groups)"
        axes = estimates(figure, title, [(", ".join(value_texts(g)), g) for g in groups])
    overall = f"all: {share_text(answer.exact, answer.counts)}"
    axes.axvline(answer.value, color=GREY, linestyle="--", zorder=1, label=overall)
    figure.set_figheight(
        figure.get_figheight() + 0.2 + 0.2 * len(axes.get_legend_handles_labels()[1]) / 2
    )
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)


def _series(answer: GroupedProbability, figure: Figure, title: str) -> Any:
    """Draw a line for each value of the first attribute, and a colour for each of the second."""
    (downs, lines), (acrosses, series) = (
        np.unique(indices.astype(np.uint64), return_inverse=True)  # an unknown value goes last
        for indices in answer.coding.indices(answer.keys)
    )
    figure.set_size_inches(8, 1.4 + len(downs) * (0.16 + 0.13 * len(acrosses)))
    axes, names, legends = figure.subplots(), {}, {}
    for group, line, kind in zip(answer.groups, lines.tolist(), series.tolist()):
        names[line], legends[kind] = value_texts(group)
        place = line + (kind - (len(acrosses) - 1) / 2) * 0.75 / len(acrosses)
        colour, marker = _SERIES[kind]
        if group.interval:
            axes.plot(group.interval, [place, place], color=colour, linewidth=2, clip_on=False)
        if group.value is not None:
            axes.plot(group.value, place, marker, color=colour, clip_on=False)
    for kind, name in sorted(legends.items()):
        text = label(f"{answer.axes[1].title}: {name}", most=LONGEST_TICK)
        # matplotlib leaves out a label that starts with an underscore.
        axes.plot([], [], _SERIES[kind][1], color=_SERIES[kind][0], label=f" {text}")
    for line in range(0, len(downs), 2):
        axes.axhspan(line - 0.5, line + 0.5, color=GREY, alpha=0.08, linewidth=0)
    axes.set_yticks([*names], [label(name, most=LONGEST_TICK) for name in names.values()])
    axes.set(ylim=(len(downs) - 0.5, -0.5), xlim=(0, min(1, axes.get_xlim()[1])))
    axes.set_xlabel(probability_axis(answer.groups))
    axes.set_ylabel(label(answer.axes[0].title, most=LONGEST_TICK))
    set_title(figure, title)
    return axes


@draw.register
def _(answer: JointDistribution, figure: Figure) -> None:
    title = title_of(answer.subject, answer)
    if table := cross_table(answer, MOST_BARS):
        _heat_map(answer, table, figure)
        return set_title(figure, f"{title}, from {data_text(answer)}")
    groups = answer.likeliest(MOST_BARS + 1)
    if len(groups) > MOST_BARS:
        title += f" (the likeliest {MOST_BARS} combinations)"
    lines = [(", ".join(value_texts(group)), group) for group in groups[:MOST_BARS]]
    estimates(figure, title, lines, as_bars=True)


def _heat_map(answer: JointDistribution, table: CrossTable, figure: Figure) -> None:
    shares = table.shares.astype(float)
    down, across = ([label(text) for text in texts] for texts in (table.down, table.across))
    longest = max(map(len, across))
    is_slanted = longest > 7
    figure.set_size_inches(
        max(5, 1.2 + 0.08 * max(map(len, down)) + 0.7 * len(across)),
        1.5 + 0.38 * len(down) + 0.045 * longest * is_slanted,
    )
    axes, colours = figure.subplots(), LinearSegmentedColormap.from_list("", ["white", BLUE])
    axes.pcolormesh(shares, cmap=colours, vmin=0, edgecolors="white", linewidth=1)
    for (line, column), share in np.ndenumerate(shares):
        if share:
            text = "<0.1%" if share < 0.0005 else f"{share:.1%}"
            colour = "white" if share > 0.7 * shares.max() else "black"
            axes.text(
                column + 0.5, line + 0.5, text, ha="center", va="center", color=colour, size=9
            )
    slant: Any = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    axes.set_xticks(np.arange(len(across)) + 0.5, across, **slant)
    axes.set_yticks(np.arange(len(down)) + 0.5, down)
    axes.invert_yaxis()
    axes.set_ylabel(label(answer.axes[0].title, most=LONGEST_TICK))
    axes.set_xlabel(label(answer.axes[1].title, most=LONGEST_TICK))
