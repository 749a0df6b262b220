"""Statements about K alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from abslogic.answer import Report
from abslogic.engine.state import (
    State,
    Text,
    Texts,
    as_formula,
    as_formulas,
    as_name,
    change,
    query,
    whole_number,
)
from abslogic.formula import TRUE, And
from abslogic.formula.nodes import VALUED
from abslogic.formula.rewrite import constants
from abslogic.logic.entailment import Entailment, Satisfiability, entails, resolve, satisfiable

if TYPE_CHECKING:
    from abslogic.logic.diagnosis import Backbone, Diagnosis, Redundancy
    from abslogic.logic.normal import NormalForm
    from abslogic.logic.repairs import Conflicts, Consequence, Repairs

LISTED = 10


class LogicStatements(State):
    @change
    def know(self, formula: Text, *, label: str | None = None) -> Report | None:
        """Add a formula to K. A label lets answers name it, and `forget` remove it."""
        typed, warnings = as_formula(formula), []
        (stated,) = self._read(typed)
        if self._current is not None:
            from abslogic.data.background import name_clash
            from abslogic.data.slips import misfits
            from abslogic.data.spelling import fit

            for name in constants(stated):
                if any(sheet.has_example(name) for sheet in self._sheets.values()):
                    raise name_clash(name, stated)
            known, loaded = self._knowledge.vocabulary.kinds, self._sheet().loaded.columns
            for atom in stated.atoms():
                if atom.name in loaded and not loaded[atom.name].doubt:
                    fit(atom, loaded[atom.name])  # a clash of types is a mistake, and is refused
            columns = self._sheet().columns_so_far
            atoms = [a for a in stated.atoms() if a.name not in known or a.name in columns]
            warnings = misfits(atoms, columns)
        self._knowledge.add(typed, None if label is None else as_name(label))
        return Report("", tuple(warnings)) if warnings else None

    @change
    def forget(self, label: str) -> None:
        """Remove a labelled formula from K, or an argument."""
        if as_name(label) in self._argument_keys and label not in self._knowledge.labels:
            self._arguments.put(self._argument_keys.pop(label), None)
        else:
            self._knowledge.forget(label)

    @query
    def entails(self, formula: Text, given: Texts | None = None) -> Entailment:
        """Whether the formula holds in every model of K and the given formulas."""
        goal, premises = as_formula(formula), () if given is None else as_formulas(given)
        if goal.traits & VALUED or premises:
            goal, *rest = self._read(goal, *premises)
            premises = tuple(rest)
        return entails(self._knowledge, goal, premises)

    @query
    def follows(self, formula: Text, given: Texts | None = None) -> Consequence:
        """Whether the formula holds in every model that satisfies as many premises as any can."""
        from abslogic.logic.repairs import follows

        goal, *rest = self._read(as_formula(formula), *as_formulas(given))
        knowledge, premises, asked = self._knowledge, tuple(rest), And(*rest, goal)
        if flags := knowledge.check(asked):
            knowledge, goal, premises = resolve(knowledge, flags, goal, premises)
        return follows(knowledge, goal, premises)

    @query
    def satisfiable(self, formula: Text = TRUE) -> Satisfiability:
        """Whether K has a model, or one in which the formula holds."""
        (goal,) = self._read(as_formula(formula))
        return satisfiable(self._knowledge, goal)

    @query
    def normalize(self, form: str, formula: Text) -> NormalForm:
        """The formula as `nnf`, `cnf`, `dnf` or `minimal`."""
        from abslogic.logic.normal import normalize

        return normalize(self._read(as_formula(formula))[0], form, self._clock)

    @query
    def conflicts(self, *, limit: int = LISTED) -> Conflicts:
        """Subset-minimal sets of K's formulas that contradict each other."""
        from abslogic.logic.repairs import conflicts

        return conflicts(self._knowledge.resolved().reasoner(), whole_number("limit", limit))

    @query
    def repairs(self, *, limit: int = LISTED) -> Repairs:
        """The smallest sets of formulas whose removal makes K satisfiable."""
        from abslogic.logic.repairs import repairs

        return repairs(self._knowledge.resolved().reasoner(), whole_number("limit", limit))

    @query
    def redundant(self) -> Redundancy:
        """Formulas that can all be removed without changing what K entails."""
        from abslogic.logic.diagnosis import redundant

        return redundant(self._knowledge.resolved())

    @query
    def forced(self) -> Backbone:
        """The literals that K entails."""
        from abslogic.logic.diagnosis import forced

        return forced(self._knowledge.resolved())

    @query
    def diagnose(self, *, limit: int = LISTED) -> Diagnosis:
        """`conflicts` and `repairs` if K has no model, and else `redundant` and `forced`."""
        from abslogic.logic.diagnosis import diagnose

        return diagnose(self._knowledge.resolved(), whole_number("limit", limit))
