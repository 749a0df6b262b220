"""Three-valued truth tables, on many valuations at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from abslogic.formula.nodes import And, Formula, Iff, Implies, Not, Or

Bits = TypeVar("Bits", bound=Any)


def kleene(connective: Formula, parts: Sequence[tuple[Bits, Bits]]) -> tuple[Bits, Bits]:
    """Where a connective is true and where it is false, from the same for each of its parts.

    A set of valuations is anything with `&` and `|`: a bool, an int or an array.
    """
    kind = type(connective)
    true, false = parts[0]
    if kind is Not or kind is Implies:
        true, false = false, true
    for other_true, other_false in parts[1:]:
        if kind is And:
            true, false = true & other_true, false | other_false
        elif kind is Or or kind is Implies:
            true, false = true | other_true, false & other_false
        else:
            differ = true & other_false | false & other_true
            agree = true & other_true | false & other_false
            true, false = (agree, differ) if kind is Iff else (differ, agree)
    return true, false
