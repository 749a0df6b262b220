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
from abslogic.formula import TRUE
from abslogic.formula.rewrite import constants
from abslogic.logic.entailment import Entailment, Satisfiability, entails, satisfiable

if TYPE_CHECKING:
    from abslogic.logic.diagnosis import Backbone, Diagnosis, Redundancy
    from abslogic.logic.normal import NormalForm
    from abslogic.logic.repairs import Conflicts, Consequence, Repairs

LISTED = 10


class LogicStatements(State):
    @change
    def know(self, formula: Text, *, label: str | None = None) -> Report | None:
        """Add a formula to K. A label lets answers name it, and `forget` remove it."""
        stated = self._stated(formula)
        slips = []
        if self._current is not None:
            from abslogic.data.background import name_clash
            from abslogic.data.slips import near_misses

            for name in constants(stated):
                if any(sheet.has_example(name) for sheet in self._sheets.values()):
                    raise name_clash(name, stated)
            known = self._knowledge.vocabulary.kinds
            columns = self._sheet().columns_so_far
            slips = near_misses(
                [a for a in stated.atoms() if a.name not in known or a.name in columns], columns
            )
        self._knowledge.add(stated, None if label is None else as_name(label))
        return Report("", tuple(slips)) if slips else None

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
        premises = () if given is None else tuple(map(self._stated, as_formulas(given)))
        return entails(self._knowledge, self._stated(formula), premises)

    @query
    def follows(self, formula: Text, given: Texts | None = None) -> Consequence:
        """Whether the formula holds in every model that satisfies as many premises as any can."""
        from abslogic.logic.repairs import follows

        premises = tuple(map(self._stated, as_formulas(given)))
        return follows(self._knowledge, self._stated(formula), premises)

    @query
    def satisfiable(self, formula: Text = TRUE) -> Satisfiability:
        """Whether K has a model, or one in which the formula holds."""
        return satisfiable(self._knowledge, self._stated(formula))

    @query
    def normalize(self, form: str, formula: Text) -> NormalForm:
        """The formula as `nnf`, `cnf`, `dnf` or `minimal`."""
        from abslogic.logic.normal import normalize

        return normalize(as_formula(formula), form, self._clock)

    @query
    def conflicts(self, *, limit: int = LISTED) -> Conflicts:
        """Subset-minimal sets of K's formulas that contradict each other."""
        from abslogic.logic.repairs import conflicts

        return conflicts(self._knowledge.reasoner(), whole_number("limit", limit))

    @query
    def repairs(self, *, limit: int = LISTED) -> Repairs:
        """The smallest sets of formulas whose removal makes K satisfiable."""
        from abslogic.logic.repairs import repairs

        return repairs(self._knowledge.reasoner(), whole_number("limit", limit))

    @query
    def redundant(self) -> Redundancy:
        """Formulas that can all be removed without changing what K entails."""
        from abslogic.logic.diagnosis import redundant

        return redundant(self._knowledge)

    @query
    def forced(self) -> Backbone:
        """The literals that K entails."""
        from abslogic.logic.diagnosis import forced

        return forced(self._knowledge)

    @query
    def diagnose(self, *, limit: int = LISTED) -> Diagnosis:
        """`conflicts` and `repairs` if K has no model, and else `redundant` and `forced`."""
        from abslogic.logic.diagnosis import diagnose

        return diagnose(self._knowledge, whole_number("limit", limit))
