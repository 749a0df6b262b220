"""Probabilities as pictures."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from matplotlib.figure import Figure

from abslogic.errors import Error, listing
from abslogic.probability.calibration import Calibration
from abslogic.probability.distribution import Distribution
from abslogic.probability.inference import Inference
from abslogic.probability.paths import Path
from abslogic.probability.probability import Probability
from abslogic.views.layout import decimal
from abslogic.views.plots import BLUE, LONGEST_TICK, MOST_BARS, ORANGE, bars, draw, set_title
from abslogic.views.plots.labels import label


def _title(subject: object, answer: Inference) -> str:
    evidence = answer.asked.evidence
    return f"{subject} given {listing(evidence, 5)}" if evidence else str(subject)


def _require_numbers(shares: list[Any]) -> None:
    if not shares or not all(isinstance(share, Fraction) for share in shares):
        raise Error("this answer has no numbers to draw", hint="it is undefined or symbolic")


def _probability_bars(figure: Figure, title: str, shares: Sequence[tuple[str, Any]]) -> None:
    _require_numbers([share for _, share in shares])
    labels = [label(value, most=LONGEST_TICK) for value, _ in shares]
    bars(figure, title, labels, [float(share) for _, share in shares], "probability")


@draw.register
def _(answer: Probability, figure: Figure) -> None:
    tally, mu = answer.whole_tally(), answer.asked.mu
    limit = tally.probability("limit")
    _require_numbers([limit])
    grid = [Fraction(step, 200) for step in range(100, 200)]
    axes = figure.subplots()
    axes.plot([*map(float, grid), 1.0], [*map(tally.probability, grid), limit], color=BLUE)
    if answer.value is not None:
        at = float(mu) if isinstance(mu, Fraction) else 1
        legend = f"the answer: {decimal(answer.value)}"
        axes.plot(at, answer.value, "o", color=ORANGE, clip_on=False, label=legend)
        axes.legend(frameon=False)
    axes.set(xlim=(0.5, 1), ylim=(0, 1.02), ylabel="probability")
    axes.set_xlabel(
        "mu, which blurs the outcome as well as the evidence: at 0.5 every answer is 1/2,\n"
        "and towards 1 it is the share among the nearest data"
    )
    set_title(figure, _title(answer.asked.outcomes[0], answer))


@draw.register
def _(answer: Distribution, figure: Figure) -> None:
    shares = answer.likeliest(MOST_BARS + 1)
    title = _title(answer.subject, answer)
    if len(shares) > MOST_BARS:
        title += f" (the likeliest {MOST_BARS} of {len(answer.exact):,} values)"
    _probability_bars(figure, title, shares[:MOST_BARS])


@draw.register
def _(answer: Path, figure: Figure) -> None:
    best = [(" → ".join(values), share) for values, share in answer.best(MOST_BARS // 2)]
    subject = f"{answer.outcomes.name} from {answer.times[0]} to {answer.times[-1]}"
    _probability_bars(figure, _title(subject, answer), best)


@draw.register
def _(answer: Calibration, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot(list(answer.curve), list(answer.curve.values()), ".-", color=BLUE)
    axes.plot(answer.mu, answer.log_likelihood, "o", color=ORANGE, label=f"mu = {answer.mu}")
    axes.legend(frameon=False)
    axes.set(xlabel="mu", ylabel="mean log-likelihood of a held-out row")
