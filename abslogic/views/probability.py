"""Probabilities, and the data behind them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import floor, log10
from typing import Any

from abslogic.answer import Records, detail, records, summary
from abslogic.errors import amount, counted, listing
from abslogic.formula.values import value_text
from abslogic.probability.calibration import Calibration
from abslogic.probability.inference import Inference
from abslogic.probability.paths import Path
from abslogic.probability.probability import Probability
from abslogic.probability.shares import Group, exact_text
from abslogic.probability.tally import is_sharp
from abslogic.probability.time import Stretches
from abslogic.views import grounds
from abslogic.views.layout import SHOWN, brief, cut, decimal, grid, indented
from abslogic.views.tables import row_grid, row_record

_LONGEST_FRACTION = 24
_LONGEST_BAR = 20


def share_text(exact: Any, counts: tuple[int, int] | None = None) -> str:
    """Spell a probability as its counts or a fraction, if that is short, and as a decimal."""
    text = str(exact_text(exact) if counts is None else f"{counts[0]}/{counts[1]}")
    if not isinstance(exact, Fraction) or (exact.denominator == 1 and counts is None):
        return text
    rounded = decimal(float(exact))
    return f"{text} = {rounded}".replace("= >", "> ") if len(text) <= _LONGEST_FRACTION else rounded


def interval_text(interval: tuple[float, float]) -> str:
    """Spell the ends to two digits of the interval's width, and to at least two decimals."""
    low, high = interval
    places = min(max(2, 1 - floor(log10(max(high - low, 1e-12)))), 12)
    return " to ".join(f"{end:.{places}f}" if 0 < end < 1 else f"{end:g}" for end in interval)


def share_cells(share: Group | Probability) -> list[str]:
    """Spell a probability and its interval as two cells of a grid."""
    if share.exact is None:
        return ["undefined", ""]
    if share.counts is None and share.value is not None:  # a fraction would pass for counts
        return [decimal(share.value), ""]
    interval = interval_text(share.interval) if share.interval else ""
    return [share_text(share.exact, share.counts), interval]


def share_grid(titles: Sequence[str], lines: Sequence[Sequence[str]]) -> list[str]:
    """Lay out lines of values and `share_cells` under a heading, with the equals signs aligned."""
    at = len(titles)
    width = max(line[at].find(" = ") for line in lines)
    aligned = [
        [
            *line[:at],
            " " * (width - line[at].find(" = ")) * (" = " in line[at]) + line[at],
            *line[at + 1 :],
        ]
        for line in lines
    ]
    has_intervals = any(line[at + 1] for line in lines)
    heading = [*map(brief, titles), "probability", "95% interval" * has_intervals]
    return grid([[*heading, *[""] * (len(lines[0]) - len(heading))], *aligned])


def undefined(answer: Inference) -> list[str]:
    """Say why there is no probability."""
    unit = answer.asked.space.unit
    if answer.missed is None or answer.skipped:
        if not answer.tally.counts:
            return [f"undefined: there is no {unit}"]
        fitting = " that fits" if answer.asked.evidence else ""
        return [f"undefined: the outcome is unknown in every {unit}{fitting}"]
    if answer.asked.mu == 1:
        extent, notes = "all", _contradiction(answer) or ["without mu 1, the nearest decide"]
    else:
        extent, notes = "any of", [*_contradiction(answer), *_unseen(answer)]
    return [f"undefined: no {unit} satisfies {extent} the evidence", *indented(notes)]


def _contradiction(answer: Inference) -> list[str]:
    parts = answer.contradiction
    if len(parts) < 2:
        return [f"{part} contradicts itself" for part in parts]
    return [f"these contradict each other: {'; '.join(parts)}"]


def _unseen(answer: Inference) -> list[str]:
    return [f"no row has {listing(answer.unseen)}"] if answer.unseen else []


def data_text(answer: Inference) -> str:
    """Count the rows, or stretches of rows, that the answer rests on."""
    unit = answer.asked.space.unit
    if isinstance(answer.rows, int):
        return counted(answer.rows, unit)
    return f"{counted(answer.size, unit)} of total weight {amount(answer.rows)}"


def by_say(mus: dict[str, float]) -> list[tuple[str, float]]:
    """List the columns with their mus, the one that matters most first."""
    return sorted(mus.items(), key=lambda pair: -pair[1])


def mu_text(mu: float) -> str:
    return f"{mu:.3f}" if mu < 0.9995 else ">0.999"


def notes_on(answer: Inference) -> list[str]:
    """List what a reader must know to trust the number."""
    asked, notes = answer.asked, _unseen(answer)
    unit = asked.space.unit
    if isinstance(asked.space, Stretches) and asked.space.timeline.uneven:
        notes.append(asked.space.timeline.uneven)
    if answer.mus:
        mus = [f"{brief(name)} {mu_text(mu)}" for name, mu in by_say(answer.mus)]
        notes.append(f"mu for {listing(mus, 6)}")
    if answer.missed:
        least = f"{answer.missed} of its {counted(len(asked.evidence), 'part')}"
        nearest = "these miss" if is_sharp(asked.mu) else "the nearest miss"
        notes.append(f"no {unit} satisfies all the evidence; {nearest} {least}")
        notes += _contradiction(answer)
    if isinstance(answer, Probability) and not is_sharp(asked.mu) and asked.mu != "auto":
        note = "mu also blurs the outcome, which it does not in distribution"
        if asked.mu != "symbolic":
            note += f"; without that it is {share_text(answer.unblurred)}"
        notes.append(note)
    if answer.skipped:
        note = f"left out {counted(answer.skipped, unit)} where the outcome is unknown"
        bounds = getattr(answer, "bounds", None)
        if bounds and bounds[0] != bounds[1]:
            note += f"; with them it is between {decimal(bounds[0])} and {decimal(bounds[1])}"
        notes.append(note)
    return indented(notes)


@summary.register
def _(answer: Probability) -> list[str]:
    if answer.exact is None:
        return undefined(answer)
    line = f"{share_text(answer.exact, answer.counts)}, from {data_text(answer)}"
    if answer.interval:
        line += f"; 95% interval {interval_text(answer.interval)}"
    return [line, *notes_on(answer)]


@summary.register
def _(answer: Path) -> list[str]:
    best = answer.best(3)
    if not best:
        return undefined(answer)
    lines = grid([[" → ".join(map(brief, values)), share_text(share)] for values, share in best])
    tie = [f"  the first ties with {counted(answer.ties, 'other path')}"] if answer.ties else []
    return [*lines, f"from {data_text(answer)}", *tie, *notes_on(answer)]


@summary.register
def _(answer: Calibration) -> list[str]:
    basis = f"over {counted(answer.rows, 'held-out row')}"
    best = f"mu {answer.mu}, with mean log-likelihood {answer.log_likelihood:.4g} {basis}"
    lines = [
        [brief(name), mu_text(mu), "█" * round(_LONGEST_BAR * (2 * mu - 1))]
        for name, mu in by_say(answer.mus)[: 2 * SHOWN]
    ]
    table = cut(grid(lines), len(answer.mus), "column", len(lines))
    return [best, "mu auto gives each column its own, and at 0.5 it has no say:", *indented(table)]


@detail.register
def _(answer: Calibration) -> list[str]:
    rows = [[str(mu), f"{score:.4g}"] for mu, score in answer.curve.items()]
    return grid([["mu", "mean log-likelihood"], *rows])


@detail.register
def _(answer: Inference) -> list[str]:
    data = answer.posterior(SHOWN)
    if not data:
        return undefined(answer)
    space = answer.asked.space
    names = [f"{datum.rows[0]} to {datum.rows[-1]}" for datum in data]
    # Several rows to a datum: show fewer data, and the start of a long one.
    data = [replace(datum, rows=datum.rows[: 2 * SHOWN]) for datum in data]
    data = data[: max(1, 3 * SHOWN // max(len(datum.rows) for datum in data))]

    def beside(cells: list[str]) -> list[str]:
        """Make a column that has each datum's cell in the first of its rows."""
        column = []
        for datum, cell in zip(data, cells):
            column += [cell, *[""] * (len(datum.rows) - 1)]
        return column

    extra = {
        "outcome": beside([brief(value_text(datum.outcome)) for datum in data]),
        "share": beside([decimal(float(datum.share)) for datum in data]),
    }
    if isinstance(space, Stretches):
        times = [f"@{time}" for datum in data for time in range(1, len(datum.rows) + 1)]
        extra = {"at": times, "stretch": beside(names[: len(data)]), **extra}
    if any(datum.misses for datum in data):
        extra["misses"] = beside([listing(datum.misses, 3) for datum in data])
    lines = row_grid([row for datum in data for row in datum.rows], extra)
    lead = f"it rests on {data_text(answer)}"
    if isinstance(answer, Probability) and is_sharp(answer.asked.mu):
        true = space.table.amount(answer.tally.counts[answer.missed or 0][0])
        lead += f", and is true of {amount(true)}"
    if isinstance(answer.rows, int):
        return [lead, *indented(cut(lines, answer.rows, space.unit, sum(d.weight for d in data)))]
    return [lead, *indented(cut(lines, answer.size, space.unit, len(data)))]


@grounds.register(Inference)
@records.register(Probability)
def _(answer: Inference) -> Records:
    return [
        {**row_record(row), "outcome": datum.outcome, "share": float(datum.share)}
        for datum in answer.posterior()
        for row in datum.rows
    ]


@records.register
def _(answer: Path) -> Records:
    return [{"path": " ".join(path), "probability": float(p)} for path, p in answer.best(1000)]


@records.register
def _(answer: Calibration) -> Records:
    return [{"mu": mu, "log_likelihood": score} for mu, score in answer.curve.items()]
