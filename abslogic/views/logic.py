"""Answers about K."""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.errors import counted, listing
from abslogic.formula.values import spell_name
from abslogic.logic.counterexample import Situation
from abslogic.logic.diagnosis import Backbone, Diagnosis, Redundancy
from abslogic.logic.entailment import Entailment, Satisfiability
from abslogic.logic.normal import NormalForm
from abslogic.logic.premise import Premise
from abslogic.logic.repairs import Conflicts, Consequence, PremiseSets, Repairs
from abslogic.views import detail, summary
from abslogic.views.layout import SHOWN, cut, indented

_SOUND = "none: the knowledge is satisfiable"
_VERDICTS = {
    "entailed": ("entailed", "it holds by logic alone"),
    "refuted": ("refuted", "it is false by logic alone"),
    "inconsistent": ("inconsistent: the premises contradict each other, so anything follows", ""),
}


def stated(premises: Sequence[Premise], most: int | None = None) -> list[str]:
    lines = [f"{'given ' * (p.serial < 0)}{p.statement}" for p in premises[:most]]
    return indented(cut(lines, len(premises), "formula"))


def _situation(situation: Situation, most: int | None) -> list[str]:
    literals = situation.literals
    lines = []
    if situation.domain:
        size = counted(len(situation.domain), "individual")
        lines.append(f"in a world of {size}: {listing(map(spell_name, situation.domain))}")
    by_term: dict[str, list[str]] = {}
    for atom, literal in list(zip(situation.atoms, literals))[: most and 4 * most]:
        by_term.setdefault(atom.term, []).append(str(literal))
    lines += [", ".join(group) for group in by_term.values()]
    return indented(cut(lines, len(literals), "literal", sum(map(len, by_term.values()))))


def _entailment(answer: Entailment, most: int | None) -> list[str]:
    if answer.situation is not None:
        return ["open: it does not follow, and is false when", *_situation(answer.situation, most)]
    verdict, unaided = _VERDICTS[answer.verdict]
    if not answer.premises:
        return [f"{verdict}: {unaided}"]
    return [f"{verdict}, because" if unaided else verdict, *stated(answer.premises, most)]


def _satisfiability(answer: Satisfiability, most: int | None) -> list[str]:
    if answer.situation is not None:
        lines = _situation(answer.situation, most)
        return ["satisfiable, for example when", *lines] if lines else ["satisfiable"]
    if not answer.premises:
        return ["unsatisfiable: it is false by logic alone"]
    return ["unsatisfiable, because", *stated(answer.premises, most)]


def _sets(answer: PremiseSets, noun: str, most: int | None) -> list[str]:
    lines = []
    for number, premises in enumerate(answer.sets, start=1):
        lines += [f"{noun} {number}", *stated(premises, most)]
    return indented(
        lines if answer.complete else [*lines, "... there may be more: raise the limit"]
    )


def _conflicts(answer: Conflicts, most: int | None) -> list[str]:
    if not answer.sets:
        return [_SOUND]
    found = counted(len(answer.sets), "minimal conflict")
    return [found if answer.complete else f"at least {found}", *_sets(answer, "conflict", most)]


def _repairs(answer: Repairs, most: int | None) -> list[str]:
    if not answer.sets:
        return [_SOUND]
    size = counted(len(answer.sets[0]), "formula")
    return [f"a smallest repair gives up {size}", *_sets(answer, "repair", most)]


@summary.register
def _(answer: Consequence) -> list[str]:
    verdict = "follows" if answer.holds else "does not follow"
    if not answer.repair:
        return [f"{verdict}, and no premise had to be given up"]
    return [f"{verdict}, with {counted(len(answer.repair), 'premise')} given up for consistency"]


@detail.register
def _(answer: Consequence) -> list[str]:
    lines = _repairs(answer.repairs(SHOWN), None) if answer.repair else ["nothing was given up"]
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
    found = counted(len(answer.premises), "redundant formula")
    return [f"{found}, which can all go together", *stated(answer.premises, 2 * SHOWN)]


@summary.register
def _(answer: Backbone) -> list[str]:
    literals = answer.literals
    lines = cut([str(literal) for literal in literals[: 2 * SHOWN]], len(literals), "literal")
    return [counted(len(literals), "forced literal"), *indented(lines)]


def _with_reasons(answer: Redundancy | Backbone) -> list[str]:
    """Reasons for the first findings, and then the rest by name."""
    if isinstance(answer, Redundancy):
        findings = [(premise.statement, premise.formula) for premise in answer.premises]
    else:
        findings = [(str(literal), literal) for literal in answer.literals]
    lines = []
    for text, formula in findings[:SHOWN]:
        reason = answer.reason(formula)
        lines += [f"{text}, {'because' if reason else 'by logic alone'}", *stated(reason, SHOWN)]
    rest = [text for text, _ in findings[SHOWN:]]
    return [*lines, *(["and likewise", *indented(rest)] if rest else [])] or summary(answer)


summary.register(Diagnosis, lambda answer: [x for part in answer.findings for x in summary(part)])
detail.register(Diagnosis, lambda answer: [x for part in answer.findings for x in detail(part)])
summary.register(Conflicts, lambda answer: _conflicts(answer, SHOWN))
detail.register(Conflicts, lambda answer: _conflicts(answer, None))
summary.register(Repairs, lambda answer: _repairs(answer, SHOWN))
detail.register(Repairs, lambda answer: _repairs(answer, None))
detail.register(Redundancy, _with_reasons)
detail.register(Backbone, _with_reasons)
summary.register(Entailment, lambda answer: _entailment(answer, SHOWN))
detail.register(Entailment, lambda answer: _entailment(answer, None))
summary.register(Satisfiability, lambda answer: _satisfiability(answer, SHOWN))
detail.register(Satisfiability, lambda answer: _satisfiability(answer, None))
summary.register(NormalForm, lambda answer: [str(answer.formula)])
