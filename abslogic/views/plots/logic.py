"""Reasons as pictures: which formulas lead to an answer."""

from __future__ import annotations

from matplotlib.figure import Figure

from abslogic.errors import Error
from abslogic.logic.entailment import Question
from abslogic.logic.repairs import PremiseSets
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE
from abslogic.views.logic import set_noun, verdict
from abslogic.views.plots import draw
from abslogic.views.plots.graphs import MOST_BOXES, draw_graph

_PREMISE, _RESULT = PALE_BLUE, PALE_ORANGE


@draw.register
def _(answer: Question, figure: Figure) -> None:
    situation = getattr(answer, "situation", None)
    if situation is None:
        parts = [premise.statement for premise in answer.premises]
        note = "a minimal set of premises that suffices"
    else:
        parts, note = (
            [str(literal) for literal in situation.values.literals[: MOST_BOXES - 1]],
            "a situation that shows it",
        )
    boxes = [([verdict(answer), str(answer.formula)], _RESULT), *[([p], _PREMISE) for p in parts]]
    draw_graph(figure, boxes, [(index, 0, False) for index in range(1, len(boxes))], note)


@draw.register
def _(answer: PremiseSets, figure: Figure) -> None:
    if not answer.sets:
        raise Error(f"there are no {answer.query} to draw")
    names = [f"{set_noun(answer)} {number}" for number in range(1, len(answer.sets) + 1)]
    premises = list(dict.fromkeys(premise for group in answer.sets for premise in group))
    boxes = [*[([name], _RESULT) for name in names], *[([p.statement], _PREMISE) for p in premises]]
    arrows = [
        (len(names) + premises.index(premise), index, False)
        for index, group in enumerate(answer.sets)
        for premise in group
    ]
    draw_graph(figure, boxes, arrows, f"each formula points to the {answer.query} that it is in")
