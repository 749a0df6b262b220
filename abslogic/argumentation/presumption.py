"""The answer to `concludes`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from abslogic.answer import Decision
from abslogic.argumentation.defaults import Fate, Instance, Outcome, Trial
from abslogic.argumentation.policy import Policy
from abslogic.formula import IT, Formula
from abslogic.formula.values import spell_name

Verdict = Literal["certain", "presumed", "rejected", "undecided"]


@dataclass(frozen=True, repr=False, eq=False)
class Presumption(Decision):
    """The answer to `concludes`. An argument about a constant is named as in `usual(tweety)`.

    Attributes:
        formula: What was asked.
        verdict: "certain" if K and the case entail it, "presumed" if it follows with the
            conclusions, "rejected" if its negation does, and else "undecided".
        conclusions: The heads that were concluded, stage by stage.
        policy: The arguments, to which positions refer.
        outcomes: What became of each argument, for each individual.
        decisive: The chain of arguments on which the verdict rests. If it is undecided, those
            that disagreed and would each have decided it.

    Example:
        >>> engine = Engine()
        >>> engine.argument("bird -> flies", label="usual")
        >>> engine.argument("bird & penguin -> ~flies", label="odd")
        >>> answer = engine.concludes("flies", given="bird, penguin")
        >>> answer.verdict, answer.because, answer.conclusions
        ('rejected', ['odd'], [~flies])
        >>> answer.fired, answer.defeated, answer.disagreed
        (['odd'], {'usual': ['odd']}, {})
    """

    query = "concludes"
    fields = ("holds", "verdict", "because", "conclusions", "fired", "defeated", "disagreed")
    views = "defaults"

    formula: Formula
    verdict: Verdict
    conclusions: list[Formula]
    policy: Policy
    outcomes: Mapping[Instance, Outcome]
    decisive: Sequence[Instance]

    @property
    def holds(self) -> bool:  # type: ignore[override]
        """Whether the formula is certain or presumed."""
        return self.verdict in ("certain", "presumed")

    @property
    def because(self) -> list[str]:
        """The arguments on which the verdict rests: none if K and the case settle it."""
        return [] if self.verdict == "undecided" else [self.name(i) for i in self.decisive]

    @property
    def fired(self) -> list[str]:
        """The arguments that gave their heads."""
        return list(self._with_fate("fired"))

    @property
    def defeated(self) -> dict[str, list[str]]:
        """The arguments that applied and were not accepted, each with its undefeated attackers."""
        return self._with_fate("defeated")

    @property
    def disagreed(self) -> dict[str, list[str]]:
        """The accepted arguments that gave nothing, each with those that it disagreed with."""
        return self._with_fate("disagreed")

    def _with_fate(self, fate: Fate) -> dict[str, list[str]]:
        outcomes = self.outcomes.items()
        return {self.name(i): [*map(self.name, o.by)] for i, o in outcomes if o.fate == fate}

    def name(self, instance: Instance) -> str:
        """Name an argument as it speaks of one individual.

        Args:
            instance: A key of `outcomes`.

        Returns:
            Its label, and in brackets the individual unless that is `it`.

        Example:
            >>> engine = Engine()
            >>> engine.argument("bird -> flies", label="usual")
            >>> answer = engine.concludes("flies(tweety)", given="bird(tweety)")
            >>> [answer.name(instance) for instance in answer.outcomes]
            ['usual', 'usual(tweety)']
        """
        label, individual = self.policy.arguments[instance.position].label, instance.individual
        return label if individual == IT else f"{label}({spell_name(individual)})"


def presumption(trial: Trial, formula: Formula) -> Presumption:
    """Give the verdict on the one question of a trial, which was stated as `formula`."""
    (question,) = trial.questions
    verdict: Verdict
    if (decisive := trial.support((question, False))) is not None:
        verdict = "presumed" if decisive else "certain"
    elif (decisive := trial.support((question, True))) is not None:
        verdict = "rejected"
    else:
        verdict = "undecided"
        decisive = [
            instance
            for instance, outcome in trial.outcomes.items()
            if outcome.fate == "disagreed"
            and not all(
                trial.case.allows((question, s), [trial.heads[instance]]) for s in (True, False)
            )
        ]
    return Presumption(formula, verdict, [*trial.concluded], trial.policy, trial.outcomes, decisive)
