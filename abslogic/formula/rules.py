"""Rules: a condition on one individual, and a literal that it leads to."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from abslogic.errors import Error
from abslogic.formula.flags import with_flags
from abslogic.formula.nodes import IT, NAMED, QUANTIFIED, TIMED, And, Forall, Formula, Implies
from abslogic.formula.rewrite import as_literal, conjuncts, literal, negate, rename_terms
from abslogic.formula.values import Value


class Literal(NamedTuple):
    """`column operator value`. `p` is `("p", "=", True)` and `~p` is `("p", "=", False)`."""

    column: str
    operator: str
    value: Value | bool

    @classmethod
    def of(cls, formula: Formula) -> Literal | None:
        found = as_literal(formula)
        return found and cls(*found)

    @property
    def formula(self) -> Formula:
        return literal(*self)

    def opposite(self) -> Literal:
        return Literal.of(negate(self.formula))  # type: ignore[return-value]

    def __str__(self) -> str:
        return str(self.formula)


@dataclass(frozen=True, repr=False)
class Rule:
    """`condition -> head`. `covers` counts the rows that it covered, `wrong` the negatives in those."""

    condition: Formula
    head: Literal
    covers: int | float | None = None
    wrong: int | float = 0

    @classmethod
    def of(cls, formula: Formula) -> Rule:
        """From `BODY -> HEAD` or `forall x: BODY(x) -> HEAD(x)`."""
        inner = formula
        if isinstance(formula, Forall) and all(a.term != IT for a in formula.atoms()):
            inner = rename_terms(formula.parts[0], {formula.variable: IT})
        head = Literal.of(inner.parts[1]) if isinstance(inner, Implies) else None
        if head is None or inner.traits & (QUANTIFIED | NAMED | TIMED):
            raise Error(
                f"this is not a rule: {formula}",
                hint="a rule speaks of one individual and ends in a literal: bird & ~penguin -> flies",
            )
        return cls(inner.parts[0], head)

    @classmethod
    def joining(cls, body: Iterable[Literal], head: Literal, **counts: Any) -> Rule:
        return cls(And(*[part.formula for part in body]), head, **counts)

    @property
    def body(self) -> tuple[Literal | Formula, ...]:
        """The conjuncts of the condition. In a learned rule they are all literals."""
        return tuple(Literal.of(part) or part for part in conjuncts(self.condition))

    @property
    def formula(self) -> Formula:
        return Implies(self.condition, self.head.formula)

    @property
    def text(self) -> str:
        return str(self.formula)

    @property
    def confidence(self) -> float:
        return 1 - self.wrong / self.covers if self.covers else 1.0

    def rewritten(self, rewrite: Callable[[Formula], Formula]) -> Rule:
        """The rule with its condition and its head in other terms. The head stays a literal."""
        head = Literal.of(rewrite(self.head.formula)) or self.head
        return replace(self, condition=rewrite(self.condition), head=head)

    def with_flags(self, names: Container[str]) -> Rule:
        return self.rewritten(lambda formula: with_flags(formula, names))

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("text", "head", "body", "covers", "wrong")}

    def __repr__(self) -> str:
        return self.text
