"""One formula of K, or one that a query is given."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from abslogic.formula import Formula
from abslogic.formula.declarations import Declaration
from abslogic.formula.rewrite import attributes, unquoted
from abslogic.formula.values import spell_name


class Premise(NamedTuple):
    """One formula of K, or one that a query is given. `str()` is its label, or else its text.

    Attributes:
        serial: Its number in K, in the order of stating. That of a given formula is negative.
        label: Its label, if it has one.
        stated: The formula as it was typed.
        formula: What it is taken to mean, as `vote = y` means `vote` on a yes/no attribute.
        miniscoped: `formula` with its quantifiers pushed inward, for the solver.
        declaration: The `declare` that it comes from, if it does.
    Example:
        >>> engine = Engine()
        >>> engine.know("rain -> wet", label="soak")
        >>> (premise,) = engine.entails("~wet -> ~rain").premises
        >>> premise.formula, premise.statement
        (rain -> wet, 'soak: rain -> wet')
    """

    serial: int
    label: str | None
    stated: Formula
    formula: Formula
    miniscoped: Formula
    declaration: Declaration | None = None

    def read_as(self, reading: Callable[[Formula], Formula]) -> Premise:
        """Rewrite its meaning, and leave what was stated."""
        return self._replace(formula=reading(self.formula), miniscoped=reading(self.miniscoped))

    @property
    def attributes(self) -> list[str]:
        """The attributes that it reads or declares."""
        return [self.declaration.name] if self.declaration else attributes(self.formula)

    def __str__(self) -> str:
        return str(self.declaration or unquoted(self.stated)) if self.label is None else self.label

    def as_statement(self) -> str:
        """Write the `know` or `declare` that states it."""
        return self.statement if self.declaration else f"know {self.statement}"

    @property
    def statement(self) -> str:
        """The text that follows `know` to state it, or the whole of a declaration."""
        text = str(self.declaration or self.stated)
        return text if self.label is None else f"{spell_name(self.label)}: {text}"
