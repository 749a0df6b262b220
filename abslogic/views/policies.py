"""A consultation, a policy's gaps and clashes, and two versions side by side."""

from __future__ import annotations

from abslogic.answer import Records, detail, records, summary
from abslogic.errors import listing
from abslogic.formula import Formula, Not, Quantity
from abslogic.formula.rewrite import conjuncts
from abslogic.logic.consultation import Consultation
from abslogic.logic.decisions import MOST_OUTCOMES, Agreement, Breach, Completeness, Outcome
from abslogic.logic.monadic import signed
from abslogic.logic.ranges import Range
from abslogic.logic.valuation import ModelValue, Variable, has_value
from abslogic.views import Derived, derived
from abslogic.views.layout import SHOWN, cut, indented
from abslogic.views.logic import stated
from abslogic.views.models import spell, wrapped
lazy from abslogic.views.derivation import derivation_lines, derive_conflicts, derive_findings

_SHOWN_VALUES = 40
_NEAREST_RULES = 3


def claim(goal: Formula, value: ModelValue) -> Formula:
    """Make the formula that says that the goal has a value."""
    return has_value(goal, value) if isinstance(goal, Quantity) else signed(goal, bool(value))


def _values(variable: Variable, left: list[ModelValue] | Range) -> str:
    if not isinstance(left, Range):
        return f"{variable}: {listing(left, spell=spell)}"
    low, high = ("" if end is None else spell(end) for end in (left.low, left.high))
    if low and high and left.reaches_low and left.reaches_high:
        return f"{variable}: {low} to {high}"
    ends = [f"{'at least' if left.reaches_low else 'over'} {low}"] * bool(low)
    ends += [f"{'at most' if left.reaches_high else 'under'} {high}"] * bool(high)
    but = f" but {listing(left.excluded, spell=spell)}" if left.excluded else ""
    return f"{variable}: {' and '.join(ends) or 'any value'}{but}"


def _consequences(answer: Consultation) -> list[Formula]:
    """List the settled values but for the case's own, with true and named ones first."""
    case = {part for premise in answer.scope.given for part in conjuncts(premise.formula)}
    literals = [literal for literal in answer.certain.literals if literal not in case]
    return sorted(literals, key=lambda literal: isinstance(literal, Not))


def _consultation(answer: Consultation, most: int | None) -> list[str]:
    lines = []
    if answer.goal is not None and answer.verdict is not None:
        lines.append(f"decided: {claim(answer.goal, answer.verdict)}")
    elif answer.goal is not None:
        asking = (
            f"ask next: {listing(answer.questions)}"
            if answer.questions
            else "no input makes the knowledge settle it"
        )
        lines.append(f"{answer.goal} is open; {asking}")
    settled = _consequences(answer)
    lines += ["settled:", *wrapped(settled, most)] if settled else ["nothing else is settled"]
    if answer.by_default:
        lines += ["presumed:", *wrapped(answer.by_default.literals, most)]
    valued = [_values(*pair) for pair in answer.open.items() if isinstance(pair[0], Quantity)]
    flags = [variable for variable in answer.open if not isinstance(variable, Quantity)]
    if valued or flags:
        lines += ["open:", *indented(cut(valued[:most], len(valued), "attribute"))]
        lines += wrapped([f"yes/no: {flags[0]}", *flags[1:]], most, "attribute") if flags else []
    return lines


def findings(answer: Consultation) -> list[Formula]:
    """List what `why` derives: the goal if it is decided, and otherwise the settled values."""
    if answer.goal is not None and answer.verdict is not None:
        return [claim(answer.goal, answer.verdict)]
    return _consequences(answer)


@derived.register
def _(answer: Consultation) -> Derived | None:

    settled, scope = findings(answer), answer.scope
    return derive_findings(settled, scope.reason, scope.deadline) if settled else None


@derived.register
def _(answer: Completeness) -> Derived | None:

    if answer.clash_case is None:
        return None
    derivations = derive_conflicts([answer.outcome(answer.clash_case).premises])
    steps = ["step by step", *indented(derivation_lines(derivations[0]))]
    return Derived([*_completeness(answer, None), *indented(steps)], derivations)


@records.register
def _(answer: Consultation) -> Records:
    states = ("settled", answer.settled), ("presumed", answer.presumed), ("open", answer.remaining)
    return [
        {"attribute": name, "state": state, "value": value}
        for state, values in states
        for name, value in values.items()
    ]


def _outcome(goal: Formula, outcome: Outcome, most: int | None) -> list[str]:
    rules = stated([premise for premise in outcome.premises if premise.serial > 0], most)
    if not outcome.values:
        return ["these rules collide", *rules]
    if len(outcome.values) == 1:
        return [f"{claim(goal, outcome.values[0])}{', because' * bool(rules)}", *rules]
    values = [*map(spell, outcome.values[:MOST_OUTCOMES])]
    values += ["another value"] * (len(outcome.values) > MOST_OUTCOMES)
    return [f"{goal} can be {' or '.join(values)}"]


def _completeness(answer: Completeness, most: int | None) -> list[str]:
    if answer.holds:
        return [f"decided: every case has exactly one value of {answer.goal}"]
    lines = []
    if answer.gap_case is not None:
        lines += ["a gap, when", *wrapped(answer.gap_case.literals, None)]
        lines += indented(_outcome(answer.goal, answer.outcome(answer.gap_case), most))
        misses = answer.near_misses()
        nearest = [miss for miss in misses if len(miss[1]) == len(misses[0][1])][:_NEAREST_RULES]
        for premise, lacking in nearest if most else misses:
            lines += indented([f"{premise} does not apply: it needs {listing(lacking)}"])
    if answer.clash_case is not None:
        lines += ["a clash, when", *wrapped(answer.clash_case.literals, None)]
        lines += indented(_outcome(answer.goal, answer.outcome(answer.clash_case), most))
    return lines


def _breach(breach: Breach, allowing: str, stating: str, most: int | None) -> list[str]:
    lines = [f"{allowing} allows", *wrapped(breach.model.literals, most and _SHOWN_VALUES)]
    return [*lines, f"which breaks this in {stating}", *stated([breach.premise])]


def _agreement(answer: Agreement, most: int | None) -> list[str]:
    differing = f"the arguments differ, and were not compared: {listing(answer.unshared)}"
    return [*_strict_agreement(answer, most), *[differing] * bool(answer.unshared)]


def _strict_agreement(answer: Agreement, most: int | None) -> list[str]:
    file, goal = answer.file, answer.goal
    if goal is not None:
        if answer.case is None:
            return [f"the same: the knowledge and {file} decide {goal} alike in every case"]
        lines = [f"different: they disagree on {goal} when", *wrapped(answer.case.literals, None)]
        for side, outcome in zip(["the knowledge", file], answer.outcomes):
            first, *rest = _outcome(goal, outcome, most)
            lines += [f"in {side}: {first}", *rest]
        return lines
    lines = [
        {
            "equivalent": f"equivalent: the knowledge says just what {file} does",
            "stronger": f"stronger: the knowledge says all that {file} does, and more",
            "weaker": f"weaker: {file} says all that the knowledge does, and more",
            "incomparable": f"incomparable: the knowledge and {file} each say what the other does not",
        }[answer.relation]
    ]
    if answer.only_here:
        lines += _breach(answer.only_here, "the knowledge", file, most)
    if answer.only_there:
        lines += _breach(answer.only_there, file, "the knowledge", most)
    return lines


@records.register
def _(answer: Completeness) -> Records:
    cases = ("gap", answer.gap), ("clash", answer.clash)
    return [{"fault": fault, **case} for fault, case in cases if case is not None]


summary.register(Consultation, lambda answer: _consultation(answer, _SHOWN_VALUES))
detail.register(Consultation, lambda answer: _consultation(answer, None))
summary.register(Completeness, lambda answer: _completeness(answer, SHOWN))
detail.register(Completeness, lambda answer: _completeness(answer, None))
summary.register(Agreement, lambda answer: _agreement(answer, SHOWN))
detail.register(Agreement, lambda answer: _agreement(answer, None))
records.register(Agreement, lambda answer: [answer.example] if answer.example else [])
