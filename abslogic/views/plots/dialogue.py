"""A dialogue as a picture: what was sent in each round."""

from __future__ import annotations

from collections import Counter

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from abslogic.dialogue.messages import ATTACK, PROPOSAL, VETO
from abslogic.dialogue.protocol import Dialogue
from abslogic.views.plots import BLUE, GREY, ORANGE, draw, set_title
from abslogic.views.plots.labels import label


@draw.register
def _(answer: Dialogue, figure: Figure) -> None:
    counts = Counter((message.sender, message.kind, message.round) for message in answer.messages)
    rounds, names = range(1, answer.rounds + 1), list(answer.left)
    figure.set_figheight(1.2 + 1.3 * len(names))
    for name, axes in zip(names, figure.subplots(len(names), sharex=True, sharey=True)):
        below = [0] * len(rounds)
        for kind, colour in (PROPOSAL, BLUE), (ATTACK, ORANGE), (VETO, GREY):
            heights = [counts[name, kind, number] for number in rounds]
            if any(message.kind == kind for message in answer.messages):
                legend = kind if name == names[0] else ""
                axes.bar(rounds, heights, bottom=below, color=colour, label=legend)
            below = [a + b for a, b in zip(below, heights)]
        axes.set_ylabel(label(name, most=48, width=16))
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True, nbins="auto", min_n_ticks=1))
    if answer.messages:
        figure.legend(loc="outside right upper", frameon=False)
    figure.supxlabel("round", fontsize=10)
    set_title(figure, f"messages on {answer.theory.target}")
