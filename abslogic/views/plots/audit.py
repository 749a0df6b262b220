"""How many rows break each formula."""

from __future__ import annotations

from matplotlib.figure import Figure

from abslogic.rows.audit import Audit
from abslogic.views.audit import headline
from abslogic.views.plots import LONGEST_TICK, MOST_BARS, bars, draw
from abslogic.views.plots.labels import label


@draw.register
def _(answer: Audit, figure: Figure) -> None:
    broken = sorted([*answer.alone, *answer.jointly], key=lambda violation: -violation.size)
    counts = [(str(violation), violation.size) for violation in broken]
    counts = counts or [(str(premise), 0) for premise in answer.premises]
    title = headline(answer)
    if len(counts) > MOST_BARS:
        title += f" (the first {MOST_BARS} of {len(counts):,} formulas)"
    labels = [label(text, most=1000, width=LONGEST_TICK) for text, _ in counts[:MOST_BARS]]
    axes = bars(
        figure, title, labels, [size for _, size in counts[:MOST_BARS]], "rows that break it"
    )
    further_lines = max((text.count("\n") for text in labels), default=0)
    figure.set_figheight(figure.get_figheight() + 0.16 * further_lines * len(labels))
    axes.set_xlim(0, max(axes.get_xlim()[1], 1))
    axes.xaxis.get_major_locator().set_params(integer=True)
