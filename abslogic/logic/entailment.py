"""Classical entailment and satisfiability. Only `holds` is worked out before it is read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from abslogic.answer import Decision
from abslogic.deadline import Deadline
from abslogic.formula import FALSE, And, Formula, Implies
from abslogic.logic.counterexample import Situation, situation
from abslogic.logic.kinds import Reading
from abslogic.logic.knowledge import Knowledge, premises_of
from abslogic.logic.ledger import Version
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import minimal_reason
from abslogic.logic.scope import variables_of
from abslogic.logic.valuation import ModelValue, Variable

MAX_MODEL = 50_000  # attributes, past which a model has only those near the question
_FEW_PREMISES = 40
Verdict = Literal["entailed", "refuted", "open", "inconsistent"]


@dataclass(frozen=True, repr=False, eq=False, init=False)
class Question(Decision):
    """The base of the answers to `entails`, `satisfiable` and `follows`.

    All but `holds` is worked out when it is read, on K as it was when the question was asked, and
    may raise `OutOfTime`.

    Attributes:
        holds: The yes or no, which `if answer:` reads too.
        formula: What was asked.
        given: The formulas that were assumed beside K.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know soak: rain -> wet\\nknow today: rain")
        >>> answer = engine.entails("wet")
        >>> engine.forget("soak")
        >>> answer.holds, answer.because
        (True, ['soak', 'today'])
    """

    views = "logic"
    holds: bool
    formula: Formula
    given: tuple[Formula, ...]
    _knowledge: Knowledge
    _version: Version[Premise]
    _stated: Sequence[Formula] = ()  # the given formulas as they were typed

    def __init__(
        self, holds: bool, formula: Formula, given: tuple[Formula, ...], knowledge: Knowledge
    ) -> None:
        # The generated __init__ of a frozen class would cost as much as the query.
        fields = self.__dict__
        fields["holds"], fields["formula"], fields["given"] = holds, formula, given
        fields["_knowledge"], fields["_version"] = knowledge, knowledge.ledger.version

    @property
    def deadline(self) -> Deadline:
        """The time limit for what is worked out later."""
        return self._knowledge.deadline

    @property
    def _reasoner(self) -> Reasoner:
        return self._knowledge.reasoner(self._version)

    def stated_as(self, typed: Sequence[Formula]) -> Self:
        """Have reasons quote the given formulas as they were typed, and return the answer."""
        self.__dict__["_stated"] = typed
        return self

    @property
    def _given(self) -> list[Premise]:
        return premises_of(self.given, self._knowledge.deadline, self._stated)

    def _reason(self, denied: Formula, positive: bool) -> list[Premise]:
        """Find a minimal set of premises under which `denied` cannot be true (or false)."""
        with self._knowledge.deadline:
            return minimal_reason(self._reasoner, self._given, denied, positive)

    def _situation(self, positive: bool, variables: Sequence[Variable] = ()) -> Situation | None:
        goals = [*[(premise, True) for premise in self.given], (self.formula, positive)]
        with self._knowledge.deadline:
            typing = self._knowledge.vocabulary.typing(And(*self.given, self.formula))
            ledger = self._knowledge.ledger
            if len(ledger.entries) > _FEW_PREMISES:
                return situation(self._reasoner, goals, typing, variables)
            # A new solver picks the plainest values, and the same whatever was asked before.
            reasoner = Reasoner(self._knowledge.deadline, ledger.at(self._version))
            return situation(reasoner, goals, typing, variables)

    @cached_property
    def premises(self) -> list[Premise]:
        """The premises on which the answer rests."""
        raise NotImplementedError

    @property
    def because(self) -> list[str]:
        """The labels of `premises`, or the text of one that has none."""
        return [str(premise) for premise in self.premises]


class Entailment(Question):
    """The answer to `entails`.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know soak: rain -> wet")
        >>> answer = engine.entails("wet", given="rain")
        >>> answer.verdict, answer.because
        ('entailed', ['soak', 'rain'])
        >>> answer = engine.entails("rain", given="wet")
        >>> answer.verdict, answer.counterexample, answer.domain
        ('open', {'wet': True, 'rain': False}, [])
    """

    query = "entails"
    fields = ("holds", "verdict", "because", "counterexample", "model", "domain")

    @cached_property
    def verdict(self) -> Verdict:
        """`entailed`, `refuted`, `open`, or `inconsistent` if the premises have no model."""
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
        """The truth values in `situation`, by each atom's text."""
        return self.situation.to_dict() if self.situation else None

    @property
    def model(self) -> dict[str, ModelValue] | None:
        """The values in `situation`, by each attribute's name."""
        return self.situation.values.to_dict() if self.situation else None

    @property
    def domain(self) -> list[str] | None:
        """The individuals in `situation`, if a quantifier is involved."""
        return list(self.situation.domain) if self.situation else None


class Satisfiability(Question):
    """The answer to `satisfiable`.

    Example:
        >>> engine = Engine()
        >>> answers = engine.run("know soak: rain -> wet\\nknow today: rain")
        >>> engine.satisfiable("wet & ~cold").example
        {'wet': True, 'cold': False}
        >>> engine.satisfiable("~wet").because
        ['soak', 'today']
    """

    query = "satisfiable"
    fields = ("holds", "because", "example", "model")

    @cached_property
    def premises(self) -> list[Premise]:
        """Where there is no model, a subset-minimal set of premises that rules one out."""
        return [] if self.holds else self._reason(self.formula, True)

    @cached_property
    def situation(self) -> Situation | None:
        """Where there is a model, one in which the formula is true."""
        if not self.holds:
            return None
        with self._knowledge.deadline as deadline:
            asked = premises_of([*self.given, self.formula], deadline)
            premises, vocabulary = (
                self._knowledge.ledger.at(self._version),
                self._knowledge.vocabulary,
            )
            is_huge = self._reasoner.instances or len(vocabulary.kinds) > MAX_MODEL
            return self._situation(True, [] if is_huge else variables_of([*premises, *asked]))

    @property
    def example(self) -> dict[str, bool] | None:
        """The truth values in `situation`, by each atom's text."""
        return self.situation.to_dict() if self.situation else None

    @property
    def model(self) -> dict[str, ModelValue] | None:
        """The values in `situation`, by each attribute's name."""
        return self.situation.values.to_dict() if self.situation else None


def with_typo_warnings[Asked: "Question"](answer: Asked) -> Asked:
    """Warn in an answer of the words of its question that nearly match K's."""
    if typos := answer._knowledge.vocabulary.typos(And(*answer.given, answer.formula)):
        answer.__dict__["warnings"], answer._knowledge.has_seen_typos = typos, True
    return answer


def resolve(
    knowledge: Knowledge, reading: Reading, formula: Formula, given: tuple[Formula, ...]
) -> tuple[Knowledge, Formula, tuple[Formula, ...]]:
    """Rewrite K and a question as `Knowledge.check` said to read them."""
    return knowledge.resolved(reading), reading(formula), tuple(map(reading, given))


def entails(knowledge: Knowledge, formula: Formula, given: tuple[Formula, ...] = ()) -> Entailment:
    """Decide entailment: K and `given` must have no model in which the formula is false."""
    claim = Implies(And(*given), formula) if given else formula
    if reading := knowledge.check(claim):
        knowledge, formula, given = resolve(knowledge, reading, formula, given)
        claim = reading(claim)
    reasoner = knowledge.reasoner()
    answer = Entailment(not reasoner.possible(claim, False), formula, given, knowledge)
    if reasoner.met_new_parts or knowledge.has_seen_typos:  # looking costs as much as a query
        reasoner.met_new_parts = False
        with_typo_warnings(answer)
    return answer


def satisfiable(
    knowledge: Knowledge, formula: Formula, given: tuple[Formula, ...] = ()
) -> Satisfiability:
    """Decide whether K and `given` have a model in which the formula is true."""
    if reading := knowledge.check(And(*given, formula)):
        knowledge, formula, given = resolve(knowledge, reading, formula, given)
    holds = knowledge.reasoner().possible(And(*given, formula))
    return with_typo_warnings(Satisfiability(holds, formula, given, knowledge))
