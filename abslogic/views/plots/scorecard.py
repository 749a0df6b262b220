"""Scorecards and their scores as pictures."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from abslogic.errors import Error
from abslogic.formula.values import spell_value
from abslogic.induction.case_scores import ScorePrediction
from abslogic.induction.scorecard import CENTS, Scorecard, ScoredInduction
from abslogic.induction.table_scores import ScorePredictions
from abslogic.views.layout import decimal
from abslogic.views.plots import BLUE, GREY, ORANGE, draw, set_title
from abslogic.views.plots.induction import rule_axes
from abslogic.views.plots.labels import label
from abslogic.views.scorecard import covered_text, signed

_MOST_RULES = 40


def _point_bars(
    figure: Figure,
    title: str,
    texts: Sequence[object],
    points: Sequence[float],
    notes: Sequence[str],
) -> None:
    """Draw a bar to the right or to the left for each term. The first is the base."""
    axes, places = rule_axes(figure, [[text] for text in texts])
    colours = [GREY, *[ORANGE if number > 0 else BLUE for number in points[1:]]]
    axes.bar_label(axes.barh(places, points, 0.22, color=colours), notes, padding=3, fontsize=8)
    low, high = min(0, *points), max(0, *points)
    margin = 0.45 * (high - low) or 1
    axes.set(xlim=(low - margin * (low < 0), high + margin), xlabel="points")
    axes.axvline(0, color=GREY, linewidth=0.8)
    set_title(figure, title)


draw.register(ScoredInduction, lambda answer, figure: draw_card(answer.theory, figure))


def draw_card(card: Scorecard, figure: Figure) -> None:
    largest = sorted(card.rules, key=lambda rule: -abs(rule.points))[:_MOST_RULES]
    shown = [rule for rule in card.rules if rule in largest]
    is_single = len(card.scored) == 1
    title = f"points for {card.claim(card.classes[0])}" if is_single else "points"
    title += f": the largest {len(shown)} of {len(card.rules):,}" * (len(shown) < len(card.rules))
    _point_bars(
        figure,
        title,
        ["base" if is_single else "", *[r.condition if is_single else r.text for r in shown]],
        [card.bases[0] * is_single, *[rule.points for rule in shown]],
        [signed(card.bases[0]) * is_single]
        + [
            signed(rule.points) + (f" ({covered_text(rule.covers)})" if rule.covers else "")
            for rule in shown
        ],
    )


@draw.register
def _(answer: ScorePrediction, figure: Figure) -> None:
    card = answer.predictor.theory
    scored = card.classes.index(answer.value) * (len(card.scored) > 1)
    rules = [rule for rule, label in zip(card.rules, card.labels) if label == scored]
    terms: list[tuple[str, float]] = [
        (str(r.condition), r.points) for r in rules if r in answer.covering
    ]
    terms += [(f"{r.condition} (unknown)", r.expected) for r in rules if r in answer.unjudged]
    texts, points = zip(("base", card.bases[scored]), *terms)
    title = f"{answer.scores[scored] / CENTS:g} points for {card.claim(card.classes[scored])}: "
    title += f"{spell_value(answer.value)}, with probability {decimal(answer.probability)}"
    _point_bars(figure, title, texts, points, list(map(signed, points)))


@draw.register
def _(answer: ScorePredictions, figure: Figure) -> None:
    if not answer.rows:
        raise Error("the table has no rows, so there is nothing to draw")
    card: Scorecard = answer.scored.theory
    axes = figure.subplots()
    if len(card.scored) == 1:
        cells, edges = answer.scored.probabilities()[:, 0], np.linspace(0, 1, 21)
        axes.set_xlabel(label(f"probability of {card.claim(card.classes[0])}"))
    else:
        cells, edges = np.array(answer.probabilities), np.linspace(0, 1, 21)
        axes.set_xlabel("probability of the predicted value")
    axes.hist(cells, edges.tolist(), color=BLUE, edgecolor="white")
    axes.set_ylabel("rows")
    set_title(figure, f"the scores of {answer.scored.table.name}")
