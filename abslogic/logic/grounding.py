"""What K says about the case at hand and the constants, with no witness left in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from abslogic.deadline import Deadline
from abslogic.formula import IT, TRUE, And, Atom, Forall, Formula, Quantifier, Truth
from abslogic.formula.nodes import QUANTIFIED
from abslogic.formula.rewrite import conjoin, constants, disjoin, substitute
from abslogic.logic.monadic import ANYONE, Signed, expanded, operands, signed, skolemize
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import WITNESS, Reasoner

_MOST_CASES = 256
_MOST_UNIVERSALS = 100  # that K does not simply state or deny

Case = dict[Formula, bool]


class Grounding(NamedTuple):
    """Formulas without quantifiers. The `rules` speak of ANYONE, and hold of each individual.

    There are `witnesses` only where the quantified parts can be true or false in too many ways.
    """

    atoms: list[Atom]  # those of K, with ANYONE for each variable
    facts: list[Formula]
    rules: list[Formula]
    named: list[str]
    witnesses: list[str]


def ground(premises: Sequence[Premise], deadline: Deadline) -> Grounding:
    """Remove the quantifiers from K, keeping exactly its models as to the named individuals."""
    atoms = list(dict.fromkeys(atom for p in premises for atom in _atoms(p.formula)))
    named = list(dict.fromkeys([IT, *[atom.term for atom in atoms if atom.term != ANYONE]]))
    facts: list[Formula] = []
    rules: list[Forall] = []
    others: list[Signed] = []
    for premise in premises:
        for part, sign in operands(premise.miniscoped, True, conjunctive=True):
            if not part.traits & QUANTIFIED:
                facts.append(part if sign else ~part)
            elif sign and isinstance(part, Forall) and not part.parts[0].traits & QUANTIFIED:
                rules.append(part)
            else:
                others.append((part, sign))
    witnesses: list[str] = []
    if others:
        rest = And(*[signed(*other) for other in others])
        cases = _cases(Reasoner(deadline, premises), _closed_parts(rest, rules), dict(others))
        if cases is None:
            names = (f"{WITNESS}{number}" for number in count(1))
            rest = skolemize(rest, True, names.__next__)
            witnesses = [term for term in constants(rest) if term.startswith(WITNESS)]
            facts += expanded([rest], named + witnesses)
        else:
            facts.append(disjoin(expanded([_within(case, rest) for case in cases], named)))
    return Grounding(atoms, facts, [rule.parts[0] for rule in rules], named, witnesses)


def _atoms(formula: Formula) -> Iterator[Atom]:
    """Yield a formula's atoms, with ANYONE for each bound variable."""
    seen = set()
    stack = [(formula, frozenset[str]())]
    while stack:
        node, bound = entry = stack.pop()
        if entry not in seen:
            seen.add(entry)
            if isinstance(node, Atom):
                yield node.replace(term=ANYONE) if node.term in bound else node
            elif isinstance(node, Quantifier):
                bound |= {node.variable}
            stack += [(part, bound) for part in reversed(node.parts)]


def _closed_parts(rest: Formula, rules: list[Forall]) -> list[Formula]:
    """List what decides whether witnesses exist: the universals, and the ground atoms in them."""
    universals = [node for node in rest.walk() if isinstance(node, Forall)]
    return [*universals, *[a for a in And(*universals, *rules).atoms() if a.term != ANYONE]]


def _cases(reasoner: Reasoner, parts: list[Formula], stated: Case) -> list[Case] | None:
    """List each way in which K lets the parts be true or false. Give None if there are too many."""
    settled = {part: stated[part] for part in parts if part in stated}
    if sum(isinstance(part, Forall) for part in parts) - len(settled) > _MOST_UNIVERSALS:
        return None
    # Each case, and those of its choices from which the others follow.
    cases: list[tuple[Case, Formula]] = [(settled, TRUE)] if reasoner.possible(TRUE) else []
    for part in [part for part in parts if part not in settled]:
        earlier, cases = cases, []
        for case, chosen in earlier:
            options = {value: And(chosen, signed(part, value)) for value in (True, False)}
            values = [value for value, option in options.items() if reasoner.possible(option)]
            cases += [(case | {part: v}, options[v] if len(values) > 1 else chosen) for v in values]
        if len(cases) > _MOST_CASES:
            return None
    return [case for case, _ in cases]


def _within(case: Case, formula: Formula) -> Formula:
    """Simplify a formula for one case. A false universal asks nothing of the named individuals."""
    truth = {part: Truth(value) for part, value in case.items()}.get
    universals = [part for part, value in case.items() if value and isinstance(part, Forall)]
    return conjoin(
        [
            substitute(formula, truth),
            *[signed(part, value) for part, value in case.items() if isinstance(part, Atom)],
            *[Forall(ANYONE, substitute(part.parts[0], truth)) for part in universals],
        ]
    )
