"""Answers as pictures. Each function draws on a figure, and nothing opens a window."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from abslogic.answer import Answer
from abslogic.errors import Error, listing
from abslogic.probability.calibration import Calibration
from abslogic.probability.distribution import Distribution
from abslogic.probability.paths import Path as BestPath
from abslogic.probability.probability import Probability
from abslogic.probability.query import Inference
from abslogic.views.layout import brief, decimal

FORMATS = {".png": "png", ".svg": "svg", ".pdf": "pdf"}
BLUE, ORANGE, GREY = "#2f6db5", "#d9822b", "#8a8f98"
_MOST_BARS = 20
_STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's value is a dollar
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "savefig.dpi": 140,
}


def save(answer: Answer, path: Path, kind: str) -> None:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(7, 4), layout="constrained")
        draw(answer, figure)
        figure.savefig(path, format=kind)


@singledispatch
def draw(answer: Answer, figure: Figure) -> None:
    raise Error(f"an answer to {answer.query} has nothing to draw", hint="why explains it")


def bars(
    figure: Figure, title: str, labels: Sequence[str], values: Sequence[float], unit: str
) -> Any:
    """Horizontal bars, the first on top."""
    figure.set_figheight(1.4 + 0.32 * len(labels))
    axes = figure.subplots()
    drawn = axes.barh(range(len(labels)), values, color=BLUE, tick_label=list(labels))
    axes.bar_label(
        drawn, [decimal(value) if value < 1 else f"{value:,g}" for value in values], padding=3
    )
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlabel(unit)
    figure.suptitle(title, wrap=True, fontsize=11)
    return axes


def _title(subject: object, answer: Inference) -> str:
    evidence = answer.asked.evidence
    return f"{subject} given {listing(evidence, 5)}" if evidence else str(subject)


def _defined(shares: Any) -> None:
    if not shares or not all(isinstance(share, Fraction) for share in shares):
        raise Error("this answer has no numbers to draw", hint="it is undefined or symbolic")


@draw.register
def _(answer: Probability, figure: Figure) -> None:
    tally, mu = answer.whole_tally(), answer.asked.mu
    limit = tally.probability("limit")
    _defined([limit])
    grid = [Fraction(step, 200) for step in range(100, 200)]
    axes = figure.subplots()
    axes.plot([*map(float, grid), 1.0], [*map(tally.probability, grid), limit], color=BLUE)
    if answer.value is not None:
        at = float(mu) if isinstance(mu, Fraction) else 1
        axes.plot(
            at,
            answer.value,
            "o",
            color=ORANGE,
            clip_on=False,
            label=f"the answer: {decimal(answer.value)}",
        )
        axes.legend(frameon=False)
    axes.set(xlim=(0.5, 1), ylim=(0, 1.02), ylabel="probability")
    axes.set_xlabel("mu: from ignoring the evidence (0.5) to trusting only the nearest data (1)")
    figure.suptitle(_title(answer.asked.outcomes[0], answer), wrap=True, fontsize=11)


@draw.register
def _(answer: Distribution, figure: Figure) -> None:
    _defined(answer.exact.values())
    shares = sorted(answer.exact.items(), key=lambda pair: -pair[1])
    title = _title(answer.subject, answer)
    if len(shares) > _MOST_BARS:
        title += f" (the likeliest {_MOST_BARS} of {len(shares):,} values)"
    labels, values = zip(*[(brief(value), float(share)) for value, share in shares[:_MOST_BARS]])
    bars(figure, title, labels, values, "probability")


@draw.register
def _(answer: BestPath, figure: Figure) -> None:
    best = answer.best(_MOST_BARS // 2)
    _defined([share for _, share in best])
    subject = f"{answer.outcomes.name} from {answer.times[0]} to {answer.times[-1]}"
    labels = [brief(" → ".join(values)) for values, _ in best]
    bars(
        figure, _title(subject, answer), labels, [float(share) for _, share in best], "probability"
    )


@draw.register
def _(answer: Calibration, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot(list(answer.curve), list(answer.curve.values()), ".-", color=BLUE)
    axes.plot(answer.mu, answer.log_likelihood, "o", color=ORANGE, label=f"mu = {answer.mu}")
    axes.legend(frameon=False)
    axes.set(xlabel="mu", ylabel="mean log-likelihood of a held-out row")
