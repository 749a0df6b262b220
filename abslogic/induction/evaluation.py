"""`evaluate`: how often a theory is right on a table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np

from abslogic.answer import Answer
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.formula import And, Comparison, Formula
from abslogic.formula.rewrite import attributes
from abslogic.formula.values import value_text
from abslogic.induction.prediction import predict_rows
from abslogic.induction.task import classes
from abslogic.induction.theory import Theory
from abslogic.rows.evaluator import Evaluator
from abslogic.rows.spelling import respell
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.table import Table


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Answer):
    """The answer to `evaluate`, over the rows whose target is known.

    Attributes:
        rows: The number of those rows, or their weight.
        right: How many were predicted correctly.
        undecided: How many got no prediction. They count as wrong.
        accuracy: `right` over `rows`, or None if there are no rows.
        folds: The number of folds, after a cross-validation.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False, False], "wet": [True, False, True]})
        >>> answer = engine.evaluate(engine.induce("wet"))
        >>> answer.rows, answer.right, answer.undecided
        (3, 2, 0)
    """

    query = "evaluate"
    fields = ("accuracy", "rows", "right", "undecided", "confusion", "classes", "folds")
    views = "induction"

    theory: Theory
    evaluator: Evaluator
    predicted: dict[Any, Bits]
    labelled: Bits
    correct: Bits
    folds: int | None = None  # of a cross-validation

    @cached_property
    def rows(self) -> int | float:
        return self.evaluator.table.weigh(self.labelled)

    @cached_property
    def right(self) -> int | float:
        return self.evaluator.table.weigh(self.correct)

    @cached_property
    def undecided(self) -> int | float:
        table = self.evaluator.table
        return table.weigh(self.labelled & ~reduce(or_, self.predicted.values(), table.nothing))

    @property
    def accuracy(self) -> float | None:
        return self.right / self.rows if self.rows else None

    @cached_property
    def confusion(self) -> dict[str, dict[str, int | float]]:
        """For each actual value, the rows that were given each value, or none ("undecided")."""
        table, theory = self.evaluator.table, self.theory
        named = self.evaluator.background.values.get(theory.column, {}).values()
        is_stored = theory.column in table.schema and not theory.is_binary
        values = theory.outcomes(table.values(theory.column) if is_stored else named)
        given = {value_text(value): rows for value, rows in self.predicted.items()}
        columns = {text: given.get(text, table.nothing) for text in map(value_text, values)}
        if self.undecided:
            columns["undecided"] = ~reduce(or_, self.predicted.values(), table.nothing)
        claims = [respell(theory.claim(value), table.schema) for value in values]
        actual = [self.labelled & self.evaluator.where(claim) for claim in claims]
        counts = table.total(np.add, _crossed, table, actual, list(columns.values()))
        return {
            value_text(value): dict(zip(columns, map(table.amount, row)))
            for value, row in zip(values, counts.tolist())
            if any(row)
        }

    @property
    def classes(self) -> dict[str, dict[str, float | None]]:
        """For each actual value: its rows, recall and precision."""
        confusion, scores = self.confusion, {}
        for value, row in confusion.items():
            rows, given = sum(row.values()), sum(other[value] for other in confusion.values())
            scores[value] = {
                "rows": rows,
                "recall": row[value] / rows,
                "precision": row[value] / given if given else None,
            }
        return scores

    @property
    def unseen(self) -> list[Formula]:
        """The rules' equalities that no row satisfies."""
        table = self.evaluator.table
        atoms = respell(And(*[rule.condition for rule in self.theory]), table.schema).atoms()
        equalities = [
            a
            for a in atoms
            if isinstance(a, Comparison) and a.operator == "=" and a.name in table.schema
        ]
        return [atom for atom in equalities if not bits.some(table.where(atom))]

    @property
    def absent(self) -> list[str]:
        """Attributes of the rules that the table lacks, and that count as unknown."""
        known = {*self.evaluator.table.schema, *self.evaluator.background.names}
        return [
            name
            for name in attributes(And(*[r.condition for r in self.theory]))
            if name not in known
        ]


def evaluate(theory: Theory, evaluator: Evaluator, background: BackgroundTheory) -> Evaluation:
    """Predict every row, and compare with the target's value there."""
    table = evaluator.table
    is_derived = theory.column not in table.schema and theory.column in evaluator.background.names
    for name in (theory.column, *attributes(And(*[rule.condition for rule in theory]))):
        if name in table.schema or (name == theory.column and not is_derived):
            table.require(name)
    if theory.is_binary:
        respell(theory.target, table.schema)
    # K gives a derived target its value, so there the rules alone are judged.
    predicted = predict_rows(theory, evaluator, background, with_knowledge=not is_derived)
    if is_derived:
        claims = map(theory.claim, theory.outcomes(classes(evaluator, theory.column)))
        labelled = reduce(or_, map(evaluator.where, claims), table.nothing)
    else:
        labelled = table.known(theory.column)
    labelled, correct = labelled & table.present, table.nothing
    for value, rows in predicted.items():
        correct = correct | rows & evaluator.where(respell(theory.claim(value), table.schema))
    return Evaluation(theory, evaluator, predicted, labelled, correct & labelled)


def _crossed(table: Table, actual: Sequence[Bits], given: Sequence[Bits]) -> Array:
    """The weight of the rows in each pair of sets. The `given` do not overlap."""
    labels = np.full(table.size, len(given), np.min_scalar_type(len(given)))
    for label, members in enumerate(given):
        labels[bits.rows(members & table.everything)] = label
    counts = [
        table.count_by(labels[rows], rows, len(given) + 1)[:-1] for rows in map(bits.rows, actual)
    ]
    return np.array(counts, object)
