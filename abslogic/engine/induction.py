"""Statements about rules and the rows that they explain."""

from __future__ import annotations

from typing import TYPE_CHECKING

from abslogic.engine.state import State, Text, as_formula, change, query
from abslogic.formula import Formula
from abslogic.formula.rules import Rule

if TYPE_CHECKING:
    from abslogic.induction.definitions import Consistency, Coverage, Derivation
    from abslogic.induction.exact import Induction


def as_rule(rule: Text | Rule) -> Formula:
    return rule.formula if isinstance(rule, Rule) else as_formula(rule)


class InductionStatements(State):
    @query
    def covers(self, rule: Text | Rule) -> Coverage:
        """How many positive and negative rows a rule covers."""
        from abslogic.induction.definitions import covers, read_rule

        examiner = self._examiner()
        return covers(examiner.evaluator, read_rule(examiner, as_rule(rule)))

    @query
    def derivable(self, rule: Text | Rule) -> Derivation:
        """Whether a rule covers a positive row and no negative one."""
        from abslogic.induction.definitions import derivable, read_rule

        examiner = self._examiner()
        return derivable(examiner.evaluator, read_rule(examiner, as_rule(rule)))

    @query
    def consistent(self, target: Text) -> Consistency:
        """Whether no positive row's description entails a negative's, nor the other way round."""
        from abslogic.induction.definitions import consistent
        from abslogic.induction.task import read_heads

        examiner = self._examiner()
        return consistent(examiner.evaluator, read_heads(examiner, self._target(target)))

    @query
    @change
    def induce(self, target: Text, *, accepted: bool = False, name: str | None = None) -> Induction:
        """Learn rules for a literal, or for each value of a column. `name` keeps the theory.

        With `accepted`, no rule is one that the stated arguments reject.
        """
        from abslogic.argumentation.status import Status
        from abslogic.induction.exact import induce
        from abslogic.induction.task import read_heads

        examiner, formula = self._examiner(), self._target(target)
        respected = None
        if accepted:
            arguments, framework = self._with_derivable()
            respected = Status(arguments, framework, framework.marks(), ())
        answer = induce(examiner.evaluator, formula, read_heads(examiner, formula), respected)
        self._keep(name, answer.theory)
        return answer
