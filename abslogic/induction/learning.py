"""The entry point of induction, which picks the exact, smallest, graded or scored method."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from abslogic.argumentation.status import Status
from abslogic.errors import Error
from abslogic.formula import Formula
from abslogic.formula.rules import Literal
from abslogic.induction.exact import Induction, induce
from abslogic.induction.limits import Limits
from abslogic.induction.shares import with_counts
from abslogic.induction.theory import Theory
from abslogic.rows.evaluator import Evaluator
lazy from abslogic.induction.graded import induce_graded
lazy from abslogic.induction.scored import induce_scored
lazy from abslogic.induction.smallest import induce_smallest


def learn(
    evaluator: Evaluator,
    target: Formula,
    heads: Sequence[Literal],
    method: str,
    limits: Limits,
    respected: Status | None = None,
) -> Induction:
    """Check the options and learn. The theory records how, so that cross-validation can repeat it."""
    if method not in ("exact", "smallest", "graded", "scored"):
        raise Error(f"the method is exact, smallest, graded or scored, not {method!r}")
    if method != "scored" and (limits.rising or limits.falling):
        raise Error("only a score can be rising or falling", hint="add: scored")
    if method in ("exact", "smallest") and limits != Limits(ignore=limits.ignore):
        raise Error(
            "an exact theory must cover every positive, so it takes no limits", hint="add: graded"
        )
    if method != "exact" and respected:
        raise Error("only exact induction can keep to the accepted rules", about="accepted")
    for name in limits.ignore:
        if name not in evaluator.table.schema and name not in evaluator.background.names:
            evaluator.table.require(name)
    if method == "graded":
        answer = induce_graded(evaluator, target, heads, limits)
    elif method == "scored":
        answer = induce_scored(evaluator, target, heads, limits)
    elif method == "smallest":
        answer = induce_smallest(evaluator, target, heads, limits)
    else:
        answer = induce(evaluator, target, heads, limits, respected)
    if heads and method != "scored":
        answer = replace(answer, theory=with_counts(answer.theory, evaluator, heads))
    if respected:
        return answer
    recipe = partial(_learn_again, target, heads, method, limits)
    return replace(answer, theory=replace(answer.theory, recipe=recipe))


def _learn_again(
    target: Formula, heads: Sequence[Literal], method: str, limits: Limits, rows: Evaluator
) -> Theory:
    return learn(rows, target, heads, method, limits).theory
