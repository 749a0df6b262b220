"""`rule`: add a rule to a theory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from abslogic.errors import Error
from abslogic.formula import And
from abslogic.formula.rewrite import unquoted
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name
from abslogic.induction.scorecard import Scorecard, ScoredRule
from abslogic.script.inputs import Text, as_typed, read_rule
from abslogic.script.manual import FLIGHT
from abslogic.script.registry import Topic, statement
from abslogic.script.theories import read_counts
from abslogic.workspace import Workspace, look_up


@statement(
    topic=Topic.RULES,
    usage="rule THEORY: RULE [points P [expected E]] [covers N wrong M]",
    purpose="add a rule to a theory",
    example=f"{FLIGHT}",
    changes=True,
    names={"rule": ["theories"]},
)
def rule(
    workspace: Workspace,
    theory: str,
    rule: Text | Rule,
    *,
    points: int | None = None,
    expected: float = 0,
    covers: float | None = None,
    wrong: float = 0,
    counts: Sequence[float] = (),
) -> None:
    """Add a rule to a theory.

    Args:
        theory: The theory's name.
        rule: `BODY -> HEAD`, as text, a formula or a `Rule`.
        points: In a scored theory, what it adds to the score of its head.
        expected: What it adds for a case on which it cannot be judged.
        covers: How many rows it covered when it was learned.
        wrong: How many of those were negatives.
        counts: How many of the covered rows had each of the theory's classes.

    Raises:
        Error: The rule does not conclude the theory's target, or the counts are impossible.

    Example:
        >>> engine = Engine()
        >>> engine.theory("flight", "flies")
        >>> engine.rule("flight", "bird -> flies")
        >>> engine.show("flight")
        bird -> flies
    """
    if not 0 <= wrong <= (covers or 0):
        raise Error("the counts must have 0 <= wrong <= covers", about=wrong)
    known = look_up("theory", theory, workspace.theories)
    if covers is not None and not isinstance(rule, Rule):
        rule = Rule.of(unquoted(as_typed(rule)))  # it was learned, so its words are values
    formula = read_rule(workspace, rule)
    workspace.knowledge.check(And(formula, *[other.head.formula for other in known.rules[:1]]))
    added = replace(Rule.of(formula), covers=covers, wrong=wrong, counts=read_counts(counts))
    if points is not None:
        if not isinstance(known, Scorecard):
            hint = f"start it with: theory {spell_name(theory)} for {known.target} base 0"
            raise Error("only the rules of a scored theory have points", hint=hint, about="points")
        added = ScoredRule(**vars(added), points=points, expected=expected)
    workspace.put_theory(theory, known.with_rule(added))
