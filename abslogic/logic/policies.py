"""K as a policy: what it makes of a goal in each case of some inputs.

A case *decides* the goal if it has a model, and the goal has the same value in all of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from abslogic.errors import Error, LimitError
from abslogic.formula import (
    IT,
    And,
    Atom,
    Distinct,
    Formula,
    Iff,
    Predicate,
    Quantity,
    Xor,
    compare,
)
from abslogic.formula.arithmetic import pairwise_unequal
from abslogic.formula.nodes import RELATED, Day
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import conjoin, conjuncts, constants, folded, map_atoms
from abslogic.formula.values import DATE
from abslogic.logic.knowledge import premises_of
from abslogic.logic.monadic import expanded, skolemize
from abslogic.logic.premise import Premise
from abslogic.logic.projection import Projection, variables_in
from abslogic.logic.reasoner import WITNESS, Reasoner
from abslogic.logic.scope import Scope
from abslogic.logic.valuation import Model, Variable, variable_of

MAX_REFINEMENTS = 2000
GOAL = Predicate("\0goal")  # names a goal that is a formula
_COPY = "\0\0"  # parts the name of an attribute's copy from its mark


class Policy:
    """Some premises with no quantifier left, their inputs, and their goal as one variable."""

    def __init__(
        self, scope: Scope, premises: Sequence[Premise], goal: Formula, inputs: Sequence[Variable]
    ) -> None:
        self.scope, self.inputs = scope, list(inputs)
        self.goal: Variable = goal if isinstance(goal, Predicate | Quantity) else GOAL
        if self.goal in inputs:
            raise Error(f"{goal} is the goal, and so cannot be an input", about=self.goal.name)
        if self.goal is GOAL:
            premises = [*premises, *premises_of([Iff(GOAL, goal)], scope.deadline)]
        self.formula = _grounded(premises, [variable.term for variable in (*inputs, self.goal)])
        parts = conjuncts(self.formula)
        self.allowed = And(*[part for part in parts if set(variables_in(part)) <= set(inputs)])

    def typing(self, name: str) -> tuple[str, bool]:
        return self.scope.typing(name.partition(_COPY)[0])

    def copied(self, formula: Formula, mark: str, shared: Sequence[Variable]) -> Formula:
        """Say the same of a copy of each attribute, but for the `shared` ones."""
        kept = set(shared)
        return map_atoms(
            formula, lambda atom: atom if variable_of(atom) in kept else _copy(atom, mark)
        )

    def differs(self, one: Variable, other: Variable) -> Formula:
        if not isinstance(one, Quantity):
            return Xor(one, other)
        if self.typing(one.name) == (DATE, False):
            one, other = Day(one.name, one.term), Day(other.name, other.term)
        return compare([(1, one)], "!=", [(1, other)])

    def otherwise(self) -> Projection:
        """The cases, each with a value of the goal, that also have a model with another value."""
        copy = self.copied(self.formula, "other", self.inputs)
        formula = And(copy, self.differs(self.goal, _copy(self.goal, "other")))
        return Projection(formula, {*self.inputs, self.goal}, self.typing)

    def gap(self) -> Model | None:
        """Find a case with two models that differ in the goal."""
        return self.find(And(self.formula, self.otherwise().formula), [])

    def clash(self) -> Model | None:
        """Find a case that the formulas on the inputs allow, and that has no model."""
        return self.find(self.allowed, [self.projection()])

    def projection(self) -> Projection:
        return Projection(self.formula, set(self.inputs), self.typing)

    def can_change(self, variable: Variable) -> bool:
        """Whether some case decides the goal, and with another value of this input does not so."""
        shared = [other for other in self.inputs if other is not variable]
        changed = self.copied(self.formula, "changed", shared)
        differ = [self.differs(v, _copy(v, "changed")) for v in (variable, self.goal)]
        return self.find(And(self.formula, changed, *differ), [self.otherwise()]) is not None

    def decides_unlike(self, other: Policy) -> Model | None:
        """Find a case that both allow, that this policy decides, and that the other does not so."""
        theirs = self.copied(other.formula, "theirs", self.inputs)
        unlike = self.differs(self.goal, _copy(self.goal, "theirs"))
        without_model = Projection(theirs, set(self.inputs), self.typing)
        case = self.find(And(self.formula, theirs, unlike), [self.otherwise()])
        return case or self.find(
            And(self.formula, other.allowed), [self.otherwise(), without_model]
        )

    def find(self, wanted: Formula, excluded: Sequence[Projection]) -> Model | None:
        """Find a model of `wanted` whose case is in none of the projections, and give that case."""
        candidates, checkers = (
            self._reasoner(wanted),
            [self._reasoner(each.formula) for each in excluded],
        )
        for serial in range(1, MAX_REFINEMENTS):
            if not candidates.solve([]):
                return None
            values = self._model(candidates, [], [*self.inputs, self.goal])
            for projection, checker in zip(excluded, checkers):
                case = Model((v, x) for v, x in values.items() if v not in projection.hidden)
                assumed = checker.assumptions((literal, True) for literal in case.literals)
                if checker.solve(assumed):
                    region = projection.region(
                        Model(self._model(checker, assumed, projection.hidden) | case)
                    )
                    candidates.add(Premise(serial, None, ~region, ~region, ~region))
                    break
            else:
                return Model((variable, values[variable]) for variable in self.inputs)
        raise LimitError(
            f"this is not settled after {MAX_REFINEMENTS:,} kinds of case",
            hint="declare the attributes that are no inputs, or define them with <-> or =",
        )

    def _reasoner(self, formula: Formula) -> Reasoner:
        reasoner, domains = Reasoner(self.scope.deadline), self.scope.knowledge.domains
        names = {atom.name: atom.name.partition(_COPY)[0] for atom in formula.atoms()}
        reasoner.encoder.domains = {
            n: domains[plain] for n, plain in names.items() if plain in domains
        }
        reasoner.add(Premise(0, None, formula, formula, formula))
        return reasoner

    def _model(
        self, reasoner: Reasoner, assumed: list[int], variables: Sequence[Variable]
    ) -> Model:
        valuation = reasoner.valuation(assumed)
        return Model((v, valuation.value(v, *self.typing(v.name))) for v in variables)


def _copy[AnyAtom: Atom](atom: AnyAtom, mark: str) -> AnyAtom:
    return atom.replace(name=f"{atom.name}{_COPY}{mark}")  # type: ignore[return-value]


def _grounded(premises: Sequence[Premise], terms: Sequence[str]) -> Formula:
    """Give a formula with no quantifier that says of the named individuals what the premises do."""
    witnesses = (f"{WITNESS}{number}" for number in count(1))
    formula = And(*[skolemize(p.miniscoped, True, witnesses.__next__) for p in premises])
    (formula,) = expanded([formula], list(dict.fromkeys([IT, *terms, *constants(formula)])))

    def combine(node: Formula, parts: list[Formula]) -> Formula:
        node = folded(node, parts)
        return pairwise_unequal(node) if isinstance(node, Distinct) else node

    return conjoin(conjuncts(fold(formula, combine, lambda n: None if n.traits & RELATED else n)))
