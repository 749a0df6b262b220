"""Rules and their rows as pictures."""

from __future__ import annotations

from matplotlib.figure import Figure

from abslogic.errors import Error
from abslogic.formula.values import spell_value
from abslogic.induction.definitions import Coverage
from abslogic.induction.evaluation import Evaluation
from abslogic.induction.exact import Induction
from abslogic.induction.listing import RuleList
from abslogic.induction.prediction import Prediction
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE
from abslogic.views.plots import LONGEST_TICK, MOST_BARS, bars, draw, set_title
from abslogic.views.plots.graphs import draw_graph
from abslogic.views.plots.labels import Label, label


@draw.register
def _(answer: Induction | RuleList, figure: Figure) -> None:
    rules = answer.rules
    if not rules:
        raise Error("there is no rule to draw")
    shown = sorted(rules, key=lambda rule: -(rule.covers or 0))[:MOST_BARS]
    shown.sort(key=rules.index)
    labels = [label(rule.condition, f"→ {rule.head}", most=90) for rule in shown]
    is_cut = len(shown) < len(rules)
    title = f"the largest {len(shown)} of {len(rules):,} rules" if is_cut else "rules"
    axes = bars(figure, title, labels, [rule.covers or 0 for rule in shown], "rows covered")
    axes.tick_params(axis="y", labelsize=8)
    figure.set_size_inches(10, 1.2 + 0.42 * len(shown))


@draw.register
def _(answer: Coverage, figure: Figure) -> None:
    task = answer.task
    labels: list[Label] = []
    counts: list[float] = []
    for name, side in ("positives", task.positives), ("negatives", task.negatives):
        labels += label(f"{name} covered"), label(f"{name} not covered")
        counts += task.table.weigh(side & answer.covered), task.table.weigh(side & ~answer.covered)
    bars(figure, answer.rule.text, labels, counts, "rows")


@draw.register
def _(answer: Prediction, figure: Figure) -> None:
    boxes = [(["undecided" if answer.value is None else spell_value(answer.value)], PALE_ORANGE)]
    boxes += [
        ([rule.text], PALE_BLUE if rule == answer.rule else "#eeeeee") for rule in answer.covering
    ]
    draw_graph(figure, boxes, [(index, 0, False) for index in range(1, len(boxes))], answer.reason)


@draw.register
def _(answer: Evaluation, figure: Figure) -> None:
    confusion = answer.confusion
    if not confusion:
        raise Error("no row has a known target, so there is nothing to draw")
    actual = [label(value, most=LONGEST_TICK) for value in confusion]
    predicted = [label(value, most=LONGEST_TICK) for value in next(iter(confusion.values()))]
    counts = [list(row.values()) for row in confusion.values()]
    margin = 0.06 * max(map(len, predicted))  # inches, for the ticks' labels
    figure.set_size_inches(
        margin + min(3 + 0.6 * len(predicted), 16), margin + min(2 + 0.5 * len(actual), 14)
    )
    axes = figure.subplots()
    axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto")
    axes.set_xticks(range(len(predicted)), predicted, rotation=40, ha="right")
    axes.set_yticks(range(len(actual)), actual)
    dark = max(map(max, counts)) / 2
    for y, row in enumerate(counts if len(actual) <= 30 else ()):
        for x, count in enumerate(row):
            colour = "white" if count > dark else "black"
            axes.text(x, y, f"{count:,}", ha="center", va="center", color=colour)
    axes.set(xlabel="predicted", ylabel="actual")
    set_title(figure, f"{answer.theory.target}: accuracy {answer.accuracy:.4g}")
