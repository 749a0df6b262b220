"""Scored theories: rules that add points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from abslogic.errors import Error, counted
from abslogic.formula import FALSE, TRUE, And, Formula, Missing, Predicate, Value, compare
from abslogic.formula.flags import yes_or_no
from abslogic.formula.kleene import with_gaps
from abslogic.formula.relations import Rational
from abslogic.formula.rewrite import attributes, conjuncts, negate
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import identity, spell_value
from abslogic.induction.exact import Induction
from abslogic.induction.theory import Theory
from abslogic.table.bits import Array

DOUBLING = 10  # so many points double the odds
CENTS = 100  # scores are added up in hundredths of a point, so that every sum is exact
MOST_POINTS = 1000

Sum = list[tuple[Rational, Formula]]


@dataclass(frozen=True, repr=False)
class ScoredRule(Rule):
    """A rule that adds points to the score of its head's class.

    Args:
        points: What it adds where its condition is true. It is a whole number, of either sign.
        expected: What it adds where unknown cells leave that open. For a learned rule, this is its
            points times its share of the rows on which it could be judged, to two decimals.

    Example:
        >>> engine = Engine()
        >>> engine.theory("risk", "late", base=-10)
        >>> engine.rule("risk", "snow -> late", points=25, expected=2.5)
        >>> engine.predict("risk", "snow").rule.points
        25
    """

    points: int = 0
    expected: float = 0

    def __post_init__(self) -> None:
        _check_points("points", self.points)
        low, high = sorted([0, self.points])
        if not (isinstance(self.expected, Real) and low <= self.expected <= high):
            raise Error(f"expected points lie between 0 and {self.points}", about=self.expected)
        if round(self.expected, 2) != self.expected:
            raise Error("expected points have at most two decimals", about=self.expected)

    @property
    def cents(self) -> tuple[int, int]:
        """Its points and its expected points, in hundredths."""
        return self.points * CENTS, round(self.expected * CENTS)

    def to_dict(self) -> dict[str, Any]:
        """Give the rule's fields.

        Returns:
            Those of a `Rule`, with `points` and `expected`.

        Example:
            >>> engine = Engine()
            >>> engine.theory("risk", "late", base=-10)
            >>> engine.rule("risk", "snow -> late", points=25)
            >>> engine.predict("risk", "snow").rule.to_dict()["points"]
            25
        """
        return super().to_dict() | {"points": self.points, "expected": self.expected}


def _unjudged(condition: Formula, gaps: Set[str]) -> Formula:
    """Say that missing cells leave a condition neither true nor false."""
    read = {atom.name for atom in condition.atoms() if not isinstance(atom, Missing)} & gaps
    if not read:
        return FALSE
    parts = conjuncts(condition)
    rest = [
        part for part in parts if with_gaps(part, gaps)[0] is part or not read & {*attributes(part)}
    ]
    if len(read) == 1 and all(Literal.of(part) for part in parts if part not in rest):
        return And(Missing(*read), *rest)
    return And(*map(negate, with_gaps(condition, gaps)))


def _check_points(noun: str, points: Any) -> None:
    is_whole = isinstance(points, Integral) and not isinstance(points, bool)
    if not is_whole or abs(points) > MOST_POINTS:
        raise Error(
            f"{noun} must be whole, from -{MOST_POINTS:,} to {MOST_POINTS:,}, not {points}",
            about=points,
        )


@dataclass(frozen=True, repr=False)
class Scorecard(Theory):
    """A theory in which each class has a score: its base, plus the points of its rules that apply.

    A class's probability is in proportion to `2 ** (score / 10)`. The value is the class whose score
    is furthest above its cutoff, and the earlier one in a tie. Of two classes only the first has
    points, so it is the value just when its score reaches its cutoff.

    Attributes:
        classes: The target's values or, for a literal, true and false.
        base: The points before any rule: one number for two classes, and else one for each class.
        cutoff: Likewise. It is 0 unless some errors cost more than others.

    Example:
        >>> engine = Engine()
        >>> engine.theory("risk", "late", base=-10)
        >>> engine.rule("risk", "snow -> late", points=20)
        >>> answer = engine.predict("risk", "snow")
        >>> answer.value, answer.points, round(answer.probability, 2)
        (True, 10, 0.67)
    """

    views = "scorecard"
    rules: tuple[ScoredRule, ...] = ()
    classes: tuple[Any, ...] = (True, False)
    bases: tuple[int, ...] = (0, 0)
    cutoffs: tuple[int, ...] = (0, 0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "default", self.classes[int(self.choose(self.start))])
        super().__post_init__()

    @classmethod
    def starting(
        cls, target: Formula, classes: Sequence[Any], bases: Sequence[int], cutoffs: Sequence[int]
    ) -> Scorecard:
        """Check a scorecard with no rules yet. Two classes have one base and one cutoff."""
        classes = tuple(classes) or (True, False)
        flags = [isinstance(value, bool) for value in classes]
        if len(classes) < 2 or len({*map(identity, classes)}) < len(classes):
            raise Error(
                "a scored theory has at least two classes, each named once", about="classes"
            )
        if not all(flags) and (any(flags) or not isinstance(target, Predicate)):
            raise Error("the classes of a literal are true and false", about="classes")
        scores = len(classes) if len(classes) > 2 else 1
        cutoffs = cutoffs or [0] * scores
        for noun, numbers in ("base", bases), ("cutoff", cutoffs):
            if len(numbers) != scores:
                wanted = counted(scores, "number")
                raise Error(f"with {len(classes)} classes, {noun} takes {wanted}", about=noun)
            for number in numbers:
                _check_points(f"a {noun}", number)
        padding = [0] * (len(classes) - scores)
        return cls(target, classes=classes, bases=(*bases, *padding), cutoffs=(*cutoffs, *padding))

    @property
    def scored(self) -> tuple[Any, ...]:
        """The classes that have points."""
        return self.classes if len(self.classes) > 2 else self.classes[:1]

    def by_class(self, numbers: Sequence[Any]) -> Any:
        """Give the only score's number, or with more classes a dict of them all."""
        return dict(zip(self.classes, numbers)) if len(self.classes) > 2 else numbers[0]

    @property
    def base(self) -> Any:
        return self.by_class(self.bases)

    @property
    def cutoff(self) -> Any:
        return self.by_class(self.cutoffs)

    @cached_property
    def labels(self) -> list[int]:
        """The position of each rule's class."""
        return [self.classes.index(value) for value in self.values]

    @property
    def start(self) -> Array:
        """The scores before any rule, in hundredths."""
        return np.array([CENTS * base for base in self.bases])

    def choose(self, scores: Array) -> Any:
        """Give the position of the value, for scores in hundredths with the classes on the last axis."""
        return (scores - CENTS * np.array(self.cutoffs)).argmax(axis=-1)

    @staticmethod
    def probabilities(scores: Array) -> Array:
        """Give each class's probability, for such scores."""
        odds: Array = np.exp2((scores - scores.max(axis=-1, keepdims=True)) / (CENTS * DOUBLING))
        odds /= odds.sum(axis=-1, keepdims=True)
        return odds

    def reasons(self, rule: ScoredRule) -> tuple[str, str]:
        """Spell a rule as a reason for a row's score: where it applies, and where it is unjudged."""
        text = rule.text if len(self.scored) > 1 else rule.condition
        return f"{text} ({rule.points:+})", f"perhaps {text} ({rule.expected:+g})"

    def sums(self, gaps: Set[str]) -> list[Sum]:
        """Write each class's score as a sum, where only the attributes in `gaps` can be missing."""
        sums: list[Sum] = [[(base, TRUE)] for base in self.bases]
        for rule, label in zip(self.rules, self.labels):
            sums[label].append(
                (rule.points, And(*dict.fromkeys(conjuncts(with_gaps(rule.condition, gaps)[0]))))
            )
            if rule.expected and (unjudged := _unjudged(rule.condition, gaps)) is not FALSE:
                sums[label].append((Fraction(rule.cents[1], CENTS), unjudged))
        return sums

    def winning(self, label: int, sums: Sequence[Sum]) -> Formula:
        """Say that the class at this position is the value, given a sum for each score."""

        def raised(other: int) -> Sum:
            terms = [*sums[other], (self.cutoffs[label] - self.cutoffs[other], TRUE)]
            return [term for term in terms if term[0]] or [(0, TRUE)]

        rivals = [other for other in range(len(self.classes)) if other != label]
        return And(*[compare(sums[label], ">" if r < label else ">=", raised(r)) for r in rivals])

    def outcomes(self, others: Iterable[Value]) -> list[Any]:
        return super().outcomes([*self.classes, *others])

    def with_rule(self, rule: Rule) -> Theory:
        if not isinstance(rule, ScoredRule):
            raise Error("each rule of a scored theory has points", hint="add: points N")
        longer = super().with_rule(rule)
        assert isinstance(longer, Scorecard)
        if longer.values[-1] not in longer.scored:
            wanted = " or ".join(str(longer.claim(value)) for value in longer.scored)
            hint = "points below 0 count against it" if len(longer.scored) == 1 else ""
            raise Error(f"this theory's rules conclude {wanted}, not {rule.head}", hint=hint)
        return longer

    def _rewritten(self, rewrite: Callable[[Formula], Formula], is_flag: bool) -> Theory:
        classes = tuple(map(yes_or_no, self.classes)) if is_flag else self.classes
        if is_flag and {*classes} != {True, False}:
            named = ", ".join(map(spell_value, self.classes))
            raise Error(f"{self.target} is yes/no here, and the theory's classes are {named}")
        rewritten = super()._rewritten(rewrite, is_flag)
        assert isinstance(rewritten, Scorecard)
        return replace(rewritten, classes=classes)


@dataclass(frozen=True, repr=False, eq=False)
class ScoredInduction(Induction):
    """The answer to `induce ... scored`.

    Attributes:
        theory: The scorecard. Each of its `rules` has `points`.
        base: The points before any rule. With more than two classes it is a dict.
        cutoff: The least score that gives the first of two classes, or else a dict.
        has_one_class: Whether all the rows are of one class, so that there was nothing to learn.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"snow": [True, False] * 20, "late": [True, False] * 20})
        >>> answer = engine.induce("late", scored=True)
        >>> answer.rules, answer.base < 0 < answer.base + answer.rules[0].points
        ((snow -> late,), True)
    """

    views = "scorecard"
    fields: ClassVar[tuple[str, ...]] = ("rules", "base", "cutoff", "default")

    theory: Scorecard
    has_one_class: bool = field(default=False, kw_only=True)

    @property
    def base(self) -> Any:
        return self.theory.base

    @property
    def cutoff(self) -> Any:
        return self.theory.cutoff
