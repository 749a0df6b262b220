"""`predict ... on` with a scorecard: each row's value, probability, points and rules."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.induction.row_scores import RowScores
from abslogic.induction.scorecard import CENTS
from abslogic.induction.scoring import Predictions, as_cells
from abslogic.table import bits
from abslogic.table.bits import Array


@dataclass(frozen=True, repr=False, eq=False)
class ScorePredictions(Predictions):
    """The answer to `predict THEORY on TABLE` for a scored theory.

    Attributes:
        points: Each row's score or, with more than two classes, that of its value.
        unjudged: In how many rows some rule counts at its expected points.

    Example:
        >>> engine = Engine()
        >>> engine.theory("risk", "late", base=-10)
        >>> engine.rule("risk", "snow -> late", points=20, expected=4)
        >>> _ = engine.load({"snow": [False, True, None]}, name="week")
        >>> answer = engine.predict("risk", on="week")
        >>> answer.values, answer.points
        ([False, True, False], [-10.0, 10.0, -6.0])
    """

    fields = (*Predictions.fields, "points")
    views = "scorecard"

    scored: RowScores

    @property
    def undecided(self) -> int:
        return 0

    @cached_property
    def _labels(self) -> Array:
        with self.scored.evaluator.background.deadline:
            return self.scored.labels()

    def _of_value(self, by_class: Array) -> Array:
        labels = self._labels.clip(max=by_class.shape[1] - 1)
        return self._in_file_order(np.take_along_axis(by_class, labels[:, None], 1)[:, 0])

    @cached_property
    def _chances(self) -> Array:
        with self.scored.evaluator.background.deadline:
            return self._of_value(self.scored.probabilities())

    @cached_property
    def _points(self) -> Array:
        with self.scored.evaluator.background.deadline:
            scores = self.scored.scores()
        return self._of_value(scores[:, : len(self.scored.theory.scored)]) / CENTS

    @cached_property
    def values(self) -> list[Any]:
        outcomes = np.array(self.scored.outcomes, object)
        return list(outcomes[self._in_file_order(self._labels)])

    @cached_property
    def probabilities(self) -> list[float | None]:
        return list(self._chances.tolist())

    @cached_property
    def points(self) -> list[float]:
        return list(self._points.tolist())

    def _columns(self) -> dict[str, pa.Array]:
        return {
            "prediction": as_cells(self.scored.outcomes).take(self._in_file_order(self._labels)),
            "probability": pa.array(self._chances),
            "points": pa.array(self._points),
            "rule": self._reasons(),
        }

    def _reasons(self) -> pa.Array:
        """List the rules that count in each row. Rows with the same rules share one text."""
        scored, card = self.scored, self.scored.theory
        with scored.evaluator.background.deadline:
            states = scored.states()
            is_known = np.concatenate(scored.table.map(_unpacked, scored.table, scored.settled))
        known = np.where(is_known, self._labels + 1, 0)
        codes, firsts = _patterns(states, known)
        parts = [
            pa.array(["", *[f"; {text}" for text in card.reasons(rule)]], pa.large_string()).take(
                row
            )
            for rule, row in zip(card.rules, states[:, firsts])
        ]
        empty = pa.scalar("", pa.large_string())
        lead = pa.repeat(pa.scalar("base", pa.large_string()), len(firsts))
        texts = pc.binary_join_element_wise(lead, *parts, empty)
        texts = pc.replace_substring_regex(texts, "^base; ", "")
        claims = [None, *[f"known {card.claim(value)}" for value in scored.outcomes]]
        texts = pc.coalesce(pa.array(claims, pa.large_string()).take(known[firsts]), texts)
        return texts.dictionary_encode().take(self._in_file_order(codes))


def _unpacked(table: Any, rows: bits.Bits) -> Array:
    return bits.unpack(rows, table.size)


def _patterns(states: Array, codes: Array) -> tuple[Array, Array]:
    """Number the distinct columns of `states`, given some first `codes`, and find one of each."""
    for start in range(0, max(len(states), 1), 19):  # 3 ** 19 times a code fits in 63 bits
        keys = codes.astype(np.int64)
        for row in states[start : start + 19]:
            keys *= 3
            keys += row
        codes = pa.array(keys).dictionary_encode().indices.to_numpy()
    examples = np.zeros(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return codes, examples
