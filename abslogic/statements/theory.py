"""`theory`: start a theory by hand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from abslogic.errors import Error
from abslogic.formula import Predicate
from abslogic.formula.rewrite import unquoted
from abslogic.induction.scorecard import Scorecard
from abslogic.induction.theory import ClassCounts, Theory
from abslogic.script.inputs import Text, as_typed
from abslogic.script.registry import Topic, statement
from abslogic.script.theories import read_counts
from abslogic.workspace import Workspace


@statement(
    topic=Topic.RULES,
    usage="theory NAME for TARGET [default VALUE | base POINTS [cutoff POINTS]]",
    purpose="start a theory by hand",
    example="theory flight for flies default false",
    changes=True,
)
def theory(
    workspace: Workspace,
    name: str,
    target: Text,
    *,
    default: Any = None,
    classes: Sequence[Any] = (),
    counts: Sequence[float] = (),
    uncovered: Sequence[float] = (),
    base: int | Sequence[int] | None = None,
    cutoff: int | Sequence[int] = (),
) -> None:
    """Start a theory with no rules, in place of any with that name. `rule` adds to it.

    Args:
        name: What to call it.
        target: A literal, or the name of an attribute for each of its values.
        default: The value where no rule applies.
        classes: The target's values in the rows that it was learned from, or true and false.
        counts: How many of those rows had each class.
        uncovered: How many of each no rule covered. These give the default its probability.
        base: The points before any rule, which make it a scored theory. Of two `classes` the first
            has the points. With more, this has a number for each.
        cutoff: The least score that gives the first of two classes, by default 0.

    Raises:
        Error: The target is no literal, or the default or the counts do not fit it.

    Example:
        >>> engine = Engine()
        >>> engine.theory("flight", "flies", default=False)
        >>> engine.predict("flight", "cat").value
        False
    """
    formula = unquoted(as_typed(target))
    if base is not None:
        if default is not None or counts or uncovered:
            raise Error(
                "a scored theory has a base, in place of a default and counts", about="base"
            )
        bases, cutoffs = (n if isinstance(n, Sequence) else [n] for n in (base, cutoff))
        workspace.put_theory(name, Scorecard.starting(formula, classes, bases, cutoffs))
        return
    rows, left = read_counts(counts), read_counts(uncovered)
    if not len(set(classes)) == len(classes) == len(rows) == len(left):
        raise Error("each class is named once, and has one number in counts and in uncovered")
    if any(part > whole for part, whole in zip(left, rows)):
        raise Error("a class has more uncovered rows than rows", about="uncovered")
    if not isinstance(formula, Predicate) and not all(isinstance(c, bool) for c in classes):
        raise Error("the classes of a literal are true and false", about="classes")
    learned = ClassCounts(tuple(classes), rows, left) if classes else None
    workspace.put_theory(name, Theory.stated(formula, default, learned))
