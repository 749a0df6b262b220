"""Cross-validation: how well a way of learning does on rows that it has not seen."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.errors import Error, listing
from abslogic.formula import And
from abslogic.formula.rewrite import attributes
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import DATE, spell_name
from abslogic.induction.evaluation import Evaluation, evaluate, rule_counts
from abslogic.induction.folds import folds_of, kept_apart
from abslogic.induction.row_predictions import RowPredictions
from abslogic.induction.theory import HeldOut, Theory
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Bits


def cross_validate(
    theory: Theory, evaluator: Evaluator, background: BackgroundTheory, folds: int
) -> Evaluation:
    """Learn the theory again for each fold, and judge all the folds' predictions together."""
    table, learn = evaluator.table, theory.recipe
    if learn is None:
        raise Error("only a theory from induce can be learned again for each fold", about="folds")
    whole = evaluate(theory, evaluator, background)
    results: list[Evaluation] = []
    held_out: dict[int, HeldOut] = {}
    for fold in folds_of(table, folds):
        part = table.take(np.flatnonzero(fold.learned), table.name)
        learned = learn(Evaluator(part, evaluator.background))
        result = evaluate(learned, evaluator, background, bits.pack(fold.tested))
        counts = rule_counts(result.scored, result.labelled)
        for index, twin in _twins(whole.scored, result.scored, bits.pack(fold.learned)):
            covers, wrong, _ = held_out.get(index, HeldOut(0, 0))
            held_out[index] = HeldOut(covers + counts[twin][0], wrong + counts[twin][1])
        results.append(result)
    if not results:
        raise Error(
            "no fold has earlier rows of other sequences to learn from",
            hint="pick the later rows with: table NAME from TABLE where F, and evaluate on those",
            about="folds",
        )
    predicted: dict[object, Bits] = {}
    for result in results:
        for value, rows in result.predicted.items():
            predicted[value] = predicted.get(value, table.nothing) | rows & result.labelled
    return replace(
        whole,
        predicted=predicted,
        labelled=reduce(or_, (result.labelled for result in results)),
        correct=reduce(or_, (result.correct for result in results)),
        held_out={index: counts for index, counts in sorted(held_out.items()) if counts.covers},
        parts=results,
        folds=folds,
        apart=kept_apart(table),
        warnings=_shuffled_dates([theory, *[result.theory for result in results]], evaluator),
    )


def _twins(whole: RowPredictions, fold: RowPredictions, learned: Bits) -> Iterator[tuple[int, int]]:
    """Pair each rule with one that the fold learned too, if any, but for its thresholds.

    Of the fold's own rows that either covers, both must cover at least half.
    """
    by_shape: dict[Hashable, list[int]] = {}
    for twin, rule in enumerate(fold.theory):
        by_shape.setdefault(_shape(rule), []).append(twin)
    for index, rule in enumerate(whole.theory):
        whole.evaluator.background.deadline.check()
        rows, overlaps = whole.covered[index], {}
        for twin in by_shape.get(_shape(rule), ()):
            both, either = rows & fold.covered[twin], rows | fold.covered[twin]
            overlaps[twin] = bits.count(both, learned) / max(bits.count(either, learned), 1)
        if max(overlaps.values(), default=0) >= 0.5:
            yield index, max(overlaps, key=overlaps.__getitem__)


def _shape(rule: Rule) -> Hashable:
    return rule.head, frozenset(
        (part.column, part.operator[0])
        if isinstance(part, Literal) and part.operator[0] in "<>"
        else part
        for part in rule.body
    )


def _shuffled_dates(theories: list[Theory], evaluator: Evaluator) -> tuple[str, ...]:
    """Warn of rules on a date that the folds ignore. It may be a birthday, so they do not guess."""
    table = evaluator.table
    tested = attributes(And(*[rule.condition for theory in theories for rule in theory]))
    columns = evaluator.sources(tested)
    dates = [spell_name(name) for name in columns if table.schema[name].kind == DATE]
    if not dates or "time" in table.roles:
        return ()
    return (
        f"the rules test {listing(dates)}, and these folds mix earlier and later rows, so the "
        f"figures may not hold for later dates. Learn from the earlier rows (table NAME from "
        f"{spell_name(table.name)} where {dates[0]} < DATE), and evaluate on the rest",
    )
