"""Scorecards, and what they say of a case or a table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from abslogic.answer import Records, detail, html, records, summary
from abslogic.errors import amount, counted, listing
from abslogic.formula.values import spell_name, spell_value, value_text
from abslogic.induction.case_scores import ScorePrediction, in_points
from abslogic.induction.row_scores import RowScores
from abslogic.induction.scorecard import CENTS, DOUBLING, Scorecard, ScoredInduction, ScoredRule
from abslogic.induction.table_scores import ScorePredictions
from abslogic.table import bits
from abslogic.views.induction import held_out_text, rule_records, size_of, with_held_out
from abslogic.views.layout import SHOWN, brief, cut, decimal, grid, indented
from abslogic.views.notebook import html_table
from abslogic.views.prediction import changes, mismatches, table_title


def signed(points: float) -> str:
    return f"{points:+g}" if points else "0"


def covered_text(covers: float) -> str:
    """Spell a rule's rows, or their weight, briefly enough to stand beside it."""
    return f"{amount(covers)} by weight" if isinstance(covers, float) else counted(covers, "row")


def card_lines(card: Scorecard) -> list[str]:
    """Lay out each score's base and rules, and say how to read the sum."""
    lines, bare = [], []
    for label, value in enumerate(card.scored):
        is_shifted = len(card.scored) > 1 and card.cutoffs[label]
        cutoff = f", with a cutoff of {card.cutoffs[label]}" if is_shifted else ""
        if len(card.scored) > 1 and label not in card.labels:
            bare.append([signed(card.bases[label]), f"{card.claim(value)}{cutoff}"])
            continue
        rows = [[signed(card.bases[label]), "base", ""]]
        rows += [
            [signed(rule.points), str(rule.condition), _counts(card, index)]
            for index, rule in enumerate(card.rules)
            if card.labels[index] == label
        ]
        lines += [f"points for {card.claim(value)}{cutoff}", *indented(grid(rows, right=[0]))]
    if bare:
        lines += ["points for each class that has no rule", *indented(grid(bare, right=[0]))]
    return [*lines, *_reading(card)]


def _counts(card: Scorecard, index: int) -> str:
    rule = card.rules[index]
    if not rule.covers:
        return "" if rule.covers is None else "# 0 rows"
    members = f"{amount(rule.covers - rule.wrong)} of {covered_text(rule.covers)}"
    return f"# {members} ({rule.confidence:.3f}){held_out_text(card.held_out.get(index))}"


def _reading(card: Scorecard) -> list[str]:
    if len(card.scored) > 1:
        winner = "score furthest above its cutoff" if any(card.cutoffs) else "highest score"
        return [f"the {winner} wins, and {DOUBLING} more points make a class twice as likely"]
    first, second = map(card.claim, card.classes)
    return [
        f"{first} from {card.cutoff} points, otherwise {second}",
        f"0 points are even odds, and every {DOUBLING} double them",
    ]


def _lead(answer: ScoredInduction) -> list[str]:
    if answer.rules:
        return [size_of(answer.rules)]
    if answer.has_one_class:
        return ["0 rules: all the rows are of one class, so there is nothing to tell apart"]
    return [
        "0 rules: no column tells the classes apart by more than chance would",
        "  more rows or other columns may help; drivers lists any subgroup that stands out",
    ]


summary.register(Scorecard, card_lines)
html.register(Scorecard, lambda card: html_table(card, *card_notes(card)))
html.register(ScoredInduction, lambda a: html_table(a, *_lead(a), *card_notes(a.theory)))


def card_notes(card: Scorecard) -> list[str]:
    """Say what a table of the rules leaves out."""
    return [*_bases(card), *_reading(card)]


def _never(answer: ScoredInduction) -> list[str]:
    """Say so if a class is too rare for any row to be given it."""
    card, evaluator = answer.theory, answer.evaluator
    if len(card.scored) > 1 or not card.rules:
        return []
    with evaluator.background.deadline:
        rows = RowScores(card, evaluator, with_knowledge=False)
        if bits.some(rows.by_value[card.classes[0]]):
            return []
        expected = round(rows.probabilities()[:, 0].sum())
        bar = np.sort(rows.scores()[:, 0])[-max(expected, 1)] / CENTS
    cost = math.ceil(2 ** (-math.floor(bar) / DOUBLING))
    # A min confidence would hold the cutoff up, whatever the cost.
    advice = f"with cost {cost}{' and no min confidence' * bool(card.cutoff)}"
    return [f"no row reaches {card.cutoff} points; {advice}, the likeliest would"]


def _bases(card: Scorecard) -> list[str]:
    return [
        f"base {signed(b)} for {card.claim(value)}" for value, b in zip(card.scored, card.bases)
    ]


@summary.register
def _(answer: ScoredInduction) -> list[str]:
    return [*_lead(answer), *card_lines(answer.theory), *_never(answer)]


@detail.register
def _(answer: ScoredInduction) -> list[str]:
    card, rows = answer.theory, [["points", "if unknown", "rule"]]
    rows += [[signed(rule.points), signed(rule.expected), rule.text] for rule in card.rules]
    return [*_bases(card), *grid(rows, right=[0, 1]), *_reading(card)]


@records.register(ScoredInduction)
@records.register(Scorecard)
def _(answer: Any) -> Records:
    card = getattr(answer, "theory", answer)
    return [
        record | {"points": rule.points, "expected": rule.expected}
        for record, rule in zip(with_held_out(rule_records(card), card), card.rules)
    ]


def _terms(answer: ScorePrediction, labels: Sequence[int]) -> list[str]:
    """Add up the case's points for some classes."""
    card, lines = answer.predictor.theory, []
    for label in labels:
        rows = [[signed(card.bases[label]), "base"]]
        for rule in (r for r, scored in zip(card.rules, card.labels) if scored == label):
            if rule in answer.covering:
                rows.append([signed(rule.points), str(rule.condition)])
            elif rule in answer.unjudged:
                rows.append([signed(rule.expected), _expectation(rule)])
        total = f"{in_points(answer.scores[label]):g} points for {card.claim(card.classes[label])}"
        lines += [total, *indented(grid(rows, right=[0]))]
    return indented(lines)


def _expectation(rule: ScoredRule) -> str:
    return f"expected of {signed(rule.points)}, as it cannot be judged: {rule.condition}"


def _prediction(answer: ScorePrediction, labels: Sequence[int]) -> list[str]:
    lines = [
        f"{spell_value(answer.value)}, with probability {decimal(answer.probability)}: {answer.reason}",
        *_terms(answer, labels),
    ]
    if answer.unjudged:
        effect = "the probability, but not the value" if answer.decided else "the value"
        lines.append(f"  knowing {listing(answer.needs, spell=spell_name)} may change {effect}")
    if answer.unused:
        lines.append(f"  no rule speaks of {listing(map(spell_name, answer.unused))}")
    return lines


@summary.register
def _(answer: ScorePrediction) -> list[str]:
    card = answer.predictor.theory
    return _prediction(answer, [card.classes.index(answer.value) * (len(card.scored) > 1)])


@detail.register
def _(answer: ScorePrediction) -> list[str]:
    card = answer.predictor.theory
    ranked = sorted(
        range(len(card.scored)), key=lambda i: CENTS * card.cutoffs[i] - answer.scores[i]
    )
    return _prediction(answer, ranked[:2]) + changes(answer)


@records.register
def _(answer: ScorePrediction) -> Records:
    counting: list[tuple[Any, bool | None, float]] = [
        (rule, True, rule.points) for rule in answer.rules
    ]
    counting += [
        (rule, None, rule.expected) for rule in answer.unjudged if isinstance(rule, ScoredRule)
    ]
    return [
        {"if": str(rule.condition), "then": str(rule.head), "applies": applies, "points": points}
        for rule, applies, points in counting
    ]


@summary.register
def _(answer: ScorePredictions) -> list[str]:
    scored = answer.scored
    sizes = {value: bits.count(rows) for value, rows in scored.by_value.items()}
    lines = [table_title(answer, sizes), *mismatches(scored)]
    if answer.unjudged:
        lines.append(
            f"  {counted(answer.unjudged, 'row')} marked unjudged: rules count at their expected "
            f"points without {listing(scored.needs, spell=spell_name)}"
        )
    return lines + _first_rows(answer, SHOWN // 2, with_rules=False)


@detail.register
def _(answer: ScorePredictions) -> list[str]:
    return [summary(answer)[0], *_first_rows(answer, SHOWN, with_rules=True)]


def _first_rows(answer: ScorePredictions, most: int, *, with_rules: bool) -> list[str]:
    scored = answer.scored
    first = np.arange(min(most, answer.rows))
    if not len(first):
        return []
    labels, card = scored.labels()[first], scored.theory
    chances, scores = scored.probabilities()[first], scored.scores()[first]
    states = np.array(
        [bits.at(a, first) + 2 * bits.at(b, first) for a, b in zip(scored.covered, scored.open)]
    )
    rows = [["", "prediction", "probability", "points", "rules" * with_rules]]
    for at, (row, label) in enumerate(zip(scored.table.rows(first, ()), labels.tolist())):
        points = in_points(int(scores[at, min(label, len(card.scored) - 1)]))
        rows.append([brief(str(row)), brief(value_text(scored.outcomes[label]))])
        rows[-1] += [f"{chances[at, label]:.3f}", f"{points:g}", ""]
        reasons = [card.reasons(r)[s[at] - 1] for r, s in zip(card.rules, states) if s[at]]
        rows[-1][-1] = "; ".join(reasons) * with_rules
    return indented(cut(grid(rows, right=[2, 3]), answer.rows, "row", len(first)))
