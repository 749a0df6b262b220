"""Using a theory on one case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from abslogic.answer import Answer
from abslogic.argumentation.framework import Framework
from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.errors import Error, counted, listing
from abslogic.formula import IT, TRUE, And, Formula, Missing, Predicate
from abslogic.formula.kleene import with_gaps
from abslogic.formula.rewrite import attributes, conjoin, conjuncts, disjoin, negate, propositions
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name
from abslogic.induction import shares
from abslogic.induction.decision import TRUTH_VALUES, Algebra, DecisionOrder, Verdict
from abslogic.induction.theory import Theory
from abslogic.logic.entailment import entails, satisfiable
from abslogic.logic.kinds import values_of
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.monadic import signed
from abslogic.rows.background import Background
from abslogic.table.table import Table

_FORMULAS = Algebra[Formula](conjoin, disjoin, negate)


class Judged(NamedTuple):
    """A case as stated and as completed, and the positions of the rules that are true and unknown."""

    stated: list[Formula]
    case: tuple[Formula, ...]
    covering: list[int]
    unknown: list[int]


class NearMiss(NamedTuple):
    """A rule that does not cover a case, and the conjuncts of its body that are not true of it."""

    rule: Rule
    unmet: list[Formula]


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(Answer):
    """The answer to `predict`.

    Attributes:
        value: The target's value or, for a literal, whether it holds. None if nothing gives one.
        probability: The probability that it is right, or None if the theory lacks the counts.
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
    fields: ClassVar[tuple[str, ...]] = (
        "value",
        "decided",
        "rule",
        "reason",
        "unjudged",
        "needs",
        "probability",
    )
    views = "prediction"

    predictor: Predictor
    case: Sequence[Formula]
    verdict: Verdict
    reason: str
    covering: Sequence[Rule] = ()
    because: Sequence[str] = ()
    unused: Sequence[str] = ()
    unjudged: Sequence[Rule] = ()
    needs: Sequence[str] = ()

    @property
    def value(self) -> Any:
        return self.verdict.value

    @property
    def rule(self) -> Rule | None:
        index = self.verdict.rule
        return None if index is None else self.predictor.theory.rules[index]

    @property
    def probability(self) -> float | None:
        return shares.probability(self.predictor.theory, self.verdict)

    @property
    def decided(self) -> bool:
        return self.value is not None and not self.unjudged


class Predictor:
    """A theory under K."""

    def __init__(self, theory: Theory, knowledge: Knowledge, background: BackgroundTheory) -> None:
        self.theory, self.knowledge, self._background = theory, knowledge, background
        self._version = knowledge.ledger.version
        self._tested = And(*[rule.condition for rule in theory])
        mentioned = [a for a in knowledge.vocabulary.atoms() if a.name == theory.column]
        named = [value for atom in mentioned for value in values_of(atom)]
        self.settleable = theory.outcomes(named) if mentioned else []  # the values K may settle

    def as_asked(self) -> Predictor:
        """Give a predictor under K as it was when this one was made."""
        if not self.knowledge.ledger.changed_since(self._version):
            return self
        earlier = Knowledge(self.knowledge.deadline)
        for premise in self.knowledge.ledger.at(self._version):
            if premise.declaration:
                earlier.declare([premise.declaration.name], premise.declaration.domain)
            else:
                earlier.add(premise.stated, premise.label, premise.formula)
        return type(self)(self.theory, earlier, self._background)

    @cached_property
    def full_order(self) -> DecisionOrder:
        """The order of decision for any case. Finding the attacks among many rules takes long."""
        return DecisionOrder(self.theory, Framework(self.theory.rules, self._background))

    @cached_property
    def _plain_order(self) -> DecisionOrder:
        return DecisionOrder(self.theory)

    def _order(self, covering: Sequence[int]) -> DecisionOrder:
        is_disputed = len({self.theory.values[index] for index in covering}) > 1
        return self.full_order if is_disputed else self._plain_order

    def completed(self, case: Sequence[Formula]) -> tuple[Formula, ...]:
        """Add whether each cell is missing, where that is tested. As in a row, one it lacks is."""
        stated, atoms = And(*case), (*self._tested.atoms(), *self.knowledge.vocabulary.atoms())
        gaps = {atom.replace(term=IT) for atom in atoms if isinstance(atom, Missing)}
        unsaid = sorted(gaps.difference(stated.atoms()), key=str)
        return *case, *[signed(gap, gap.name not in attributes(stated)) for gap in unsaid]

    def predict(self, given: Sequence[Formula]) -> Prediction:
        """Decide one case, and say what its unknown cells could change."""
        theory, knowledge = self.theory, self.knowledge
        stated = [formula for formula in given if attributes(formula) != [theory.column]]
        case = self.completed(stated)
        possible = satisfiable(knowledge, And(*case))
        if not possible.holds:
            because = "; ".join(possible.because) or "its own literals"
            raise Error(f"this case is impossible, given {because}")
        for value in self.settleable:
            if (proof := entails(knowledge, theory.claim(value), case)).holds:
                verdict, reason = Verdict(value, "knowledge"), "the knowledge settles it"
                return Prediction(self, stated, verdict, reason, because=proof.because)
        conditions = [rule.condition for rule in theory.rules]
        covering = [i for i, body in enumerate(conditions) if entails(knowledge, body, case).holds]
        unknown = [
            index
            for index, body in enumerate(conditions)
            if index not in covering and satisfiable(knowledge, And(*case, body)).holds
        ]
        return self._by_rules(Judged(stated, case, covering, unknown))

    def _by_rules(self, judged: Judged) -> Prediction:
        theory, (stated, _, covering, unknown) = self.theory, judged
        verdict = self._order(covering).decide((), covering, not (covering or unknown))

        def would_change(other: int) -> bool:
            more = [*covering, other]
            return bool(self._order(more).decide((), more, False).value != verdict.value)

        unjudged = [theory.rules[other] for other in unknown if would_change(other)]
        needs = self._needs(And(*[rule.condition for rule in unjudged]), judged)
        reason = self._reason(verdict, covering)
        if unjudged and verdict.rule is None:
            cells = listing(needs, spell=spell_name)
            reason = f"{counted(len(unjudged), 'rule')} cannot be judged without {cells}"
        rules = [theory.rules[index] for index in covering]
        return Prediction(
            self, stated, verdict, reason, rules, (), self._unused(judged), unjudged, needs
        )

    def _unused(self, judged: Judged) -> list[str]:
        used = {*self.knowledge.vocabulary.kinds, *attributes(self._tested)}
        return [name for name in attributes(And(*judged.case)) if name not in used]

    def _needs(self, conditions: Formula, judged: Judged) -> list[str]:
        """The attributes of the atoms that the case leaves open, or those that K defines them by."""
        knowledge, case = self.knowledge, judged.case
        atoms = [
            p for p in propositions(conditions) if entails(knowledge, p, case).verdict == "open"
        ]
        definitions = Background(knowledge, Table("case"))
        needed = definitions.unfold(map(Predicate, attributes(And(*atoms))))[0]
        stated = attributes(And(*case))
        return [name for name in needed if name not in stated] or needed

    def differing(self, flag: Predicate, gaps: Set[str], value: Any) -> Iterator[Formula]:
        """Make the flag imply that the rules give another value, where `gaps` can be missing."""
        bodies = [with_gaps(rule.condition, gaps) for rule in self.theory]
        order = self.full_order
        covers = {index: true for index, (true, _) in enumerate(bodies)}
        refuted = conjoin(false for _, false in bodies)
        steps = [*order.steps(_FORMULAS, (), covers, refuted), (TRUE, order.last)]
        for number, (condition, verdict) in enumerate(steps):
            rest = Predicate(f"\0step {number}")  # stands for the steps after this one
            differs = verdict.value not in (None, value)
            yield flag >> (condition | rest if differs else negate(condition) & rest)
            flag = rest

    def _reason(self, verdict: Verdict, covering: Sequence[int]) -> str:
        """Say what sets the deciding rule apart from the best of those that disagree with it."""
        tie = "the rules that cover the case disagree, and are equally good"
        if verdict.rule is None:
            if verdict.value is None:
                return tie if covering else "no rule covers the case"
            if self.theory.default is None:
                return "every rule's body is false of the case"
            return "no rule covers the case, so the default holds"
        order = self._order(covering)
        if not (rivals := [index for index in covering if order.values[index] != verdict.value]):
            return "it covers the case"
        accepted = order.accepted(TRUTH_VALUES, dict.fromkeys(covering, True))
        ranks = [
            order.ranks[index] for index in rivals if accepted[index] == accepted[verdict.rule]
        ]
        if not ranks:
            return "it is accepted among the rules that cover the case"
        if min(ranks) == (rank := order.ranks[verdict.rule]):
            return f"{tie}, so the default's or else the earliest decides"
        best = "covers the most rows" if min(ranks)[0] == rank[0] else "has the highest confidence"
        return f"it {best} of those that disagree"

    def nearest_miss(self, given: Sequence[Formula], value: Any) -> NearMiss | None:
        """Find the rule with the fewest unmet conjuncts, of those for another value if there are any."""
        case, misses = self.completed(given), []
        for rule, concluded in zip(self.theory, self.theory.values):
            body = conjuncts(rule.condition)
            if unmet := [part for part in body if not entails(self.knowledge, part, case).holds]:
                distance = concluded == value, len(unmet), -rule.confidence
                misses.append((distance, NearMiss(rule, unmet)))
        return min(misses, key=lambda miss: miss[0])[1] if misses else None


def refuse_case_typos(case: Formula, conditions: Formula) -> None:
    """Refuse a value that differs from a rule's only in letter case, since it would match none."""
    known = {(a.name, str(v)) for a in conditions.atoms() for v in values_of(a)}
    folded = {(name, text.casefold()): text for name, text in known}
    for name, text in ((a.name, str(v)) for a in case.atoms() for v in values_of(a)):
        if (name, text) not in known and (name, text.casefold()) in folded:
            hint = f"did you mean {folded[name, text.casefold()]}?"
            raise Error(f"no rule has the value {text}", hint=hint, about=text)
