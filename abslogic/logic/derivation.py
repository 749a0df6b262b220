"""Derivations: numbered steps from premises to a goal, each from one premise and earlier steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from abslogic.deadline import Deadline
from abslogic.errors import LimitError, OutOfTime
from abslogic.formula import IT, TRUE, And, Forall, Formula, Implies, Quantifier
from abslogic.formula.nodes import QUOTED, QuotedComparison
from abslogic.formula.rewrite import FreeTerms, constants, rename_terms, with_quotes
from abslogic.logic.derivation_branch import Branch
from abslogic.logic.derivation_facts import Inference
from abslogic.logic.derivation_oracle import Oracle
from abslogic.logic.derivation_quantifiers import unused_names
from abslogic.logic.derivation_search import prove
from abslogic.logic.premise import Premise

MOST_SECONDS = 4  # for one search, since a single step can be a hard problem


class Step(NamedTuple):
    """One line of a derivation.

    Attributes:
        number: Its number.
        conclusion: What it says, under the suppositions that are open.
        formula: What it says outright, which follows from `premise` and the formulas of `earlier`:
            `suppositions -> conclusion`, with a `forall` for each individual that they bring in.
        premise: The one premise that it uses, if any.
        earlier: The numbers of the steps that it uses.
        scope: The numbers of the open suppositions, outermost first. A supposition lists itself.
        individual: The name that a supposition gives to a new individual.

    Example:
        >>> answer = Engine().entails("wet", given=["rain", "rain -> wet"])
        >>> step = derive(answer.premises, answer.formula, Deadline()).steps[-1]
        >>> step.number, step.to_dict()
        (2, {'formula': 'wet', 'from': ['rain -> wet', 1]})
    """

    number: int
    conclusion: Formula
    formula: Formula
    premise: Premise | None = None
    earlier: tuple[int, ...] = ()
    scope: tuple[int, ...] = ()
    individual: str | None = None

    @property
    def is_supposition(self) -> bool:
        """Whether it opens a supposition."""
        return self.number in self.scope

    def to_dict(self) -> dict[str, Any]:
        """Give the `formula` as text, and in `from` the premise's label or text and the steps."""
        premises = [str(self.premise)] if self.premise else []
        return {"formula": str(self.formula), "from": [*premises, *self.earlier]}


class Derivation(NamedTuple):
    """Steps whose last is the goal.

    Attributes:
        premises: What it may use.
        steps: The steps, each of which the goal needs.
        is_stepwise: False if the search met its limits. The steps then repeat each premise, and
            draw the goal from them all at once.

    Example:
        >>> answer = Engine().entails("wet", given=["rain", "rain -> wet"])
        >>> derivation = derive(answer.premises, answer.formula, Deadline())
        >>> [step.conclusion for step in derivation.steps], derivation.is_stepwise
        ([rain, wet], True)
    """

    premises: Sequence[Premise]
    steps: list[Step]
    is_stepwise: bool = True

    def after(self, last: int) -> Derivation:
        """Renumber the steps, so that they go on from the number `last`."""
        steps = [
            step._replace(
                number=step.number + last,
                earlier=tuple(number + last for number in step.earlier),
                scope=tuple(number + last for number in step.scope),
            )
            for step in self.steps
        ]
        return self._replace(steps=steps)


def derive(premises: Sequence[Premise], goal: Formula, deadline: Deadline) -> Derivation:
    """Derive a goal from premises that entail it, which are best a minimal set.

    Args:
        premises: The premises. Given ones have negative serials.
        goal: What follows from them: `FALSE` for a conflict.
        deadline: The time limit. Its passing is no error, but ends the search.

    Returns:
        The derivation, which is not stepwise if the search met its limits.

    Example:
        >>> answer = Engine().entails("~rain", given=["~wet", "rain -> wet"])
        >>> [step.formula for step in derive(answer.premises, answer.formula, Deadline()).steps]
        [~wet, ~rain]
    """
    formulas = [*[premise.formula for premise in premises], goal]
    try:
        with deadline, _search_limit(deadline) as limit:
            named = dict.fromkeys(name for formula in formulas for name in constants(formula))
            # The case at hand stands in for any individual, since no domain is empty.
            branch = Branch(Oracle(premises, limit), limit, [*named, IT])
            for premise in premises:
                branch.add(premise.formula, premise)
            last = prove(branch, goal)
            steps = _numbered(last.ancestry(), formulas, limit)
    except LimitError, OutOfTime:
        steps = [Step(n, p.formula, p.formula, p) for n, p in enumerate(premises, 1)]
        steps.append(Step(len(steps) + 1, goal, goal, None, tuple(range(1, len(steps) + 1))))
        return Derivation(premises, _quoted(steps, premises), is_stepwise=False)
    return Derivation(premises, _quoted(steps, premises))


def derive_each(
    problems: Sequence[tuple[Sequence[Premise], Formula]], deadline: Deadline
) -> list[Derivation]:
    """Derive several goals, each from its premises, in the time of one and with one numbering."""
    derivations, last = [], 0
    with deadline, _search_limit(deadline) as limit:
        for premises, goal in problems:
            derivations.append(derive(premises, goal, limit).after(last))
            last = derivations[-1].steps[-1].number
    return derivations


def _search_limit(deadline: Deadline) -> Deadline:
    return Deadline(max(min(MOST_SECONDS, deadline.remaining), 1e-9))


def _quoted(steps: list[Step], premises: Sequence[Premise]) -> list[Step]:
    """Keep the quotes that the premises have on values, which could else be read as attributes."""
    stated = [premise.stated for premise in premises if premise.stated.traits & QUOTED]
    words = {str(a.value) for f in stated for a in f.atoms() if isinstance(a, QuotedComparison)}
    if not words:
        return steps
    return [
        step._replace(
            conclusion=with_quotes(step.conclusion, words), formula=with_quotes(step.formula, words)
        )
        for step in steps
    ]


def _serial(inference: Inference) -> int:
    return inference.serial


def _in_reading_order(
    inferences: list[Inference], scopes: dict[Inference, list[Inference]]
) -> list[Inference]:
    """Keep the order of the search, but quote each premise just before its first use."""
    places = {inference: inference.serial for inference in inferences}
    for user in reversed(inferences):
        depth = len(scopes[user])
        # A step that closes suppositions needs its premises before it opens the first.
        opener = min([user, *[x for x in user.uses if len(scopes[x]) > depth]], key=_serial)
        for used in user.uses:
            if used.premise and not used.uses and len(scopes[used]) <= depth:
                # It must stay outside the suppositions that were opened after it.
                places[used] = [*scopes[user], opener][len(scopes[used])].serial
    return sorted(inferences, key=lambda inference: (places[inference], inference.serial))


def _numbered(
    inferences: list[Inference], formulas: Sequence[Formula], deadline: Deadline
) -> list[Step]:
    """Write inferences as steps. A supposition that is not among them was not needed."""
    needed = set(inferences)
    scopes = {x: [outer for outer in x.scope if outer in needed] for x in inferences}
    inferences = _in_reading_order(inferences, scopes)
    numbers = {inference: number for number, inference in enumerate(inferences, 1)}
    terms = FreeTerms()
    quantifiers = (node for f in formulas for node in f.walk() if isinstance(node, Quantifier))
    taken = {*[q.variable for q in quantifiers], *[term for f in formulas for term in constants(f)]}
    fresh = unused_names("c", taken)
    names = {x: next(fresh) for x in inferences if x.individual}
    conclusions: dict[Inference, Formula] = {}
    steps = []
    for inference in inferences:
        deadline.check()
        scope = scopes[inference]
        witnesses = {x.individual: names[x] for x in scope if x.individual}
        formula = (
            rename_terms(inference.conclusion, witnesses) if witnesses else inference.conclusion
        )
        conclusions[inference] = formula
        if supposed := [conclusions[x] for x in scope if conclusions[x] is not TRUE]:
            formula = Implies(And(*supposed), formula)
        for name in reversed(witnesses.values()):
            formula = Forall(name, formula) if name in terms.of(formula) else formula
        steps.append(
            Step(
                numbers[inference],
                conclusions[inference],
                formula,
                inference.premise,
                tuple(sorted(numbers[used] for used in inference.uses)),
                tuple(numbers[outer] for outer in scope),
                names.get(inference),
            )
        )
    return steps
