"""Theories: sets of rules for one target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from abslogic.answer import as_text
from abslogic.formula import Formula, Value
from abslogic.formula.rules import Rule


@dataclass(frozen=True, repr=False)
class Theory:
    """`target` is a literal, or a bare column whose values the rules conclude."""

    target: Formula
    rules: tuple[Rule, ...] = ()
    default: Value | bool | None = None

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __repr__(self) -> str:
        return as_text(self)
