"""The false-optional features that `diagnose` lists."""

from __future__ import annotations

from abslogic.answer import Records, detail, records, summary
from abslogic.errors import counted
from abslogic.logic.false_optional import FalseOptional
from abslogic.views.layout import SHOWN, cut, indented
from abslogic.views.logic import stated


def _texts(answer: FalseOptional) -> list[str]:
    pairs = [implication.parts for implication in answer.implications]
    return [f"{feature} comes with every {parent}" for parent, feature in pairs]


@summary.register
def _(answer: FalseOptional) -> list[str]:
    if not (texts := _texts(answer)):
        return ["no feature is false-optional"]
    lines = cut(texts[: 2 * SHOWN], len(texts), "feature")
    return [counted(len(texts), "false-optional feature"), *indented(lines)]


@detail.register
def _(answer: FalseOptional) -> list[str]:
    """Give reasons for the first features, and then name the rest."""
    texts, lines = _texts(answer), []
    for text, implication in zip(texts[:SHOWN], answer.implications):
        lines += [f"{text}, because", *stated(answer.reason(implication), SHOWN)]
    rest = texts[SHOWN:]
    return [*lines, *(["and likewise", *indented(rest)] if rest else [])] or summary(answer)


@records.register
def _(answer: FalseOptional) -> Records:
    return [{"feature": f, "parent": p} for f, p in zip(answer.features, answer.parents)]
