"""One formula of K, or one that a query is given."""

from __future__ import annotations

from typing import NamedTuple

from abslogic.formula import Formula
from abslogic.formula.rewrite import unquoted
from abslogic.formula.values import spell_name


class Premise(NamedTuple):
    """One formula of K, or one that a query is given. `str()` is its label, or else its text.

    Attributes:
        serial: Its number in K, in the order of stating. That of a given formula is negative.
        label: Its label, if it has one.
        stated: The formula as it was typed.
        formula: What it is taken to mean, as `vote = y` means `vote` on a yes/no attribute.
        miniscoped: `formula` with its quantifiers pushed inward, for the solver.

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

    def __str__(self) -> str:
        return str(unquoted(self.stated)) if self.label is None else self.label

    @property
    def statement(self) -> str:
        """The text that follows `know` to state it."""
        return (
            str(self.stated) if self.label is None else f"{spell_name(self.label)}: {self.stated}"
        )
