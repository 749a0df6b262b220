"""Answers about K. Where a function takes `most`, it shows no more formulas than that in a list."""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.answer import Records, detail, records, summary
from abslogic.errors import counted, listing
from abslogic.formula.values import spell_name
from abslogic.logic.counterexample import Situation
from abslogic.logic.diagnosis import Backbone, Diagnosis, Redundancy
from abslogic.logic.entailment import Entailment, Question, Satisfiability
from abslogic.logic.normal import NormalForm
from abslogic.logic.premise import Premise
from abslogic.logic.repairs import Conflicts, Consequence, PremiseSets, Repairs
from abslogic.views import Derived, derived
from abslogic.views.layout import SHOWN, cut, indented
lazy from abslogic.views.derivation import (
    derivation_lines,
    derive_conflicts,
    derive_findings,
    derive_verdict,
)


def verdict(answer: Question) -> str:
    """Name the outcome of a question, in the words that its text starts with."""
    if isinstance(answer, Entailment):
        return answer.verdict
    if isinstance(answer, Satisfiability):
        return "satisfiable" if answer.holds else "unsatisfiable"
    return "follows" if answer.holds else "does not follow"


def quoted(premise: Premise) -> str:
    """Write a premise as it was stated, with evidence marked as given."""
    return f"{'given ' * (premise.serial < 0)}{premise.statement}"


def stated(premises: Sequence[Premise], most: int | None = None) -> list[str]:
    """List premises as they were stated, with the evidence marked as given."""
    lines = list(map(quoted, premises[:most]))
    return indented(cut(lines, len(premises), "formula"))


def _situation(situation: Situation, most: int | None) -> list[str]:
    """List a model's literals, on one line for each individual."""
    literals = situation.values.literals
    lines = []
    if situation.domain:
        size = counted(len(situation.domain), "individual")
        lines.append(f"in a world of {size}: {listing(map(spell_name, situation.domain))}")
    by_term: dict[str, list[str]] = {}
    for atom, literal in list(zip(situation.values, literals))[: most and 4 * most]:
        by_term.setdefault(atom.term, []).append(str(literal))
    lines += [", ".join(group) for group in by_term.values()]
    return indented(cut(lines, len(literals), "literal", sum(map(len, by_term.values()))))


def _entailment(answer: Entailment, most: int | None) -> list[str]:
    if answer.situation is not None:
        return ["open: it does not follow, and is false when", *_situation(answer.situation, most)]
    if answer.verdict == "inconsistent":
        lead = "inconsistent: the premises contradict each other, so anything follows"
    elif answer.premises:
        lead = f"{answer.verdict}, because"
    else:
        lead = f"{answer.verdict}: it {'holds' if answer.holds else 'is false'} by logic alone"
    return [lead, *stated(answer.premises, most)]


def _satisfiability(answer: Satisfiability, most: int | None) -> list[str]:
    if answer.situation is not None:
        lines = _situation(answer.situation, most)
        return ["satisfiable, for example when", *lines] if lines else ["satisfiable"]
    if not answer.premises:
        return ["unsatisfiable: it is false by logic alone"]
    return ["unsatisfiable, because", *stated(answer.premises, most)]


def _sets(answer: PremiseSets, most: int | None, bodies: Sequence[list[str]] = ()) -> list[str]:
    """List the sets. `bodies` are lines to show in place of the first few."""
    if not answer.sets:
        return ["none: the knowledge is satisfiable"]
    if isinstance(answer, Repairs):
        lead = f"a smallest repair gives up {counted(len(answer.sets[0]), 'formula')}"
    else:
        lead = "at least " * (not answer.complete) + counted(len(answer.sets), "minimal conflict")
    lines = []
    for number, premises in enumerate(answer.sets, start=1):
        body = bodies[number - 1] if number <= len(bodies) else stated(premises, most)
        lines += [f"{set_noun(answer)} {number}", *body]
    if not answer.complete:
        lines.append("... there may be more: raise the limit")
    return [lead, *indented(lines)]


def set_noun(answer: PremiseSets) -> str:
    """Name one of the sets: "conflict" or "repair"."""
    return answer.query.removesuffix("s")


@summary.register
def _(answer: Consequence) -> list[str]:
    if not answer.repair:
        return [f"{verdict(answer)}, and no premise had to be given up"]
    size = counted(len(answer.repair), "premise")
    return [f"{verdict(answer)}, with {size} given up for consistency"]


@detail.register
def _(answer: Consequence) -> list[str]:
    lines = _sets(answer.repairs(SHOWN), None) if answer.repair else ["nothing was given up"]
    without = f"without {listing(answer.given_up)}, " if answer.repair else ""
    if not answer.holds:
        return [*lines, f"{without}{answer.formula} can be false"]
    if not answer.premises:
        return [*lines, "it holds by logic alone"]
    lead = f"it holds after every repair; {without}" if without else "it holds "
    return [*lines, f"{lead}because", *stated(answer.premises)]


@summary.register
def _(answer: Redundancy) -> list[str]:
    if not answer.premises:
        return ["no formula is redundant"]
    size = counted(len(answer.premises), "redundant formula")
    return [f"{size}, which can all go together", *stated(answer.premises, 2 * SHOWN)]


@summary.register
def _(answer: Backbone) -> list[str]:
    literals = answer.literals
    lines = cut([str(literal) for literal in literals[: 2 * SHOWN]], len(literals), "literal")
    return [counted(len(literals), "forced literal"), *indented(lines)]


@detail.register
def _(answer: Redundancy | Backbone) -> list[str]:
    """Give reasons for the first findings, and then name the rest."""
    if isinstance(answer, Redundancy):
        findings = [(premise.statement, premise.formula) for premise in answer.premises]
    else:
        findings = [(str(literal), literal) for literal in answer.literals]
    lines = []
    for text, formula in findings[:SHOWN]:
        reason = answer.reason(formula)
        lines += [f"{text}, {'because' if reason else 'by logic alone'}", *stated(reason, SHOWN)]
    return [*lines, *likewise([text for text, _ in findings[SHOWN:]])] or summary(answer)


def likewise(rest: Sequence[object]) -> list[str]:
    """Name the findings that get no reason."""
    return ["and likewise", *indented(rest)] if rest else []


# These import what they need when they are called, so that a plain answer does not wait for it.


@derived.register
def _(answer: Entailment | Satisfiability) -> Derived | None:

    return derive_verdict(answer) if answer.situation is None else None


@derived.register
def _(answer: Conflicts) -> Derived | None:

    if not (derivations := derive_conflicts(answer.sets[:SHOWN])):
        return None
    return Derived(_sets(answer, None, list(map(derivation_lines, derivations))), derivations)


@derived.register
def _(answer: Backbone) -> Derived:

    if not answer.literals:
        return Derived(summary(answer), [])
    return derive_findings(answer.literals, answer.reason, answer.deadline)


def _premise_records(premises: Sequence[Premise]) -> Records:
    return [
        {"label": premise.label, "formula": str(premise.declaration or premise.formula)}
        for premise in premises
    ]


@records.register
def _(answer: PremiseSets) -> Records:
    sets = enumerate(map(_premise_records, answer.sets), start=1)
    return [{set_noun(answer): number, **row} for number, rows in sets for row in rows]


summary.register(Diagnosis, lambda answer: [x for part in answer.findings for x in summary(part)])
detail.register(Diagnosis, lambda answer: [x for part in answer.findings for x in detail(part)])
summary.register(PremiseSets, lambda answer: _sets(answer, SHOWN))
detail.register(PremiseSets, lambda answer: _sets(answer, None))
summary.register(Entailment, lambda answer: _entailment(answer, SHOWN))
detail.register(Entailment, lambda answer: _entailment(answer, None))
summary.register(Satisfiability, lambda answer: _satisfiability(answer, SHOWN))
detail.register(Satisfiability, lambda answer: _satisfiability(answer, None))
summary.register(NormalForm, lambda answer: [str(answer.formula)])
records.register(Question, lambda answer: _premise_records(answer.premises))
records.register(Redundancy, lambda answer: _premise_records(answer.premises))
records.register(Backbone, lambda answer: [{"literal": str(x)} for x in answer.literals])
