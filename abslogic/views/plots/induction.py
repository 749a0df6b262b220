"""Rules and their rows as pictures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from abslogic.errors import Error, amount, display_width
from abslogic.formula.rules import Rule
from abslogic.induction.definitions import Coverage
from abslogic.induction.exact import Induction
from abslogic.induction.listing import RuleList
from abslogic.table.bits import Array
from abslogic.views.plots import BLUE, MOST_BARS, ORANGE, bars, draw, set_title
from abslogic.views.plots.labels import Label, label

_RULE_WIDTH = 70  # characters
_LINE, _GAP = 0.14, 0.16  # inches


@draw.register
def _(answer: Induction | RuleList, figure: Figure) -> None:
    rules = answer.rules
    if not rules:
        raise Error("there is no rule to draw")
    shown = sorted(rules, key=lambda rule: -(rule.covers or 0))[:MOST_BARS]
    shown.sort(key=rules.index)
    is_cut = len(shown) < len(rules)
    title = f"the largest {len(shown)} of {len(rules):,} rules" if is_cut else "rules"
    texts = [[rule.condition, f"→ {rule.head}"] for rule in shown]
    right = [(rule.covers or 0) - rule.wrong for rule in shown]
    series = {"right": right, "wrong": [rule.wrong for rule in shown]}
    rule_bars(figure, title, texts, series, list(map(_errors, shown)))


def _errors(rule: Rule) -> str:
    if not rule.wrong:
        return f"{amount(rule.covers or 0)}, none wrong"
    share = 100 * (1 - rule.confidence)
    return f"{amount(rule.covers or 0)}, {amount(rule.wrong)} wrong ({share:.{int(share < 10)}f}%)"


def rule_axes(figure: Figure, texts: Sequence[Sequence[object]]) -> tuple[Axes, Array]:
    """Make axes with room for each rule's whole text, and give the places of their bars."""
    labels = [label(*lines, most=None, width=_RULE_WIDTH) for lines in texts]
    heights = np.array([_LINE * (text.count("\n") + 1) + _GAP for text in labels])
    widest = max(display_width(line) for text in labels for line in text.split("\n"))
    figure.set_size_inches(6 + 0.07 * widest, 1.3 + heights.sum())
    axes, places = figure.subplots(), heights.cumsum() - heights / 2
    axes.set_yticks(places, labels, fontsize=8)
    axes.set_ylim(heights.sum(), 0)
    return axes, places


def rule_bars(
    figure: Figure,
    title: str,
    texts: Sequence[Sequence[object]],
    series: Mapping[str, Sequence[float]],
    notes: Sequence[str],
) -> None:
    """Draw a stacked bar of rows for each rule, beside the rule's whole text and with a note."""
    axes, places = rule_axes(figure, texts)
    ends = np.zeros(len(texts))
    for (name, rows), colour in zip(series.items(), (BLUE, ORANGE)):
        drawn = axes.barh(places, rows, 0.22, ends, color=colour, label=name)
        ends = ends + rows
    axes.bar_label(drawn, notes, padding=3, fontsize=8)
    axes.set(xlim=(0, 1.45 * ends.max() or 1), xlabel="rows")
    if len(series) > 1:
        figure.legend(loc="outside lower right", ncols=len(series), frameon=False, fontsize=8)
    set_title(figure, title)


@draw.register
def _(answer: Coverage, figure: Figure) -> None:
    task = answer.task
    labels: list[Label] = []
    counts: list[float] = []
    for name, side in ("positives", task.positives), ("negatives", task.negatives):
        labels += label(f"{name} covered"), label(f"{name} not covered")
        counts += task.table.weigh(side & answer.covered), task.table.weigh(side & ~answer.covered)
    bars(figure, "", labels, counts, "rows")
    title = label(answer.rule.text, most=None, width=_RULE_WIDTH)  # `set_title` cuts a long one
    figure.set_figheight(figure.get_figheight() + 0.2 * title.count("\n"))
    figure.suptitle(title, fontsize=11)
