"""Reasons as pictures: which formulas lead to an answer."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.figure import Figure

from abslogic.errors import Error, counted, listing
from abslogic.logic.derivation import Derivation, Step
from abslogic.logic.diagnosis import Backbone
from abslogic.logic.entailment import Question
from abslogic.logic.repairs import PremiseSets
from abslogic.views import derived
from abslogic.views.derivation import NO_STEPS, citation, claim, fold_note, folded, is_given
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE
from abslogic.views.logic import quoted, set_noun, verdict
from abslogic.views.plots import draw
from abslogic.views.plots.graphs import MOST_BOXES, Arrow, Box, draw_flow, draw_graph

_PREMISE, _RESULT = PALE_BLUE, PALE_ORANGE
_INFERRED, _SUPPOSED, _FOLDED = "#ffffff", "#fdf6c9", "#e6e6e6"
_MOST_STEPS = 20  # in a picture, before folding
_MOST_GIVEN = 12  # boxes for them; with more, the folded boxes name them


def _box(group: Sequence[Step], has_steps: bool) -> Box:
    step = group[0]
    if len(group) > 1:
        given = dict.fromkeys(str(x.premise) for x in group if is_given(x))
        note = [f"given {listing(given, len(given))}"] if given else []
        return [fold_note(group) if has_steps else counted(len(group), "premise"), *note], _FOLDED
    if step.premise and not has_steps:
        return [quoted(step.premise)], _PREMISE
    supposing = f"supposing {', '.join(map(str, step.scope))}" * (not step.is_supposition)
    lines = [f"{step.number}. {claim(step)}", citation(step), supposing if step.scope else ""]
    colour = _SUPPOSED if step.is_supposition else _PREMISE if step.premise else _INFERRED
    return list(filter(None, lines)), colour


def draw_derivations(
    figure: Figure, derivations: Sequence[Derivation], outcome: str, total: int = 1
) -> None:
    """Draw as many derivations as fit, of a `total`, each down to a box marked `outcome`."""
    boxes: list[Box] = []
    arrows: dict[Arrow, None] = {}
    drawn = []
    for derivation in derivations:
        steps = derivation.steps
        few_given = len({step.premise for step in steps if is_given(step)}) <= _MOST_GIVEN
        groups = folded(steps, _MOST_STEPS, shows_given=few_given)
        if boxes and len(boxes) + len(groups) > _MOST_STEPS:
            break
        places = {step.number: n for n, group in enumerate(groups, len(boxes)) for step in group}
        boxes += [_box(group, derivation.is_stepwise) for group in groups]
        boxes[-1] = [outcome, *boxes[-1][0]], _RESULT
        links = [(places[number], places[step.number]) for step in steps for number in step.earlier]
        arrows.update({(start, end, False): None for start, end in links if start != end})
        drawn.append(derivation)
    is_stepwise = all(derivation.is_stepwise for derivation in drawn)
    note = "each step follows from those that point to it" if is_stepwise else NO_STEPS
    part = f"the first {len(drawn)} of {total:,}: " if len(drawn) < total else ""
    draw_flow(figure, boxes, list(arrows), part + note)


@draw.register
def _(answer: Backbone, figure: Figure) -> None:
    explanation = derived(answer)
    if not (explanation and explanation.derivations):
        raise Error("there are no forced literals to draw")
    draw_derivations(figure, explanation.derivations, "forced", len(answer.literals))


@draw.register
def _(answer: Question, figure: Figure) -> None:
    if explanation := derived(answer):
        draw_derivations(figure, explanation.derivations, verdict(answer))
        return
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
    if explanation := derived(answer):
        draw_derivations(figure, explanation.derivations, set_noun(answer), len(answer.sets))
        return
    names = [f"{set_noun(answer)} {number}" for number in range(1, len(answer.sets) + 1)]
    premises = list(dict.fromkeys(premise for group in answer.sets for premise in group))
    boxes = [*[([name], _RESULT) for name in names], *[([p.statement], _PREMISE) for p in premises]]
    arrows = [
        (len(names) + premises.index(premise), index, False)
        for index, group in enumerate(answer.sets)
        for premise in group
    ]
    draw_graph(figure, boxes, arrows, f"each formula points to the {answer.query} that it is in")
