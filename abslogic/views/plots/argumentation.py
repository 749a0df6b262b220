"""The attack graph, and the dialectical tree."""

from __future__ import annotations

from matplotlib.figure import Figure

from abslogic.argumentation.status import Attack, Status
from abslogic.views.argumentation import FILLS, graph
from abslogic.views.plots import draw
from abslogic.views.plots.graphs import draw_graph

_KEY = "U undefeated, D defeated; a solid arrow defeats, a dashed one blocks"


@draw.register
def _(answer: Status, figure: Figure) -> None:
    vertices, edges = graph(answer)
    boxes = [
        ([f"{label} [{'U' if mark else 'D'}]", rule], FILLS[mark]) for label, rule, mark in vertices
    ]
    draw_graph(figure, boxes, edges, _KEY)


@draw.register
def _(answer: Attack, figure: Figure) -> None:
    draw(Status(answer.arguments, answer.framework, answer.framework.marks(), [0, 1]), figure)
