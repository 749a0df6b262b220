"""One formula of K, or one that a query is given."""

from __future__ import annotations

from typing import NamedTuple

from abslogic.formula import Formula
from abslogic.formula.rewrite import unquoted
from abslogic.formula.values import spell_name


class Premise(NamedTuple):
    """`stated` is the formula as it was typed, and `formula` what it is taken to mean.

    They differ where a spelling had to be resolved, as `vote = y` is on a yes/no attribute.
    `miniscoped` is `formula` with its quantifiers pushed inward, for the solver.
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
        """What follows `know`."""
        return (
            str(self.stated) if self.label is None else f"{spell_name(self.label)}: {self.stated}"
        )
