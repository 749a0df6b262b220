"""Three-valued truth tables, on many valuations at once."""

from __future__ import annotations

from collections.abc import Sequence, Set
from typing import Any, assert_never

from abslogic.formula.nodes import (
    And,
    Atom,
    Formula,
    Iff,
    Implies,
    Leaf,
    Missing,
    Not,
    Or,
    Relation,
    Xor,
    as_node,
)
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import negate


def kleene[Bits: Any](formula: Formula, parts: Sequence[tuple[Bits, Bits]]) -> tuple[Bits, Bits]:
    """Compute where a connective is true and where it is false, from the same for each part.

    This is Kleene's strong logic. A set of valuations is anything with `&` and `|`: a bool, an int
    or an array.
    """
    connective = as_node(formula)
    if isinstance(connective, Leaf):
        raise TypeError(f"{formula} has no truth table")
    true, false = parts[0]
    if isinstance(connective, Not):
        return false, true
    for other_true, other_false in parts[1:]:
        if isinstance(connective, And):
            true, false = true & other_true, false | other_false
        elif isinstance(connective, Or):
            true, false = true | other_true, false & other_false
        elif isinstance(connective, Implies):
            true, false = false | other_true, true & other_false
        elif isinstance(connective, Iff | Xor):
            differ = true & other_false | false & other_true
            agree = true & other_true | false & other_false
            true, false = (agree, differ) if isinstance(connective, Iff) else (differ, agree)
        else:
            assert_never(connective)
    return true, false


def with_gaps(formula: Formula, gaps: Set[str]) -> tuple[Formula, Formula]:
    """Say that a formula is true, and that it is false, where a missing cell settles nothing.

    Only the attributes in `gaps` can be missing.
    """
    if gaps.isdisjoint(atom.name for atom in formula.atoms()):
        return formula, negate(formula)

    def leaf(node: Formula) -> tuple[Formula, Formula] | None:
        read = {atom.name for atom in node.atoms() if not isinstance(atom, Missing)}
        present = [~Missing(name) for name in sorted(read & gaps)]
        if present and not isinstance(node, Atom | Relation):
            return None
        return And(node, *present), And(negate(node), *present)

    return fold(formula, kleene, leaf)
