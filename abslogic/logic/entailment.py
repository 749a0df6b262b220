"""Classical entailment and satisfiability. Only `holds` is worked out before it is read."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from abslogic.answer import Decision
from abslogic.formula import FALSE, And, Formula, Implies
from abslogic.formula.flags import with_flags
from abslogic.logic.counterexample import Situation, situation
from abslogic.logic.knowledge import Knowledge, premises_of
from abslogic.logic.ledger import Version
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import minimal_reason

Verdict = Literal["entailed", "refuted", "open", "inconsistent"]


@dataclass(frozen=True, repr=False, eq=False, init=False)
class Question(Decision):
    """A question put to K, which keeps the version of K that it was put to."""

    views = "logic"
    holds: bool
    formula: Formula
    given: tuple[Formula, ...]
    _knowledge: Knowledge
    _version: Version[Premise]

    def __init__(
        self, holds: bool, formula: Formula, given: tuple[Formula, ...], knowledge: Knowledge
    ) -> None:
        # The generated __init__ of a frozen class would cost as much as the query.
        fields = self.__dict__
        fields["holds"], fields["formula"], fields["given"] = holds, formula, given
        fields["_knowledge"], fields["_version"] = knowledge, knowledge.ledger.version

    def note_typos(self) -> Self:
        """Add to `warnings` the words of the question that nearly match K's."""
        if typos := self._knowledge.vocabulary.typos(And(*self.given, self.formula)):
            self.__dict__["warnings"], self._knowledge.has_seen_typos = typos, True
        return self

    @property
    def _reasoner(self) -> Reasoner:
        return self._knowledge.reasoner(self._version)

    def _reason(self, denied: Formula, positive: bool) -> list[Premise]:
        with self._knowledge.deadline as deadline:
            return minimal_reason(
                self._reasoner, premises_of(self.given, deadline), denied, positive
            )

    def _situation(self, positive: bool) -> Situation | None:
        goals = [*[(premise, True) for premise in self.given], (self.formula, positive)]
        with self._knowledge.deadline:
            return situation(self._reasoner, goals)

    @cached_property
    def premises(self) -> list[Premise]:
        raise NotImplementedError

    @property
    def because(self) -> list[str]:
        """The labels of `premises`, or the text of one that has none."""
        return [str(premise) for premise in self.premises]


class Entailment(Question):
    query = "entails"
    fields = ("holds", "verdict", "because", "counterexample", "domain")

    @cached_property
    def verdict(self) -> Verdict:
        with self._knowledge.deadline:
            possible = self._reasoner.possible(And(*self.given, self.formula))
        if self.holds:
            return "entailed" if possible else "inconsistent"
        return "open" if possible else "refuted"

    @cached_property
    def premises(self) -> list[Premise]:
        """A subset-minimal set of premises that suffices for the verdict."""
        if self.verdict == "open":
            return []
        if self.verdict == "inconsistent":
            return self._reason(FALSE, False)
        return self._reason(self.formula, self.verdict == "refuted")

    @cached_property
    def situation(self) -> Situation | None:
        """Where the verdict is open, a situation in which the formula is false."""
        return self._situation(False) if self.verdict == "open" else None

    @property
    def counterexample(self) -> dict[str, bool] | None:
        return self.situation.to_dict() if self.situation else None

    @property
    def domain(self) -> list[str] | None:
        return list(self.situation.domain) if self.situation else None


class Satisfiability(Question):
    query = "satisfiable"
    fields = ("holds", "because", "example")

    @cached_property
    def premises(self) -> list[Premise]:
        """Where there is no model, a subset-minimal set of premises that rules one out."""
        return [] if self.holds else self._reason(self.formula, True)

    @cached_property
    def situation(self) -> Situation | None:
        return self._situation(True) if self.holds else None

    @property
    def example(self) -> dict[str, bool] | None:
        return self.situation.to_dict() if self.situation else None


def resolve(
    knowledge: Knowledge, flags: Collection[str], formula: Formula, given: tuple[Formula, ...]
) -> tuple[Knowledge, Formula, tuple[Formula, ...]]:
    """A question with the comparisons on some yes/no attributes as plain atoms, in K too."""
    premises = tuple(with_flags(premise, flags) for premise in given)
    return knowledge.resolved(flags), with_flags(formula, flags), premises


def entails(knowledge: Knowledge, formula: Formula, given: tuple[Formula, ...] = ()) -> Entailment:
    """K and the given formulas entail a formula when they have no model in which it is false."""
    claim = Implies(And(*given), formula) if given else formula
    if flags := knowledge.check(claim):
        return entails(*resolve(knowledge, flags, formula, given))
    reasoner = knowledge.reasoner()
    answer = Entailment(not reasoner.possible(claim, False), formula, given, knowledge)
    if reasoner.met_new_parts or knowledge.has_seen_typos:  # looking costs as much as a query
        reasoner.met_new_parts = False
        answer.note_typos()
    return answer


def satisfiable(knowledge: Knowledge, formula: Formula) -> Satisfiability:
    if flags := knowledge.check(formula):
        knowledge, formula, _ = resolve(knowledge, flags, formula, ())
    return Satisfiability(
        knowledge.reasoner().possible(formula), formula, (), knowledge
    ).note_typos()
