"""`induce`: learn rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from abslogic.argumentation.status import Status
from abslogic.errors import Error
from abslogic.formula.rules import Rule
from abslogic.induction import definitions
from abslogic.induction.exact import Induction
from abslogic.induction.learning import learn
from abslogic.induction.lifting import with_derivable
from abslogic.induction.limits import Limits
from abslogic.induction.task import read_heads
from abslogic.script.inputs import Text, as_list, read_rule, read_target, read_theory
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="induce TARGET [graded|scored|smallest|accepted] [as NAME] [ignore COLUMN, ...] [LIMIT ...]",
    purpose="learn rules",
    example=f"{BIRDS}induce flies graded max literals 2 max rules 5 min confidence 0.8 no !=\ninduce flies",
    answers=True,
    changes=True,
    names={"from": ["theories"]},
)
def induce(
    workspace: Workspace,
    target: Text,
    *,
    graded: bool = False,
    scored: bool = False,
    smallest: bool = False,
    accepted: bool = False,
    name: str | None = None,
    max_literals: int | None = None,
    max_rules: int | None = None,
    min_confidence: float = 0.0,
    unequal: bool = True,
    ignore: Sequence[str] = (),
    start: Any = None,
    cost: float = 1.0,
    rising: Sequence[str] = (),
    falling: Sequence[str] = (),
) -> Induction:
    """Learn rules for a target from the current table. By default they have no exceptions.

    Args:
        target: A literal, or the name of an attribute for each of its values.
        graded: Learn short rules that may have exceptions.
        scored: Learn a scorecard, whose rules add points to a score that gives a probability. Only
            these two kinds take the limits from `max_literals` to `unequal`, `start` and `cost`.
        smallest: Learn the fewest exact rules, and then the fewest literals.
        accepted: Use no rule that the stated arguments reject.
        name: Keep the theory under this name.
        max_literals: The most literals in a rule.
        max_rules: The most rules.
        min_confidence: The least share of positives among the rows under a rule or, for a
            score, the least probability that makes a case positive.
        unequal: Whether a rule may use `!=`.
        ignore: Columns that no rule may use.
        start: A theory, or a list of rules, to keep and build on.
        cost: How many false alarms a missed positive costs.
        rising: Columns with which the score never falls.
        falling: Columns with which the score never rises.

    Returns:
        An answer with the `rules`, their `theory`, and the number of `uncovered` positives.

    Raises:
        Error: The options do not go together, or the table cannot be asked, as for `prob`.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"bird": [1, 1, 0], "penguin": [0, 1, 0], "flies": [1, 0, 0]})
        >>> engine.induce("flies").rules
        (bird & ~penguin -> flies,)
    """
    asked = {"graded": graded, "scored": scored, "smallest": smallest}
    method, *others = [word for word, is_asked in asked.items() if is_asked] or ["exact"]
    if others:
        raise Error(f"a theory is {method} or {others[0]}, not both", about=others[0])
    checker = workspace.checker(whole=smallest or accepted)
    formula, respected = read_target(workspace, target), None
    if accepted:
        arguments, framework = with_derivable(workspace.arguments.at(), checker.evaluator)
        respected = Status(arguments, framework, framework.marks(), ())
    given_rules = starting_rules(workspace, start)
    limits = Limits(
        max_literals,
        max_rules,
        min_confidence,
        unequal,
        as_list(ignore),
        given_rules,
        cost,
        rising=as_list(rising),
        falling=as_list(falling),
    )
    answer = learn(
        checker.evaluator, formula, read_heads(checker, formula), method, limits, respected
    )
    if name is not None:
        workspace.put_theory(name, answer.theory)
    return answer


def starting_rules(workspace: Workspace, start: Any) -> tuple[Rule, ...]:
    """The rules of a theory or a list, or of None, in the current table's terms."""
    if start is None:
        return ()
    rules = start if isinstance(start, list | tuple) else read_theory(workspace, start)
    checker = workspace.checker()
    return tuple(definitions.read_rule(checker, read_rule(workspace, rule)) for rule in rules)
