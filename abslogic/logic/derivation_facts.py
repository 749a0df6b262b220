"""What a search for a derivation is made of: inferences, and the literals that they establish."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from abslogic.formula import And, Atom, Comparison, Formula, Implies, Linear, Not, Or, Truth
from abslogic.formula.kleene import kleene
from abslogic.formula.nodes import Connective, Quantifier, Relation
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import negate
from abslogic.formula.values import OPPOSITE
from abslogic.logic.monadic import Signed
from abslogic.logic.premise import Premise

# What a formula depends on: an attribute with its individual, or a quantified formula as a whole.
type Subject = tuple[str, str] | Formula


class Inference:
    """A conclusion, from at most one premise and from other inferences.

    Most are never needed, so which of the others it `uses` is worked out only when that is read.

    Attributes:
        serial: Its place in the order of the search.
        scope: The suppositions that were open, outermost first. A supposition is in its own scope.
        is_minor: Whether it needs no step of its own if it uses just one inference.
        individual: The new individual that a supposition brings in.
        needs: The supposition that brought in the individual of which this is an instance.
    """

    is_minor = False
    individual: str | None = None
    needs: Inference | None = None

    def __init__(
        self,
        serial: int,
        scope: tuple[Inference, ...],
        conclusion: Formula,
        premise: Premise | None,
        uses: Callable[[], Iterable[Inference]],
    ) -> None:
        self.serial, self.scope, self.conclusion = serial, scope, conclusion
        self.premise, self._uses = premise, uses

    @cached_property
    def uses(self) -> list[Inference]:
        """The inferences that it is drawn from, with a minor one replaced by what that uses."""
        return list(dict.fromkeys(other.cited for other in self._uses()))

    @property
    def cited(self) -> Inference:
        """What a step that uses it names: itself, or if it is minor, the one that it uses."""
        return self.uses[0] if self.is_minor and len(self.uses) == 1 else self

    def ancestry(self) -> list[Inference]:
        """List all that it rests on and then itself, in the order of the search."""
        seen, stack = {self}, [self]
        while stack:
            last = stack.pop()
            for other in (*last.uses, last.needs):
                if other and other not in seen:
                    seen.add(other)
                    stack.append(other)
        return sorted(seen, key=lambda inference: inference.serial)


Source = Premise | Inference | None


class Fact(NamedTuple):
    """The truth value of a proposition, and the inference that shows it."""

    proposition: Formula
    value: bool
    inference: Inference

    @property
    def literal(self) -> Formula:
        return self.proposition if self.value else opposite(self.proposition)


def opposite(formula: Formula) -> Formula:
    """Negate a formula. A comparison of sums gets the opposite operator."""
    if isinstance(formula, Linear):
        return Linear(formula.layout, OPPOSITE[formula.operator], formula.split, *formula.parts)
    return negate(formula)


def normal(leaf: Formula, value: bool = True) -> Signed:
    """Give a comparison and its opposite one proposition: `a > 3` is `a <= 3` and false."""
    if isinstance(leaf, Comparison | Linear) and leaf.operator in ("!=", ">", ">="):
        return opposite(leaf), not value
    return leaf, value


def is_proposition(formula: Formula) -> bool:
    """Whether it is an atom, a relation or a quantified formula."""
    return isinstance(formula, Atom | Relation | Quantifier)


def leaves(formula: Formula, through: tuple[type, ...] = ()) -> list[Formula]:
    """List the propositions under the connectives, and those inside nodes of the kinds `through`."""
    seen: dict[Formula, None] = {}
    stack = [formula]
    while stack:
        node = stack.pop()
        if node not in seen:
            seen[node] = None
            if isinstance(node, Connective) or type(node) in through:
                stack += node.parts[::-1]
    return [node for node in seen if is_proposition(node)]


def deciding_leaves(formula: Formula, values: Mapping[Formula, bool]) -> list[Formula]:
    """Pick leaves whose values settle a formula by its truth tables, as all of `values` do."""

    def of_leaf(node: Formula) -> tuple[bool, bool] | None:
        if isinstance(node, Connective):
            return None
        value = node.value if isinstance(node, Truth) else values.get(node)
        return value is True, value is False

    truth: dict[Formula, tuple[bool, bool]] = {}
    fold(formula, kleene, of_leaf, truth)
    seen: dict[Formula, None] = {}
    stack = [formula]
    while stack:
        node = stack.pop()
        if node not in seen:
            seen[node] = None
            if isinstance(node, Connective):
                stack += _deciding_parts(node, truth)
    return [node for node in seen if node in values]


def _deciding_parts(node: Formula, truth: Mapping[Formula, tuple[bool, bool]]) -> list[Formula]:
    is_true = truth[node][0]
    if isinstance(node, Implies) and is_true:
        return [node.parts[1] if truth[node.parts[1]][0] else node.parts[0]]
    if isinstance(node, Or if is_true else And):
        return [next(part for part in node.parts if truth[part][not is_true])]
    return list(node.parts)


def without_negations(formula: Formula) -> Signed:
    """Take the `~`s off the front of a formula."""
    value = True
    while isinstance(formula, Not):
        formula, value = formula.parts[0], not value
    return formula, value
