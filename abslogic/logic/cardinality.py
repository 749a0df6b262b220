"""Bounds on how many formulas are true, as clauses, by PySAT's encodings."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from math import ceil, floor
from typing import NamedTuple

lazy from pysat.card import CardEnc, EncType

from abslogic.formula.arithmetic import linear_form, magnitude
from abslogic.formula.nodes import Distinct, Relation
from abslogic.formula.values import OPPOSITE
from abslogic.logic.monadic import Signed

_MOST_PAIRED = 12
_LARGEST_SEQUENTIAL = 20_000  # helper variables; a sequential counter propagates best


class AtLeast(NamedTuple):
    """Says that at least `number` of the `parts` are true."""

    number: int
    parts: list[Signed]


def at_least(node: Relation, positive: bool) -> AtLeast | None:
    """Read a relation, or its negation, as one bound on a count. Give None if it is none."""
    if isinstance(node, Distinct) or node.operator in ("=", "!="):
        return None
    form = linear_form(node)
    sizes = set(map(magnitude, form.weights.values()))
    if form.quantities or len(sizes) != 1:
        return None
    operator = node.operator if positive else OPPOSITE[node.operator]
    sign = 1 if operator[0] == ">" else -1
    weights = {part: sign * weight for part, weight in form.weights.items()}
    # A negative weight on a formula is a positive one on its negation, and a constant.
    constant = sign * form.constant + sum(weight for weight in weights.values() if weight < 0)
    needed = Fraction(-constant) / sizes.pop()
    number = ceil(needed) if operator.endswith("=") else floor(needed) + 1
    return AtLeast(number, [(part, weight > 0) for part, weight in weights.items()])


def counter(literals: list[int], number: int, fresh: Callable[[], int]) -> list[list[int]]:
    """Give clauses that have a model just if at least `number` of the literals are true."""
    size = len(literals)
    if not 0 < number <= size:
        return [[]] * (number > 0)
    if number in (1, size) or (number == size - 1 and size <= _MOST_PAIRED):
        return [list(clause) for clause in combinations(literals, size - number + 1)]

    is_small = number * (size - number) <= _LARGEST_SEQUENTIAL
    encoding = EncType.seqcounter if is_small else EncType.kmtotalizer
    cnf = CardEnc.atleast(list(range(1, size + 1)), number, top_id=size, encoding=encoding)
    ours = [0, *literals, *[fresh() for _ in range(size, cnf.nv)]]
    ours += [-literal for literal in reversed(ours[1:])]  # so that negative indices work
    return [[ours[literal] for literal in clause] for clause in cnf.clauses]
