"""Forward steps: all that follows under some suppositions, from one formula at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from itertools import count
from typing import NamedTuple

from abslogic.deadline import Deadline
from abslogic.errors import LimitError
from abslogic.formula import FALSE, TRUE, And, Atom, Comparison, Formula, Linear, Membership, Not
from abslogic.formula.arithmetic import quantities
from abslogic.formula.nodes import (
    Connective,
    Count,
    Predicate,
    Quantifier,
    Quantity,
    Relation,
    Truth,
)
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import folded
from abslogic.formula.values import Value
from abslogic.logic.derivation_facts import (
    Fact,
    Inference,
    Source,
    Subject,
    deciding_leaves,
    is_proposition,
    leaves,
    normal,
    opposite,
    without_negations,
)
from abslogic.logic.derivation_oracle import Oracle
from abslogic.logic.derivation_quantifiers import instance, is_universal, untangled
from abslogic.logic.monadic import operands

MOST_STEPS = 20_000  # that one search tries
_FEW_RELATIONS = 3


class Constraint(NamedTuple):
    """A formula that holds and is more than an atom, with where it comes from."""

    formula: Formula
    source: Source


def propositions(formula: Formula) -> list[Formula]:
    """List a formula's propositions, with those inside its counts and sums."""
    inner = leaves(formula, (Count, Linear))
    return [node for node in inner if not isinstance(node, Quantity)]


def subjects(formula: Formula) -> list[Subject]:
    """List the attributes that a formula reads outside its quantifiers, and its quantified parts."""
    listed: list[Subject] = []
    for leaf in leaves(formula):
        atoms = [] if isinstance(leaf, Quantifier) else leaf.atoms()
        listed += [(atom.name, atom.term) for atom in atoms] or [leaf]
    return list(dict.fromkeys(listed))


class Branch:
    """What is known under some suppositions. `suppose` gives a copy with one more.

    Attributes:
        contradiction: An inference of `false`, once there is one.
        constraints: The formulas that the facts do not yet make true, each with what is left of it.
        existentials: The facts that say that some individual exists, and have no witness yet.
    """

    def __init__(self, oracle: Oracle, deadline: Deadline, named: Iterable[str]) -> None:
        self.oracle, self.deadline, self._serials = oracle, deadline, count(1)
        self.scope: tuple[Inference, ...] = ()
        self.contradiction: Inference | None = None
        self.constraints: dict[Constraint, Formula] = {}
        self.existentials: list[Fact] = []
        self._facts: dict[Formula, Fact] = {}
        self._about: dict[Subject, tuple[Fact, ...]] = {}  # the atoms that are known of each
        self._relations: list[Fact] = []
        self._universals: list[Fact] = []
        self._quantified: dict[Quantifier, None] = {}
        self._individuals: dict[str, Inference | None] = dict.fromkeys(named)
        self._watching: dict[Subject, tuple[Constraint, ...]] = {}
        self._unread: deque[tuple[Formula, Source]] = deque()
        self._changed: dict[Constraint, None] = {}
        self._unsolved: dict[Constraint, None] = {}
        self._undecided: set[tuple[Formula, tuple[Fact, ...]]] = set()  # shared by all branches

    def infer(
        self, conclusion: Formula, source: Source, uses: Callable[[], Iterable[Inference]] = tuple
    ) -> Inference:
        """Record an inference from a source and from those that `uses` gives."""
        self.deadline.check()
        if (serial := next(self._serials)) > MOST_STEPS:
            raise LimitError("too many steps")
        if isinstance(source, Inference):
            return Inference(serial, self.scope, conclusion, None, lambda: [source, *uses()])
        return Inference(serial, self.scope, conclusion, source, uses)

    def suppose(self, formula: Formula, *, has_witness: bool = False) -> Branch:
        """Open a supposition. One that has a witness is about the individual `next_witness`."""
        inner = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | list | deque):
                setattr(inner, name, value.copy())
        supposition = self.infer(formula, None)
        inner.scope = supposition.scope = (*self.scope, supposition)
        inner.add(formula, supposition)
        if has_witness:
            term = supposition.individual = self.next_witness
            inner._individuals[term] = supposition
            for fact in inner._universals:
                inner._instantiate(fact, term)
        return inner

    @property
    def next_witness(self) -> str:
        """A name that nobody can type, for an individual of which nothing is known."""
        return f"\0witness {len(self._individuals)}"

    def add(self, formula: Formula, source: Source) -> None:
        """Take in a formula that holds."""
        self._unread.append((formula, source))

    def watch(self, formula: Formula) -> None:
        """Have the formula's quantified parts settled by any individual that shows them."""
        self._quantified.update({x: None for x in leaves(formula) if isinstance(x, Quantifier)})

    def advance(self) -> bool:
        """Take the plainest steps that are left. Return False if there are none."""
        if self.contradiction:
            return False
        if self._unread or self._changed:
            while not self.contradiction and (self._unread or self._changed):
                self.deadline.check()
                if self._unread:
                    self._read(*self._unread.popleft())
                else:
                    changed, self._changed = self._changed, {}
                    for constraint in changed:
                        self._propagate(constraint)
            return True
        if self._unsolved:
            constraint = next(iter(self._unsolved))
            del self._unsolved[constraint]
            self._solve(constraint)
            return True
        return self._generalize()

    def _read(self, formula: Formula, source: Source) -> None:
        """Split a new formula into facts and constraints."""
        if (plain := untangled(formula, self.deadline)) is not formula:
            formula, source = plain, self.infer(plain, source)
        parts = operands(formula, True, conjunctive=True)
        for part, value in parts:
            literal = part if value else opposite(part)
            if not is_proposition(part):
                self.watch(part)
                self._constrain(Constraint(literal, source))
            elif isinstance(source, Inference) and len(parts) == 1:
                self._learn(part, value, source)
            else:
                inference = self.infer(literal, source)
                inference.is_minor = isinstance(source, Inference) and isinstance(part, Atom)
                self._learn(part, value, inference, source if len(parts) == 1 else None)

    def _constrain(self, constraint: Constraint) -> None:
        self.constraints[constraint], self._changed[constraint] = constraint.formula, None
        for subject in subjects(constraint.formula):
            self._watching[subject] = (*self._watching.get(subject, ()), constraint)

    def _learn(
        self, leaf: Formula, value: bool, inference: Inference, premise: Source = None
    ) -> None:
        """Add a fact. Steps from it cite `premise`, if the fact is all that this says."""
        fact = Fact(*normal(leaf, value), inference)
        leaf = fact.proposition
        known = self._facts.get(leaf) or (self.fact(leaf) if isinstance(leaf, Atom) else None)
        if known:
            if known.value != fact.value:
                self._contradict(None, lambda: [known.inference, inference])
            return
        self._facts[leaf] = fact
        if isinstance(leaf, Atom):
            subject = leaf.name, leaf.term
            self._about[subject] = (*self._about.get(subject, ()), fact)
        elif isinstance(leaf, Quantifier) and is_universal(leaf, fact.value):
            self._universals.append(fact)
            for term in self._individuals:
                self._instantiate(fact, term)
        elif isinstance(leaf, Quantifier):
            self.existentials.append(fact)
        else:
            self._relations.append(fact)
            self._constrain(Constraint(fact.literal, premise or inference))
        self._wake(leaf)

    def _wake(self, leaf: Formula) -> None:
        for subject in subjects(leaf):
            self._changed.update(dict.fromkeys(self._watching.get(subject, ())))

    def _contradict(self, source: Source, uses: Callable[[], Iterable[Inference]]) -> None:
        self.contradiction = self.contradiction or self.infer(FALSE, source, uses)

    def _instantiate(self, fact: Fact, term: str) -> None:
        assert isinstance(fact.proposition, Quantifier)
        premise = fact.inference.premise
        is_stated = premise and premise.formula is fact.inference.conclusion  # so needs no step
        source = premise if is_stated else fact.inference
        inference = self.infer(instance(fact.proposition, fact.value, term), source)
        inference.needs = self._individuals[term]
        self.add(inference.conclusion, inference)

    def _local_facts(self, formula: Formula) -> tuple[Fact, ...]:
        """Collect what is known of a formula's attributes, and of its other propositions."""
        others = (normal(x)[0] for x in propositions(formula) if not isinstance(x, Atom))
        return (
            *[fact for subject in subjects(formula) for fact in self._about.get(subject, ())],
            *[self._facts[leaf] for leaf in dict.fromkeys(others) if leaf in self._facts],
        )

    def _support(
        self, impossible: Formula, facts: Sequence[Fact]
    ) -> Callable[[], Iterable[Inference]]:
        return lambda: [fact.inference for fact in self.oracle.ruling_out(impossible, facts)]

    def fact(self, proposition: Formula) -> Fact | None:
        """Look a normal proposition up, or work it out from what is known of its attributes."""
        if proposition in self._facts or isinstance(proposition, Predicate | Quantifier):
            return self._facts.get(proposition)
        facts = self._local_facts(proposition)
        if (proposition, facts) in self._undecided:
            return None
        is_free = isinstance(proposition, Atom) and not facts
        value = None if is_free else self.oracle.verdict(proposition, TRUE, facts)
        if value is None:
            self._undecided.add((proposition, facts))
            return None
        literal = proposition if value else opposite(proposition)
        inference = self.infer(literal, None, self._support(Not(literal), facts))
        inference.is_minor = isinstance(proposition, Atom)
        fact = self._facts[proposition] = Fact(proposition, value, inference)
        return fact

    def simplify(self, formula: Formula) -> tuple[Formula, dict[Formula, Fact]]:
        """Put in the truth values that are known. Also give the fact for each of those leaves."""
        facts: dict[Formula, Fact] = {}

        def known(node: Formula) -> Formula | None:
            if isinstance(node, Connective):
                return None
            proposition, sign = normal(node)
            if isinstance(node, Truth) or not (fact := self.fact(proposition)):
                return node
            facts[node] = fact
            return Truth(fact.value == sign)

        return fold(formula, folded, known), facts

    def show(self, goal: Formula) -> Inference | None:
        """Infer a formula that the facts make true by its truth tables."""
        rest, facts = self.simplify(goal)
        if rest is not TRUE:
            return None
        uses = _deciding(goal, facts)
        if len(uses) == 1 and uses[0].conclusion is goal:
            return uses[0]
        return self.infer(goal, None, lambda: uses)

    def show_from_one(self, goal: Formula) -> Inference | None:
        """Infer a formula from the facts and at most one constraint."""
        near = (c for subject in subjects(goal) for c in self._watching.get(subject, ()))
        for formula, source in dict.fromkeys([Constraint(TRUE, None), *near]):
            denial = And(formula, Not(goal))
            if not self.oracle.allows(denial, facts := self._facts_beside(denial, formula)):
                return self.infer(goal, source, self._support(denial, facts))
        return None

    def _facts_beside(self, formula: Formula, constraint: Formula) -> list[Fact]:
        """Give a formula's local facts, but for one that only repeats the constraint."""
        itself = normal(*without_negations(constraint))
        return [fact for fact in self._local_facts(formula) if fact[:2] != itself]

    def _propagate(self, constraint: Constraint) -> None:
        """Apply truth tables to a constraint: modus ponens, modus tollens, unit propagation."""
        formula, source = constraint
        if self.contradiction or constraint not in self.constraints:
            return
        if isinstance(without_negations(formula)[0], Relation):
            self._unsolved[constraint] = None
            return
        rest, facts = self.simplify(formula)
        self.constraints[constraint] = rest
        if rest is TRUE:
            del self.constraints[constraint]
        elif rest is FALSE:
            self._contradict(source, lambda: _deciding(formula, facts))
        else:
            for part, value in operands(rest, True, conjunctive=True):
                if is_proposition(part):
                    self._conclude(constraint, facts, part, value)
                elif _is_entangled(part):
                    self._unsolved[constraint] = None

    def _conclude(
        self, constraint: Constraint, facts: dict[Formula, Fact], leaf: Formula, value: bool
    ) -> None:
        """Learn a literal without which the constraint would be false."""
        formula, source = constraint
        denied = {leaf: not value, opposite(leaf): value}
        literal = leaf if value else opposite(leaf)
        self._learn(
            leaf, value, self.infer(literal, source, lambda: _deciding(formula, facts, denied))
        )

    def _solve(self, constraint: Constraint) -> None:
        """Find with a solver what one constraint says, given the facts about its attributes."""
        if constraint not in self.constraints:
            return
        formula, source = constraint
        facts = self._facts_beside(formula, formula)
        if not self.oracle.allows(formula, facts):
            self._contradict(source, self._support(formula, facts))
            return
        literals = self._consequences(formula, facts)
        if not isinstance(without_negations(formula)[0], Relation):
            del literals[1:]  # the others may then follow more plainly
        for literal in literals:
            inference = self.infer(
                literal, source, self._support(And(formula, Not(literal)), facts)
            )
            self._learn(*without_negations(literal), inference)

    def _consequences(self, formula: Formula, facts: Sequence[Fact]) -> list[Formula]:
        """List the new literals, and the narrower sets of values, that a formula forces."""
        literals = []
        for leaf in self.open_propositions(formula):
            if (value := self.oracle.verdict(leaf, formula, facts)) is not None:
                literals.append(leaf if value else opposite(leaf))
        relation = without_negations(formula)[0]
        if not isinstance(relation, Relation):
            return literals
        for quantity in dict.fromkeys(quantities(relation)):
            name, term = quantity.name, quantity.term
            values = self.values(quantity) or []
            tests = {v: And(formula, Comparison(name, "=", v, term)) for v in values}
            left = [v for v in values if len(values) == 1 or self.oracle.allows(tests[v], facts)]
            if not values and self._is_last_unknown(quantity, formula):
                left = self.oracle.numbers(quantity, formula, facts) or []
            if len(left) == 1 != len(values):
                literals.append(Comparison(name, "=", left[0], term))
            elif len(left) != len(values):
                literals.append(Membership(name, left, term))
        return literals

    def _is_last_unknown(self, quantity: Quantity, formula: Formula) -> bool:
        """Whether the formula is an equation whose other attributes each have a few numbers."""
        if not isinstance(formula, Linear) or formula.operator != "=":
            return False
        others = [self.values(other) for other in quantities(formula) if other is not quantity]
        are_numbers = all(v and all(isinstance(x, int | float) for x in v) for v in others)
        return are_numbers and not any(day for _, day in formula.layout)

    def values(self, atom: Atom) -> Sequence[Value] | None:
        """List the values that remain to an atom's attribute, if they are few."""
        return self.oracle.values(self._about.get((atom.name, atom.term), ()))

    def open_propositions(self, formula: Formula) -> list[Formula]:
        """List those of a formula's propositions that have no truth value yet, in normal form."""
        normals = dict.fromkeys(normal(leaf)[0] for leaf in propositions(formula))
        return [leaf for leaf in normals if not self.fact(leaf)]

    def example(self, quantified: Quantifier, value: bool) -> Inference | None:
        """Find an individual of which the body is known to have a truth value."""
        for term, introduction in self._individuals.items():
            if inference := self.show(instance(quantified, value, term)):
                inference.needs = inference.needs or introduction
                return inference
        return None

    def _generalize(self) -> bool:
        """Infer an `exists` from an example, or deny a `forall` by one. Return whether it did."""
        before = len(self._facts)
        for quantified in [leaf for leaf in self._quantified if leaf not in self._facts]:
            value = not is_universal(quantified, True)
            if example := self.example(quantified, value):
                literal = quantified if value else Not(quantified)
                self._learn(quantified, value, self.infer(literal, example))
        return len(self._facts) > before

    def combine_relations(self, goal: Formula) -> bool:
        """Reason from several sums at once, as from `a < b` and `b < c`. Return whether it told.

        Many relations between attributes with few values are left to cases, as in a puzzle, where
        one step from all of them would explain nothing.
        """
        choices = {
            fact: [len(self.values(quantity) or ()) for quantity in quantities(fact.proposition)]
            for fact in self._relations
        }
        relations = [fact for fact, sizes in choices.items() if set(sizes) - {1}]  # the open ones
        has_cases = any(size > 1 for sizes in choices.values() for size in sizes)
        if not relations or (len(relations) > _FEW_RELATIONS and has_cases):
            return False
        together = And(*[fact.literal for fact in relations])
        if not self.oracle.allows(
            TRUE, facts := [*dict.fromkeys([*relations, *self._local_facts(together)])]
        ):
            self._contradict(None, self._support(TRUE, facts))
            return True
        related, has_told = set(subjects(together)), False
        for leaf in self.open_propositions(And(goal, *self.constraints.values())):
            if not related.isdisjoint(subjects(leaf)):
                known = [*dict.fromkeys([*facts, *self._local_facts(leaf)])]
                if (value := self.oracle.verdict(leaf, TRUE, known)) is not None:
                    literal, has_told = leaf if value else opposite(leaf), True
                    self._learn(
                        leaf, value, self.infer(literal, None, self._support(Not(literal), known))
                    )
        return has_told


def _is_entangled(formula: Formula) -> bool:
    """Whether truth tables may miss what it says, since a subject occurs in it twice."""
    seen: set[Subject] = set()
    stack = [formula]
    while stack:
        node = stack.pop()
        if isinstance(node, Connective):
            stack += node.parts
        elif not seen.isdisjoint(read := subjects(node)):
            return True
        else:
            seen.update(read)
    return False


def _deciding(
    formula: Formula, facts: dict[Formula, Fact], supposed: Mapping[Formula, bool] = {}
) -> list[Inference]:
    """Pick the facts that settle a formula by its truth tables, with some more leaves `supposed`."""
    values = {leaf: fact.value == normal(leaf)[1] for leaf, fact in facts.items()}
    needed = deciding_leaves(formula, {**supposed, **values})
    return list(dict.fromkeys(facts[leaf].inference for leaf in needed if leaf in facts))
