"""Yes/no attributes ("flags") that are written as comparisons: `vote = y`, or `kids > 0`."""

from __future__ import annotations

from collections.abc import Container
from typing import assert_never

from abslogic.formula.nodes import (
    FALSE,
    TRUE,
    Atom,
    Comparison,
    Formula,
    Membership,
    Missing,
    Predicate,
    Quantity,
    Whole,
)
from abslogic.formula.rewrite import map_atoms
from abslogic.formula.values import NUMBER, OPERATORS, Value, kind_of, value_text

YES_NO_WORDS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0"], False),
}


def yes_or_no(value: Value | bool) -> bool | None:
    """Read a word such as `Yes`, `n` or `1` as a truth value. Any other value gives None."""
    return YES_NO_WORDS.get(value_text(value).lower())


def as_flag(atom: Atom, *, digits: bool = False) -> Formula | None:
    """Rewrite an atom as `p`, `~p` or a truth value, or give None if it fits no yes/no attribute.

    A comparison with other numbers fits if it tells 0 from 1. With `digits` the attribute is known
    to be 0 or 1, so every comparison with a number fits, and `kids > 5` is false.
    """
    if isinstance(atom, Predicate | Missing):
        return atom
    if isinstance(atom, Quantity):
        return Predicate(atom.name, atom.term)
    if isinstance(atom, Whole):
        return TRUE if digits else None
    if not isinstance(atom, Comparison | Membership):
        assert_never(atom)
    operator, values = atom.operator, atom.values
    meant: list[object] = [yes_or_no(value) for value in values]
    is_ordering = operator not in ("=", "!=")
    if all(kind_of(value) == NUMBER for value in values) and (digits or is_ordering):
        meant = list(values)
    elif is_ordering or None in meant:
        return None
    if_no, if_yes = (any(OPERATORS[operator](cell, value) for value in meant) for cell in (0, 1))
    if if_no != if_yes:
        flag = Predicate(atom.name, atom.term)
        return flag if if_yes else ~flag
    if is_ordering and not digits:
        return None
    return TRUE if if_yes else FALSE


def with_flags(formula: Formula, names: Container[str]) -> Formula:
    """Rewrite a formula's comparisons on these yes/no attributes as plain atoms."""

    def replace(atom: Atom) -> Formula:
        flag = as_flag(atom) if atom.name in names else None
        return atom if flag is None else flag

    return map_atoms(formula, replace)
