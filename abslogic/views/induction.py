"""Rules, theories, and the rows that they cover."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from abslogic.answer import Records, detail, html, records, summary
from abslogic.errors import amount, counted, listing
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name
from abslogic.induction.definitions import Consistency, Coverage, Derivation, covers
from abslogic.induction.exact import Induction
from abslogic.induction.listing import RuleList
from abslogic.induction.smallest import Smallest
from abslogic.induction.subsumption import Clashes
from abslogic.induction.theory import HeldOut, Theory
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.views.layout import SHOWN, cut, indented
from abslogic.views.notebook import html_table
from abslogic.views.tables import row_grid, row_record

_SHOWN_RULES = 40
_INCONSISTENT = "inconsistent: some rows on opposite sides cannot be told apart"


def rule_lines(
    rules: Sequence[Rule], most: int | None = _SHOWN_RULES, held_out: Mapping[int, HeldOut] = {}
) -> list[str]:
    """Spell each rule as it can be typed again, with its counts in a comment."""
    texts = [rule.text for rule in rules[:most]]
    width = min(max(map(len, texts), default=0), 76)
    lines = [
        f"{text:{width}}{_counts(rule)}{held_out_text(held_out.get(index))}".rstrip()
        for index, (text, rule) in enumerate(zip(texts, rules))
    ]
    return cut(lines, len(rules), "rule")


def held_out_text(counts: HeldOut | None) -> str:
    if counts is None:
        return ""
    where = "held out" if counts.table is None else f"on {spell_name(counts.table)}"
    share = "" if counts.confidence is None else f", confidence {counts.confidence:.3f}"
    return f"; {where}: {counted(counts.covers, 'row')}{share}"


def _counts(rule: Rule) -> str:
    if rule.covers is None:
        return ""
    wrong = f", {amount(rule.wrong)} wrong, confidence {rule.confidence:.3f}" if rule.wrong else ""
    return f"  # {counted(rule.covers, 'row')}{wrong}"


@records.register(RuleList)
@records.register(Induction)
def rule_records(answer: Any) -> Records:
    """List the `rules` of a theory or an answer, with their counts."""
    return [
        {"if": str(rule.condition), "then": str(rule.head)}
        | {"covers": rule.covers, "wrong": rule.wrong, "confidence": rule.confidence}
        for rule in answer.rules
    ]


records.register(Theory, lambda theory: with_held_out(rule_records(theory), theory))


def with_held_out(rules: Records, theory: Theory) -> Records:
    for index, record in enumerate(rules if theory.held_out else ()):
        counts = theory.held_out.get(index)
        record["held_out_covers"] = counts and counts.covers
        record["held_out_confidence"] = counts and counts.confidence
    return rules


def size_of(rules: Sequence[Rule]) -> str:
    return f"{counted(len(rules), 'rule')}, {counted(sum(len(r.body) for r in rules), 'literal')}"


def _coverage(answer: Coverage) -> str:
    return f"{counted(answer.positives, 'positive')} and {counted(answer.negatives, 'negative')}"


@summary.register
def _(answer: Coverage) -> list[str]:
    return [f"covers {_coverage(answer)}"]


@summary.register
def _(answer: Derivation) -> list[str]:
    lines = [f"{'' if answer.holds else 'not '}derivable: it covers {_coverage(answer)}"]
    if answer.negatives:
        lines.append(f"  a counterexample is {answer.rows(False, 1)[0]}")
    return lines


@detail.register
def _(answer: Coverage) -> list[str]:
    lines = []
    for positive, noun in (False, "negative"), (True, "positive"):
        if rows := answer.rows(positive, SHOWN):
            side = answer.task.positives if positive else answer.task.negatives
            shown = cut(row_grid(rows), bits.count(answer.covered & side), "row", len(rows))
            lines += [f"the {noun}s that it covers", *indented(shown)]
    return lines or ["its body is true of no row whose target is known"]


@records.register
def _(answer: Coverage) -> Records:
    sides = True, False
    return [{**row_record(row), "positive": side} for side in sides for row in answer.rows(side)]


def _pair_names(evaluator: Evaluator, clashes: Clashes, most: int) -> list[str]:
    """Name pairs of rows, a positive and a negative, that no rule can tell apart."""
    rows = evaluator.table.rows(np.array(clashes.pairs[:most], int).ravel(), ())
    lines = [f"all that is known of {a} is true of {b} too" for a, b in zip(rows[::2], rows[1::2])]
    return indented(cut(lines, bits.count(clashes.rows), "row"))


def _pair_cells(evaluator: Evaluator, clashes: Clashes) -> list[str]:
    """Name a few such pairs, and lay out their cells."""
    rows = evaluator.table.rows(np.array(clashes.pairs[: SHOWN // 2], int).ravel())
    return [*_pair_names(evaluator, clashes, SHOWN // 2), "", *indented(row_grid(rows))]


@summary.register
def _(answer: Consistency) -> list[str]:
    if answer.holds:
        return ["consistent: no description entails one on the other side"]
    return [_INCONSISTENT, *_pair_names(answer.evaluator, answer.clashing, 3)]


@detail.register
def _(answer: Consistency) -> list[str]:
    if answer.holds:
        return summary(answer)
    return [_INCONSISTENT, *_pair_cells(answer.evaluator, answer.clashing)]


@summary.register
def _(theory: Theory) -> list[str]:
    return rule_lines(theory.rules, None, theory.held_out) + default_line(theory) or ["no rules"]


def default_line(theory: Theory) -> list[str]:
    return [] if theory.default is None else [f"otherwise {theory.claim(theory.default)}"]


def _cut_short(answer: RuleList) -> list[str]:
    cause = "raise the limit" if answer.is_cut_short else "not every value of a column was tried"
    return [] if answer.complete else [f"... there may be more: {cause}"]


@summary.register
def _(answer: RuleList) -> list[str]:
    return [*rule_lines(answer.rules, None), *_cut_short(answer)] or ["no rule is derivable"]


def _uncovered(answer: Induction) -> str:
    rows_suffice = bits.count(answer.hopeless.rows) == bits.count(answer.left)
    rival = "a negative" if rows_suffice else "a negative or an argument"
    return f"uncovered: {counted(answer.uncovered, 'positive')} that no rule can tell from {rival}"


def _no_rules(answer: Induction) -> list[str]:
    cause = answer.no_rules
    return [cause.reason, *indented([f"try: {tip}" for tip in cause.advice()])] if cause else []


def _induction(answer: Induction, rules: list[str]) -> list[str]:
    """Describe a learned theory, around the lines of its `rules`."""
    lead = size_of(answer.rules)
    if isinstance(answer, Smallest):
        bound = f"any theory has at least {counted(answer.lower_bound, 'rule')}"
        lead += " (proved smallest)" if answer.optimal else f" (not proved smallest; {bound})"
    lines = [lead, *indented([*rules, *default_line(answer.theory)])]
    lines += _no_rules(answer)
    if answer.uncovered and answer.default is None:
        lines += [_uncovered(answer), *_pair_names(answer.evaluator, answer.hopeless, 3)]
    return lines


summary.register(Induction, lambda answer: _induction(answer, rule_lines(answer.rules)))
html.register(Induction, lambda answer: html_table(answer, *_induction(answer, [])))
html.register(RuleList, lambda answer: html_table(answer, *_cut_short(answer)))
html.register(Theory, lambda theory: html_table(theory, *default_line(theory)))


@detail.register
def _(answer: Induction) -> list[str]:
    lines = []
    for rule in answer.rules[:_SHOWN_RULES]:
        coverage = covers(answer.evaluator, rule)
        examples = listing(coverage.rows(True, 5))
        lines += [rule.text, f"  covers {_coverage(coverage)}, such as {examples}"]
        if coverage.negatives:
            lines.append(f"  its exceptions include {listing(coverage.rows(False, 5))}")
    lines = cut(lines, len(answer.rules), "rule", _SHOWN_RULES)
    if answer.hopeless.pairs:
        lines += [_uncovered(answer), *_pair_cells(answer.evaluator, answer.hopeless)]
    return lines or _no_rules(answer) or ["there is no positive row to explain"]
