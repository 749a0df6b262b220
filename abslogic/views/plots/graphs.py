"""Boxes and arrows, laid out in levels."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.figure import Figure

from abslogic.errors import LimitError
from abslogic.views.plots import GREY
from abslogic.views.plots.labels import label

MOST_BOXES = 60
_WRAP = 30

Box = tuple[Sequence[object], str]  # its lines, and its colour
Arrow = tuple[int, int, bool]  # from, to, and whether it goes both ways


def draw_graph(figure: Figure, boxes: Sequence[Box], arrows: Sequence[Arrow], note: str) -> None:
    """Draw a layered graph: each box below all that it points to, in order of their barycentre."""
    if len(boxes) > MOST_BOXES:
        raise LimitError(
            f"a picture has room for {MOST_BOXES} boxes, and this needs {len(boxes):,}",
            hint="draw a part, such as the status of one argument, which can also go to a .dot file",
        )
    level = [0] * len(boxes)
    for _ in boxes:
        for source, target, both in arrows:
            if not both or level[source] < level[target]:
                level[source] = min(max(level[source], level[target] + 1), len(boxes))
    levels = [[i for i in range(len(boxes)) if level[i] == n] for n in sorted(set(level))]
    x: dict[int, float] = {}
    for members in levels:
        above = {i: [x[t] for s, t, _ in arrows if s == i and t in x] or [0] for i in members}
        members.sort(key=lambda i: sum(above[i]) / len(above[i]))
        x |= {box: place - (len(members) - 1) / 2 for place, box in enumerate(members)}

    texts = [label(*lines, width=_WRAP) for lines, _ in boxes]
    widest = max(map(len, levels), default=1)
    tallest = max((text.count("\n") for text in texts), default=0)
    figure.set_size_inches(max(6, 2.6 * widest), 0.8 + (0.9 + 0.17 * tallest) * len(levels))
    axes = figure.subplots()
    axes.set(xlim=(-widest / 2, widest / 2), ylim=(len(levels) - 0.5, -0.5))
    axes.set_axis_off()
    places = {box: (x[box], depth) for depth, members in enumerate(levels) for box in members}
    frames = [
        axes.text(
            *places[index],
            text,
            ha="center",
            va="center",
            fontsize=9,
            bbox={"boxstyle": "round,pad=0.45", "facecolor": colour, "edgecolor": GREY},
        ).get_bbox_patch()
        for index, (text, (_, colour)) in enumerate(zip(texts, boxes))
    ]
    for source, target, both in arrows:
        apart = abs(places[source][1] - places[target][1]) != 1
        style = {
            "arrowstyle": "<|-|>" if both else "-|>",
            "linestyle": "--" if both else "-",
            "connectionstyle": f"arc3,rad={0.35 * apart}",
            "color": "#444444",
            "patchA": frames[source],
            "patchB": frames[target],
        }
        axes.annotate("", places[target], places[source], arrowprops=style, zorder=5)
    figure.supxlabel(label(note, most=300, width=80), fontsize=9, color="#555555")
