"""`evaluate`: how often a theory is right on a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np

from abslogic.answer import Answer
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.formula import Formula
from abslogic.formula.values import value_text
from abslogic.induction import metrics
from abslogic.induction.row_predictions import RowPredictions
from abslogic.induction.row_scores import predict_rows
from abslogic.induction.task import classes
from abslogic.induction.theory import HeldOut, Theory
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
        baseline: The accuracy of always giving the commonest value of these rows, the `majority`.
        auc: The area under the ROC curve; with more than two classes, the mean of each against
            the rest. It is None if there is one class, or if some row has no probability.
        log_loss: The mean of minus the natural logarithm of each actual value's probability.
        rules: The counts of each rule on rows that it was not learned from, where they are known.
        folds: The number of folds, after a cross-validation.
        apart: The roles that the folds kept apart, of `time`, `sequence` and `scene`.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False, False], "wet": [True, False, True]})
        >>> answer = engine.evaluate(engine.induce("wet"))
        >>> answer.rows, answer.right, answer.undecided
        (3, 2, 0)
    """

    query = "evaluate"
    fields = (
        *("baseline", "majority", "accuracy", "auc", "log_loss", "rows", "right", "undecided"),
        *("confusion", "classes", "rules", "folds", "apart"),
    )
    views = "evaluation"

    scored: RowPredictions
    predicted: dict[Any, Bits]
    labelled: Bits
    correct: Bits
    held_out: Mapping[int, HeldOut] = field(default_factory=dict)  # by the rule's position
    # These are of a cross-validation, whose `parts` are the folds' own evaluations.
    parts: Sequence[Evaluation] = ()
    folds: int | None = None
    apart: Sequence[str] = ()
    warnings: tuple[str, ...] = ()

    @property
    def theory(self) -> Theory:
        return self.scored.theory

    @property
    def evaluator(self) -> Evaluator:
        return self.scored.evaluator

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
    def _actual(self) -> dict[Any, Bits]:
        """The rows that have each value, for all that the rows, K or the rules name."""
        table, theory = self.evaluator.table, self.theory
        named = self.evaluator.background.values.get(theory.column, {}).values()
        is_stored = theory.column in table.schema and not theory.is_binary
        values = theory.outcomes(table.values(theory.column) if is_stored else named)
        claims = {value: respell(theory.claim(value), table.schema) for value in values}
        return {v: self.labelled & self.evaluator.where(claim) for v, claim in claims.items()}

    @cached_property
    def confusion(self) -> dict[str, dict[str, int | float]]:
        """For each actual value, the rows that were given each value, or none ("undecided")."""
        table, values, actual = self.evaluator.table, self._actual, list(self._actual.values())
        given = {value_text(value): rows for value, rows in self.predicted.items()}
        columns = {text: given.get(text, table.nothing) for text in map(value_text, values)}
        if self.undecided:
            columns["undecided"] = ~reduce(or_, self.predicted.values(), table.nothing)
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
    def majority(self) -> Any:
        rows = {text: sum(row.values()) for text, row in self.confusion.items()}
        return max(self._actual, key=lambda v: rows.get(value_text(v), 0)) if rows else None

    @property
    def baseline(self) -> float | None:
        most = max((sum(row.values()) for row in self.confusion.values()), default=0)
        return most / self.rows if self.rows else None

    @cached_property
    def _groups(self) -> metrics.Groups | None:
        """The rows by their probabilities, unless some row has none."""
        parts = [
            part.scored.grouped({v: rows & part.labelled for v, rows in self._actual.items()})
            for part in self.parts or [self]
        ]
        known = [groups for groups in parts if groups is not None]
        if len(known) < len(parts):
            return None
        return metrics.Groups(*map(np.concatenate, zip(*known)))

    @property
    def auc(self) -> float | None:
        return None if self._groups is None else metrics.auc(self._groups)

    @property
    def log_loss(self) -> float | None:
        return None if self._groups is None else metrics.log_loss(self._groups)

    @property
    def rules(self) -> list[dict[str, Any]]:
        return [
            {"text": self.theory.rules[index].text, "covers": counts.covers}
            | {"wrong": counts.wrong, "confidence": counts.confidence}
            for index, counts in self.held_out.items()
        ]

    @property
    def unseen(self) -> list[Formula]:
        """The rules' equalities that no row satisfies."""
        return self.scored.unseen

    @property
    def absent(self) -> list[str]:
        """Attributes of the rules that the table lacks, and that count as unknown."""
        return self.scored.absent


def evaluate(
    theory: Theory, evaluator: Evaluator, background: BackgroundTheory, tested: Bits | None = None
) -> Evaluation:
    """Predict every row, or the `tested` ones of a fold, and compare with the target's value."""
    table = evaluator.table
    is_derived = theory.column not in table.schema and theory.column in evaluator.background.names
    if not is_derived:
        table.require(theory.column)
    if theory.is_binary:
        respell(theory.target, table.schema)
    # K gives a derived target its value, so there the rules alone are judged.
    scored = predict_rows(theory, evaluator, background, with_knowledge=not is_derived)
    if is_derived:
        claims = map(theory.claim, theory.outcomes(classes(evaluator, theory.column)))
        labelled = reduce(or_, map(evaluator.where, claims), table.nothing)
    else:
        labelled = table.known(theory.column)
    labelled, correct = labelled & table.present, table.nothing
    labelled = labelled if tested is None else labelled & tested
    for value, rows in scored.by_value.items():
        correct = correct | rows & evaluator.where(respell(theory.claim(value), table.schema))
    held_out = _on_other_rows(scored, labelled) if tested is None else {}
    return Evaluation(scored, scored.by_value, labelled, correct & labelled, held_out)


def rule_counts(scored: RowPredictions, labelled: Bits) -> list[tuple[int | float, int | float]]:
    """Weigh the labelled rows that each rule covers, and those on which it is wrong."""
    table, where = scored.table, scored.evaluator.where
    heads = list(dict.fromkeys(rule.head for rule in scored.theory))
    true = [where(respell(head.formula, table.schema)) for head in heads]
    positions = [heads.index(rule.head) for rule in scored.theory]
    counts = table.total(np.add, _rule_counts, table, labelled, scored.covered, true, positions)
    return [(table.amount(covers), table.amount(wrong)) for covers, wrong in counts.tolist()]


def _rule_counts(
    table: Table, labelled: Bits, covered: list[Bits], true: list[Bits], positions: list[int]
) -> Array:
    false = [labelled & ~rows for rows in true]
    pairs = zip(covered, positions)
    return np.array(
        [[table.count(r, labelled), table.count(r, false[at])] for r, at in pairs], object
    )


def _on_other_rows(scored: RowPredictions, labelled: Bits) -> dict[int, HeldOut]:
    """Count the learned rules, unless the counts show that these are the rows they came from."""
    learned = {i: rule for i, rule in enumerate(scored.theory) if rule.covers is not None}
    counts = rule_counts(scored, labelled) if learned else []
    if all(counts[index] == (rule.covers, rule.wrong) for index, rule in learned.items()):
        return {}
    return {index: HeldOut(*counts[index], scored.table.name) for index in learned}


def _crossed(table: Table, actual: Sequence[Bits], given: Sequence[Bits]) -> Array:
    """The weight of the rows in each pair of sets. The `given` do not overlap."""
    labels = np.full(table.size, len(given), np.min_scalar_type(len(given)))
    for label, members in enumerate(given):
        labels[bits.rows(members & table.everything)] = label
    counts = [
        table.count_by(labels[rows], rows, len(given) + 1)[:-1] for rows in map(bits.rows, actual)
    ]
    return np.array(counts, object)
