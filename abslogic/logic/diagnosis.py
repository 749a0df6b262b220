"""Redundant formulas and forced literals (the backbone) of a consistent K."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.errors import Error
from abslogic.formula import TRUE, Formula, Quantity
from abslogic.formula.nodes import VALUED
from abslogic.formula.rewrite import attributes
from abslogic.logic.backbone import Backbones
from abslogic.logic.components import components
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.monadic import ANYONE, signed
from abslogic.logic.premise import Premise
from abslogic.logic.ranges import settled_values
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import Selectable, minimal_reason
from abslogic.logic.repairs import conflicts, repairs
from abslogic.logic.scope import Scope, require_possible, variables_of
from abslogic.logic.valuation import has_value, variable_of
from abslogic.syntax.uvl_groups import branch_of

_BLOCK = 256  # premises that share a solver; the others are built in, and cost no assumption


@dataclass(frozen=True, repr=False, eq=False)
class Findings(Answer):
    """The base of the answers that list consequences of K.

    Attributes:
        kept: The premises from which the findings follow.
        deadline: The time limit for `reason`.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know soak: rain -> wet\\nknow today: rain")
        >>> [premise.label for premise in engine.forced().kept]
        ['soak', 'today']
    """

    views = "logic"
    kept: list[Premise]
    deadline: Deadline

    def reason(self, finding: Formula) -> list[Premise]:
        """Explain one finding.

        Args:
            finding: A formula that this answer lists.

        Returns:
            A subset-minimal set of the kept premises that entails it.

        Raises:
            OutOfTime: The time limit passed.

        Example:
            >>> engine = Engine()
            >>> answers = engine.run("know soak: rain -> wet\\nknow today: rain")
            >>> answer = engine.forced()
            >>> [premise.label for premise in answer.reason(answer.literals[1])]
            ['soak', 'today']
        """
        with self.deadline:
            known = Reasoner(self.deadline, [p for p in self.kept if p.serial > 0])
            return minimal_reason(known, [p for p in self.kept if p.serial < 0], finding, False)


@dataclass(frozen=True, repr=False, eq=False)
class Redundancy(Findings):
    """The answer to `redundant`: formulas that can all be removed, since the others entail them.

    Attributes:
        premises: Those formulas.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know soak: rain -> wet\\nknow today: rain\\nknow puddle: wet")
        >>> engine.redundant().redundant
        ['puddle']
    """

    query = "redundant"
    fields = ("redundant",)

    premises: list[Premise]

    @property
    def redundant(self) -> list[str]:
        """The label of each of `premises`, or the text of one that has none."""
        return [str(premise) for premise in self.premises]


@dataclass(frozen=True, repr=False, eq=False)
class Backbone(Findings):
    """The answer to `forced`.

    Attributes:
        literals: The atoms and negated atoms that hold in every model of K.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know soak: rain -> wet\\nknow today: rain")
        >>> engine.forced().literals
        [rain, wet]
    """

    query = "forced"
    fields = ("literals",)

    literals: list[Formula]


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Answer):
    """The answer to `diagnose`.

    Attributes:
        satisfiable: Whether K has a model.
        findings: If so, the answers to `redundant` and `forced` and any false-optional
            features, and otherwise those to `conflicts`
            and `repairs`.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know a: rain\\nknow b: ~rain\\nknow c: wet")
        >>> answer = engine.diagnose()
        >>> answer.satisfiable, answer.findings[0].conflicts
        (False, [['a', 'b']])
    """

    query = "diagnose"
    fields = ("satisfiable", "findings")
    views = "logic"

    satisfiable: bool
    findings: tuple[Answer, ...]


def diagnose(knowledge: Knowledge, limit: int) -> Diagnosis:
    reasoner = knowledge.reasoner()
    if reasoner.possible(TRUE):
        backbone = forced(Scope(knowledge))  # first, since it may be refused
        return Diagnosis(True, (redundant(knowledge), backbone))
    return Diagnosis(False, (conflicts(reasoner, limit), repairs(reasoner, limit)))


def _independent_parts(knowledge: Knowledge, given: Sequence[Premise] = ()) -> list[list[Premise]]:
    """Group the premises so that no two groups share an attribute. Refuse a K with no model."""
    if not knowledge.reasoner().possible(TRUE):
        raise Error(
            "the knowledge contradicts itself, so it entails everything",
            hint="see why with: conflicts, or: repairs",
        )
    if given:
        require_possible(knowledge, given)
    premises = [*knowledge.ledger.at(), *given]
    names = [attributes(premise.formula) for premise in premises]
    component = components(names)
    parts: dict[str | None, list[Premise]] = {}
    for premise, read in zip(premises, names):
        parts.setdefault(component[read[0]] if read else None, []).append(premise)
    return list(parts.values())


def redundant(knowledge: Knowledge) -> Redundancy:
    """Find redundant formulas, from the last to the first, so the earlier of two equals stays."""
    deadline = knowledge.deadline
    removable = {
        p for part in _independent_parts(knowledge) for p in _redundant_among(part, deadline)
    }
    premises = knowledge.ledger.at()
    kept = [premise for premise in premises if premise not in removable]
    return Redundancy(kept, deadline, [premise for premise in premises if premise in removable])


def _redundant_among(premises: Sequence[Premise], deadline: Deadline) -> list[Premise]:
    """Drop each premise that those still kept entail, and return the dropped ones."""
    reasoner = Reasoner(deadline, premises)
    # Nobody would remove a declaration, or the tree of a feature model.
    denials = {
        premise: reasoner.denial(premise.formula)
        for premise in premises
        if not (premise.declaration or branch_of(premise.label, premise.formula))
    }
    problem = Selectable(reasoner)
    needed = [selector for selector, premise in problem.premises.items() if premise not in denials]
    untested = [selector for selector, premise in problem.premises.items() if premise in denials]
    removable = []
    while untested:
        block, untested = untested[-_BLOCK:], untested[:-_BLOCK]
        solver = problem.solver(block, hard=[*untested, *needed])
        while block:
            selector = block.pop()
            if solver.solve([*denials[problem.premises[selector]], *block]):
                needed.append(selector)
                solver.add([selector])
            else:
                removable.append(problem.premises[selector])
                solver.add([-selector])
    return removable


def forced(scope: Scope) -> Backbone:
    """Find the backbone over the atoms. One under a quantifier is tried on `it` and each constant."""
    parts = _independent_parts(scope.knowledge, scope.given)
    literals = [literal for part in parts for literal in _backbone(scope, part)]
    return Backbone(scope.premises, scope.deadline, literals)


def _backbone(scope: Scope, premises: Sequence[Premise]) -> list[Formula]:
    """List the forced literals, with a forced value in place of those on its attribute."""
    variables = variables_of(premises)
    reasoner = scope.reasoner(variables, premises)
    named = [term for term in reasoner.encoder.individuals if not term.startswith(ANYONE)]
    atoms = dict.fromkeys(
        atom.replace(term=term) if atom.term == ANYONE else atom
        for premise in premises
        for atom in premise.miniscoped.atoms()
        for term in (named if atom.term == ANYONE else [atom.term])
    )
    tests = [atom for atom in atoms if not isinstance(atom, Quantity)]
    literals: dict[Formula, int] = dict(
        zip(tests, reasoner.assumptions((atom, True) for atom in tests))
    )
    certain = Backbones(reasoner).forced(literals.values()) or set()
    valued = [variable for variable in variables if isinstance(variable, Quantity)]
    values = settled_values(scope, reasoner, valued, [])
    declared = Reasoner(scope.deadline, [premise for premise in premises if premise.declaration])
    findings: dict[object, Formula] = {}
    for atom in atoms:
        literal = literals.get(atom, 0)
        if atom.traits & VALUED and (variable := variable_of(atom)) in values:
            findings[variable] = has_value(variable, values[variable])
        elif literal in certain or -literal in certain:
            findings.setdefault(abs(literal), signed(atom, literal in certain))
    return [f for f in findings.values() if not declared.premises or declared.possible(f, False)]
