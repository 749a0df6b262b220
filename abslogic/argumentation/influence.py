"""Which heads may help to entail which bodies, as far as the shape of K's formulas shows.

Each attribute has two bits, for learning that it is true and that it is false. One with values
always has both. A set of them is an int.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from operator import or_

from abslogic.argumentation.framework import members
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.formula import And, Atom, Formula, Iff, Implies, Linear, Not, Or, Predicate
from abslogic.formula.nodes import Quantifier
from abslogic.formula.rewrite import attributes
from abslogic.formula.rules import Rule
from abslogic.logic.monadic import Signed


def reached(edges: Mapping[int, int] | Sequence[int], start: int) -> int:
    """Find the nodes that some path leads to from a set of nodes, which is among them."""
    seen = frontier = start
    while frontier:
        frontier = reduce(or_, (edges[node] for node in members(frontier))) & ~seen
        seen |= frontier
    return seen


def occurrences(formula: Formula, positive: bool = True) -> Iterator[Signed]:
    """Yield each subformula with each truth value by which it can help the whole to have its own."""
    stack, seen = [(formula, positive)], set[Signed]()
    while stack:
        if (signed := stack.pop()) not in seen:
            seen.add(signed)
            yield signed
            stack += _signed_parts(*signed)


def _signed_parts(node: Formula, sign: bool) -> list[Signed]:
    if isinstance(node, Not):
        return [(node.parts[0], not sign)]
    if isinstance(node, Implies):
        return [(node.parts[0], not sign), (node.parts[1], sign)]
    signs = [sign] if isinstance(node, And | Or | Quantifier) else [True, False]
    return [(part, each) for part in node.parts for each in signs]


class Influence:
    """What K lets one attribute tell of another.

    `forward` reads K as it is written: from an antecedent to its consequent, and from a definition
    to what it defines. `any_way` also has contraposition, disjunctions and constraints.
    """

    def __init__(self, rules: Sequence[Rule], knowledge: BackgroundTheory) -> None:
        self._rules, self._deadline = rules, knowledge.deadline
        self._places: dict[str, int] = {}
        self._bits: dict[Signed, int] = {}
        self.forward: dict[int, int] = defaultdict(int)
        self.any_way: dict[int, int] = defaultdict(int)
        linked = {knowledge.groups.get(rule.head.column) for rule in rules}
        for premise in knowledge.premises:
            self._deadline.check()
            if any(knowledge.groups[name] in linked for name in attributes(premise.formula)):
                for node, sign in occurrences(premise.formula):
                    self._read(node, sign)

    def helpers(self, edges: Mapping[int, int]) -> list[int]:
        """For each rule, the rules from whose heads these edges lead to its body."""
        by_head: dict[int, int] = defaultdict(int)
        for position, rule in enumerate(self._rules):
            by_head[self._of(rule.head.formula, True)] |= 1 << position
        bodies = [self._of(rule.condition, True) for rule in self._rules]
        in_bodies = reduce(or_, bodies, 0)
        by_bit: dict[int, int] = defaultdict(int)
        for head, rules in by_head.items():
            self._deadline.check()
            for bit in members(reached(edges, head) & in_bodies):
                by_bit[bit] |= rules
        return [reduce(or_, (by_bit[bit] for bit in members(body)), 0) for body in bodies]

    def _of(self, formula: Formula, positive: bool) -> int:
        """The bits that can help to make a formula true (or false)."""
        if (formula, positive) not in self._bits:
            bits = 0
            for node, sign in occurrences(formula, positive):
                if isinstance(node, Atom):
                    place = self._places.setdefault(node.name, 2 * len(self._places))
                    bits |= (1 + sign if isinstance(node, Predicate) else 3) << place
            self._bits[formula, positive] = bits
        return self._bits[formula, positive]

    def _read(self, node: Formula, sign: bool) -> None:
        """Add the edges between the parts of a subformula that K may make true (or false)."""
        if isinstance(node, Iff):
            defined, definition = sorted(node.parts, key=_plainness)
            for value in True, False:
                one, other = (defined, value), (definition, value == sign)
                self._link(other, one, self.forward, self.any_way)
                self._link(one, other, self.any_way)
        elif len(node.parts) > 1 and not isinstance(node, And if sign else Or | Implies):
            self._link_all(
                _signed_parts(node, sign), 1 if isinstance(node, And | Or | Implies) else 2
            )
        if sign and isinstance(node, Implies):
            self._link((node.parts[0], True), (node.parts[1], True), self.forward)
        elif sign and isinstance(node, Linear) and node.operator == "=":
            lone = [side[0].operand for side in node.sides if len(side) == 1]
            for defined in [operand for operand in lone if isinstance(operand, Atom)][:1]:
                self._link((node, True), (defined, True), self.forward)

    def _link(self, source: Signed, target: Signed, *graphs: dict[int, int]) -> None:
        for edges in graphs:
            for bit in members(self._of(*source)):
                edges[bit] |= self._of(*target)

    def _link_all(self, options: list[Signed], each: int) -> None:
        """Ruling out one option may force any of another part. A part has `each` in a row."""
        bits = [self._of(*option) for option in options]
        before = [0, *accumulate(bits, or_)]
        after = [0, *accumulate(reversed(bits), or_)][::-1]
        for index, (part, sign) in enumerate(options):
            first = index - index % each
            for bit in members(self._of(part, not sign)):
                self.any_way[bit] |= before[first] | after[first + each]


def _plainness(side: Formula) -> tuple[int, bool]:
    """Sorts first the side of an equivalence that it is likelier to define."""
    return side.depth, not isinstance(side, Predicate)
