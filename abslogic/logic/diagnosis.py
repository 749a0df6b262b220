"""What a consistent knowledge base says twice, and what it leaves no choice about."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.errors import Error
from abslogic.formula import TRUE, Formula
from abslogic.formula.rewrite import attributes
from abslogic.logic.components import components
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.monadic import ANYONE, signed
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import Selectable, minimal_reason
from abslogic.logic.repairs import Conflicts, Repairs, conflicts, repairs
from abslogic.logic.solver import Solver, holds_in

_BLOCK = 256  # premises that share a solver; the others are built in, and cost no assumption


@dataclass(frozen=True, repr=False, eq=False)
class Findings(Answer):
    """`kept` are the premises from which the findings follow."""

    views = "logic"
    kept: list[Premise]
    deadline: Deadline

    def reason(self, finding: Formula) -> list[Premise]:
        with self.deadline:
            return minimal_reason(Reasoner(self.deadline, self.kept), [], finding, False)


@dataclass(frozen=True, repr=False, eq=False)
class Redundancy(Findings):
    """Formulas that can all be removed together, since the others entail them."""

    query = "redundant"
    fields = ("redundant",)

    premises: list[Premise]

    @property
    def redundant(self) -> list[str]:
        return [str(premise) for premise in self.premises]


@dataclass(frozen=True, repr=False, eq=False)
class Backbone(Findings):
    """The literals that hold in every model."""

    query = "forced"
    fields = ("literals",)

    literals: list[Formula]


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Answer):
    """Conflicts and repairs if there is no model, and otherwise what is redundant and forced."""

    query = "diagnose"
    fields = ("satisfiable", "findings")
    views = "logic"

    satisfiable: bool
    findings: tuple[Conflicts, Repairs] | tuple[Redundancy, Backbone]


def diagnose(knowledge: Knowledge, limit: int) -> Diagnosis:
    reasoner = knowledge.reasoner()
    if reasoner.possible(TRUE):
        backbone = forced(knowledge)  # first, since it may be refused
        return Diagnosis(True, (redundant(knowledge), backbone))
    return Diagnosis(False, (conflicts(reasoner, limit), repairs(reasoner, limit)))


def _independent_parts(knowledge: Knowledge) -> list[list[Premise]]:
    if not knowledge.reasoner().possible(TRUE):
        raise Error(
            "the knowledge contradicts itself, so it entails everything",
            hint="see why with: conflicts, or: repairs",
        )
    premises = knowledge.ledger.at()
    names = [attributes(premise.formula) for premise in premises]
    leader = components(names)
    parts: dict[str | None, list[Premise]] = {}
    for premise, own in zip(premises, names):
        parts.setdefault(leader[own[0]] if own else None, []).append(premise)
    return list(parts.values())


def redundant(knowledge: Knowledge) -> Redundancy:
    """From the last formula to the first, so that of two equivalent ones the earlier stays."""
    deadline = knowledge.deadline
    spare = {p for part in _independent_parts(knowledge) for p in _spare(part, deadline)}
    premises = knowledge.ledger.at()
    kept = [premise for premise in premises if premise not in spare]
    return Redundancy(kept, deadline, [premise for premise in premises if premise in spare])


def _spare(premises: Sequence[Premise], deadline: Deadline) -> list[Premise]:
    reasoner = Reasoner(deadline, premises)
    denials = {premise: reasoner.denial(premise.formula) for premise in premises}
    problem = Selectable(reasoner)
    untested, spare = list(problem.premises), []
    needed: list[int] = []
    while untested:
        block, untested = untested[-_BLOCK:], untested[:-_BLOCK]
        solver = problem.solver(block, hard=[*untested, *needed])
        while block:
            selector = block.pop()
            if solver.solve([*denials[problem.premises[selector]], *block]):
                needed.append(selector)
                solver.add([selector])
            else:
                spare.append(problem.premises[selector])
                solver.add([-selector])
    return spare


def forced(knowledge: Knowledge) -> Backbone:
    """Over K's own atoms. One under a quantifier is tried on each constant and the case at hand."""
    deadline = knowledge.deadline
    found = [f for part in _independent_parts(knowledge) for f in _backbone(part, deadline)]
    return Backbone(knowledge.ledger.at(), deadline, found)


def _backbone(premises: Sequence[Premise], deadline: Deadline) -> list[Formula]:
    reasoner = Reasoner(deadline, premises)
    reasoner.encoder.instantiate()  # every instance is a candidate
    named = [term for term in reasoner.encoder.individuals if not term.startswith(ANYONE)]
    atoms = dict.fromkeys(
        atom.replace(term=term)
        for premise in premises
        for atom in premise.miniscoped.atoms()
        for term in (named if atom.term == ANYONE else [atom.term])
    )
    literals = reasoner.assumptions((atom, True) for atom in atoms)
    solver = Solver(deadline, chain(reasoner.encoder.definitions, *reasoner.clauses.values()))
    solver.solve()
    model = solver.model()
    formulas: dict[int, Formula] = {}
    for atom, literal in zip(atoms, literals):
        true = holds_in(model, literal)
        formulas.setdefault(literal if true else -literal, signed(atom, true))
    denials, certain = [-literal for literal in formulas], set()
    solver.prefer(denials)
    while denials:
        denial = denials.pop()
        if solver.solve([denial]):
            denials = solver.false_among(denials)
        else:
            certain.add(-denial)
            solver.add([-denial])
    return [formula for literal, formula in formulas.items() if literal in certain]
