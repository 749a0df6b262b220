"""Predictions as pictures."""

from __future__ import annotations

from matplotlib.figure import Figure

from abslogic.errors import Error
from abslogic.formula.values import spell_value
from abslogic.induction.prediction import Prediction
from abslogic.induction.scoring import RulePredictions
from abslogic.induction.shares import probability
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE
from abslogic.views.plots import MOST_BARS, draw
from abslogic.views.plots.graphs import draw_graph
from abslogic.views.plots.induction import rule_bars


@draw.register
def _(answer: Prediction, figure: Figure) -> None:
    boxes = [(["undecided" if answer.value is None else spell_value(answer.value)], PALE_ORANGE)]
    boxes += [
        ([rule.text], PALE_BLUE if rule == answer.rule else "#eeeeee") for rule in answer.covering
    ]
    draw_graph(figure, boxes, [(index, 0, False) for index in range(1, len(boxes))], answer.reason)


@draw.register
def _(answer: RulePredictions, figure: Figure) -> None:
    theory = answer.scored.theory
    used = [(size, verdict) for size, verdict in zip(answer.sizes, answer.scored.verdicts) if size]
    if not used:
        raise Error("the table has no rows, so there is nothing to draw")
    shown = sorted(used, key=lambda pair: -pair[0])[:MOST_BARS]
    texts, notes = [], []
    for size, verdict in shown:
        chance = probability(theory, verdict)
        texts.append([verdict.text(theory) or "undecided"])
        notes.append(f"{size:,}" + ("" if chance is None else f", probability {chance:.3f}"))
    title = f"what decides the rows of {answer.scored.table.name}"
    title += f": the largest {len(shown)} of {len(used):,}" * (len(shown) < len(used))
    rule_bars(figure, title, texts, {"rows": [size for size, _ in shown]}, notes)
