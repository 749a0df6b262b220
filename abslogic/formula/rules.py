"""Rules: a condition on one individual, and a literal that it leads to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from abslogic.errors import Error
from abslogic.formula.nodes import IT, NAMED, QUANTIFIED, TIMED, And, Forall, Formula, Implies
from abslogic.formula.rewrite import as_literal, conjuncts, literal, negate, rename_terms
from abslogic.formula.values import Value


class Literal(NamedTuple):
    """One test of one column of the case at hand.

    Args:
        column: The attribute.
        operator: One of `=`, `!=`, `<`, `<=`, `>` and `>=`.
        value: What it is compared with. `p` is `("p", "=", True)`, and `~p` has `False`.

    Example:
        >>> Literal("age", ">", 30).formula, Literal("bird", "=", False).formula
        (age > 30, ~bird)
    """

    column: str
    operator: str
    value: Value | bool

    @classmethod
    def of(cls, formula: Formula) -> Literal | None:
        """Read a formula as a literal.

        Args:
            formula: Any formula.

        Returns:
            The literal, or None unless it is a predicate or comparison about `it`, or its negation.

        Example:
            >>> from abslogic import parse
            >>> Literal.of(parse("~(age > 30)"))
            Literal(column='age', operator='<=', value=30)
        """
        fields = as_literal(formula)
        return None if fields is None else cls(*fields)

    @property
    def formula(self) -> Formula:
        """The literal as a formula."""
        return literal(*self)

    def opposite(self) -> Literal:
        """Negate the literal.

        Returns:
            The literal that holds just when this one does not.

        Example:
            >>> print(Literal("age", ">", 30).opposite())
            age <= 30
        """
        return Literal.of(negate(self.formula))  # type: ignore[return-value]

    def __str__(self) -> str:
        return str(self.formula)


@dataclass(frozen=True, repr=False)
class Rule:
    """`condition -> head`: a condition on one individual, and the literal that it leads to.

    Args:
        condition: A formula about the case at hand, with no quantifier or time.
        head: The conclusion.
        covers: How many rows met the condition when it was learned, or their total weight.
        wrong: How many of those did not meet the head.
        counts: Those rows in each of its theory's classes, where `covers` and `wrong` do not say.

    Example:
        >>> from abslogic import parse
        >>> rule = Rule(parse("bird & age > 1"), Literal("flies", "=", True), covers=8, wrong=2)
        >>> rule.text, rule.confidence
        ('bird & age > 1 -> flies', 0.75)
        >>> rule.body[1], rule.formula
        (Literal(column='age', operator='>', value=1), bird & age > 1 -> flies)
    """

    condition: Formula
    head: Literal
    covers: int | float | None = None
    wrong: int | float = 0
    counts: tuple[int | float, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, formula: Formula) -> Rule:
        """Read a formula as a rule.

        Args:
            formula: `BODY -> HEAD`, or `forall x: BODY(x) -> HEAD(x)`.

        Returns:
            The rule, with no counts.

        Raises:
            Error: The formula has neither form, or its head is no literal.

        Example:
            >>> from abslogic import parse
            >>> Rule.of(parse("forall x: bird(x) -> flies(x)"))
            bird -> flies
        """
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
        """Make a rule whose condition is a conjunction of literals.

        Args:
            body: The literals.
            head: The conclusion.
            **counts: `covers` and `wrong`.

        Returns:
            The rule.

        Example:
            >>> Rule.joining([Literal("age", ">", 17)], Literal("adult", "=", True))
            age > 17 -> adult
        """
        return cls(And(*[part.formula for part in body]), head, **counts)

    @property
    def body(self) -> tuple[Literal | Formula, ...]:
        """The conjuncts of the condition. In a learned rule they are all literals."""
        return tuple(Literal.of(part) or part for part in conjuncts(self.condition))

    @property
    def formula(self) -> Formula:
        """The rule as an implication."""
        return Implies(self.condition, self.head.formula)

    @property
    def text(self) -> str:
        """The rule as the language writes it."""
        return str(self.formula)

    @property
    def confidence(self) -> float:
        """The share of the covered rows on which it was right, or 1 if it has no counts."""
        return 1 - self.wrong / self.covers if self.covers else 1.0

    def rewritten(self, rewrite: Callable[[Formula], Formula]) -> Rule:
        """Rewrite the condition and the head.

        Args:
            rewrite: Is called on each. If it makes the head anything but a literal, the head stays.

        Returns:
            The new rule, with the same counts.

        Example:
            >>> from abslogic import parse
            >>> Rule.of(parse("bird -> flies")).rewritten(lambda formula: ~formula)
            ~bird -> ~flies
        """
        head = Literal.of(rewrite(self.head.formula)) or self.head
        return replace(self, condition=rewrite(self.condition), head=head)

    def to_dict(self) -> dict[str, Any]:
        """Give the rule's fields.

        Returns:
            `text`, `head`, `body`, `covers` and `wrong`, by name.

        Example:
            >>> from abslogic import parse
            >>> Rule.of(parse("bird -> flies")).to_dict()["text"]
            'bird -> flies'
        """
        return {name: getattr(self, name) for name in ("text", "head", "body", "covers", "wrong")}

    def __repr__(self) -> str:
        return self.text
