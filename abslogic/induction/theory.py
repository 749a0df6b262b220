"""Theories: sets of rules for one target."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from abslogic.answer import Shown
from abslogic.argumentation.specificity import Span, are_opposite
from abslogic.errors import Error
from abslogic.formula import And, Formula, Predicate, Value
from abslogic.formula.flags import as_flag, yes_or_no
from abslogic.formula.rewrite import attributes, literal, negate
from abslogic.formula.rules import Literal, Rule
from abslogic.formula.values import YES_NO, identity, spell_name
from abslogic.logic.kinds import Reading
from abslogic.rows.spelling import respell
from abslogic.table.schema import Schema


class ClassCounts(NamedTuple):
    """How many of the rows that a theory was learned from had each class: all, and under no rule."""

    classes: tuple[Any, ...]
    rows: tuple[int | float, ...]
    uncovered: tuple[int | float, ...]


class HeldOut(NamedTuple):
    """A rule's counts on another `table` than it was learned from, or with None on folds."""

    covers: int | float
    wrong: int | float
    table: str | None = None

    @property
    def confidence(self) -> float | None:
        return 1 - self.wrong / self.covers if self.covers else None


@dataclass(frozen=True, repr=False)
class Theory(Shown):
    """A set of rules for one target. Iterating over it gives the rules.

    Attributes:
        target: A literal, or a bare column whose values the rules conclude.
        rules: The rules, in order.
        default: The value where no rule applies, or None.
        column: The name of the target's attribute.
        counts: The classes of the rows that it was learned from, which give the probabilities.
        held_out: By a rule's position, its counts in the last `evaluate` on other rows.

    Raises:
        Error: The target is no literal, or the default does not suit it.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False], "wet": [True, False]})
        >>> theory = engine.induce("wet").theory
        >>> theory.column, [str(rule) for rule in theory]
        ('wet', ['rain -> wet'])
    """

    views = "induction"
    target: Formula
    rules: tuple[Rule, ...] = ()
    default: Value | bool | None = None
    # Learns a theory in the same way from other rows, for cross-validation.
    recipe: Callable[[Any], Theory] | None = field(default=None, compare=False)
    counts: ClassCounts | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if Literal.of(self.target) is None:
            raise Error(f"a target is a literal or a column, not: {self.target}")
        if not isinstance(self.target, Predicate) and not isinstance(self.default, bool | None):
            raise Error("the default for a literal is true or false", about=self.default)

    @classmethod
    def stated(
        cls, target: Formula, default: Value | bool | None, counts: ClassCounts | None = None
    ) -> Theory:
        """A theory with no rules yet. The default for a literal may be a word such as `no`."""
        meant = None if default is None or isinstance(target, Predicate) else yes_or_no(default)
        return cls(target, (), default if meant is None else meant, counts=counts)

    @cached_property
    def held_out(self) -> dict[int, HeldOut]:
        """What `evaluate` has noted. No prediction reads it, and a changed theory starts anew."""
        return {}

    def read_as(self, reading: Reading) -> Theory:
        """The theory as some types make it, such as with `ill = no` as `~ill`."""
        return self._rewritten(reading, self.column in reading.flags)

    def for_columns(self, columns: Schema) -> Theory:
        """The theory as a table spells it, where it compares yes/no columns with words."""
        names = attributes(And(self.target, *[rule.formula for rule in self.rules]))
        flags = {n: columns[n] for n in names if n in columns and columns[n].kind == YES_NO}
        if (target := flags.get(self.column)) and target.unknowns == target.size:
            del flags[self.column]  # a file to be scored may have the column with no cell
        return self._rewritten(lambda formula: respell(formula, flags), self.column in flags)

    def _rewritten(self, rewrite: Callable[[Formula], Formula], is_flag: bool) -> Theory:
        default, target = self.default, rewrite(self.target)
        if is_flag and default is not None:
            default = yes_or_no(default)
        counts = self.counts
        if is_flag and counts:
            truths = tuple(map(yes_or_no, counts.classes))
            counts = counts._replace(classes=truths) if {*truths} == {True, False} else None
        return replace(
            self,
            counts=counts,
            target=target if Literal.of(target) else self.target,
            rules=tuple(rule.rewritten(rewrite) for rule in self.rules),
            default=default,
        )

    @property
    def _literal(self) -> Literal:
        return Literal.of(self.target)  # type: ignore[return-value]

    @property
    def column(self) -> str:
        return self._literal.column

    @cached_property
    def is_binary(self) -> bool:
        """Whether it says if a literal holds, rather than which value a column has."""
        shown = [self.default, *[rule.head.value for rule in self.rules[:1]]]
        return not isinstance(self.target, Predicate) or all(
            isinstance(v, bool | None) for v in shown
        )

    @cached_property
    def values(self) -> list[Any]:
        """What each rule predicts."""
        if self.is_binary:
            return [not are_opposite(rule.head, self._literal) for rule in self.rules]
        return [rule.head.value for rule in self.rules]

    def precedence(self, value: Any) -> int:
        """A sort key for values whose rules tie: the default first, then in the rules' order."""
        return -1 if value == self.default else self.values.index(value)

    def outcomes(self, others: Iterable[Value]) -> list[Any]:
        """The values that can be predicted, where K also mentions the others."""
        if self.is_binary:
            return [True, False]
        return list({identity(value): value for value in (*others, *self.values)}.values())

    def claim(self, value: Any) -> Formula:
        """What predicting a value says."""
        if self.is_binary:
            return self.target if value else negate(self.target)
        return literal(self.column, "=", value)

    def with_rule(self, rule: Rule) -> Theory:
        """Return the theory with one more rule, whose head must be about the target."""
        if rule.counts and len(rule.counts) != len(self.counts.classes if self.counts else ()):
            raise Error("a rule has one count for each of its theory's classes", about="counts")
        longer = replace(self, rules=(*self.rules, rule), recipe=None)
        said = [rule.head, *[other.head for other in self.rules[:1]]]
        if not isinstance(self.target, Predicate):
            said.append(self._literal)
        elif self.default is not None:
            said.append(Literal(self.column, "=", self.default))
        spelt = [part for part in said if not isinstance(part.value, bool)]
        if 0 < len(spelt) < len(said) and all(
            as_flag(p.formula.atoms()[0]) is not None for p in spelt
        ):
            longer = longer.read_as(
                Reading(frozenset([self.column]))
            )  # one says `ill`, and another `ill = no`
        head = longer.rules[-1].head
        if longer.is_binary:
            target = longer._literal
            alike = isinstance(head.value, bool) == isinstance(target.value, bool)
            fits = alike and (Span([head]).entails(target) or are_opposite(head, target))
        else:
            fits = head.operator == "=" and not isinstance(head.value, bool)
        if head.column != self.column or not fits:
            wanted = self.target if longer.is_binary else f"{spell_name(self.column)} = VALUE"
            raise Error(f"this theory's rules conclude {wanted}, not {head}", about=head.column)
        return longer

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)
