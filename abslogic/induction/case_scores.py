"""Using a scorecard on one case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from abslogic.formula import And, Formula, Predicate
from abslogic.formula.rewrite import negate
from abslogic.induction.decision import Verdict
from abslogic.induction.prediction import Judged, Prediction, Predictor
from abslogic.induction.scorecard import CENTS, Scorecard, ScoredRule


@dataclass(frozen=True, repr=False, eq=False)
class ScorePrediction(Prediction):
    """The answer to `predict` with a scored theory.

    Attributes:
        points: The case's score. With more than two classes it is a dict.
        probabilities: The probability of each class.
        rules: The rules that apply.
        rule: Of those, the one that speaks most for the value, or None if none does.
        unjudged: The rules that are neither true nor false of the case. Each counts at its expected
            points. The case is still `decided` if they cannot change the value.

    Example:
        >>> engine = Engine()
        >>> engine.theory("risk", "late", base=-10)
        >>> engine.rule("risk", "snow -> late", points=20, expected=4)
        >>> answer = engine.predict("risk", "monday")
        >>> answer.points, answer.decided, answer.needs
        (-6, False, ['snow'])
    """

    fields = (*Prediction.fields, "points", "rules")
    views = "scorecard"

    predictor: ScorePredictor
    scores: Sequence[int] = ()  # in hundredths

    @property
    def rules(self) -> Sequence[Any]:
        return self.covering

    @property
    def points(self) -> Any:
        return self.predictor.theory.by_class([in_points(score) for score in self.scores])

    @property
    def probabilities(self) -> dict[Any, float]:
        card = self.predictor.theory
        return dict(zip(card.classes, card.probabilities(np.array(self.scores)).tolist()))

    @property
    def probability(self) -> float:
        return self.probabilities[self.value]

    @property
    def decided(self) -> bool:
        card = self.predictor.theory
        label, worst = card.classes.index(self.value), np.array(self.scores)
        for rule, scored in zip(card.rules, card.labels):
            if rule in self.unjudged:
                points, expected = rule.cents
                worst[scored] += (min if scored == label else max)(0, points) - expected
        return bool(card.choose(worst) == label)


def in_points(cents: int) -> int | float:
    return cents / CENTS if cents % CENTS else cents // CENTS


class ScorePredictor(Predictor):
    """A scorecard under K."""

    theory: Scorecard

    def _by_rules(self, judged: Judged) -> Prediction:
        card, scores = self.theory, self.theory.start
        for which, indices in enumerate([judged.covering, judged.unknown]):
            for index in indices:
                scores[card.labels[index]] += card.rules[index].cents[which]
        label = int(card.choose(scores))

        def support(index: int) -> int:
            is_for = card.labels[index] == label
            return card.rules[index].points * (1 if is_for else -(len(card.scored) == 1))

        strongest = max((i for i in judged.covering if support(i) > 0), key=support, default=None)
        unjudged: list[ScoredRule] = [card.rules[index] for index in judged.unknown]
        reason = "its score is the furthest above its cutoff"
        if len(card.scored) == 1:
            reason = f"the score {'is under' if label else 'reaches'} {card.cutoff}"
        elif not any(card.cutoffs):
            reason = "its score is the highest"
        return ScorePrediction(
            self,
            judged.stated,
            Verdict(card.classes[label], "otherwise" if strongest is None else "rule", strongest),
            reason,
            [card.rules[index] for index in judged.covering],
            unused=self._unused(judged),
            unjudged=unjudged,
            needs=self._needs(And(*[rule.condition for rule in unjudged]), judged),
            scores=scores.tolist(),
        )

    def nearest_miss(self, given: Sequence[Formula], value: Any) -> None:
        """No single rule decides, so none is near to doing so."""

    def differing(self, flag: Predicate, gaps: Set[str], value: Any) -> Iterator[Formula]:
        card = self.theory
        if value in card.classes:
            yield flag >> negate(card.winning(card.classes.index(value), card.sums(gaps)))
