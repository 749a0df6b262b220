"""Answers about K."""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.errors import counted, listing
from abslogic.formula.values import spell_name
from abslogic.logic.counterexample import Situation
from abslogic.logic.entailment import Entailment, Satisfiability
from abslogic.logic.normal import NormalForm
from abslogic.logic.reasoner import Premise
from abslogic.views import detail, summary
from abslogic.views.layout import SHOWN, cut, indented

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


summary.register(Entailment, lambda answer: _entailment(answer, SHOWN))
detail.register(Entailment, lambda answer: _entailment(answer, None))
summary.register(Satisfiability, lambda answer: _satisfiability(answer, SHOWN))
detail.register(Satisfiability, lambda answer: _satisfiability(answer, None))
summary.register(NormalForm, lambda answer: [str(answer.formula)])
