"""Statements about rules and the rows that they explain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from abslogic.engine.state import State, Text, as_list, change, query, whole_number
from abslogic.errors import Error
from abslogic.formula.rules import Rule

if TYPE_CHECKING:
    from abslogic.induction.definitions import Consistency, Coverage, Derivation
    from abslogic.induction.exact import Induction
    from abslogic.induction.limits import Limits
    from abslogic.induction.listing import RuleList


class InductionStatements(State):
    @query
    def covers(self, rule: Text | Rule) -> Coverage:
        """How many positive and negative rows a rule covers."""
        from abslogic.induction.definitions import covers, read_rule

        examiner = self._examiner()
        return covers(examiner.evaluator, read_rule(examiner, self._rule(rule)))

    @query
    def derivable(self, rule: Text | Rule) -> Derivation:
        """Whether a rule covers a positive row and no negative one."""
        from abslogic.induction.definitions import derivable, read_rule

        examiner = self._examiner()
        return derivable(examiner.evaluator, read_rule(examiner, self._rule(rule)))

    @query
    def consistent(self, target: Text) -> Consistency:
        """Whether no positive row's description entails a negative's, nor the other way round."""
        from abslogic.induction.definitions import consistent
        from abslogic.induction.task import read_heads

        examiner = self._examiner()
        return consistent(examiner.evaluator, read_heads(examiner, self._target(target)))

    @query
    @change
    def induce(
        self,
        target: Text,
        *,
        graded: bool = False,
        smallest: bool = False,
        accepted: bool = False,
        name: str | None = None,
        max_literals: int | None = None,
        max_rules: int | None = None,
        min_confidence: float = 0.0,
        unequal: bool = True,
        ignore: Sequence[str] = (),
        start: Any = None,
    ) -> Induction:
        """Learn rules for a literal, or for each value of a column. `name` keeps the theory.

        By default they are exact. With `accepted`, none is one that the stated arguments reject.
        The limits are for a `graded` theory; `start` is a theory, or a list of rules, to build on.
        """
        from abslogic.argumentation.status import Status
        from abslogic.induction.learning import learn
        from abslogic.induction.limits import Limits
        from abslogic.induction.task import read_heads

        if graded and smallest:
            raise Error("a theory is graded or smallest, not both", about="smallest")
        examiner = self._examiner(whole=smallest or accepted)
        formula, respected = self._target(target), None
        if accepted:
            arguments, framework = self._with_derivable()
            respected = Status(arguments, framework, framework.marks(), ())
        limits = self._limits(
            Limits(max_literals, max_rules, min_confidence, unequal, as_list(ignore)), start
        )
        method = "graded" if graded else "smallest" if smallest else "exact"
        answer = learn(
            examiner.evaluator, formula, read_heads(examiner, formula), method, limits, respected
        )
        self._keep(name, answer.theory)
        return answer

    def _limits(self, limits: Limits, start: Any) -> Limits:
        from abslogic.induction.definitions import read_rule

        if start is None:
            return limits
        rules = start if isinstance(start, list | tuple) else self._theory(start)
        return replace(
            limits, start=tuple(read_rule(self._examiner(), self._rule(rule)) for rule in rules)
        )

    @query
    def rules(self, target: Text, *, limit: int = 20) -> RuleList:
        """The most general derivable rules, shortest first."""
        from abslogic.induction.listing import most_general
        from abslogic.induction.task import read_heads

        examiner = self._examiner()
        heads = read_heads(examiner, self._target(target))
        return most_general(examiner.evaluator, heads, whole_number("limit", limit))
