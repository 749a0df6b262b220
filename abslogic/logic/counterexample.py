"""Models cut down to what a reader needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from abslogic.formula import FALSE, TRUE, And, Atom, Formula, Implies, Or, Quantity
from abslogic.formula.kleene import kleene
from abslogic.formula.nodes import QUANTIFIED
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import FreeTerms, propositions, rename_terms
from abslogic.logic.monadic import ANYONE, Signed, expanded, operands, signed
from abslogic.logic.reasoner import SPARE, WITNESS, Reasoner
from abslogic.logic.solver import holds_in
from abslogic.logic.valuation import Model, Variable, variable_of
from abslogic.logic.vocabulary import Typing

_MOST_MERGED = 12
_MOST_PRUNED = 60
_MOST_FROM_PREMISES = 100  # attributes


@dataclass(frozen=True)
class Situation:
    """A part of a model of K that settles a question.
    Attributes:
        atoms: The truth value of each atom that matters.
        values: A value for each attribute of the question, and of the premises that lead from it.
        domain: The individuals of the model, where a quantifier is involved.

    Example:
        >>> Engine().entails("rain -> wet").situation.literals
        [rain, ~wet]
    """

    atoms: dict[Formula, bool]
    values: Model
    domain: tuple[str, ...]

    @property
    def literals(self) -> list[Formula]:
        """The atoms, each negated if it is false."""
        return [signed(atom, value) for atom, value in self.atoms.items()]

    def to_dict(self) -> dict[str, bool]:
        """Give the situation as plain data.

        Returns:
            The truth value of each atom, by its text.

        Example:
            >>> Engine().entails("rain -> wet").situation.to_dict()
            {'rain': True, 'wet': False}
        """
        return {str(atom): value for atom, value in self.atoms.items()}

    def __repr__(self) -> str:
        return ", ".join(map(str, self.literals)) or "any model"


def situation(
    reasoner: Reasoner, goals: Sequence[Signed], typing: Typing, variables: Sequence[Variable] = ()
) -> Situation | None:
    """Find a model of K and all the goals, with values for what they speak of and for `variables`."""
    grounded, spares = reasoner.grounded(goals)
    if not reasoner.solve(reasoner.assumptions([(And(*grounded), True)])):
        return None
    formula = _fewest_witnesses(reasoner, And(*grounded), set(spares.values()))
    domain = list(FreeTerms().of(formula))
    if formula.traits & QUANTIFIED:
        domain += _individuals_of_k(reasoner)
        domain = list(dict.fromkeys(domain)) or [f"{SPARE}0"]
    (instances,) = expanded([formula], domain)
    needed = _needed(reasoner, formula, instances)

    quantified = any(goal.traits & QUANTIFIED for goal, _ in goals)
    atoms = _with_premises(reasoner, And(*needed, *[instances] * (not quantified)).atoms())
    atoms = [
        *[v.replace(term=spares[v.term]) if v.term in spares else v for v in variables],
        *atoms,
    ]
    tests = [(atom, True) for atom in atoms if not isinstance(atom, Quantity)]
    literals = reasoner.assumptions([(formula, True), *needed.items(), *tests])
    valuation = reasoner.valuation(literals[: 1 + len(needed)])

    names = {spare: constant for constant, spare in spares.items()}
    unused = _new_names({*spares, *reasoner.encoder.individuals})
    names |= {term: next(unused) for term in domain if term[:1] == "\0" and term not in names}
    order = {term: rank for rank, term in enumerate(domain)}

    def rank(part: Formula) -> int:
        return min((order.get(atom.term, len(order)) for atom in part.atoms()), default=0)

    shown = {rename_terms(part, names): needed[part] for part in sorted(needed, key=rank)}
    listed = dict.fromkeys(map(variable_of, atoms))
    values = Model()
    for variable in sorted(listed, key=lambda variable: order.get(variable.term, len(order))):
        named = variable.replace(term=names[variable.term]) if variable.term in names else variable
        values[named] = valuation.value(variable, *typing(variable.name))
    return Situation(shown, values, tuple(names.get(t, t) for t in domain) if quantified else ())


def _needed(reasoner: Reasoner, formula: Formula, instances: Formula) -> dict[Formula, bool]:
    """Find truth values of a few atoms and relations that make the instances of a formula true."""
    parts = propositions(instances)
    reasoner.assumptions((part, False) for part in parts if part.parts)  # so that each is exact
    goal, *literals = reasoner.assumptions([(formula, True), *[(part, True) for part in parts]])
    model = reasoner.valuation([goal]).model
    values = {part: holds_in(model, literal) for part, literal in zip(parts, literals)}
    needed = _pruned(reasoner, instances, _implicant(instances, values))
    return {part: needed[part] for part in parts if part in needed}


def _with_premises(reasoner: Reasoner, atoms: list[Atom]) -> list[Atom]:
    """Add the atoms of the premises that speak of the same attributes, the nearest first."""
    reached = dict.fromkeys(atoms)
    attributes = list(dict.fromkeys((atom.name, atom.term) for atom in atoms))
    seen, used, most = set(attributes), set(), len(attributes) + _MOST_FROM_PREMISES
    for name, term in attributes:  # it grows
        for premise in reasoner.premises_on(name, term):
            has_room = len(attributes) < most or premise.declaration
            if has_room and (premise.serial, term) not in used:
                used.add((premise.serial, term))
                for atom in premise.miniscoped.atoms():
                    atom = atom.replace(term=term) if atom.term == ANYONE else atom
                    reached[atom] = None
                    if (atom.name, atom.term) not in seen:
                        seen.add((atom.name, atom.term))
                        attributes.append((atom.name, atom.term))
    return list(reached)


def _new_names(taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"thing{number}") not in taken)


def _individuals_of_k(reasoner: Reasoner) -> list[str]:
    terms = FreeTerms()
    named = [term for p in reasoner.premises.values() for term in terms.of(p.formula)]
    return named + [term for term in reasoner.encoder.individuals if term.startswith(WITNESS)]


def _fewest_witnesses(reasoner: Reasoner, formula: Formula, named: set[str]) -> Formula:
    """Let one individual witness several existentials wherever it can."""
    kept: list[str] = []
    witnesses = [t for t in FreeTerms().of(formula) if t.startswith(SPARE) and t not in named]
    for witness in witnesses[:_MOST_MERGED]:
        for other in kept:
            merged = rename_terms(formula, {witness: other})
            if reasoner.solve(reasoner.assumptions([(merged, True)])):
                formula = merged
                break
        else:
            kept.append(witness)
    return formula


def _implicant(formula: Formula, values: dict[Formula, bool]) -> dict[Formula, bool]:
    """Pick those of the values that make a ground formula true, by the cheapest way through it."""
    truth: dict[Formula, bool] = {TRUE: True, FALSE: False}
    truth.update(values.items())
    fold(formula, lambda n, parts: kleene(n, [(p, not p) for p in parts])[0], truth.get, truth)

    needed: dict[Formula, bool] = {}
    seen: set[Formula] = set()
    stack = [formula]
    while stack:
        node = stack.pop()
        if node in seen:
            continue
        seen.add(node)
        if node in values:
            needed[node] = values[node]
        elif isinstance(node, Or | Implies if truth[node] else And):  # one part settles it
            options = operands(node, truth[node], conjunctive=False)
            enough = [part for part, sign in options if truth[part] == sign]
            stack.append(min(enough, key=lambda part: (part not in seen, part.depth)))
        else:
            stack += reversed(node.parts)
    return needed


def _pruned(
    reasoner: Reasoner, formula: Formula, needed: dict[Formula, bool]
) -> dict[Formula, bool]:
    """Drop each value without which the rest still entail the formula, K aside."""
    if len(needed) > _MOST_PRUNED:
        return needed
    bare = Reasoner(reasoner.deadline)
    denial, *literals = bare.assumptions([(formula, False), *needed.items()])
    kept = dict(zip(needed, literals))
    for atom in reversed(needed):
        if not bare.solve([denial, *[lit for other, lit in kept.items() if other is not atom]]):
            del kept[atom]
    return {atom: needed[atom] for atom in kept}
