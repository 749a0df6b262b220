"""Probabilities as pictures."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from matplotlib.figure import Figure

from abslogic.errors import Error, counted, listing
from abslogic.probability.calibration import Calibration
from abslogic.probability.inference import Inference
from abslogic.probability.paths import Path
from abslogic.probability.probability import Probability
from abslogic.probability.shares import Group
from abslogic.views.layout import PALE_BLUE
from abslogic.views.plots import BLUE, LONGEST_TICK, MOST_BARS, ORANGE, bars, draw, set_title
from abslogic.views.plots.labels import label
from abslogic.views.probability import (
    by_say,
    data_text,
    interval_text,
    mu_text,
    share_cells,
    share_text,
)


def title_of(subject: object, answer: Inference) -> str:
    evidence = answer.asked.evidence
    return f"{subject} given {listing(evidence, 5)}" if evidence else str(subject)


def require_numbers(shares: list[Any]) -> None:
    if not shares or not all(isinstance(share, Fraction) for share in shares):
        raise Error("this answer has no numbers to draw", hint="it is undefined or symbolic")


def _probability_bars(figure: Figure, title: str, shares: Sequence[tuple[str, Any]]) -> None:
    require_numbers([share for _, share in shares])
    labels = [label(value, most=LONGEST_TICK) for value, _ in shares]
    bars(figure, title, labels, [float(share) for _, share in shares], "probability")


def estimates(
    figure: Figure,
    title: str,
    lines: Sequence[tuple[str, Group | Probability]],
    *,
    as_bars: bool = False,
) -> Any:
    """Draw probabilities, the first on top, each with its interval and counts. Return the axes."""
    require_numbers([share.exact for _, share in lines if share.exact is not None])
    names = [label(name, most=2 * LONGEST_TICK, width=LONGEST_TICK) for name, _ in lines]
    pitch = 0.42 if any("\n" in name for name in names) else 0.3
    figure.set_size_inches(6.5 + max(map(_width, names)), 1.3 + pitch * len(lines))
    axes, places = figure.subplots(), range(len(lines))
    if as_bars:
        axes.barh(places, [share.value or 0 for _, share in lines], color=PALE_BLUE, edgecolor=BLUE)
    for place, (_, share) in enumerate(lines):
        if share.interval:
            axes.plot(share.interval, [place, place], color=BLUE, linewidth=2, clip_on=False)
        if share.value is not None and not as_bars:
            axes.plot(share.value, place, "o", color=BLUE, clip_on=False)
    axes.set_yticks(places, names)
    axes.set(ylim=(len(lines) - 0.4, -0.6), xlim=(0, min(1, axes.get_xlim()[1])))
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(places, [share_cells(share)[0] for _, share in lines], fontsize=9)
    figures.tick_params(length=0, pad=8)
    figures.spines["right"].set_visible(False)
    axes.grid(axis="x", alpha=0.3)
    axes.set_axisbelow(True)
    axes.set_xlabel(probability_axis([share for _, share in lines]))
    set_title(figure, title)
    return axes


def probability_axis(shares: Sequence[Group | Probability]) -> str:
    return "probability" + ", with its 95% interval" * any(share.interval for share in shares)


def _width(name: str) -> float:
    """Estimate the inches that a tick's text takes."""
    return 0.08 * max(map(len, name.split("\n")))


@draw.register
def _(answer: Probability, figure: Figure) -> None:
    if answer.asked.mu not in (None, "auto"):
        return _curve_over_mu(answer, figure)
    axes = estimates(figure, title_of(answer.asked.outcomes[0], answer), [("", answer)])
    figure.set_figheight(figure.get_figheight() + 0.3)
    axes.set(xlim=(0, 1), yticks=[])
    axes.spines["left"].set_visible(False)
    basis = f"from {data_text(answer)}"
    if answer.interval:
        basis = f"95% interval {interval_text(answer.interval)}, {basis}"
    if answer.mus:
        basis += ", with a mu for each column"
    elif answer.missed:
        basis += f" that miss {counted(answer.missed, 'part')} of the evidence"
    axes.set_xlabel(f"probability: {basis}")


def _curve_over_mu(answer: Probability, figure: Figure) -> None:
    tally, mu = answer.whole_tally(), answer.asked.mu
    limit = tally.probability("limit")
    require_numbers([limit])
    grid = [Fraction(step, 200) for step in range(100, 200)]
    axes = figure.subplots()
    axes.plot([*map(float, grid), 1.0], [*map(tally.probability, grid), limit], color=BLUE)
    if answer.value is not None:
        at = float(mu) if isinstance(mu, Fraction) else 1
        legend = f"the answer: {share_text(answer.exact, answer.counts)}"
        axes.plot(at, answer.value, "o", color=ORANGE, clip_on=False, label=legend)
        if answer.interval:
            legend = f"95% interval: {interval_text(answer.interval)}"
            axes.plot([at, at], answer.interval, color=ORANGE, clip_on=False, label=legend)
        axes.legend(frameon=False)
    axes.set(xlim=(0.5, 1), ylim=(0, 1.02), ylabel="probability")
    axes.set_xlabel(
        "mu, which blurs the outcome as well as the evidence: at 0.5 every answer is 1/2,\n"
        "and towards 1 it is the share among the nearest data"
    )
    set_title(figure, title_of(answer.asked.outcomes[0], answer))


@draw.register
def _(answer: Path, figure: Figure) -> None:
    best = [(" → ".join(values), share) for values, share in answer.best(MOST_BARS // 2)]
    subject = f"{answer.outcomes.name} from {answer.times[0]} to {answer.times[-1]}"
    _probability_bars(figure, title_of(subject, answer), best)


@draw.register
def _(answer: Calibration, figure: Figure) -> None:
    names, mus = zip(*by_say(answer.mus)[:MOST_BARS])
    figure.set_size_inches(10, max(3.5, 1.4 + 0.32 * len(names)))
    columns, axes = figure.subplots(1, 2)
    ticks = [label(name, most=LONGEST_TICK) for name in names]
    lengths = [mu - 0.5 for mu in mus]
    drawn = columns.barh(range(len(mus)), lengths, left=0.5, color=BLUE, tick_label=ticks)
    columns.bar_label(drawn, [*map(mu_text, mus)], padding=3)
    columns.invert_yaxis()
    columns.set(xlim=(0.5, 1.1), xticks=[0.5, 0.6, 0.7, 0.8, 0.9, 1])
    shown = f" (the top {len(mus)} of {len(answer.mus):,})" * (len(mus) < len(answer.mus))
    columns.set_xlabel(f"each column's mu{shown}: at 0.5 it has no say")
    set_title(figure, f"what predicts {answer.outcome}")
    axes.plot(list(answer.curve), list(answer.curve.values()), ".-", color=BLUE)
    axes.plot(answer.mu, answer.log_likelihood, "o", color=ORANGE, label=f"mu = {answer.mu}")
    axes.legend(frameon=False)
    axes.set(xlabel="one mu for all columns", ylabel="mean log-likelihood of a held-out row")
