"""Why a graded theory has no rules, and what to try."""

from __future__ import annotations

from typing import NamedTuple

from abslogic.formula.rules import Rule


class NoRules(NamedTuple):
    """The `reason`, and the option that would give a `rule`, if one is known.

    `cost` is what a missed row of that rule's class should cost, and `confidence` the least
    confidence to ask for. `is_weak` says that many small effects may still add up.
    """

    reason: str
    rule: Rule | None = None
    cost: float | None = None
    confidence: float | None = None
    is_weak: bool = False

    def advice(
        self, cost: str = "cost {}", confidence: str = "min confidence {}", scored: str = "scored"
    ) -> list[str]:
        """List what to try, with the options spelt as given."""
        tips = []
        if rule := self.rule:
            option = cost.format(self.cost) if self.cost else confidence.format(self.confidence)
            tips.append(
                f"{option}, for rules such as {rule.text} (confidence {rule.confidence:.3f})"
            )
        return tips + [f"{scored}, which adds up weak signs into a probability"] * self.is_weak
