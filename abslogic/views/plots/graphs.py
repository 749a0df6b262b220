"""Boxes and arrows, laid out in levels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import inf, isqrt

from matplotlib.figure import Figure

from abslogic.errors import LimitError, display_width
from abslogic.views.plots import GREY
from abslogic.views.plots.labels import Label, label

MOST_BOXES = 60
_WRAP = 30
_LINE = "#444444"
_LONGEST_TEXT = 1000  # characters of one line of a flow's box
_MOST_IN_A_ROW = 5
_GAP, _ROW_GAP = 0.2, 0.4  # inches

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

    texts = [_whole(lines) for lines, _ in boxes]
    widest = max(map(len, levels), default=1)
    tallest = max((text.count("\n") for text in texts), default=0)
    across = max([2.6, *[_size(text)[0] + _GAP for text in texts]])
    figure.set_size_inches(max(6, across * widest), 0.8 + (0.9 + 0.17 * tallest) * len(levels))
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
            "color": _LINE,
            "patchA": frames[source],
            "patchB": frames[target],
        }
        axes.annotate("", places[target], places[source], arrowprops=style, zorder=5)
    figure.supxlabel(label(note, most=300, width=80), fontsize=9, color="#555555")


def _whole(lines: Sequence[object]) -> Label:
    """Wrap a box's whole text. A long one gets longer lines, so that the box stays about square."""
    length = sum(len(str(line)) for line in lines)
    return label(*lines, most=None, width=max(_WRAP, isqrt(2 * length)))


def _rows(count: int, arrows: Sequence[Arrow]) -> list[int]:
    """Give each box a row: as far down as its arrows allow, with at most a few boxes in a row."""
    rows, sizes = [0] * count, Counter[int]()
    for box in reversed(range(count)):
        row = min((rows[end] - 1 for start, end, _ in arrows if start == box), default=0)
        while sizes[row] == _MOST_IN_A_ROW:
            row -= 1
        rows[box] = row
        sizes[row] += 1
    return [row - min(rows) for row in rows]


def draw_flow(figure: Figure, boxes: Sequence[Box], arrows: Sequence[Arrow], note: str) -> None:
    """Draw boxes whose arrows all go to later ones, from the top down and with their whole texts.

    An arrow gets a lane in each row that it passes, so that it crosses no box (Sugiyama's method).
    """
    texts = [label(*lines, most=_LONGEST_TEXT, width=_WRAP) for lines, _ in boxes]
    row_of = _rows(len(boxes), arrows)
    lanes: dict[tuple[int, int], int] = {}  # the arrows from one box share theirs
    paths = []
    for start, end, _ in arrows:
        passed = range(row_of[start] + 1, row_of[end])
        via = [lanes.setdefault((start, row), len(boxes) + len(lanes)) for row in passed]
        paths.append([start, *via, end])
    row_of += [row for _, row in lanes]
    links = dict.fromkeys(link for path in paths for link in pairwise(path))
    sizes = [_size(text) for text in texts] + [(0.0, 0.0)] * len(lanes)
    rows = [[n for n, r in enumerate(row_of) if r == row] for row in range(max(row_of) + 1)]
    x: dict[int, float] = {}
    for members in reversed(rows):
        below = {n: [x[end] for start, end in links if start == n] or [0] for n in members}
        x |= _side_by_side({n: sum(xs) / len(xs) for n, xs in below.items()}, sizes)
    heights = [max((sizes[n][1] for n in members), default=0) for members in rows]
    tops = [0, *accumulate(height + _ROW_GAP for height in heights)]

    left = min(x[n] - sizes[n][0] / 2 for n in x)
    right = max(x[n] + sizes[n][0] / 2 for n in x)
    width, middle = max(6, right - left + _GAP), (left + right) / 2
    caption = label(note, most=300, width=80)
    height = tops[-1] + _size(caption)[1] + _GAP
    figure.set_layout_engine("none")  # the units are inches
    figure.set_size_inches(width, height)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(middle - width / 2, middle + width / 2), ylim=(height - _GAP, -_GAP))
    axes.set_axis_off()
    axes.text(middle, tops[-1], caption, ha="center", va="top", fontsize=9, color="#555555")

    def edge(node: int, side: int) -> tuple[float, float]:
        """Give the middle of the top (-1) or bottom (1) of a box, or with 0 its centre."""
        row = row_of[node]
        return x[node], tops[row] + (heights[row] + side * (sizes[node][1] or heights[row])) / 2

    for node, (text, (_, colour)) in enumerate(zip(texts, boxes)):
        frame = {"boxstyle": "round,pad=0.45", "facecolor": colour, "edgecolor": GREY}
        axes.text(*edge(node, 0), text, ha="center", va="center", fontsize=9, bbox=frame)
    for start, end in links:
        # It runs straight to the edges of the rows, past any taller neighbour.
        leaving = x[start], tops[row_of[start]] + heights[row_of[start]]
        arriving = x[end], tops[row_of[end]]
        points = [edge(start, 1), leaving, arriving, edge(end, 1 if end >= len(boxes) else -1)]
        *line, tip = dict.fromkeys(points)
        style = {"arrowstyle": "-|>" if end < len(boxes) else "-", "shrinkA": 0, "shrinkB": 0}
        axes.plot(*zip(*line), color=_LINE, linewidth=1)
        axes.annotate("", tip, line[-1], arrowprops={**style, "color": _LINE, "linewidth": 1})


def _size(text: str) -> tuple[float, float]:
    """Estimate the width and height of a box, in inches."""
    lines = text.split("\n")
    return 0.078 * max(map(display_width, lines)) + 0.15, 0.155 * len(lines) + 0.12


def _side_by_side(
    wanted: dict[int, float], sizes: Sequence[tuple[float, float]]
) -> dict[int, float]:
    """Place the boxes of a row without overlap, on average where they want to be."""
    places, free = {}, -inf
    for box in sorted(wanted, key=wanted.__getitem__):
        places[box] = max(wanted[box], free + sizes[box][0] / 2)
        free = places[box] + sizes[box][0] / 2 + _GAP
    drift = sum(places[box] - wanted[box] for box in places) / max(len(places), 1)
    return {box: place - drift for box, place in places.items()}
