"""The arguments that applied to a case: which fired, and who defeated whom."""

from __future__ import annotations

from matplotlib.figure import Figure

from abslogic.argumentation.presumption import Presumption
from abslogic.errors import counted
from abslogic.views.defaults import applied, central, name_of, rule_of
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE
from abslogic.views.plots import draw, set_title
from abslogic.views.plots.graphs import Arrow, Box, draw_graph

_FILLS = {"fired": PALE_BLUE, "defeated": PALE_ORANGE, "disagreed": "#e6e7e9"}
_FEW_BOXES, _MOST_BOXES = 6, 10  # the second for those that bear on the verdict
_KEY = "a solid arrow defeats; a dashed one joins two that block each other or disagree"


@draw.register
def _(answer: Presumption, figure: Figure) -> None:
    every = applied(answer)
    chosen = set(every[: min(max(len(central(answer)), _FEW_BOXES), _MOST_BOXES)])
    places = {i: at for at, i in enumerate(i for i in answer.outcomes if i in chosen)}
    boxes: list[Box] = []
    arrows: dict[Arrow, None] = {}
    for instance, place in places.items():
        stage, fate, by, _ = answer.outcomes[instance]
        lines = [name_of(answer, instance), rule_of(answer, instance), f"{fate} in stage {stage}"]
        boxes.append((lines, _FILLS[fate]))
        for other, its_place in places.items():
            relation = answer.policy.framework.relation(other.position, instance.position)
            relation = relation if other.individual == instance.individual else "none"
            if relation == "blocks" or (fate == "disagreed" and other in by):
                arrows[min(place, its_place), max(place, its_place), True] = None
            elif relation == "defeats":
                arrows[its_place, place, False] = None
    notes = [_KEY] if arrows else []
    if rest := len(every) - len(chosen):
        notes.append(f"left out: {counted(rest, 'more argument')} that applied")
    draw_graph(figure, boxes or [(["no argument applies"], "white")], [*arrows], "; ".join(notes))
    set_title(figure, f"{answer.formula}: {answer.verdict}")
