"""What is public in a private dialogue: the classes and the bins that the declarations give."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from abslogic.errors import Error, LimitError
from abslogic.formula import Formula, Predicate
from abslogic.formula.declarations import Declaration, Domain
from abslogic.formula.flags import with_flags
from abslogic.formula.rules import Literal
from abslogic.formula.values import DATE, TEXT, YES_NO, identity, kind_of, spell_name
from abslogic.probability.bins import even_bins

MOST_BINS, MOST_VALUES, MOST_CLASSES, MOST_COLUMNS = 40, 1000, 50, 200


@dataclass(frozen=True)
class Axis:
    """One column's bins. Bin 0 is for an unknown cell.

    If it `is_ordered`, a cell's bin is 1 more than the number of `tests` that it passes. Otherwise
    it is 1 more than the position of the only one.
    """

    name: str
    domain: Domain
    tests: tuple[Literal, ...]
    is_ordered: bool

    @property
    def size(self) -> int:
        return len(self.tests) + 1 + self.is_ordered

    @classmethod
    def of(cls, name: str, domain: Domain) -> Axis | None:
        """Cut a declared domain into bins, or give None if it is endless or has one value."""
        low: Any = domain.low
        high: Any = domain.high
        if domain.kind == YES_NO:
            return cls(name, domain, (Literal(name, "=", True),), is_ordered=True)
        if len(domain.values) > MOST_VALUES:
            raise LimitError(f"{spell_name(name)} is declared with over {MOST_VALUES:,} values")
        if domain.size == 1 or not (domain.values or (low is not None and high is not None)):
            return None
        if domain.kind == TEXT:
            return cls(name, domain, tuple(Literal(name, "=", v) for v in domain.values), False)
        if domain.values or (domain.size or MOST_BINS) < MOST_BINS:
            cuts = list(domain.members())[:-1]
        else:
            is_whole = domain.is_whole or domain.kind == DATE
            edges = even_bins(low, high, MOST_BINS, is_whole=is_whole).edges
            if domain.kind == DATE:  # so that a bin is a calendar period
                edges = [edge - timedelta(days=1) for edge in edges if edge.toordinal() > 1]
            # The least value gets a bin of its own, since amounts are often 0.
            cuts = [low, *[e for e in edges if identity(low) < identity(e) < identity(high)]]  # type: ignore[operator]
        return cls(name, domain, tuple(Literal(name, ">", cut) for cut in cuts), is_ordered=True)


@dataclass(frozen=True)
class PublicSchema:
    """The target, its classes and the columns' axes, all from declarations and none from rows.

    Attributes:
        heads: What each class's rules conclude. For a literal, they are it and its opposite.
        declarations: The statements that it rests on, which all the parties must share.
    """

    target: Formula
    heads: tuple[Literal, ...]
    domain: Domain
    axes: Mapping[str, Axis]
    declarations: tuple[str, ...]

    @property
    def is_literal(self) -> bool:
        return not isinstance(self.target, Predicate) or self.domain.kind == YES_NO

    @classmethod
    def of(cls, domains: Mapping[str, Domain], target: Formula) -> PublicSchema:
        target = with_flags(target, [name for name, d in domains.items() if d.kind == YES_NO])
        literal = Literal.of(target)
        if literal is None:
            raise Error(f"a target is a literal or a column, not: {target}")
        if literal.column not in domains:
            raise Error(
                f"a private dialogue knows only what is declared, and {spell_name(literal.column)} is not",
                hint="all parties include the same declarations; abslogic serve prints a draft of them",
                about=literal.column,
            )
        domain = domains[literal.column]
        others = [
            Axis.of(name, domains[name]) for name in sorted(domains) if name != literal.column
        ]
        axes = {axis.name: axis for axis in others if axis}
        if not axes:
            raise Error(
                "no column but the target is declared with its values or its range",
                hint="as in: declare age: whole from 0 to 120",
            )
        if len(axes) > MOST_COLUMNS:
            raise LimitError(f"a private dialogue takes at most {MOST_COLUMNS} declared columns")
        used = tuple(str(Declaration(name, domains[name])) for name in (literal.column, *axes))
        return cls(target, _heads(target, literal, domain), domain, axes, used)


def _heads(target: Formula, literal: Literal, domain: Domain) -> tuple[Literal, ...]:
    name = spell_name(literal.column)
    if isinstance(target, Predicate) and domain.kind != YES_NO:
        if not 2 <= (domain.size or 0) <= MOST_CLASSES:
            raise Error(
                f"{name} must be declared with 2 to {MOST_CLASSES} values, to be learned as classes",
                hint="list them in braces, or learn a literal",
                about=literal.column,
            )
        return tuple(Literal(literal.column, "=", value) for value in domain.members())
    if kind_of(literal.value) != domain.kind:
        raise Error(f"{literal} does not fit: declare {name}: {domain}", about=literal.column)
    if literal.operator in ("=", "!=") and not isinstance(literal.value, bool):
        domain.require(literal.column, literal.value)
    return literal, literal.opposite()
