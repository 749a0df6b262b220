"""Using a theory: on one case, and on every row of a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from abslogic.answer import Answer
from abslogic.argumentation.framework import Framework, members
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.errors import Error, counted, listing
from abslogic.formula import IT, And, Formula, Missing, Predicate
from abslogic.formula.rewrite import attributes, propositions
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name
from abslogic.induction.theory import Theory
from abslogic.logic.entailment import entails, satisfiable
from abslogic.logic.kinds import values_of
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.monadic import signed
from abslogic.rows.background import Background
from abslogic.rows.evaluator import Evaluator
from abslogic.rows.spelling import respell
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.codes import kinds_of
from abslogic.table.table import Table

_TIE_BREAKS: list[tuple[Callable[[Rule], float], str]] = [
    (lambda rule: rule.confidence, "it has the highest confidence of those that disagree"),
    (lambda rule: rule.covers or 0, "it covers the most rows of those that disagree"),
]


class ConflictResolver:
    """Settles disagreement among the rules that cover a case."""

    def __init__(self, theory: Theory, knowledge: BackgroundTheory) -> None:
        self._theory = theory
        self._knowledge = knowledge

    @cached_property
    def _framework(self) -> Framework:
        return Framework(self._theory.rules, self._knowledge)

    def decide(self, covering: Sequence[int]) -> tuple[int | None, str]:
        """The deciding rule, if any, and what made it so."""
        rules, values = self._theory.rules, self._theory.values
        reason = "it covers the case"
        if len({values[index] for index in covering}) > 1:
            accepted = list(members(self._framework.among(covering).marks().accepted))
            covering = [covering[position] for position in accepted] or covering
            reason = "it is accepted among the rules that cover the case"
        for measure, ground in _TIE_BREAKS:
            if len({values[index] for index in covering}) > 1:
                best = max(measure(rules[index]) for index in covering)
                covering, reason = [i for i in covering if measure(rules[i]) == best], ground
        if len({values[index] for index in covering}) > 1:
            reason = "the rules that cover the case disagree, and are equally good"
            if self._theory.default is None:
                return None, reason
            first = min(covering, key=lambda index: self._theory.precedence(values[index]))
            return first, f"{reason}, so the default's or else the earliest decides"
        return (covering[0], reason) if covering else (None, "no rule covers the case")


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(Answer):
    """The answer to `predict`.

    Attributes:
        value: The target's value or, for a literal, whether it holds. None if nothing gives one.
        decided: Whether there is a value that no unknown cell could change.
        rule: The rule that gave the value, or None where K or the default did.
        reason: Why, in words.
        unjudged: The rules that could change the value, and are neither true nor false of the case.
        needs: The attributes that would settle those rules.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False], "wet": [True, False]})
        >>> answer = engine.predict(engine.induce("wet"), given=["rain"])
        >>> answer.value, answer.decided, str(answer.rule)
        (True, True, 'rain -> wet')
    """

    query = "predict"
    fields = ("value", "decided", "rule", "reason", "unjudged", "needs")
    views = "induction"

    value: Any
    reason: str
    rule: Rule | None = None
    covering: Sequence[Rule] = ()
    because: Sequence[str] = ()
    unused: Sequence[str] = ()
    unjudged: Sequence[Rule] = ()
    needs: Sequence[str] = ()

    @property
    def decided(self) -> bool:
        return self.value is not None and not self.unjudged


def predict(
    theory: Theory, given: Sequence[Formula], knowledge: Knowledge, background: BackgroundTheory
) -> Prediction:
    """K decides first, then the rules that cover the case, then the default."""
    case = tuple(formula for formula in given if attributes(formula) != [theory.column])
    _refuse_case_typos(And(*case), And(*[rule.condition for rule in theory.rules]))
    stated, tested = And(*case), And(*[rule.condition for rule in theory.rules])
    # As in a row, a cell that the case lacks is missing.
    gaps = {a for a in (*tested.atoms(), *knowledge.vocabulary.atoms()) if isinstance(a, Missing)}
    gaps = {gap.replace(term=IT) for gap in gaps}.difference(stated.atoms())
    case += tuple(signed(gap, gap.name not in attributes(stated)) for gap in sorted(gaps, key=str))
    possible = satisfiable(knowledge, And(*case))
    if not possible.holds:
        raise Error(
            f"this case is impossible, given {'; '.join(possible.because) or 'its own literals'}"
        )
    mentioned = [a for a in knowledge.vocabulary.atoms() if a.name == theory.column]
    for value in theory.outcomes([v for a in mentioned for v in values_of(a)]) if mentioned else ():
        settled = entails(knowledge, theory.claim(value), case)
        if settled.holds:
            return Prediction(value, "the knowledge settles it", because=settled.because)

    conditions = [rule.condition for rule in theory.rules]
    used = {*knowledge.vocabulary.kinds, *attributes(And(*conditions))}
    unused = [name for name in attributes(And(*case)) if name not in used]
    covering = [i for i, body in enumerate(conditions) if entails(knowledge, body, case).holds]
    unknown = [
        index
        for index, body in enumerate(conditions)
        if index not in covering and satisfiable(knowledge, And(*case, body)).holds
    ]
    resolver = ConflictResolver(theory, background)
    index, reason = resolver.decide(covering)
    value = theory.default if index is None else theory.values[index]
    if value is None and theory.is_binary and not covering and not unknown:
        return Prediction(False, "every rule's body is false of the case", unused=unused)

    def would_change(other: int) -> bool:
        winner, _ = resolver.decide(sorted([*covering, other]))
        return (theory.default if winner is None else theory.values[winner]) != value

    unjudged = [theory.rules[other] for other in unknown if would_change(other)]
    needs = _needs(And(*[rule.condition for rule in unjudged]), case, knowledge)
    if unjudged and index is None:
        cells = listing(needs, spell=spell_name)
        reason = f"{counted(len(unjudged), 'rule')} cannot be judged without {cells}"
    elif index is None and value is not None:
        reason += ", so the default holds"
    rule = None if index is None else theory.rules[index]
    rules = [theory.rules[i] for i in covering]
    return Prediction(value, reason, rule, rules, unused=unused, unjudged=unjudged, needs=needs)


def _needs(conditions: Formula, case: tuple[Formula, ...], knowledge: Knowledge) -> list[str]:
    """The attributes of the atoms that the case leaves open, or those that K defines them by."""
    names = attributes(
        And(*[p for p in propositions(conditions) if entails(knowledge, p, case).verdict == "open"])
    )
    definitions = Background(knowledge, Table("case"))
    stated, needed = attributes(And(*case)), definitions.unfold(map(Predicate, names))[0]
    return [name for name in needed if name not in stated] or needed


def _refuse_case_typos(case: Formula, conditions: Formula) -> None:
    """Refuse a value that differs from a rule's only in letter case, since it would match none."""
    known = {(a.name, str(v)) for a in conditions.atoms() for v in values_of(a)}
    folded = {(name, text.casefold()): text for name, text in known}
    for name, text in ((a.name, str(v)) for a in case.atoms() for v in values_of(a)):
        if (name, text) not in known and (name, text.casefold()) in folded:
            hint = f"did you mean {folded[name, text.casefold()]}?"
            raise Error(f"no rule has the value {text}", hint=hint, about=text)


def predict_rows(
    theory: Theory,
    evaluator: Evaluator,
    background: BackgroundTheory,
    *,
    with_knowledge: bool = True,
) -> dict[Any, Bits]:
    """`predict` for every row at once: the rows that get each value."""
    table, hidden = evaluator.table, evaluator.without(theory.column)
    by_value: dict[Any, Bits] = {}
    left = table.everything

    def assign(value: Any, rows: Bits) -> None:
        nonlocal left
        by_value[value], left = by_value.get(value, table.nothing) | rows & left, left & ~rows

    if with_knowledge and theory.column in evaluator.background.names:
        named = list(evaluator.background.values.get(theory.column, {}).values())
        for value in theory.outcomes(named):
            assign(value, hidden.where(respell(theory.claim(value), table.schema)))
    conditions = [evaluator.background.read(rule.condition, table) for rule in theory.rules]
    covered = [hidden.where(condition) for condition in conditions]
    claimed: dict[Any, Bits] = {}
    for value, rows in zip(theory.values, covered):
        claimed[value] = claimed.get(value, table.nothing) | rows
    _, disputed = bits.overlap(claimed.values(), table.nothing)
    for value, rows in claimed.items():
        assign(value, rows & ~disputed)
    if bits.some(disputed & left):
        patterns = table.lazily(_patterns, covered, disputed & left)
        resolver, chosen = ConflictResolver(theory, background), dict[Any, set[bytes]]()
        for pattern in sorted(table.total(or_, _distinct, patterns)):
            covering = np.flatnonzero(np.unpackbits(np.frombuffer(pattern, np.uint8)))
            if (index := resolver.decide(covering.tolist())[0]) is not None:
                chosen.setdefault(theory.values[index], set()).add(pattern)
        for value, winning in chosen.items():
            assign(value, table.row_set(_having, table, patterns, winning))
    if theory.default is not None:
        assign(theory.default, left)
    elif theory.is_binary:
        assign(
            False, bits.meet((hidden.where(body, False) for body in conditions), table.everything)
        )
    return by_value


class _Patterns(NamedTuple):
    """The `distinct` sets of rules that cover some `rows`, as packed bits, and each row's set."""

    distinct: Array
    rows: Array
    kinds: Array


def _patterns(covered: list[Bits], disputed: Bits) -> _Patterns:
    rows = bits.rows(disputed)
    patterns = np.packbits([bits.at(under_rule, rows) for under_rule in covered], axis=0)
    first, kinds = kinds_of((octets, 256) for octets in patterns)
    return _Patterns(patterns.T[first], rows, kinds)


def _distinct(patterns: _Patterns) -> set[bytes]:
    return {pattern.tobytes() for pattern in patterns.distinct}


def _having(table: Table, patterns: _Patterns, chosen: set[bytes]) -> Bits:
    wanted = np.array([pattern.tobytes() in chosen for pattern in patterns.distinct], bool)
    return bits.of(patterns.rows[wanted[patterns.kinds]], table.size)
