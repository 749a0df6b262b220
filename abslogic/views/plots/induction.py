"""Rules and their rows as pictures."""

from __future__ import annotations

import textwrap

from matplotlib.figure import Figure

from abslogic.errors import Error
from abslogic.induction.definitions import Coverage
from abslogic.induction.evaluation import Evaluation
from abslogic.induction.exact import Induction
from abslogic.induction.listing import RuleList
from abslogic.induction.prediction import Prediction
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE
from abslogic.views.plots import MOST_BARS, bars, draw
from abslogic.views.plots.graphs import draw_graph


@draw.register
def _(answer: Induction | RuleList, figure: Figure) -> None:
    rules = answer.rules
    if not rules:
        raise Error("there is no rule to draw")
    shown = sorted(rules, key=lambda rule: -(rule.covers or 0))[:MOST_BARS]
    shown.sort(key=rules.index)
    labels = [f"{textwrap.shorten(str(rule.condition), 90)}\n→ {rule.head}" for rule in shown]
    title = (
        "rules" if len(shown) == len(rules) else f"the largest {len(shown)} of {len(rules):,} rules"
    )
    axes = bars(figure, title, labels, [rule.covers or 0 for rule in shown], "rows covered")
    axes.tick_params(axis="y", labelsize=8)
    figure.set_size_inches(10, 1.2 + 0.42 * len(shown))


@draw.register
def _(answer: Coverage, figure: Figure) -> None:
    task, labels = answer.task, ["positives covered", "positives not covered"]
    labels += ["negatives covered", "negatives not covered"]
    sides = [
        side & rows
        for side in (task.positives, task.negatives)
        for rows in (answer.covered, ~answer.covered)
    ]
    bars(figure, answer.rule.text, labels, [task.table.weigh(rows) for rows in sides], "rows")


@draw.register
def _(answer: Prediction, figure: Figure) -> None:
    boxes = [(str(answer).split(",")[0], PALE_ORANGE)]
    boxes += [
        (rule.text, PALE_BLUE if rule == answer.rule else "#eeeeee") for rule in answer.covering
    ]
    draw_graph(figure, boxes, [(index, 0, False) for index in range(1, len(boxes))], answer.reason)


@draw.register
def _(answer: Evaluation, figure: Figure) -> None:
    confusion = answer.confusion
    if not confusion:
        raise Error("no row has a known target, so there is nothing to draw")
    actual, predicted = list(confusion), list(next(iter(confusion.values())))
    counts = [list(row.values()) for row in confusion.values()]
    figure.set_size_inches(min(3.5 + 0.6 * len(predicted), 16), min(2.5 + 0.5 * len(actual), 14))
    axes = figure.subplots()
    axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto")
    axes.set_xticks(range(len(predicted)), predicted, rotation=40, ha="right")
    axes.set_yticks(range(len(actual)), actual)
    dark = max(map(max, counts)) / 2
    for y, row in enumerate(counts if len(actual) <= 30 else ()):
        for x, count in enumerate(row):
            axes.text(
                x,
                y,
                f"{count:,}",
                ha="center",
                va="center",
                color="white" if count > dark else "black",
            )
    axes.set(xlabel="predicted", ylabel="actual")
    figure.suptitle(f"{answer.theory.target}: accuracy {answer.accuracy:.4g}", fontsize=11)
