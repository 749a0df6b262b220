"""Which condition entails which, of any individual."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from abslogic.clock import Clock
from abslogic.formula import And, Formula
from abslogic.formula.rewrite import as_literal, attributes
from abslogic.formula.rules import Literal
from abslogic.formula.values import OPERATORS, identity
from abslogic.logic.components import components
from abslogic.logic.knowledge import premises_of
from abslogic.logic.monadic import operands, signed
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner


class Generalities:
    """K without its plain facts about the case at hand, so that `it` can stand for anyone.

    Knowing the case does not make two rules equally specific.
    """

    def __init__(self, premises: Iterable[Premise], clock: Clock) -> None:
        self.clock = clock
        parts = (signed(*part) for p in premises for part in operands(p.formula, True, True))
        self.premises = premises_of([part for part in parts if not as_literal(part)], clock)
        self._reasoner: Reasoner | None = None

    def allows(self, formula: Formula, positive: bool = True) -> bool:
        if self._reasoner is None or self._reasoner.spent:
            self._reasoner = Reasoner(self.clock, self.premises)
        return self._reasoner.possible(formula, positive)

    @cached_property
    def groups(self) -> dict[str, str]:
        """For each attribute in K, one that stands for all those linked to it."""
        return components(attributes(premise.formula) for premise in self.premises)

    def entailed(self, body: Sequence[Literal], candidates: Sequence[Literal]) -> list[bool]:
        """Which candidates follow from the body. All are on the attributes of one group."""
        if candidates and candidates[0].column in self.groups:
            condition = And(*[literal.formula for literal in body])
            return [not self.allows(condition >> other.formula, False) for other in candidates]
        span = Span(body)
        return [span.entails(other) for other in candidates]


class Span:
    """The values that some literals leave to one attribute, K aside."""

    def __init__(self, literals: Iterable[Literal]) -> None:
        self._only: Any = None
        self._excluded = set()
        self._low: tuple[Any, bool] | None = None  # the bound, and whether it is left out
        self._high: tuple[Any, bool] | None = None  # the bound, and whether it is taken in
        for _, operator, value in literals:
            key = _key(value)
            if operator == "=":
                self._only = key
            elif operator == "!=":
                self._excluded.add(key)
            elif operator[0] == ">":
                self._low = max(filter(None, [self._low, (key, operator == ">")]))
            else:
                self._high = min(filter(None, [self._high, (key, operator == "<=")]))
        if self._low and self._high and self._low[0] == self._high[0]:
            self._only = self._low[0]

    def entails(self, literal: Literal) -> bool:
        operator, key = literal.operator, _key(literal.value)
        if self._only is not None:
            return bool(OPERATORS[operator](self._only, key))
        low, high, out = self._low, self._high, key in self._excluded
        above = low is not None and low >= (key, operator != ">=" and not out)
        below = high is not None and high <= (key, operator == "<=" or out)
        if operator == "!=":
            return out or above or below
        return operator != "=" and (above if operator[0] == ">" else below)


def _key(value: Any) -> Any:
    return value if isinstance(value, bool) else identity(value)


def simplified(body: Iterable[Literal]) -> list[Literal]:
    """The body without the literals that its others on the same column entail."""
    by_column: dict[str, list[Literal]] = {}
    for literal in dict.fromkeys(body):
        by_column.setdefault(literal.column, []).append(literal)
    kept = []
    for literals in by_column.values():
        equal = [literal for literal in literals if literal.operator == "="][:1]
        lower = [part for part in literals if part.operator[0] == ">"]
        upper = [part for part in literals if part.operator[0] == "<"]
        bounds = sorted(lower, key=lambda part: (_key(part.value), part.operator == ">"))[-1:]
        bounds += sorted(upper, key=lambda part: (_key(part.value), part.operator == "<="))[:1]
        span = Span(bounds)
        holes = [part for part in literals if part.operator == "!=" and not span.entails(part)]
        kept += equal or bounds + holes
    return kept


def are_opposite(one: Literal, other: Literal) -> bool:
    """Whether two heads cannot both hold of one individual, K aside."""
    return one.column == other.column and Span([one]).entails(other.opposite())
