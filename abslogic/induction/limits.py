"""What a user can ask of a learned theory."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real

from abslogic.errors import Error
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import spell_name

_MOST_COST = 10**9


@dataclass(frozen=True)
class Limits:
    """The most `literals` in a rule and `rules` in all, and the least `confidence` of a rule.

    `start` are rules to keep as they are, and to build on. A missed positive costs `cost` false
    alarms, and `class_weights` multiply the cost of missing each class. Of two classes, the rules
    describe the `positive` one. A score never falls with a `rising` column, nor rises with a
    `falling` one.
    """

    literals: int | None = None
    rules: int | None = None
    confidence: float = 0.0
    unequal: bool = True
    ignore: Collection[str] = ()
    start: Sequence[Rule] = ()
    cost: float = 1.0
    class_weights: Mapping[Literal, float] = field(default_factory=dict)
    positive: Literal | None = None
    rising: Sequence[str] = ()
    falling: Sequence[str] = ()

    def __post_init__(self) -> None:
        vars(self).update(rising=tuple(self.rising), falling=tuple(self.falling))
        for name in "literals", "rules":
            most = getattr(self, name)
            if most is not None and not (isinstance(most, Integral) and 1 <= int(most) <= 10**6):
                raise Error(
                    f"the most {name} must be a whole number from 1, not {most!r}", about=most
                )
        if not (isinstance(self.confidence, Real) and 0 <= self.confidence <= 1):
            raise Error(
                f"a confidence is from 0 to 1, not {self.confidence!r}", about=self.confidence
            )
        for cost in self.cost, *self.class_weights.values():
            if not (isinstance(cost, Real) and 1 / _MOST_COST <= float(cost) <= _MOST_COST):
                raise Error(
                    f"a cost is a number from 1/{_MOST_COST:,} to {_MOST_COST:,}, not {cost!r}",
                    about=cost,
                )
        for name in set(self.rising) & set(self.falling):
            raise Error(f"{spell_name(name)} is both rising and falling", about=name)
        if self.rules is not None and len(self.start) > self.rules:
            raise Error(
                f"there are {len(self.start)} rules to start from, and room for {self.rules}"
            )

    def allows(self, literal: Literal) -> bool:
        return literal.column not in self.ignore and (self.unequal or literal.operator != "!=")
