"""Theories: sets of rules for one target."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from abslogic.answer import Shown
from abslogic.argumentation.specificity import Span, are_opposite
from abslogic.errors import Error
from abslogic.formula import Formula, Predicate, Value
from abslogic.formula.rewrite import literal, negate
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import identity, spell_name


@dataclass(frozen=True, repr=False)
class Theory(Shown):
    """`target` is a literal, or a bare column whose values the rules conclude."""

    target: Formula
    rules: tuple[Rule, ...] = ()
    default: Value | bool | None = None
    recipe: Callable[[Any], Theory] | None = field(
        default=None, compare=False
    )  # learns it from other rows

    def __post_init__(self) -> None:
        if Literal.of(self.target) is None:
            raise Error(f"a target is a literal or a column, not: {self.target}")
        if not isinstance(self.target, Predicate) and not isinstance(self.default, bool | None):
            raise Error("the default for a literal is true or false", about=self.default)

    @property
    def _literal(self) -> Literal:
        return Literal.of(self.target)  # type: ignore[return-value]

    @property
    def column(self) -> str:
        return self._literal.column

    @cached_property
    def is_binary(self) -> bool:
        """Whether it says if a literal holds, rather than which value a column has."""
        shown = [self.default, *[rule.head.value for rule in self.rules[:1]]]
        return not isinstance(self.target, Predicate) or all(
            isinstance(v, bool | None) for v in shown
        )

    @cached_property
    def values(self) -> list[Any]:
        """What each rule predicts."""
        if self.is_binary:
            return [not are_opposite(rule.head, self._literal) for rule in self.rules]
        return [rule.head.value for rule in self.rules]

    def outcomes(self, others: Iterable[Value]) -> list[Any]:
        """The values that can be predicted, where K also mentions the others."""
        if self.is_binary:
            return [True, False]
        return list({identity(value): value for value in (*others, *self.values)}.values())

    def claim(self, value: Any) -> Formula:
        """What predicting a value says."""
        if self.is_binary:
            return self.target if value else negate(self.target)
        return literal(self.column, "=", value)

    def with_rule(self, rule: Rule) -> Theory:
        longer, head = replace(self, rules=(*self.rules, rule), recipe=None), rule.head
        if longer.is_binary:
            alike = isinstance(head.value, bool) == isinstance(self._literal.value, bool)
            fits = alike and (
                Span([head]).entails(self._literal) or are_opposite(head, self._literal)
            )
        else:
            fits = head.operator == "=" and not isinstance(head.value, bool)
        if head.column != self.column or not fits:
            wanted = self.target if longer.is_binary else f"{spell_name(self.column)} = VALUE"
            raise Error(f"this theory's rules conclude {wanted}, not {head}", about=head.column)
        return longer

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)
