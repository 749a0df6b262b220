"""The fewest changes to a case that would change a theory's decision.

MaxSAT finds a model of K in which the decision is another, and which keeps as many of the case's
attributes as it can. What the model says is then cut down to the literals that the new decision
needs, and `predict` itself confirms them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from abslogic.formula import (
    FALSE,
    IT,
    TRUE,
    And,
    Atom,
    Comparison,
    Formula,
    Missing,
    Not,
    Predicate,
    Quantity,
    Truth,
)
from abslogic.formula.arithmetic import exact
from abslogic.formula.nodes import RELATED
from abslogic.formula.rewrite import attributes, conjuncts, disjoin, map_atoms, negate
from abslogic.formula.values import OPERATORS
from abslogic.induction.prediction import Prediction, Predictor
from abslogic.logic.components import components
from abslogic.logic.entailment import entails, satisfiable
from abslogic.logic.knowledge import premises_of
from abslogic.logic.maxsat import MaxSat
from abslogic.logic.monadic import ANYONE
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.scope import Scope
from abslogic.logic.valuation import Valuation, has_value
from abslogic.rows.background import Background
from abslogic.table.table import Table

_MOST_TRIES = 40  # models that predict does not confirm


@dataclass(frozen=True)
class Changes:
    """A case near the given one, with another decision.

    Attributes:
        replaced: For each attribute that changes, what the case said of it and what it says now.
        added: What must also be known, of attributes that the case left open.
        prediction: What the theory says of the new case.
        case: The new case.
        is_fewest: False if the search passed over some changes that it could not judge.
    """

    replaced: dict[str, tuple[Formula, Formula]]
    added: list[Formula]
    prediction: Prediction
    case: list[Formula]
    is_fewest: bool


class ChangeSearch:
    """Searches around one case. After `run`, `is_complete` says if every model was judged."""

    def __init__(self, predictor: Predictor, given: Sequence[Formula], value: Any) -> None:
        self.is_complete = True
        self._predictor, self._value = predictor, value
        self._theory, self._knowledge = predictor.theory, predictor.knowledge
        self._given, self._case = list(given), predictor.completed(given)
        bodies = And(*[rule.condition for rule in self._theory])
        self._scope = Scope(self._knowledge, also=And(*self._case, bodies))
        column, premises = self._theory.column, self._scope.premises
        group = components([[column, *attributes(bodies)], *[p.attributes for p in premises]])
        linked = [a for p in premises for a in p.miniscoped.atoms() if a.term in (IT, ANYONE)]
        linked = [a.replace(term=IT) for a in linked if group.get(a.name) == group[column]]
        tied = [atom for part in self._case if part.traits & RELATED for atom in part.atoms()]
        self._atoms = [
            a for a in dict.fromkeys([*bodies.atoms(), *linked, *tied]) if a.name != column
        ]
        self._gaps = {atom.name for atom in self._atoms if isinstance(atom, Missing)}
        self._kept = {name: Predicate(f"\0keep {name}") for name in attributes(And(*self._case))}

    def run(self) -> Changes | None:
        """Find the changes, or None if there are none."""
        by_rules, by_knowledge = Predicate("\0by rules"), Predicate("\0settled")
        settling, bearing = self._settling()
        hard = [by_rules | by_knowledge, by_knowledge >> settling]
        hard += self._predictor.differing(by_rules, self._gaps, self._value)
        hard += [And(*[self._kept[n] for n in attributes(part)]) >> part for part in self._case]
        if self._value is not None:  # so K does not settle the old value
            hard.append(negate(self._theory.claim(self._value)))
        for attempt in range(2 * _MOST_TRIES):
            if attempt == _MOST_TRIES:
                hard.append(~by_knowledge)
                self.is_complete = False
            if (nearest := self._nearest(hard, by_rules)) is None:
                return None
            changed, facts, is_by_rules = nearest
            if changes := self._confirmed(changed, facts):
                return changes
            if is_by_rules:
                hard.append(~And(by_rules, *facts))
            else:
                alike = [fact for fact in facts if not bearing.isdisjoint(attributes(fact))]
                hard.append(~And(by_knowledge, *alike))
        return None

    def _settling(self) -> tuple[Formula, set[str]]:
        """Give a condition that holds where K settles another value, and the attributes it rests on.

        It may hold in other cases too, which `run` then rules out as it meets them.
        """
        column = self._theory.column
        if not self._predictor.settleable:
            return FALSE, set()
        background = Background(self._knowledge, Table("case"))
        formulas = [*background.constraints, *background.definitions.values()]
        about = And(*[formula for formula in formulas if column in attributes(formula)])
        if background.entangled or about.traits & RELATED:
            return TRUE, {atom.name for atom in self._atoms}
        values, reasoner = self._predictor.settleable, Reasoner(self._knowledge.deadline)
        claims = [self._theory.claim(value) for value in values]

        def under(claim: Formula, atom: Atom) -> Formula:
            if atom.name != column or isinstance(atom, Missing):
                return atom
            may_hold, may_fail = (reasoner.possible(claim & side) for side in (atom, ~atom))
            return atom if may_hold and may_fail else Truth(may_hold)

        # K with each value for the target. A claim such as `age > 30` may leave atoms open.
        fitting = {v: map_atoms(about, partial(under, claim)) for v, claim in zip(values, claims)}
        if column in attributes(And(*fitting.values())):
            return TRUE, set(attributes(about))
        alone = [
            And(claim, *[negate(fit) for other, fit in fitting.items() if other != value])
            for value, claim in zip(fitting, claims)
        ]
        return disjoin(alone), set(attributes(about))

    def _nearest(
        self, hard: list[Formula], by_rules: Formula
    ) -> tuple[list[str], list[Formula], bool] | None:
        """Find a model that keeps the most: what it changes, what it says, and if the rules decide."""
        scope = self._scope
        reasoner = scope.reasoner((), [*scope.premises, *premises_of(hard, scope.deadline)])
        tests = [atom for atom in self._atoms if not isinstance(atom, Quantity)]
        literals = {
            formula: reasoner.assumptions([(formula, False), (formula, True)])[1]
            for formula in (by_rules, *self._kept.values(), *tests)
        }
        soft = {literals[keep]: 1 for keep in self._kept.values()}
        solver = reasoner.solver()
        solver.prefer([*soft, literals[by_rules]])
        search = MaxSat(solver, soft, reasoner.encoder.size)
        if not search.solve():
            return None
        solver.solve(search.assumptions)
        model = Valuation(reasoner.encoder, solver)
        changed = [name for name, keep in self._kept.items() if not model.has(literals[keep])]
        values = scope.model(model, [atom for atom in self._atoms if isinstance(atom, Quantity)])
        facts = [has_value(variable, value) for variable, value in values.items()]
        exact = {variable.name for variable in values}
        facts += [
            atom if model.has(literals[atom]) else negate(atom)
            for atom in tests
            if atom.name not in exact or isinstance(atom, Missing)
        ]
        gaps = {fact.name for fact in facts if isinstance(fact, Missing)}
        facts = [f for f in facts if isinstance(f, Missing) or gaps.isdisjoint(attributes(f))]
        return changed, facts, model.has(literals[by_rules])

    def _confirmed(self, changed: list[str], facts: list[Formula]) -> Changes | None:
        """Keep only the facts that the new decision needs, if `predict` agrees that it is new."""
        kept = [part for part in self._given if set(changed).isdisjoint(attributes(part))]
        facts = [
            fact
            for fact in facts
            if attributes(fact)[0] in changed or not self._is_said(fact, kept)
        ]
        goal = self._predicted([*kept, *facts])
        if goal is None or goal.value in (None, self._value):
            return None

        def suffice(some: list[Formula]) -> bool:
            other = self._predicted([*kept, *some])
            return other is not None and other.value == goal.value and other.decided >= goal.decided

        facts.sort(key=lambda fact: (attributes(fact)[0] in changed, _looseness(fact, facts)))
        needed, replaced = _needed([], facts, suffice), {}
        for name in changed:
            old = And(*[part for part in self._case if name in attributes(part)])
            new = [fact for fact in needed if name in attributes(fact)]
            said = [fact for fact in facts if name in attributes(fact)]
            if not new:  # K makes it change with the others
                new = [negate(old)] if name not in self._gaps else said
            replaced[name] = (
                And(*[p for p in conjuncts(old) if p in self._given] or [old]),
                And(*new),
            )
        added = [fact for fact in needed if attributes(fact)[0] not in changed]
        case = [*kept, *[part for _, new in replaced.values() for part in conjuncts(new)], *added]
        return Changes(replaced, added, self._predictor.predict(case), case, self.is_complete)

    def _predicted(self, case: list[Formula]) -> Prediction | None:
        """Predict, unless K rules the case out, as it may once a dropped cell counts as missing."""
        is_possible = satisfiable(self._knowledge, And(*self._predictor.completed(case))).holds
        return self._predictor.predict(case) if is_possible else None

    def _is_said(self, fact: Formula, kept: list[Formula]) -> bool:
        """Whether the case has the fact already."""
        if any(isinstance(atom, Missing) for atom in fact.atoms()):
            return fact in self._case
        return entails(self._knowledge, fact, tuple(kept)).holds


def _looseness(fact: Formula, facts: Sequence[Formula]) -> float:
    """Order facts for dropping: what names a value, then bounds from the tightest, then denials."""
    if isinstance(fact, Comparison) and fact.operator[0] in "<>":
        side = fact.name, fact.operator[0]
        tests: list[Any] = [other for other in facts if isinstance(other, Comparison)]
        bounds = {
            test: exact(test.value) for test in tests if (test.name, test.operator[0]) == side
        }
        return sum(OPERATORS[side[1]](bound, bounds[fact]) for bound in bounds.values())
    is_denial = isinstance(fact, Not) or (isinstance(fact, Comparison) and fact.operator == "!=")
    return len(facts) if is_denial else -1


def _needed(
    rest: list[Formula], facts: list[Formula], suffice: Callable[[list[Formula]], bool]
) -> list[Formula]:
    """Drop the facts that are not needed beside the rest, by halves and the earlier ones first."""
    if not facts or suffice(rest):
        return []
    if len(facts) == 1:
        return facts
    early, late = facts[: len(facts) // 2], facts[len(facts) // 2 :]
    early = _needed([*rest, *late], early, suffice)
    return [*early, *_needed([*rest, *early], late, suffice)]
