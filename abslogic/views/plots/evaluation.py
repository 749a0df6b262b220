"""A confusion matrix as a picture."""

from __future__ import annotations

from matplotlib.figure import Figure

from abslogic.errors import Error
from abslogic.induction.evaluation import Evaluation
from abslogic.views.plots import LONGEST_TICK, draw, set_title
from abslogic.views.plots.labels import label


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
    set_title(
        figure,
        f"{answer.theory.target}: accuracy {answer.accuracy:.4g}, baseline {answer.baseline:.4g}",
    )
