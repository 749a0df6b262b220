"""How often a theory is right."""

from __future__ import annotations

import numpy as np

from abslogic.answer import Records, detail, html, records, summary
from abslogic.errors import amount, counted
from abslogic.formula.rewrite import attributes
from abslogic.formula.values import value_text
from abslogic.induction.evaluation import Evaluation
from abslogic.table import bits
from abslogic.views.layout import SHOWN, brief, cut, decimal, grid, indented
from abslogic.views.notebook import html_table
from abslogic.views.prediction import mismatches
from abslogic.views.tables import row_grid

_APART = {"time": "later rows", "sequence": "other sequences", "scene": "other scenes"}


@summary.register
def _(answer: Evaluation) -> list[str]:
    return _figures(answer, SHOWN, SHOWN)


def _figures(answer: Evaluation, most_classes: float, most_rules: int) -> list[str]:
    if answer.accuracy is None:
        return ["undefined: no row has a known target"]
    score = f"{amount(answer.right)} right of {counted(answer.rows, 'row')}"
    always = answer.theory.claim(answer.majority)
    lines = [f"baseline {decimal(answer.baseline or 0)}: always {always}"]
    lines.append(f"accuracy {decimal(answer.accuracy)}: {score}")
    lines[1] += f", by {answer.folds}-fold cross-validation" if answer.folds else ""
    figures = {"AUC": answer.auc, "log loss": answer.log_loss}
    if known := [f"{name} {decimal(x)}" for name, x in figures.items() if x is not None]:
        lines.append(", ".join(known))
    if apart := " of ".join(_APART[role] for role in answer.apart):
        lines.append(f"  each fold is tested on {apart} than it learned from")
    if answer.undecided:
        lines.append(f"  {counted(answer.undecided, 'row')} undecided, and counted as wrong")
    lines += mismatches(answer.scored)
    lines += _confusion(answer) if len(answer.confusion) <= most_classes else []
    return lines + _rules(answer, most_rules)


def _rules(answer: Evaluation, most: int) -> list[str]:
    """Lay out the largest rules' confidence when they were learned, and on these rows."""
    rules, held_out = answer.theory.rules, answer.held_out
    if not held_out:
        return []
    lines = [["learned", "held out" if answer.folds else "here", "rows", "rule"]]
    for index in sorted(sorted(held_out, key=lambda i: -(rules[i].covers or 0))[:most]):
        rule, counts = rules[index], held_out[index]
        share = "" if counts.confidence is None else f"{counts.confidence:.3f}"
        lines.append([f"{rule.confidence:.3f}", share, amount(counts.covers), rule.text])
    shown = cut(grid(lines, right=range(3)), len(held_out), "rule", len(lines) - 1)
    if answer.folds and len(held_out) < len(rules):
        shown.append(f"and {counted(len(rules) - len(held_out), 'rule')} that no fold could test")
    return ["the confidence of each rule", *indented(shown)]


def _confusion(answer: Evaluation) -> list[str]:
    """Lay out the confusion matrix, with each class's recall and precision."""
    predicted = next(iter(answer.confusion.values()), ())
    rows = [["actual \\ predicted", *map(brief, predicted), "recall", "precision"]]
    for (value, counts), figures in zip(answer.confusion.items(), answer.classes.values()):
        shares = figures["recall"], figures["precision"]
        texts = ["" if share is None else f"{share:.3f}" for share in shares]
        rows.append([brief(value), *map(amount, counts.values()), *texts])
    return indented(grid(rows, right=range(1, len(rows[0])))) if len(rows) > 1 else []


@detail.register
def _(answer: Evaluation) -> list[str]:
    wrong, theory = answer.labelled & ~answer.correct, answer.theory
    chosen = bits.rows(wrong, SHOWN)
    figures = _figures(answer, np.inf, 4 * SHOWN)
    if not len(chosen):
        return figures
    predicted = ["nothing"] * len(chosen)
    for value, rows in answer.predicted.items():
        for position in np.flatnonzero(bits.at(rows, chosen)):
            predicted[position] = brief(value_text(value))
    names = answer.evaluator.sources(name for rule in theory for name in attributes(rule.condition))
    cells = answer.evaluator.table.rows(chosen, [*names, theory.column])
    lines = cut(row_grid(cells, {"predicted": predicted}), bits.count(wrong), "row", len(chosen))
    return [*figures, "the rows that it gets wrong", *indented(lines)]


@records.register
def _(answer: Evaluation) -> Records:
    return [{"actual": actual, **counts} for actual, counts in answer.confusion.items()]


html.register(Evaluation, lambda answer: html_table(answer, *summary(answer)))
