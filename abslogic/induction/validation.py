"""Cross-validation: how well a way of learning does on rows that it has not seen."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.errors import Error
from abslogic.induction.evaluation import Evaluation, evaluate
from abslogic.induction.theory import Theory
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Bits


def cross_validate(
    theory: Theory, evaluator: Evaluator, background: BackgroundTheory, folds: int
) -> Evaluation:
    """Row i is held out in fold `default_rng(0).permutation(rows)[i] % folds`."""
    table = evaluator.table
    learn: Callable[[Evaluator], Theory] | None = theory.recipe
    if learn is None:
        raise Error("only a theory from induce can be learned again for each fold", about="folds")
    if not 2 <= folds <= table.size:
        raise Error(f"the folds are from 2 to the number of rows, {table.size:,}", about=folds)
    assigned = np.random.default_rng(0).permutation(table.size) % folds
    predicted: dict[object, Bits] = {}
    correct = table.nothing
    for fold in range(folds):
        held = bits.pack(assigned == fold)
        part = table.take(np.flatnonzero(assigned != fold), table.name)
        result = evaluate(learn(Evaluator(part, evaluator.background)), evaluator, background)
        correct = correct | result.correct & held
        for value, rows in result.predicted.items():
            predicted[value] = predicted.get(value, table.nothing) | rows & held
    return replace(result, theory=theory, predicted=predicted, correct=correct, folds=folds)
