"""Which condition entails which, of any individual."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from typing import Any

from abslogic.deadline import Deadline
from abslogic.formula import And, Formula
from abslogic.formula.rewrite import as_literal, attributes
from abslogic.formula.rules import Literal
from abslogic.formula.values import OPERATORS, boundary, identity, is_day
from abslogic.logic.components import components
from abslogic.logic.knowledge import premises_of
from abslogic.logic.monadic import operands, signed
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner


class BackgroundTheory:
    """K without its plain facts about the case at hand, so that `it` can stand for anyone.

    Knowing the case does not make two rules equally specific.
    """

    def __init__(self, premises: Iterable[Premise], deadline: Deadline) -> None:
        self.deadline = deadline
        parts = [signed(*part) for p in premises for part in operands(p.formula, True, True)]
        self.facts = premises_of([part for part in parts if as_literal(part)], deadline)
        self.premises = premises_of([part for part in parts if not as_literal(part)], deadline)
        self._reasoner: Reasoner | None = None

    def allows(self, formula: Formula, positive: bool = True) -> bool:
        """Tell whether some individual can make the formula true (or false)."""
        if self._reasoner is None or self._reasoner.spent:
            self._reasoner = Reasoner(self.deadline, self.premises)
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
    """The values that some literals leave to one attribute, K aside: an interval with holes."""

    def __init__(self, literals: Iterable[Literal]) -> None:
        self._only: Any = None
        self._excluded: list[Any] = []
        lows: list[tuple[Any, bool]] = []
        highs: list[tuple[Any, bool]] = []
        for _, operator, value in literals:
            if operator == "!=":
                self._excluded.append(value)
            elif operator != "=":
                (lows if operator[0] == ">" else highs).append(boundary(operator, value))
            else:
                self._only = value
                if not isinstance(value, bool | str):
                    lows.append(boundary(">=", value))
                    highs.append(boundary("<=", value))
        self._low, self._high = max(lows, default=None), min(highs, default=None)
        # An excluded value at either end moves that end inward.
        holes = sorted(_extent(v) for v in self._excluded if not isinstance(v, bool | str))
        for start, end in holes if lows else ():
            self._low = end if self._low and start <= self._low < end else self._low
        for start, end in sorted(holes, key=itemgetter(1), reverse=True) if highs else ():
            self._high = start if self._high and start < self._high <= end else self._high

    def entails(self, literal: Literal) -> bool:
        """Tell whether every value that is left passes a literal on the same attribute."""
        _, operator, value = literal
        if isinstance(value, bool | str) or isinstance(self._only, bool | str):
            if self._only is not None:
                return bool(OPERATORS[operator](_key(self._only), _key(value)))
            return operator == "!=" and _key(value) in map(_key, self._excluded)
        (start, end), low, high = _extent(value), self._low, self._high
        if operator == "!=":
            return self._excludes(value) or any(
                self.entails(literal._replace(operator=side)) for side in "<>"
            )
        above = low is not None and low >= (end if operator == ">" else start)
        below = high is not None and high <= (start if operator == "<" else end)
        if operator == "=":
            return above and below
        return above if operator in (">", ">=") else below

    def _excludes(self, value: Any) -> bool:
        """Whether a `!=` names the value, or the day that it lies in."""
        day = value.date() if isinstance(value, datetime) else None
        return any(
            other == day or (_key(other) == _key(value) and is_day(value) <= is_day(other))
            for other in self._excluded
        )


def _extent(value: Any) -> tuple[Any, Any]:
    """The boundaries just before and just after a number, an instant or a day."""
    return boundary("<", value), boundary("<=", value)


def _key(value: Any) -> Any:
    return value if isinstance(value, bool) else identity(value)


def simplified(body: Iterable[Literal]) -> list[Literal]:
    """Drop the literals of a body that its others on the same column entail."""
    by_column: dict[str, list[Literal]] = {}
    for literal in dict.fromkeys(body):
        by_column.setdefault(literal.column, []).append(literal)
    kept = []
    for literals in by_column.values():
        equal = [literal for literal in literals if literal.operator == "="][:1]
        lower = [part for part in literals if part.operator[0] == ">"]
        upper = [part for part in literals if part.operator[0] == "<"]
        bounds = sorted(lower, key=lambda part: boundary(*part[1:]))[-1:]
        bounds += sorted(upper, key=lambda part: boundary(*part[1:]))[:1]
        span = Span(bounds)
        holes = [part for part in literals if part.operator == "!=" and not span.entails(part)]
        kept += equal or bounds + holes
    return kept


def are_opposite(one: Literal, other: Literal) -> bool:
    """Whether two heads cannot both hold of one individual, K aside."""
    return one.column == other.column and Span([one]).entails(other.opposite())
